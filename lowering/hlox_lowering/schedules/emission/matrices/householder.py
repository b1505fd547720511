"""Blocked QR, and products with its Q.

A block of reflectors V changes x by -V w. The weights w come from V^H x by a substitution with the
overlaps V^H V, so no triangular factor is ever inverted.
"""

from dataclasses import replace

from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.blocked import Blocked, ByPanels, Units
from hlox_lowering.schedules.emission.matrices.columns import Columns
from hlox_lowering.schedules.emission.matrices.numbers import choose
from hlox_lowering.schedules.emission.matrices.procedure import is_less, least, quotient, rounded_up
from hlox_lowering.schedules.emission.matrices.tiles import Finish
from hlox_lowering.schedules.emission.matrices.views import View, as_reflected_from_left, clear

#: Sums down the rows start afresh after this many, which keeps them accurate and in the cache.
_ROWS_PER_SUM = 16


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


class Qr(_Reflectors, ByPanels):
    def units(self) -> Units:
        self.a, self.result, taus = self.views
        self.height = rounded_up(self.height, self.plan.width)
        self.reserve(taus, self.block)
        self.turned = Columns(self.team, self.height, self.panel, self.plan.width)
        return [self.factoring()]

    def update(self, x: View, columns: Index, earlier: Index) -> None:
        self.reflect(x, columns, earlier, self.block, is_adjoint=True)

    def factor(self, number: Index, left: Index) -> None:
        out, first = self.out, number * self.block
        panel, top = self.column(number).at(0, left), first + left
        count, steps = (least(self.panel, x - top) for x in (self.a.columns, self.steps))
        if self.block > self.panel:
            with out.when(is_less(0, left) & is_less(first, self.steps)):
                self.reflect(panel, self.panel, number, left, is_adjoint=True)
        with out.when_less(top, self.steps):
            whole = replace(panel.at(top), rows=self.plan.width, columns=self.panel)
            self.turned.factor(whole, whole, self.height - top, count, steps, self.taus.at(top))
        self.store(self.result, panel, top, count)
        with out.when(is_less(top, self.steps) & is_less(top + self.panel, self.a.columns)):
            self.make_explicit(number, left)


class ReflectorProduct(_Reflectors):
    """Multiplies a matrix by Q or its adjoint. Without a matrix, it forms Q."""

    def units(self) -> Units:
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
