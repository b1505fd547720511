"""Products, factorizations and Fourier transforms. Leading axes of matrices are batch axes."""

from typing import Literal

from hlox_dialect.declaration import op
from hlox_dialect.element_types import C64, C128, F32, F64, S32, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import (
    array_of,
    check_axes,
    check_integer,
    check_matrix,
    check_same_type,
    extents,
    other_axes,
)
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import BATCHED, CONTRACTION, CORE

#: A `dft` works in the cache; `fft` takes any length.
_LONGEST_DFT = 4096


@op(CORE, CONTRACTION)
def dot(
    a: Shape,
    b: Shape,
    *,
    lhs_batch_dims: Dims = (),
    lhs_contracting_dims: Dims,
    rhs_batch_dims: Dims = (),
    rhs_contracting_dims: Dims,
    to: ElementType,
) -> Shape:
    """Sums products in the type `to`. The result has the batch axes, a's others, then b's."""
    lhs, rhs = lhs_batch_dims + lhs_contracting_dims, rhs_batch_dims + rhs_contracting_dims
    check_axes("lhs batch and contracting dims", lhs, a.rank, a)
    check_axes("rhs batch and contracting dims", rhs, b.rank, b)
    for name, left, right in (
        ("batch", lhs_batch_dims, rhs_batch_dims),
        ("contracting", lhs_contracting_dims, rhs_contracting_dims),
    ):
        if [a.dims[axis] for axis in left] != [b.dims[axis] for axis in right]:
            raise InvalidArgument(
                f"{name} dims {list(left)} of {a} and {list(right)} of {b} must have the same sizes"
            )
    batch = list(map(max, extents(a, lhs_batch_dims), extents(b, rhs_batch_dims)))
    return array_of(to, batch + extents(a, other_axes(a, lhs)) + extents(b, other_axes(b, rhs)))


@op()
def ragged_dot(
    a: Shape,
    b: Shape,
    group_sizes: Shape,
    *,
    lhs_batch_dims: Dims = (),
    lhs_contracting_dims: Dims,
    rhs_batch_dims: Dims = (),
    rhs_contracting_dims: Dims,
    lhs_ragged_dims: Dims,
    rhs_group_dims: Dims = (),
    to: ElementType,
) -> Shape:
    """A dot in groups along a's ragged axis, each with its own b or, if contracted, own result."""
    check_integer(group_sizes, "group_sizes")
    check_axes("lhs_ragged_dims", lhs_ragged_dims, a.rank, a)
    if len(lhs_ragged_dims) != 1 or not group_sizes.rank:
        raise InvalidArgument(
            f"needs 1 ragged axis and an axis of groups, got {list(lhs_ragged_dims)} "
            f"and {group_sizes}"
        )
    whole = dot.rule(
        a,
        b,
        lhs_batch_dims=lhs_batch_dims,
        lhs_contracting_dims=lhs_contracting_dims,
        rhs_batch_dims=rhs_batch_dims,
        rhs_contracting_dims=rhs_contracting_dims,
        to=to,
    )
    (ragged,), groups, axes = lhs_ragged_dims, group_sizes.dims[-1], extents(whole)
    free = other_axes(a, lhs_batch_dims + lhs_contracting_dims)
    order = lhs_batch_dims + (free if ragged in free else lhs_contracting_dims)
    outer = tuple(a.dims[axis] for axis in order[: order.index(ragged)])
    if group_sizes.dims[:-1] not in ((), outer):
        raise InvalidArgument(
            f"group_sizes must be a vector or have sizes {[*outer, groups]}, got {group_sizes}"
        )
    if ragged not in free:
        if rhs_group_dims:
            raise InvalidArgument(
                f"only a free ragged axis takes rhs_group_dims, got {list(rhs_group_dims)}"
            )
        return whole if ragged in lhs_batch_dims else array_of(to, [(groups, False), *axes])
    rhs_free = other_axes(b, rhs_batch_dims + rhs_contracting_dims)
    if rhs_group_dims not in [(axis,) for axis in rhs_free if b.dims[axis] == groups]:
        raise InvalidArgument(
            f"rhs_group_dims {list(rhs_group_dims)} must be one free axis of {b} of size {groups}"
        )
    del axes[len(order) + rhs_free.index(rhs_group_dims[0])]
    return array_of(to, axes)


def _diagonal(a: Shape) -> Shape:
    return array_of(a.element_type, [*extents(a)[:-2], min(extents(a)[-2:])])


@op(BATCHED)
def cholesky(a: Shape, *, lower: bool = False, partial: bool = False) -> Shape:
    """The factor, from one triangle of a. A pivot <= 0 makes it NaN: if partial, from there on."""
    check_matrix(a, square=True)
    return a


@op(BATCHED)
def triangular_solve(
    a: Shape,
    b: Shape,
    *,
    left_side: bool = False,
    lower: bool = False,
    unit_diagonal: bool = False,
    transpose_a: Literal["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"] = "NO_TRANSPOSE",
) -> Shape:
    """Solves a x = b on the left side, or else x a = b, reading one triangle of a."""
    check_matrix(a, square=True)
    check_same_type(a, b)
    if a.rank != b.rank or a.dims[:-2] != b.dims[:-2]:
        raise InvalidArgument(f"operands must have the same batch axes, got {a} and {b}")
    if b.dims[-2 if left_side else -1] != a.dims[-1]:
        side = "rows" if left_side else "columns"
        raise InvalidArgument(f"b must have as many {side} as a, got {a} and {b}")
    return b


@op(BATCHED)
def lu(a: Shape) -> Shape:
    """L and U in one matrix, and the s32 row, from 0, that each step swapped in: LAPACK's getrf."""
    check_matrix(a)
    return Shape.tuple_of([a, _diagonal(a).with_type(S32)])


@op(BATCHED)
def qr(a: Shape) -> Shape:
    """R above Householder reflectors in one matrix, and their scales: LAPACK's geqrf."""
    check_matrix(a)
    return Shape.tuple_of([a, _diagonal(a)])


@op(BATCHED)
def householder_product(a: Shape, taus: Shape) -> Shape:
    """The first columns of the product of the reflectors that `qr` gives: LAPACK's orgqr."""
    check_matrix(a)
    check_same_type(a, taus)
    if taus.rank != a.rank - 1 or taus.dims[:-1] != a.dims[:-2]:
        raise InvalidArgument(f"needs one vector of taus per matrix, got {a} and {taus}")
    if not a.dims[-2] >= a.dims[-1] >= taus.dims[-1]:
        raise InvalidArgument(f"needs rows >= columns >= reflectors, got {a} and {taus}")
    return a


@op(CORE)
def dft(real: Shape, imag: Shape, *, bins: int) -> Shape:
    """The Fourier transform along axis 1 of 3, of and to two parts. Bins past the length repeat."""
    if real != imag or real.rank != 3 or real.element_type not in (F32, F64) or real.dynamic_axes:
        raise InvalidArgument(
            f"takes two static f32 or f64 arrays of rank 3, got {real} and {imag}"
        )
    if not 0 < bins <= 2 * real.dims[1] or not 1 < real.dims[1] <= _LONGEST_DFT:
        raise InvalidArgument(
            f"needs 1 < length <= {_LONGEST_DFT} and 0 < bins <= 2 length, got {bins} of {real}"
        )
    return Shape.tuple_of([real.with_dims((real.dims[0], bins, real.dims[2]))] * 2)


@op(BATCHED)
def apply_reflectors(
    a: Shape,
    taus: Shape,
    b: Shape,
    *,
    left_side: bool = True,
    transpose_a: Literal["NO_TRANSPOSE", "ADJOINT"] = "NO_TRANSPOSE",
) -> Shape:
    """Q b on the left side, or else b Q, for the square Q of what `qr` gives: LAPACK's ormqr."""
    check_matrix(a)
    check_same_type(a, taus, b)
    if taus.rank != a.rank - 1 or taus.dims[:-1] != a.dims[:-2] or taus.dims[-1] > min(a.dims[-2:]):
        raise InvalidArgument(f"needs at most one tau for each step of {a}, got {taus}")
    if b.rank != a.rank or b.dims[:-2] != a.dims[:-2] or b.dims[-1 - left_side] != a.dims[-2]:
        side = "rows" if left_side else "columns"
        raise InvalidArgument(f"b must have a's batch, and {side} for its rows, got {a} and {b}")
    return b


@op(BATCHED)
def tridiagonal_solve(below: Shape, diagonal: Shape, above: Shape, b: Shape) -> Shape:
    """Solves with row swaps; NaN if singular. Row i is below[i], diagonal[i] and above[i]."""
    check_matrix(b)
    check_same_type(below, diagonal, above, b)
    if any(x.dims != b.dims[:-1] for x in (below, diagonal, above)):
        raise InvalidArgument(
            f"each diagonal needs an element for each row of {b}, got {below}, {diagonal}, {above}"
        )
    return b


@op(BATCHED)
def fft(x: Shape, *, fft_type: Literal["FFT", "IFFT", "RFFT", "IRFFT"], fft_length: Dims) -> Shape:
    """The Fourier transform over the last axes. A real signal has half a spectrum on the last."""
    count = len(fft_length)
    if not 1 <= count <= min(3, x.rank) or min(fft_length) < 0:
        raise InvalidArgument(f"fft_length {list(fft_length)} must size 1 to 3 last axes of {x}")
    types = (F32, F64) if fft_type == "RFFT" else (C64, C128)
    if x.element_type not in types:
        raise InvalidArgument(f"{fft_type} takes {types[0]} or {types[1]}, got {x}")
    half = (*fft_length[:-1], fft_length[-1] and fft_length[-1] // 2 + 1)
    needed = half if fft_type == "IRFFT" else fft_length
    if x.dims[-count:] != needed:
        raise InvalidArgument(
            f"{fft_type} of length {list(fft_length)} needs last axes {list(needed)}, got {x}"
        )
    if fft_type == "RFFT":
        spectrum = x.with_type(C64 if x.element_type is F32 else C128)
        return spectrum.with_dims(x.dims[:-count] + half, x.dynamic_axes)
    if fft_type == "IRFFT":
        signal = x.with_type(x.element_type.real)
        return signal.with_dims(x.dims[:-count] + fft_length, x.dynamic_axes)
    return x
