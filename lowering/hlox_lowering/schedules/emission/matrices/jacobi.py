"""Eigenvalues and singular values of small matrices by Jacobi rotations, a matrix in each lane.

A lane that has converged is left as it is, so no result depends on the matrices beside it.
"""

import math
from collections.abc import Callable, Sequence

from hlox_dialect.ops.decompositions import LEADING_WEIGHT_STEP
from hlox_lowering.scalar.expr import Expr, cast, compare, constant, select
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.matrices import unblocked
from hlox_lowering.schedules.emission.matrices.numbers import (
    Number,
    absolute,
    choose,
    is_finite,
    larger,
    limits,
    normalizer,
    square_root,
    with_sign,
)
from hlox_lowering.schedules.emission.matrices.procedure import as_integer
from hlox_lowering.schedules.emission.matrices.views import View
from hlox_lowering.schedules.emission.vector_writer import State

#: Convergence is quadratic, and takes under ten sweeps.
_MOST_SWEEPS = 40


class _Rotation:
    """The rotation that makes the Hermitian [[first, off], [., second]] diagonal."""

    def __init__(self, first: Expr, second: Expr, off: Number, tolerance: float) -> None:
        info, square = limits(first.type), off.squared()
        negligible = absolute(first * second) * (tolerance * float(info.eps)) ** 2
        self.is_needed = compare("ogt", square, negligible + float(info.tiny / info.eps))
        gap = (second - first) * 0.5
        ratio = 1 / (gap + with_sign(square_root(gap * gap + square), gap))
        ratio = select(self.is_needed, ratio, 0)
        #: What the second diagonal element gains from the first.
        self.shift = square * ratio
        self.cosine = 1 / square_root(1 + self.shift * ratio)
        self.sine = off * (ratio * self.cosine)

    def rotated(self, x: Number, y: Number) -> tuple[Number, Number]:
        return (
            (x * self.cosine).minus_product(self.sine.conj(), y),
            (y * self.cosine).plus_product(self.sine, x),
        )

    def rotate_columns(self, a: View, p: Index, q: Index) -> None:
        for i in a.out.loop(0, a.rows):
            a[i, p], a[i, q] = self.rotated(a[i, p], a[i, q])


def _sweep_until_still(a: View, rotate: Callable[[Index, Index], Expr]) -> None:
    """`rotate` treats one pair of columns, and tells in which lanes that was needed."""
    out = a.out

    def sweep(state: State) -> State:
        left = out.cell(constant(0, "i32"))
        for p in out.loop(0, a.columns):
            for q in out.loop(p + 1, a.columns):
                is_needed = compare("ne", out.mask_bits(rotate(p, q)), 0)
                left.value = select(is_needed, state[0] - 1, left.value)
        return [left.value]

    out.repeat_while(
        lambda state: compare("sgt", state[0], 0), sweep, [constant(_MOST_SWEEPS, "i32")]
    )


def _normalize(a: View) -> Expr:
    """Scales a matrix to elements near 1, and gives the factor: NaN, unless they are finite."""
    out = a.out
    largest = out.cell(a.constant(0).largest_part(), a.lanes)
    for j in out.loop(0, a.columns):
        largest.value = larger(largest.value, unblocked.largest_in_column(a, j, 0, a.rows))
    size = largest.value
    scale = select(is_finite(size), normalizer(size), math.nan)
    for j in out.loop(0, a.columns):
        _scale_column(a, j, Number(scale))
    return scale


def _scale_column(a: View, j: Index, factor: Number) -> None:
    for i in a.out.loop(0, a.rows):
        a[i, j] *= factor


def _sort(values: View, companions: Sequence[View], order: str) -> None:
    """Sorts the values, and the columns of other matrices with them. Ties keep their order."""
    out = values.out
    for end in out.backwards(1, values.rows):
        for i in out.loop(0, end):
            swaps = compare(order, values[i + 1, 0].re, values[i, 0].re)
            for view in (values, *(x.transpose() for x in companions)):
                unblocked.swap_rows(view, i, i + 1, swaps)


def _fix_phase(a: View, j: Index, scale: Expr, *others: View) -> None:
    """Makes the leading element of a unit column positive. It is NaN if the scale is."""
    out, type = a.out, scale.type
    best, leader = out.cell(constant(-1, type), a.lanes), out.cell(a.constant(1), a.lanes)
    for i in out.loop(0, a.rows):
        x, place = a[i, j], cast("arith.sitofp", as_integer(i, "i32"), type)
        weight, so_far = x.squared() * (1 - place * LEADING_WEIGHT_STEP), best.value
        leads = compare("ogt", weight, so_far)
        leader.set(choose(leads, x, leader.get()))
        best.value = select(leads, weight, so_far)
    phase = _phase(leader.get()).conj() * (scale / scale)
    for view in (a, *others):
        _scale_column(view, j, phase)


def _phase(x: Number) -> Number:
    """x / |x|, for an x that can be squared."""
    if not x.is_complex:
        return Number(with_sign(x.like(1).re, x.re))
    return x.map(lambda part: part / square_root(x.squared()))


def eigh(a: View, vectors: View | None, values: View) -> None:
    """Of the lower triangle."""
    out, size = a.out, a.rows
    for i in out.loop(0, size):
        a[i, i] = Number(a[i, i].re)
        for j in out.loop(0, i):
            a[j, i] = a[i, j].conj()
    scale = _normalize(a)
    bases = [vectors] if vectors else []
    for basis in bases:
        unblocked.set_identity(basis)

    def rotate(p: Index, q: Index) -> Expr:
        first, second, off = a[p, p].re, a[q, q].re, a[p, q]
        rotation = _Rotation(first, second, off, 0.5)
        with out.when(rotation.is_needed):
            for i in out.loop(0, size):
                a[i, p], a[i, q] = x, y = rotation.rotated(a[i, p], a[i, q])
                a[p, i], a[q, i] = x.conj(), y.conj()
            a[p, p], a[q, q] = Number(first - rotation.shift), Number(second + rotation.shift)
            off = choose(rotation.is_needed, off.like(0), off)
            a[p, q], a[q, p] = off, off.conj()
            for basis in bases:
                rotation.rotate_columns(basis, p, q)
        return rotation.is_needed

    _sweep_until_still(a, rotate)
    for i in out.loop(0, size):
        values[i, 0] = Number(a[i, i].re / scale)
    _sort(values, bases, "olt")
    for basis in bases:
        for j in out.loop(0, size):
            _fix_phase(basis, j, scale)


def svd(a: View, values: View, bases: tuple[View, View, View] | None) -> None:
    """Rotates the columns of a tall matrix until they are orthogonal. `bases` are u, v and room
    for taus: u comes from a QR factorization, which completes it whatever the rank."""
    out, scale, rights = a.out, _normalize(a), list(bases[1:2] if bases else ())
    for v in rights:
        unblocked.set_identity(v)

    def rotate(p: Index, q: Index) -> Expr:
        first, second = (out.cell(a.constant(0).re, a.lanes) for _ in range(2))
        off = out.cell(a.constant(0), a.lanes)
        for i in out.loop(0, a.rows):
            x, y = a[i, p], a[i, q]
            first.value += x.squared()
            second.value += y.squared()
            off.set(off.get().plus_product(x.conj(), y))
        rotation = _Rotation(first.value, second.value, off.get(), math.sqrt(a.rows))
        with out.when(rotation.is_needed):
            for view in (a, *rights):
                rotation.rotate_columns(view, p, q)
        return rotation.is_needed

    _sweep_until_still(a, rotate)
    for j in out.loop(0, a.columns):
        own = normalizer(unblocked.largest_in_column(a, j, 0, a.rows))
        norm = square_root(unblocked.squares_in_column(a, j, 0, own))
        values[j, 0] = Number(norm / own / scale)
    _sort(values, [a, *rights] if bases else [], "ogt")
    if not bases:
        return
    u, v, taus = bases
    for j in out.loop(0, a.columns):
        _fix_phase(v, j, scale, a)
    unblocked.qr(a, taus)
    unblocked.householder_product(a, taus, u)
    for j in out.loop(0, a.columns):  # The diagonal of R is real.
        _scale_column(u, j, _phase(Number(a[j, j].re)) * (scale / scale))
