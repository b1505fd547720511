"""Eigenvalues, singular values and what follows from them. Leading axes are batch axes."""

import ml_dtypes

from hlox import ops
from hlox._builder.builder import Op, operation
from hlox.lib.arithmetic import reduce_sum
from hlox.lib.matrix import (
    batch_dot,
    identity_matrix,
    transpose_in_minor_dims,
    triangle_mask,
    upper_triangle,
)
from hlox_dialect.element_types import S32

__all__ = [
    "hessenberg_explicit",
    "least_squares",
    "matrix_rank",
    "pivoted_qr_explicit",
    "pseudo_inverse",
    "self_adjoint_eig",
    "svd",
    "tridiagonal_explicit",
]


def _adjoint(x: Op) -> Op:
    return ops.conj(transpose_in_minor_dims(x))


def _by_columns(values: Op, like: Op) -> Op:
    """The jth value all along column j."""
    rank = like.shape.rank
    spread = ops.broadcast_in_dim(values, like.shape.dims, [*range(rank - 2), rank - 1])
    return ops.convert_element_type(spread, like.shape.element_type)


@operation
def self_adjoint_eig(
    a: Op,
    lower: bool = True,
    max_iter: int = 15,
    tol: float = 1e-5,
    sort_eigenvalues: bool = True,
) -> Op:
    """(v, w): eigenvectors in columns, and ascending eigenvalues, from one triangle of a.

    They are always sorted and as exact as the type allows, whatever XLA's last three options say.
    """
    return ops.eigh(a, lower)


@operation
def svd(a: Op, max_iter: int = 100, epsilon: float = 1e-6, full_matrices: bool = True) -> Op:
    """(u, d, v), with d descending: a = u diag(d) v^H. XLA's two limits are not needed."""
    d, u, vh = ops.svd(a, "full" if full_matrices else "thin")
    return ops.tuple([u, d, _adjoint(vh)])


def _is_significant(values: Op, a: Op, rtol: float | None) -> Op:
    if rtol is None:
        rtol = max(a.shape.dims[-2:]) * float(ml_dtypes.finfo(a.shape.element_type.dtype).eps)
    largest = ops.broadcast_in_dim(values[..., :1], values.shape.dims, range(values.shape.rank))
    return values > largest * rtol


@operation
def matrix_rank(a: Op, rtol: float | None = None) -> Op:
    """How many singular values pass rtol times the largest. rtol defaults to max(m, n) epsilons."""
    (values,) = ops.svd(a, "none")
    return reduce_sum(ops.convert_element_type(_is_significant(values, a, rtol), S32), -1)


def _inverse_factors(a: Op, rtol: float | None) -> tuple[Op, Op]:
    values, u, vh = ops.svd(a, "thin")
    v, inverses = _adjoint(vh), ops.select(_is_significant(values, a, rtol), 1 / values, 0)
    return v * _by_columns(inverses, v), _adjoint(u)


@operation
def pseudo_inverse(a: Op, rtol: float | None = None) -> Op:
    """The Moore-Penrose inverse, from the singular values that `matrix_rank` counts."""
    return batch_dot(*_inverse_factors(a, rtol))


@operation
def least_squares(a: Op, b: Op, rtol: float | None = None) -> Op:
    """The x of least norm that makes a x - b least. Each column of b is a problem."""
    left, right = _inverse_factors(a, rtol)
    return batch_dot(left, batch_dot(right, b))


def _basis_below_first_row(packed: Op, taus: Op) -> Op:
    """The product of reflectors that leave the first row and column alone."""
    *batch, n, _ = packed.shape.dims
    identity = ops.broadcast(
        identity_matrix(packed.builder, packed.shape.element_type, n, n), batch
    )
    if n < 2:
        return identity
    inner = ops.householder_product(packed[..., 1:, :-1], taus)
    return ops.dynamic_update_slice(identity, inner, [*[0] * len(batch), 1, 1])


@operation
def hessenberg_explicit(a: Op) -> Op:
    """(q, h), with h zero below its first subdiagonal: a = q h q^H."""
    packed, taus = ops.hessenberg(a)
    form = ops.select(triangle_mask(packed, -2), 0, packed)
    return ops.tuple([_basis_below_first_row(packed, taus), form])


@operation
def tridiagonal_explicit(a: Op, lower: bool = True) -> Op:
    """(q, d, e), from one triangle of a Hermitian a: q^H a q has d and e on its diagonals."""
    packed, d, e, taus = ops.tridiagonal(a if lower else _adjoint(a))
    return ops.tuple([_basis_below_first_row(packed, taus), d, e])


@operation
def pivoted_qr_explicit(a: Op) -> Op:
    """(q, r, order), with min(m, n) columns in q: a's columns in that order are q r."""
    packed, order, taus = ops.pivoted_qr(a)
    k = taus.shape.dims[-1]
    q = ops.householder_product(packed[..., :k], taus)
    return ops.tuple([q, upper_triangle(packed[..., :k, :]), order])
