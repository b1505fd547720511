"""Tridiagonal elimination with row swaps. Each row waits for the last, so latency is the cost."""

import math
from collections.abc import Iterator

from hlox_lowering.scalar.expr import Expr, compare, constant, select
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.numbers import Number, choose, divider
from hlox_lowering.schedules.emission.matrices.procedure import least
from hlox_lowering.schedules.emission.matrices.views import View


def solve(below: View, diagonal: View, above: View, b: View, width: int) -> None:
    """Pivot rows are scaled to start with 1, and their next two elements are kept in `above` and
    `below`. A single matrix has vectors along the rows of b."""
    out, last, zero = b.out, b.rows - 1, b.constant(0)
    width = width if b.lanes == 1 and b.columns > 1 else 1
    above[last, 0] = zero
    rest = [out.cell(x[0, 0], b.lanes) for x in (diagonal, above)]
    # Zero, until a pivot is.
    poison = out.cell(zero.re, b.lanes)
    # One column's latest elements stay in registers.
    latest = [out.cell(b[0, 0], b.lanes) for _ in range(2) if b.columns == 1]

    def checked(pivot: Number) -> Number:
        poison.value = select(pivot.is_zero(), constant(math.nan, zero.re.type), poison.value)
        return pivot

    def outcomes(swaps: Expr) -> Iterator[Expr]:
        """A single matrix branches, so that a division need not wait for the comparison."""
        if b.lanes > 1 or out.is_straight:
            yield swaps
            return
        swaps = out.pin(swaps)
        for taken in (False, True):
            with out.when(swaps if taken else ~swaps):
                yield constant(taken, "i1")

    def eliminate(i: Index, old: list[Number], new: list[Number], swaps: Expr) -> None:
        top, other = (
            [choose(swaps, *xs) for xs in zip(*p, strict=True)] for p in [(new, old), (old, new)]
        )
        divide = divider(checked(top[0]))
        for cell, view, x, y in zip(rest, (above, below), top[1:], other[1:], strict=True):
            view[i, 0] = scaled = zero if x is zero else divide(x)
            cell.set(y if x is zero else y.minus_product(other[0], scaled))
        for c, count in out.pieces(b.columns, width, b.columns):
            x = latest[0].get() if latest else b.load(i, c, width, count)
            y = b.load(i + 1, c, width, count)
            x, y = divide(choose(swaps, y, x)), choose(swaps, x, y)
            b.store(i, c, x, width, count)
            if latest:
                latest[0].set(y.minus_product(other[0], x))
            else:
                b.store(i + 1, c, y.minus_product(other[0], x), width, count)

    for i in out.loop(0, last):
        old, new = [*(x.get() for x in rest), zero], [x[i + 1, 0] for x in (below, diagonal, above)]
        for swaps in outcomes(compare("ogt", new[0].magnitude(), old[0].magnitude())):
            eliminate(i, old, new, swaps)
    pivot = checked(rest[0].get())
    nan = poison.value
    divide = divider(pivot.map(lambda part: part + nan))  # It spreads to every row from here.
    for c in out.loop(0, b.columns):
        b[last, c] = final = divide(latest[0].get() if latest else b[last, c])
        for cell in latest:
            cell.set(final)
    for i in out.backwards(0, last):
        near, far = above[i, 0], below[i, 0]
        for c, count in out.pieces(b.columns, width, b.columns):
            known = (b.load(row, c, width, count) for row in (i + 1, least(i + 2, last)))
            y, z = [cell.get() for cell in latest] or known
            x = b.load(i, c, width, count).minus_product(far, z).minus_product(near, y)
            b.store(i, c, x, width, count)
            for cell, value in zip(latest, (x, y), strict=False):
                cell.set(value)
