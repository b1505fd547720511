"""The factorizations as plain loops, in place. Each lane works on a matrix of its own."""

from hlox_lowering.scalar.expr import Expr, bit_width, cast, compare, select
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices.numbers import (
    Number,
    Reflector,
    choose,
    divider,
    larger,
    pivot_root,
)
from hlox_lowering.schedules.emission.matrices.procedure import as_integer
from hlox_lowering.schedules.emission.matrices.views import View


def _subtract_row(a: View, i: Index, factor: Number, j: Index, first: Index) -> None:
    """Takes a multiple of row j from row i, from a column on."""
    for c in a.out.loop(first, a.columns):
        a[i, c] = a[i, c].minus_product(factor, a[j, c])


def swap_rows(a: View, i: Index, j: Index, condition: Expr) -> None:
    for c in a.out.loop(0, a.columns):
        x, y = a[i, c], a[j, c]
        a[i, c], a[j, c] = choose(condition, y, x), choose(condition, x, y)


def largest_in_column(a: View, j: Index, first: Index, stop: Index) -> Expr:
    """The greatest `largest_part` in some of its rows."""
    largest = a.out.cell(a.constant(0).largest_part(), a.lanes)
    for i in a.out.loop(first, stop):
        largest.value = larger(largest.value, a[i, j].largest_part())
    return largest.value


def set_identity(a: View) -> None:
    for i in a.out.loop(0, a.rows):
        for j in a.out.loop(0, a.columns):
            a[i, j] = a.constant(0)
    for i in a.out.loop(0, min(a.rows, a.columns)):
        a[i, i] = a.constant(1)


def cholesky(a: View) -> None:
    """Of the upper triangle."""
    out, size = a.out, a.rows
    for j in out.loop(0, size):
        a[j, j] = root = pivot_root(a[j, j].re)
        for c in out.loop(j + 1, size):
            a[j, c], a[c, j] = divider(root)(a[j, c]), a.constant(0)
        for i in out.loop(j + 1, size):
            _subtract_row(a, i, a[j, i].conj(), j, i)


def lu(a: View, pivots: View) -> None:
    out, integer = a.out, f"i{bit_width(a.arrays[0].type)}"
    for j in out.loop(0, pivots.rows):
        best, row = out.cell(a[j, j].size(), a.lanes), out.cell(as_integer(j, integer), a.lanes)
        for i in out.loop(j + 1, a.rows):
            size, so_far = a[i, j].size(), best.value
            row.value = select(compare("sgt", size, so_far), as_integer(i, integer), row.value)
            best.value = larger(size, so_far)
        pivots[j, 0] = Number(cast("arith.trunci", row.value, "i32"))
        for i in out.loop(j + 1, a.rows):
            is_chosen = compare("eq", row.value, as_integer(i, integer))
            with out.scope() if out.is_straight else out.when(is_chosen):
                swap_rows(a, i, j, is_chosen)
        pivot = a[j, j]
        divide = divider(choose(pivot.is_zero(), pivot.like(1), pivot))
        for i in out.loop(j + 1, a.rows):
            a[i, j] = factor = divide(a[i, j])
            _subtract_row(a, i, factor, j, j + 1)


def solve(a: View, b: View, *, unit_diagonal: bool) -> None:
    """With the lower triangle."""
    out = a.out
    for j in out.loop(0, a.rows):
        if not unit_diagonal:
            divide = divider(a[j, j])
            for c in out.loop(0, b.columns):
                b[j, c] = divide(b[j, c])
        for i in out.loop(j + 1, a.rows):
            _subtract_row(b, i, a[i, j], j, 0)


def _reflect(a: View, j: Index, tau: Number, b: View, first: Index) -> None:
    """Applies the reflector in column j of a to the columns of b from `first` on."""
    out = a.out
    for c in out.loop(first, b.columns):
        total = out.cell(b[j, c], a.lanes)
        for i in out.loop(j + 1, a.rows):
            total.set(total.get().plus_product(a[i, j].conj(), b[i, c]))
        weight = choose(tau.is_zero(), tau, tau * total.get())
        b[j, c] -= weight
        for i in out.loop(j + 1, a.rows):
            b[i, c] = b[i, c].minus_product(a[i, j], weight)


def squares_in_column(a: View, j: Index, first: Index, scale: Expr) -> Expr:
    total = a.out.cell(a.constant(0).re, a.lanes)
    for i in a.out.loop(first, a.rows):
        total.value += (a[i, j] * scale).squared()
    return total.value


def qr(a: View, taus: View) -> None:
    for j in a.out.loop(0, taus.rows):
        reflector = Reflector(a[j, j], largest_in_column(a, j, j + 1, a.rows))
        a[j, j], tau, factor = reflector.finish(squares_in_column(a, j, j + 1, reflector.scale))
        taus[j, 0] = tau
        for i in a.out.loop(j + 1, a.rows):
            a[i, j] = a[i, j] * reflector.scale * factor
        _reflect(a, j, tau.conj(), a, j + 1)


def apply_reflectors(a: View, taus: View, b: View, *, is_adjoint: bool) -> None:
    for j in (a.out.loop if is_adjoint else a.out.backwards)(0, taus.rows):
        _reflect(a, j, (taus.conj() if is_adjoint else taus)[j, 0], b, 0)


def householder_product(a: View, taus: View, q: View) -> None:
    set_identity(q)
    for j in a.out.backwards(0, taus.rows):
        _reflect(a, j, taus[j, 0], q, j)
