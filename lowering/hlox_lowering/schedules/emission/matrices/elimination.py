"""Blocked Cholesky, LU and triangular solves."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from hlox_lowering.scalar.expr import compare, constant, select
from hlox_lowering.scalar.index import Index, as_index
from hlox_lowering.schedules.emission.matrices.blocked import Blocked, ByPanels, Units
from hlox_lowering.schedules.emission.matrices.numbers import (
    Number,
    choose,
    divider,
    larger,
    pivot_root,
)
from hlox_lowering.schedules.emission.matrices.procedure import (
    as_integer,
    least,
    quotient,
    rounded_up,
)
from hlox_lowering.schedules.emission.matrices.tiles import Finish
from hlox_lowering.schedules.emission.matrices.views import (
    View,
    as_lower_from_left,
    as_upper,
    clear,
    copy,
)


def _unit_diagonal(row: Index) -> Finish:
    return lambda x: x


def _divided(a: View, row: Index) -> Finish:
    return divider(a[row, row])


class Cholesky(Blocked):
    """Makes the upper factor, so that vectors run along its rows."""

    def units(self) -> Units:
        count = self.block_count
        self.blocks = self.team.shared(count * (count + 1) // 2 * self.block, self.block)
        if self.plan.in_tiles:
            return [(count * count, self.factor_tile)]
        return [(count, lambda number: self.factor_tiles(number, 0, number + 1))]

    def tile(self, row: Index, column: Index) -> Index:
        return quotient(column * (column + 1), 2) + row

    def column(self, number: Index) -> View:
        """A block of columns, down to the diagonal."""
        return self.blocks.at(self.tile(0, number) * self.block)

    def factor_tile(self, unit: Index) -> None:
        """Row by row, so that a tile needs only earlier ones."""
        row = quotient(unit, self.block_count)
        column = unit - row * self.block_count
        with self.out.when_less(row, column + 1):
            self.factor_tiles(column, row, row + 1)

    def factor_tiles(self, number: Index, start: Index, stop: Index) -> None:
        """Some tiles of a block of columns, which may end with the one on the diagonal."""
        out, tiles, block, width = self.out, self.tiles, self.block, self.plan.width
        a, result = (as_upper(self.problem, x) for x in self.views)
        own, (first, columns) = self.column(number), self.span(number, self.steps)
        padded, above = self.padded(columns), start * block
        height = least(stop * block, first + columns) - above
        with out.when_less(columns, padded):
            clear(own.at(above, padded - self.panel), height, self.panel, width)
            with out.when_less(number, stop):
                clear(own.at(first + columns), padded - columns, padded, width)
        copy(own.at(above), a.at(above, first), height, columns, width, a)
        for row in out.loop(start, least(stop, number)):
            top, lower = row * block, self.column(row).adjoint()
            for k in out.loop(0, row):
                self.team.wait_for(self.tile(k, row))
                self.team.wait_for(self.tile(k, number))
                factors = lower.at(0, k * block), own.at(k * block)
                tiles.subtract_product(own.at(top), *factors, block, padded, block)
            self.team.wait_for(self.tile(row, row))
            corner = lower.at(0, top)
            real = replace(corner, arrays=corner.arrays[:1])
            tiles.substitute(own.at(top), corner, block, padded, partial(_divided, real))
            self.team.announce(self.tile(row, number))
        with out.when_less(number, stop):
            for k in out.loop(0, number):
                self.team.wait_for(self.tile(k, number))
                for c in out.loop(0, padded, self.panel):
                    factors = own.at(k * block).adjoint(), own.at(k * block, c)
                    tiles.subtract_product(
                        own.at(first, c), *factors, c + self.panel, self.panel, block
                    )
            self.factor_corner(own.at(first), columns, padded)
            self.team.announce(self.tile(number, number))
        copy(result.at(above, first), own.at(above), height, columns, width, result)
        with out.when_less(number, stop):
            self.clear_below(result, first + columns, first, columns)

    def factor_corner(self, corner: View, size: Index, padded: Index) -> None:
        out, tiles, rows = self.out, self.tiles, self.plan.tile_rows
        for i in out.loop(0, size, rows):
            left = quotient(i, self.panel) * self.panel
            factors = corner.at(0, i).adjoint(), corner.at(0, left)
            tiles.subtract_product(corner.at(i, left), *factors, rows, padded - left, i)
            tile = corner.at(i, i)
            upper = {(r, c): tile[r, c] for c in range(rows) for r in range(c + 1)}
            for r, c in list(upper):
                for k in range(r):
                    upper[r, c] = upper[r, c].minus_product(upper[k, r].conj(), upper[k, c])
                upper[r, c] = (
                    divider(upper[r, r])(upper[r, c]) if r < c else pivot_root(upper[r, c].re)
                )
            triangle = [[upper[k, r].conj() for k in range(r)] for r in range(rows)]
            finishes = [divider(upper[r, r]) for r in range(rows)]
            tiles.solve_tile(corner.at(i, left), triangle, finishes, padded - left)
            for r in range(rows):
                tile[r, r] = upper[r, r]
        for i in out.loop(0, size):
            left = quotient(i, self.panel) * self.panel
            clear(corner.at(i), 1, left, self.plan.width)
            pairs = zip(
                tiles.columns_where("slt", i - left), tiles.row(corner.at(0, left), i), strict=True
            )
            tiles.set_row(corner.at(0, left), i, [choose(m, x.like(0), x) for m, x in pairs])

    def clear_below(self, result: View, top: Index, first: Index, columns: Index) -> None:
        """Zeroes the other triangle beside a block, along the result's memory."""
        part, rows, width = result.at(top, first), self.steps - top, self.plan.width
        if self.problem.lower:
            part, rows, columns = part.transpose(), columns, rows
        for i in self.out.loop(0, rows):
            for j, count in self.out.pieces(columns, width, self.steps):
                part.store(i, j, part.constant(0), width, count)


class Lu(ByPanels):
    """A block keeps the order that its rows had when it was factored, until all are done."""

    def units(self) -> Units:
        self.a, self.result, self.pivots = self.views
        self.column = self.reserve_blocks()
        return [self.factoring(), (self.block_count, self.store_block)]

    def swap(self, block: View, i: Index, j: Index, columns: Index) -> None:
        for c in self.out.loop(0, columns, self.panel):
            panel = block.at(0, c)
            x, y = self.tiles.row(panel, i), self.tiles.row(panel, j)
            self.tiles.set_row(panel, i, y)
            self.tiles.set_row(panel, j, x)

    def swap_as_pivoted(self, block: View, first: Index, stop: Index, columns: Index) -> None:
        for i in self.out.loop(first, least(stop, self.steps)):
            self.swap(block, i, self.out.position(self.pivots[i, 0].re), columns)

    def eliminate(self, x: View, lower: View, top: Index, depth: Index, columns: Index) -> None:
        rows = self.height - top
        self.tiles.eliminate(
            x.at(top), lower.at(top), rows, least(depth, rows), columns, _unit_diagonal
        )

    def update(self, x: View, columns: Index, earlier: Index) -> None:
        top = earlier * self.block
        self.swap_as_pivoted(x, top, top + self.block, columns)
        self.eliminate(x, self.column(earlier), top, self.block, columns)

    def factor(self, number: Index, left: Index) -> None:
        own, first = self.column(number), number * self.block
        with self.out.when_less(first, self.steps):
            self.swap_as_pivoted(own.at(0, left), first, first + left, self.panel)
            self.eliminate(own.at(0, left), own, first, left, self.panel)
            with self.out.when_less(first + left, self.steps):
                self.factor_panel(own, left, first + left)

    def factor_panel(self, block: View, left: Index, top: Index) -> None:
        """One pass down the rows for each column, which also finds the next pivot."""
        out, tiles, panel = self.out, self.tiles, block.at(0, left)
        best, chosen = out.cell(constant(-1, tiles.integer)), out.cell(as_index(top))

        def consider(i: Index, x: Number) -> None:
            so_far = best.value
            chosen.value = select(compare("sgt", x.size(), so_far), as_index(i), chosen.value)
            best.value = larger(x.size(), so_far)

        for i in out.loop(top, self.a.rows):
            consider(i, panel[i, 0])
        for j in out.loop(0, least(self.panel, self.steps - top)):
            row, other = top + j, chosen.value
            self.pivots[row, 0] = Number(as_integer(other, "i32"))
            right = list(tiles.columns_where("sgt", j))
            pivot, pivot_row = panel[other, j], tiles.masked(tiles.row(panel, other), right)
            self.swap(block, row, other, left + self.panel)
            divide = divider(choose(pivot.is_zero(), pivot.like(1), pivot))
            best.value = constant(-1, tiles.integer)
            for i in out.loop(row + 1, self.a.rows):
                factor = divide(panel[i, j])
                tiles.subtract_from_row(panel, i, factor, pivot_row, right)
                consider(i, panel[i, least(j + 1, self.panel - 1)])
                panel[i, j] = factor

    def store_block(self, number: Index) -> None:
        for other in self.out.loop(0, self.block_count):
            self.wait_for_block(other)
        own, (first, columns) = self.column(number), self.span(number, self.a.columns)
        self.swap_as_pivoted(own, first + self.block, self.steps, self.padded(columns))
        self.store(self.result, own, first, columns)


class TriangularSolve(Blocked):
    def units(self) -> Units:
        self.a, self.b, self.x = as_lower_from_left(self.problem, *self.views)
        if not self.plan.packs:
            self.height = self.steps
            self.column = lambda number: self.a.at(0, number * self.block)
            if self.plan.band:
                return [(-(-self.steps // self.plan.band), self.solve_band)]
            return [(self.plan.strips, self.solve_strip)]
        self.column = self.reserve_blocks()
        return [(self.block_count, self.pack_block), (self.plan.strips, self.solve_strip)]

    def pack_block(self, number: Index) -> None:
        first, columns = self.span(number, self.steps)
        self.load(self.column(number), self.a, first, columns, top=first)
        self.team.announce(number)

    def solve_strip(self, number: Index) -> None:
        x, (first, columns) = self.team.private(self.height, self.strip_width), self.strip(number)
        self.load(x, self.b, first, columns)
        for block in self.out.loop(0, -(-self.steps // self.block)):
            if self.plan.packs:
                self.team.wait_for(block)
            top, depth = self.span(block, self.height)
            lower = self.column(block).at(top)
            sizes = self.height - top, depth, self.padded(columns)
            self.tiles.eliminate(x.at(top), lower, *sizes, self.finish(lower))
        self.store(self.x, x, first, columns)

    def finish(self, lower: View) -> Callable[[Index], Finish]:
        return _unit_diagonal if self.problem.unit_diagonal else partial(_divided, lower)

    def solve_band(self, number: Index) -> None:
        """Some rows of all the right sides, by the very sums that a strip would make."""
        out, tiles, band, width = self.out, self.tiles, self.plan.band, self.plan.width
        columns, padded = self.problem.columns, rounded_up(self.problem.columns, self.panel)
        x, top = self.team.shared(self.steps, padded), number * band
        own, a, rows = x.at(top), self.a.at(top), least(band, self.steps - top)
        clear(own, rows, padded, width)
        copy(own, self.b.at(top), rows, columns, width, self.b)
        if self.block >= self.steps:  # Each row has one sum.
            sums = self.team.private(band, padded)
            clear(sums, rows, padded, width)
            for k in out.loop(0, number):
                self.team.wait_for(k)
                tiles.add_product(sums, a.at(0, k * band), x.at(k * band), rows, padded, band)
            tiles.substitute(own, a.at(0, top), rows, padded, self.finish(a.at(0, top)), sums)
        else:
            for k in out.loop(0, top, self.block):
                self.team.wait_for(quotient(k, band))
                tiles.subtract_product(own, a.at(0, k), x.at(k), rows, padded, self.block)
            for i in out.loop(0, rows, self.block):
                lower, depth = a.at(i, top + i), least(self.block, rows - i)
                tiles.eliminate(own.at(i), lower, rows - i, depth, padded, self.finish(lower))
        self.team.announce(number)
        copy(self.x.at(top), own, rows, columns, width, self.x)
