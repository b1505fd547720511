"""Matrices, which lie in the last two axes. Leading axes are batch axes."""

from hlox import ops
from hlox._builder.builder import Builder, Op, TypeLike, operation
from hlox.lib._axes import major_rank
from hlox.lib._einsum import einsum
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, Shape

__all__ = [
    "batch_dot",
    "einsum",
    "get_matrix_diagonal",
    "identity_matrix",
    "lower_triangle",
    "set_matrix_diagonal",
    "symmetrize",
    "transpose_in_minor_dims",
    "triangle_mask",
    "upper_triangle",
]


def _diagonal_numbers(builder: Builder, dims: Dims) -> Op:
    """Column minus row: 0 on the main diagonal, and positive above it."""
    shape = Shape.array(S32, dims)
    return ops.iota(builder, shape, len(dims) - 1) - ops.iota(builder, shape, len(dims) - 2)


@operation
def identity_matrix(builder: Builder, type: TypeLike, m: int, n: int) -> Op:
    """An m by n matrix with ones on the diagonal."""
    return ops.convert_element_type(_diagonal_numbers(builder, (m, n)) == 0, type)


@operation
def triangle_mask(x: Op, diagonal: int = 0) -> Op:
    """A pred array of x's bounds: true on and below a diagonal, which counts up from the main."""
    major_rank(x, 2)
    return _diagonal_numbers(x.builder, x.shape.dims) <= diagonal


@operation
def lower_triangle(x: Op) -> Op:
    """x with zeros above the diagonal."""
    return ops.select(triangle_mask(x, 0), x, 0)


@operation
def upper_triangle(x: Op) -> Op:
    """x with zeros below the diagonal."""
    return ops.select(triangle_mask(x, -1), 0, x)


def _diagonal_length(x: Op, k: int) -> int:
    rows, columns = x.shape.dims[major_rank(x, 2) :]
    return max(min(rows + min(k, 0), columns - max(k, 0)), 0)


@operation
def get_matrix_diagonal(x: Op, k: int = 0) -> Op:
    """Diagonal k of each matrix, counted up from the main one."""
    length, (rows, columns) = _diagonal_length(x, k), x.shape.dims[-2:]
    if not {x.shape.rank - 2, x.shape.rank - 1}.isdisjoint(x.shape.dynamic_axes):
        raise InvalidArgument(f"needs matrices of static size, got {x.shape}")
    flat = ops.reshape(x, [*x.shape.dims[:-2], rows * columns])
    first = k if k >= 0 else -k * columns
    return flat[..., first : first + length * (columns + 1) : columns + 1]


@operation
def set_matrix_diagonal(x: Op, diagonal: Op, k: int = 0) -> Op:
    """x with diagonal k of each matrix replaced."""
    length, axis = _diagonal_length(x, k), x.shape.rank - 2
    if diagonal.shape.dims != (*x.shape.dims[:-2], length):
        raise InvalidArgument(
            f"diagonal {k} of {x.shape} has {length} elements, got {diagonal.shape}"
        )
    above = max(-k, 0)
    by_row = ops.pad_in_dim(diagonal, 0, axis, above, x.shape.dims[-2] - above - length)
    spread = ops.broadcast_in_dim(by_row, x.shape.dims, range(axis + 1))
    return ops.select(_diagonal_numbers(x.builder, x.shape.dims) == k, spread, x)


@operation
def transpose_in_minor_dims(x: Op) -> Op:
    """Transposes each matrix."""
    major = major_rank(x, 2)
    return ops.transpose(x, [*range(major), major + 1, major])


@operation
def symmetrize(x: Op, lower: bool = True) -> Op:
    """The symmetric (for complex types, Hermitian) matrices that have one triangle of x."""
    mirrored = ops.conj(transpose_in_minor_dims(x))
    if x.shape.dims != mirrored.shape.dims:
        raise InvalidArgument(f"needs square matrices, got {x.shape}")
    numbers = _diagonal_numbers(x.builder, x.shape.dims)
    if x.shape.element_type.is_complex:
        x = ops.select(numbers == 0, ops.complex(ops.real(x), 0), x)
    return ops.select(numbers <= 0 if lower else numbers >= 0, x, mirrored)


@operation
def batch_dot(x: Op, y: Op, transpose_x: bool = False, transpose_y: bool = False) -> Op:
    """The product of each pair of matrices. Batch axes broadcast as in NumPy."""
    left, right = "ki" if transpose_x else "ik", "jk" if transpose_y else "kj"
    inner = x.shape.dims[major_rank(x, 2) :][left.index("k")]
    if inner != y.shape.dims[major_rank(y, 2) :][right.index("k")]:
        raise InvalidArgument(f"the matrices of {x.shape} and {y.shape} do not multiply")
    return einsum(f"...{left},...{right}->...ij", x, y)
