"""Blocked QR, and products with its Q.

A block of reflectors V changes x by -V w. The weights w come from V^H x by a substitution with the
overlaps V^H V, so no triangular factor is ever inverted.
"""

from dataclasses import replace

from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.blocked import Blocked
from hlox_lowering.schedules.emission.matrices.elimination import Phases
from hlox_lowering.schedules.emission.matrices.numbers import Number, Reflector, choose, larger
from hlox_lowering.schedules.emission.matrices.procedure import (
    Cell,
    is_less,
    least,
    quotient,
    rounded_up,
)
from hlox_lowering.schedules.emission.matrices.tiles import Finish
from hlox_lowering.schedules.emission.matrices.unblocked import largest_in_column
from hlox_lowering.schedules.emission.matrices.views import View, as_reflected_from_left, clear

#: Sums down the rows start afresh after this many, which keeps them accurate and in the cache.
_ROWS_PER_SUM = 64


class _Reflectors(Blocked):
    def reserve(self, taus: View, widest: int) -> None:
        self.taus, self.column = taus, self.reserve_blocks()
        #: For each block, the upper triangle of -V^H V.
        self.overlaps = self.team.shared(self.block_count * self.block, self.block)
        self.weights = self.team.private(self.block, widest)

    def project(
        self, sums: View, v: View, x: View, top: Index, count: Index, columns: Index
    ) -> None:
        """sums = -V^H x, for `count` reflectors that are zero above a row."""
        clear(sums, count, columns, self.plan.width)
        for i in self.out.loop(top, self.height, _ROWS_PER_SUM):
            depth = least(_ROWS_PER_SUM, self.height - i)
            self.tiles.subtract_product(sums, v.at(i).adjoint(), x.at(i), count, columns, depth)

    def make_explicit(self, number: Index, left: Index) -> None:
        """Writes out the ones and zeros of a panel's reflectors, and finds their overlaps."""
        tiles, first, v = self.tiles, number * self.block, self.column(number)
        panel, top = v.at(0, left), first + left
        zero, one = v.constant(0), v.constant(1)
        for i in self.out.loop(first, least(top + self.panel, self.height)):
            masks = tiles.columns_where("slt", i - top), tiles.columns_where("eq", i - top)
            triples = zip(*masks, tiles.row(panel, i), strict=True)
            tiles.set_row(panel, i, [choose(m, x, choose(on, one, zero)) for m, on, x in triples])
        self.project(self.overlaps.at(first, left), v, panel, top, left + self.panel, self.panel)

    def reflect(
        self, x: View, columns: Index, number: Index, count: Index, *, is_adjoint: bool
    ) -> None:
        """Applies the first reflectors of a block: their product, or its adjoint."""
        first, v, weights = number * self.block, self.column(number), self.weights
        count = least(count, rounded_up(self.steps, self.plan.tile_rows) - first)
        self.project(weights, v, x, first, count, columns)

        def times_tau(i: Index) -> Finish:
            step = first + (i if is_adjoint else count - 1 - i)
            tau = (self.taus.conj() if is_adjoint else self.taus)[least(step, self.steps - 1), 0]
            tau = choose(is_less(step, self.steps), tau, tau.like(0))
            return lambda y: choose(tau.is_zero(), tau, y * -tau)

        overlaps = self.overlaps.at(first)
        if is_adjoint:
            self.tiles.substitute(weights, overlaps.adjoint(), count, columns, times_tau)
        else:
            turned = weights.upside_down(count), overlaps.rotated(count)
            self.tiles.substitute(*turned, count, columns, times_tau)
        rows = self.height - first
        self.tiles.subtract_product(x.at(first), v.at(first), weights, rows, columns, count)


class Qr(_Reflectors):
    def phases(self) -> Phases:
        self.a, self.result, taus = self.views
        self.reserve(taus, self.block)
        return [(self.block_count, self.factor_block)]

    def factor_block(self, number: Index) -> None:
        out, own, (first, columns) = (
            self.out,
            self.column(number),
            self.span(number, self.a.columns),
        )
        self.load(own, self.a, first, columns)
        for earlier in out.loop(0, least(number, -(-self.steps // self.block))):
            self.team.wait_for(earlier)
            self.reflect(own, self.padded(columns), earlier, self.block, is_adjoint=True)
        for c in out.loop(0, columns, self.panel):
            panel, top = own.at(0, c), first + c
            if self.block > self.panel:
                with out.when(is_less(0, c) & is_less(first, self.steps)):
                    self.reflect(panel, self.panel, number, c, is_adjoint=True)
            with out.when_less(top, self.steps):
                self.factor_panel(panel, top)
            self.store(self.result, panel, top, least(self.panel, columns - c))
            with out.when(is_less(top, self.steps) & is_less(top + self.panel, self.a.columns)):
                self.make_explicit(number, c)
        self.team.announce(number)

    def factor_panel(self, panel: View, top: Index) -> None:
        """Two passes down the rows for each column: one for the sums, and one to update."""
        out, tiles, rows = self.out, self.tiles, self.a.rows
        largest = out.cell(largest_in_column(panel, 0, top + 1, rows))
        for j in out.loop(0, least(self.panel, self.steps - top)):
            row = top + j
            reflector = Reflector(panel[row, j], largest.value)
            squares, *sums = self.sums_below(panel, row, j, Number(reflector.scale))
            beta, tau, factor = reflector.finish(squares.re)
            self.taus[row, 0] = tau
            right = [mask & reflector.is_needed for mask in tiles.columns_where("sgt", j)]
            old = tiles.row(panel, row)
            pairs = zip(old, sums, strict=True)
            weights = [tau.conj() * x.plus_product(factor.conj(), y) for x, y in pairs]
            weights = tiles.masked(weights, right)
            tiles.subtract_from_row(panel, row, panel.constant(1), weights, right)
            panel[row, j] = beta
            largest.value = beta.like(0).largest_part()
            for i in out.loop(row + 1, rows):
                v = panel[i, j] * reflector.scale * factor
                tiles.subtract_from_row(panel, i, v, weights, right)
                following = panel[i, least(j + 1, self.panel - 1)]
                following = choose(is_less(row + 1, i), following, following.like(0))
                largest.value = larger(largest.value, following.largest_part())
                panel[i, j] = v

    def sums_below(self, panel: View, row: Index, j: Index, scale: Number) -> list[Number]:
        """Of the scaled column j below a row: its squares, then its products with the panel."""
        out, zero, rows = self.out, panel.constant(0), self.a.rows

        def cells() -> list[Cell]:
            return [
                out.cell(zero.re),
                *(out.cell(zero, self.plan.width) for _ in self.tiles.starts),
            ]

        totals = cells()
        for first in out.loop(row + 1, rows, _ROWS_PER_SUM):
            squares, *products = partial = cells()
            for i in out.loop(first, least(first + _ROWS_PER_SUM, rows)):
                x = panel[i, j] * scale
                squares.value += x.squared()
                for cell, y in zip(products, self.tiles.row(panel, i), strict=True):
                    cell.set(cell.get().plus_product(x.conj(), y))
            for total, cell in zip(totals, partial, strict=True):
                total.set(total.get() + cell.get())
        return [total.get() for total in totals]


class ReflectorProduct(_Reflectors):
    """Multiplies a matrix by Q or its adjoint. Without a matrix, it forms Q."""

    def phases(self) -> Phases:
        a, taus, *sides = self.views
        self.a = replace(a, columns=self.steps)
        self.is_adjoint, (*self.sources, self.result) = as_reflected_from_left(self.problem, *sides)
        self.reserve(taus, self.strip_width)
        return [(self.block_count, self.pack_block), (self.plan.strips, self.reflect_strip)]

    def pack_block(self, number: Index) -> None:
        first, columns = self.span(number, self.steps)
        self.load(self.column(number), self.a, first, columns, top=first)
        for c in self.out.loop(0, columns, self.panel):
            self.make_explicit(number, c)
        self.team.announce(number)

    def reflect_strip(self, number: Index) -> None:
        out, x = self.out, self.team.private(self.height, self.strip_width)
        first, columns = self.strip(self.plan.strips - 1 - number)  # The last of Q take longest.
        blocks: Index = self.block_count
        if self.sources:
            self.load(x, self.sources[0], first, columns)
        else:
            clear(x, self.height, self.padded(columns), self.plan.width)
            for j in out.loop(0, columns):
                x[first + j, j] = x.constant(1)
            blocks = least(blocks, quotient(first + columns - 1, self.block) + 1)
        for block in (out.loop if self.is_adjoint else out.backwards)(0, blocks):
            self.team.wait_for(block)
            self.reflect(x, self.padded(columns), block, self.block, is_adjoint=self.is_adjoint)
        self.store(self.result, x, first, columns)
