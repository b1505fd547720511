"""The products and substitutions on register tiles in which blocked algorithms spend their time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import sub

from hlox_lowering.scalar.expr import Expr, bit_width, compare
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.numbers import Number, choose
from hlox_lowering.schedules.emission.matrices.procedure import ProcedureWriter, as_integer
from hlox_lowering.schedules.emission.matrices.views import View
from hlox_lowering.schedules.form.lanes import as_integers, lanes
from hlox_lowering.schedules.form.matrices import BlockedPlan

#: What is done to a row of unknowns once the rows above are taken from it.
Finish = Callable[[Number], Number]

#: So many steps of a product's loop hide its counting.
_MOST_UNROLLED_STEPS = 4


class Tiles:
    """Columns come in whole panels, and depths in whole tiles of rows."""

    def __init__(self, out: ProcedureWriter, plan: BlockedPlan) -> None:
        self.out, self.width, self.rows, self.panel = out, plan.width, plan.tile_rows, plan.panel
        self.integer = f"i{bit_width(plan.problem.type)}"
        #: Where the vectors of a panel start.
        self.starts = range(0, plan.panel, plan.width)

    def row(self, panel: View, i: Index) -> list[Number]:
        return [panel.load(i, start, self.width) for start in self.starts]

    def set_row(self, panel: View, i: Index, vectors: Sequence[Number]) -> None:
        for start, vector in zip(self.starts, vectors, strict=True):
            panel.store(i, start, vector, self.width)

    def columns_where(self, predicate: str, column: Index) -> Iterator[Expr]:
        """For each vector of a panel, how the numbers of its columns compare with one."""
        for start in self.starts:
            numbers = as_integers(lanes(self.width), self.integer) + start
            yield compare(predicate, numbers, as_integer(column, self.integer))

    def subtract_from_row(
        self, panel: View, i: Index, factor: Number, other: Sequence[Number], where: Sequence[Expr]
    ) -> None:
        """Takes a multiple of a `masked` row from the columns where the masks hold."""
        triples = zip(
            self.row(panel, i), self.masked([factor] * len(other), where), other, strict=True
        )
        self.set_row(panel, i, [x.minus_product(y, z) for x, y, z in triples])

    def masked(self, row: Sequence[Number], where: Sequence[Expr]) -> list[Number]:
        return [choose(mask, x, x.like(0)) for mask, x in zip(where, row, strict=True)]

    def subtract_product(
        self, c: View, a: View, b: View, rows: Index, columns: Index, depth: Index
    ) -> None:
        """c -= a b. The elements of a are read one by one, so it may lie any way."""
        self._product(c, a, b, [rows, columns, depth], goes_on=False)

    def add_product(
        self, sums: View, a: View, b: View, rows: Index, columns: Index, depth: Index
    ) -> None:
        """Goes on with sums of products, which round as if they had never been stored."""
        self._product(sums, a, b, [rows, columns, depth], goes_on=True)

    def _product(self, c: View, a: View, b: View, sizes: list[Index], *, goes_on: bool) -> None:
        out, views = self.out, (c, a, b)

        def product(*numbers: Index) -> None:
            c, a, b = (replace(x, offset=at) for x, at in zip(views, numbers, strict=False))
            rows, columns, depth = numbers[len(views) :]
            with out.when_less(0, depth):
                for i, height in out.pieces(rows, self.rows, a.rows):
                    for j in out.loop(0, columns, self.panel):
                        self._tile(c.at(i, j), a.at(i), b.at(0, j), height, depth, goes_on)

        key = a.rows % self.rows, goes_on, *((x.arrays, x.strides, x.is_conjugated) for x in views)
        arrays = [array for view in views for array in view.arrays]
        out.call_shared(key, product, arrays, [*(x.offset for x in views), *sizes])

    def _tile(self, c: View, a: View, b: View, height: int, depth: Index, goes_on: bool) -> None:
        out, unroll = self.out, min(self.rows, _MOST_UNROLLED_STEPS)
        zeros = [c.constant(0)] * len(self.starts)
        starts = (self.row(c, i) if goes_on else zeros for i in range(height))
        cells = [[out.cell(x, self.width) for x in row] for row in starts]
        for k in out.loop(0, depth, unroll):
            sums = [[cell.get() for cell in row] for row in cells]
            scalars, vectors = a.at(0, k), b.at(k)
            for step in range(unroll):
                row = self.row(vectors, step)
                for i in range(height):
                    x = scalars[i, step]
                    pairs = zip(sums[i], row, strict=True)
                    sums[i] = [total.plus_product(x, y).map(out.pin) for total, y in pairs]
            for own, totals in zip(cells, sums, strict=True):
                for cell, total in zip(own, totals, strict=True):
                    cell.set(total)
        for i, own in enumerate(cells):
            totals = [cell.get() for cell in own]
            self.set_row(c, i, totals if goes_on else list(map(sub, self.row(c, i), totals)))

    def substitute(
        self,
        x: View,
        a: View,
        size: Index,
        columns: Index,
        finish: Callable[[Index], Finish],
        sums: View | None = None,
    ) -> None:
        """Overwrites the first rows of x with their solution by the lower triangle of a.

        `sums` has the products with any rows above x.
        """
        for i, height in self.out.pieces(size, self.rows, a.rows):
            if sums:
                self.add_product(sums.at(i), a.at(i), x, height, columns, i)
                for row in self.out.loop(i, i + height):
                    for j in self.out.loop(0, columns, self.width):
                        left, total = (y.load(row, j, self.width) for y in (x, sums))
                        x.store(row, j, left - total, self.width)
            else:
                self.subtract_product(x.at(i), a.at(i), x, height, columns, i)
            corner = a.at(i, i)
            factors = [[corner[row, k] for k in range(row)] for row in range(height)]
            self.solve_tile(x.at(i), factors, [finish(i + row) for row in range(height)], columns)

    def solve_tile(
        self,
        x: View,
        factors: Sequence[Sequence[Number]],
        finishes: Sequence[Finish],
        columns: Index,
    ) -> None:
        """Substitution within one tile of rows, whose triangle is given row by row."""
        for j in self.out.loop(0, columns, self.width):
            solved: list[Number] = []
            for i, (row, finish) in enumerate(zip(factors, finishes, strict=True)):
                rest = x.load(i, j, self.width)
                for factor, known in zip(row, solved, strict=True):
                    rest = rest.minus_product(factor, known)
                solved.append(finish(rest))
                x.store(i, j, solved[-1], self.width)

    def eliminate(
        self,
        x: View,
        a: View,
        rows: Index,
        depth: Index,
        columns: Index,
        finish: Callable[[Index], Finish],
    ) -> None:
        """Solves for the first `depth` of so many rows of x, and takes them from the others."""
        self.substitute(x, a, depth, columns, finish)
        self.subtract_product(x.at(depth), a.at(depth), x, rows - depth, columns, depth)
