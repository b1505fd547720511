"""Products, factorizations and Fourier transforms. Leading axes of matrices are batch axes."""

from collections.abc import Sequence

from hlox._builder.broadcasting import product_type
from hlox._builder.builder import Ints, Op, Operand, TypeLike, alike, emit, operation
from hlox_dialect import ops as hlo
from hlox_dialect.errors import InvalidArgument

DotDimensionNumbers = Sequence[Sequence[Ints]]


def _dot_dims(numbers: DotDimensionNumbers) -> dict[str, Ints]:
    try:
        (lhs_contracting, rhs_contracting), (lhs_batch, rhs_batch) = numbers
    except (TypeError, ValueError):
        raise InvalidArgument(
            "dimension_numbers must be ((lhs contracting, rhs contracting), "
            f"(lhs batch, rhs batch)), got {numbers!r}"
        ) from None
    return {
        "lhs_contracting_dims": lhs_contracting,
        "rhs_contracting_dims": rhs_contracting,
        "lhs_batch_dims": lhs_batch,
        "rhs_batch_dims": rhs_batch,
    }


@operation
def dot(lhs: Operand, rhs: Operand, preferred_element_type: TypeLike | None = None) -> Op:
    """The product of two vectors or matrices."""
    a, b = alike(lhs, rhs)
    if not {a.shape.rank, b.shape.rank} <= {1, 2}:
        raise InvalidArgument(
            f"dot takes vectors and matrices, got {a.shape} and {b.shape}; "
            "use dot_general, lib.batch_dot or lib.einsum"
        )
    return dot_general(a, b, (([a.shape.rank - 1], [0]), ([], [])), preferred_element_type)


@operation
def dot_general(
    lhs: Operand,
    rhs: Operand,
    dimension_numbers: DotDimensionNumbers,
    preferred_element_type: TypeLike | None = None,
) -> Op:
    """Sums products. The result has the batch axes, the other axes of lhs, then those of rhs.

    dimension_numbers is ((lhs contracting, rhs contracting), (lhs batch, rhs batch)).
    """
    a, b = alike(lhs, rhs)
    to = product_type("Dot", a, b, preferred_element_type)
    return emit(hlo.dot, a, b, builder=None, to=to, **_dot_dims(dimension_numbers))


@operation
def ragged_dot(
    lhs: Op,
    rhs: Op,
    group_sizes: Operand,
    dimension_numbers: DotDimensionNumbers = (((1,), (1,)), ((), ())),
    lhs_ragged_dims: Ints = (0,),
    rhs_group_dims: Ints = (0,),
    preferred_element_type: TypeLike | None = None,
) -> Op:
    """A dot in groups. By default, group g of the rows of lhs[m,k] multiplies rhs[g,k,n]."""
    return emit(
        hlo.ragged_dot,
        lhs,
        rhs,
        group_sizes,
        builder=None,
        lhs_ragged_dims=lhs_ragged_dims,
        rhs_group_dims=rhs_group_dims,
        to=product_type("Dot", lhs, rhs, preferred_element_type),
        **_dot_dims(dimension_numbers),
    )


@operation
def cholesky(a: Op, lower: bool = True) -> Op:
    return emit(hlo.cholesky, a, lower=lower)


@operation
def triangular_solve(
    a: Operand,
    b: Operand,
    left_side: bool = False,
    lower: bool = False,
    unit_diagonal: bool = False,
    transpose_a: str = "NO_TRANSPOSE",
) -> Op:
    return emit(
        hlo.triangular_solve,
        a,
        b,
        left_side=left_side,
        lower=lower,
        unit_diagonal=unit_diagonal,
        transpose_a=transpose_a,
    )


@operation
def lu(a: Op) -> Op:
    return emit(hlo.lu, a)


@operation
def qr(a: Op) -> Op:
    return emit(hlo.qr, a)


@operation
def householder_product(a: Op, taus: Op) -> Op:
    return emit(hlo.householder_product, a, taus)


@operation
def apply_reflectors(
    a: Op, taus: Op, b: Operand, left_side: bool = True, transpose_a: str = "NO_TRANSPOSE"
) -> Op:
    return emit(hlo.apply_reflectors, a, taus, b, left_side=left_side, transpose_a=transpose_a)


@operation
def tridiagonal_solve(below: Operand, diagonal: Operand, above: Operand, b: Operand) -> Op:
    return emit(hlo.tridiagonal_solve, below, diagonal, above, b)


@operation
def fft(x: Op, fft_type: str, fft_length: Ints) -> Op:
    return emit(hlo.fft, x, fft_type=fft_type, fft_length=fft_length)
