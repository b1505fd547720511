"""Linear systems, determinants and the factors behind them. Leading axes are batch axes."""

import math

from hlox import ops
from hlox._builder.builder import Op, operation
from hlox.lib._axes import major_rank
from hlox.lib.arithmetic import reduce_sum
from hlox.lib.matrix import (
    get_matrix_diagonal,
    identity_matrix,
    transpose_in_minor_dims,
    upper_triangle,
)
from hlox.lib.slicing import dynamic_slice_in_minor_dims, torch_gather
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, Shape

__all__ = [
    "cholesky_solve",
    "inverse",
    "log_det",
    "lu_decomposition",
    "lu_solve",
    "qr_explicit",
    "slog_det",
    "solve",
    "tridiagonal_matmul",
    "tridiagonal_solver",
]


def _positions(like: Op, dims: Dims) -> Op:
    return ops.iota(like.builder, Shape.array(S32, dims), len(dims) - 1)


def _stretched(x: Op, dims: Dims) -> Op:
    """Along axes of size 1, and along further last ones."""
    return ops.broadcast_in_dim(x, dims, range(x.shape.rank))


def _size(a: Op) -> int:
    rows, columns = a.shape.dims[major_rank(a, 2) :]
    if rows != columns:
        raise InvalidArgument(f"needs square matrices, got {a.shape}")
    return rows


@operation
def lu_decomposition(a: Op) -> Op:
    """(lu, pivots, permutation): row i of l u is row permutation[i] of a. l has a unit diagonal."""
    factors, pivots = ops.lu(a)
    dims, steps = a.shape.dims[:-1], pivots.shape.dims[-1]

    def swap(state: Op) -> tuple[Op, Op, Op]:
        step, order, pivots = state
        rows, other = _positions(order, dims), dynamic_slice_in_minor_dims(pivots, [step], [1])
        mine, theirs = (
            dynamic_slice_in_minor_dims(order, [step], [1]),
            torch_gather(order, other, -1),
        )
        order = ops.select(rows == _stretched(other, dims), _stretched(mine, dims), order)
        return step + 1, ops.select(rows == step, _stretched(theirs, dims), order), pivots

    order = _positions(a, dims)
    if steps:
        start = a.builder.constant(0, S32), order, pivots
        order = ops.while_(lambda state: state[0] < steps, swap, start)[1]
    return ops.tuple([factors, pivots, order])


@operation
def lu_solve(lu: Op, permutation: Op, b: Op) -> Op:
    """The x with a x = b, from what `lu_decomposition` gives for a."""
    if b.shape.dims[:-1] != permutation.shape.dims:
        raise InvalidArgument(f"b must have a row for each of {lu.shape}, got {b.shape}")
    x = torch_gather(b, _stretched(permutation, b.shape.dims), -2)
    x = ops.triangular_solve(lu, x, left_side=True, lower=True, unit_diagonal=True)
    return ops.triangular_solve(lu, x, left_side=True, lower=False)


@operation
def solve(a: Op, b: Op) -> Op:
    """The x with a x = b. Each column of b is a problem. A singular a gives infinities or NaN."""
    _size(a)
    factors, _, permutation = lu_decomposition(a)
    return lu_solve(factors, permutation, b)


@operation
def inverse(a: Op) -> Op:
    """The inverse of each matrix. To multiply by it, `solve` is faster and more exact."""
    identity = identity_matrix(a.builder, a.shape.element_type, _size(a), _size(a))
    return solve(a, ops.broadcast(identity, a.shape.dims[:-2]))


@operation
def cholesky_solve(factor: Op, b: Op, lower: bool = True) -> Op:
    """The x with a x = b, from `ops.cholesky(a, lower)`."""
    for transpose in ("NO_TRANSPOSE", "ADJOINT")[:: 1 if lower else -1]:
        b = ops.triangular_solve(factor, b, left_side=True, lower=lower, transpose_a=transpose)
    return b


@operation
def qr_explicit(a: Op, full_matrices: bool = True) -> Op:
    """(q, r), with a = q r. q is square, or else has min(m, n) columns."""
    packed, taus = ops.qr(a)
    rank, steps = a.shape.rank, taus.shape.dims[-1]
    columns = a.shape.dims[-2] if full_matrices else steps
    reflectors = ops.pad_in_dim(packed[..., :steps], 0, rank - 1, 0, columns - steps)
    q = ops.householder_product(reflectors, taus)
    return ops.tuple([q, upper_triangle(packed[..., :columns, :])])


@operation
def slog_det(a: Op) -> Op:
    """The sign of the determinant, and the logarithm of its magnitude: 0 and -inf if singular."""
    _size(a)
    factors, pivots = ops.lu(a)
    diagonal = get_matrix_diagonal(factors)
    is_swap = pivots != _positions(a, pivots.shape.dims)
    signs = ops.sign(ops.select(is_swap, -diagonal, diagonal))
    sign = ops.reduce(signs, 1, ops.mul, [signs.shape.rank - 1])
    return ops.tuple([sign, reduce_sum(ops.log(ops.abs(diagonal)), -1)])


@operation
def log_det(a: Op) -> Op:
    """The logarithm of the determinant. For a real matrix, NaN if that is negative."""
    sign, magnitude = slog_det(a)
    if a.shape.element_type.is_complex:
        return ops.complex(magnitude, ops.atan2(ops.imag(sign), ops.real(sign)))
    return ops.select(sign < 0, math.nan, magnitude)


def _check_diagonals(rows: Dims, *diagonals: Op) -> None:
    wanted = (*rows[:-1], 1, rows[-1])
    for x in diagonals:
        if x.shape.dims != wanted:
            raise InvalidArgument(f"each diagonal must have sizes {list(wanted)}, got {x.shape}")


@operation
def tridiagonal_solver(lower_diagonal: Op, main_diagonal: Op, upper_diagonal: Op, rhs: Op) -> Op:
    """Solves for each row of rhs[..., count, n], with row swaps. Diagonals are [..., 1, n].

    The first element of the lower diagonal and the last of the upper one are not read.
    """
    columns, diagonals = (
        transpose_in_minor_dims(rhs),
        (lower_diagonal, main_diagonal, upper_diagonal),
    )
    _check_diagonals(columns.shape.dims[:-1], *diagonals)
    below, main, above = (x[..., 0, :] for x in diagonals)
    return transpose_in_minor_dims(ops.tridiagonal_solve(below, main, above, columns))


@operation
def tridiagonal_matmul(upper_diagonal: Op, main_diagonal: Op, lower_diagonal: Op, rhs: Op) -> Op:
    """The product with rhs[..., n, count]. The diagonals are as for `tridiagonal_solver`."""
    axis, dims, diagonals = (
        major_rank(rhs, 2),
        rhs.shape.dims,
        (upper_diagonal, main_diagonal, lower_diagonal),
    )
    _check_diagonals(dims[:-1], *diagonals)
    above, main, below = (_stretched(x[..., 0, :], dims) for x in diagonals)
    if dims[-2] < 2:
        return main * rhs
    from_next = ops.pad_in_dim(above[..., :-1, :] * rhs[..., 1:, :], 0, axis, 0, 1)
    from_previous = ops.pad_in_dim(below[..., 1:, :] * rhs[..., :-1, :], 0, axis, 1, 0)
    return main * rhs + from_next + from_previous
