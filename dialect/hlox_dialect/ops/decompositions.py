"""Decompositions of matrices. One that fails to converge gives NaN throughout."""

from typing import Literal

from hlox_dialect.declaration import op
from hlox_dialect.element_types import C64, C128, F64, S32, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import check_matrix
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import BATCHED

#: With a side up to this, `eigh` and `svd` need no LAPACK, and the phase of each vector is fixed.
_LARGEST_SMALL_SIDE = 8
#: A small matrix with a side longer than this is made square by a QR factorization first.
LONGEST_ROTATED_SIDE = 64
#: The square of element i counts for 1 - i times this, so that equal elements do not tie.
LEADING_WEIGHT_STEP = 1 / 128


def is_small(dims: Dims) -> bool:
    """Whether the leading element of each eigenvector or shorter singular vector is positive."""
    return min(dims[-2:]) <= _LARGEST_SMALL_SIDE


def _each(a: Shape, *dims: int, type: ElementType | None = None) -> Shape:
    """An array of these sizes for each matrix of a."""
    batch = a.rank - 2
    dynamic = [axis for axis in a.dynamic_axes if axis < batch]
    return Shape.array(type or a.element_type, (*a.dims[:batch], *dims), dynamic_axes=dynamic)


def _size(a: Shape) -> int:
    check_matrix(a, square=True)
    return a.dims[-1]


def _complex(a: Shape) -> ElementType:
    return C128 if a.element_type.real is F64 else C64


@op(BATCHED)
def eigh(a: Shape, *, lower: bool = True) -> Shape:
    """Eigenvectors in columns, and ascending eigenvalues, from one triangle of a Hermitian a."""
    return Shape.tuple_of([a, _each(a, _size(a), type=a.element_type.real)])


@op(BATCHED)
def svd(
    a: Shape,
    *,
    vectors: Literal["none", "thin", "full"] = "full",
    algorithm: Literal["divide_and_conquer", "qr"] = "divide_and_conquer",
) -> Shape:
    """A tuple of the descending singular values s, then any vectors u and vh: a = u diag(s) vh."""
    check_matrix(a)
    (m, n), k = a.dims[-2:], min(a.dims[-2:])
    sizes = {"none": [], "thin": [(m, k), (k, n)], "full": [(m, m), (n, n)]}[vectors]
    values = _each(a, k, type=a.element_type.real)
    return Shape.tuple_of([values, *(_each(a, *dims) for dims in sizes)])


@op(BATCHED)
def eig(a: Shape, *, left: bool = False, right: bool = True) -> Shape:
    """A tuple of the complex eigenvalues, then the left and right unit eigenvectors asked for."""
    n, type = _size(a), _complex(a)
    return Shape.tuple_of([_each(a, n, type=type), *[_each(a, n, n, type=type)] * (left + right)])


@op(BATCHED)
def schur(a: Shape, *, vectors: bool = True) -> Shape:
    """The Schur form t, its complex eigenvalues, and if asked for z: a = z t z^H."""
    return Shape.tuple_of([a, _each(a, _size(a), type=_complex(a)), *[a] * vectors])


@op(BATCHED)
def hessenberg(a: Shape) -> Shape:
    """The Hessenberg form above Householder reflectors, and their scales: LAPACK's gehrd."""
    return Shape.tuple_of([a, _each(a, max(_size(a) - 1, 0))])


@op(BATCHED)
def tridiagonal(a: Shape, *, lower: bool = True) -> Shape:
    """Reflectors in one triangle of a, the diagonal, the one beside it, and the scales: sytrd."""
    n, real = _size(a), a.element_type.real
    beside = max(n - 1, 0)
    return Shape.tuple_of(
        [a, _each(a, n, type=real), _each(a, beside, type=real), _each(a, beside)]
    )


@op(BATCHED)
def pivoted_qr(a: Shape, leading: Shape) -> Shape:
    """`qr` of the columns in an order, that order, and the scales. Nonzero `leading` go first."""
    check_matrix(a)
    order = _each(a, a.dims[-1], type=S32)
    if (leading.element_type, leading.dims) != (S32, order.dims):
        raise InvalidArgument(f"leading must be {order}, one for each column of {a}, got {leading}")
    return Shape.tuple_of([a, order, _each(a, min(a.dims[-2:]))])
