"""Ordering along an axis."""

from hlox import ops
from hlox._builder.builder import Op, TypeLike, operation
from hlox.lib._axes import axis_of
from hlox_dialect.element_types import S32
from hlox_dialect.shape import Shape

__all__ = ["argsort", "top_k"]


@operation
def top_k(x: Op, k: int, index_type: TypeLike = "s32") -> Op:
    """A tuple: the k greatest elements along the last axis, greatest first, and their indices."""
    values, indices = ops.top_k(x, k)
    return ops.tuple([values, ops.convert_element_type(indices, index_type)])


@operation
def argsort(x: Op, axis: int = -1) -> Op:
    """The s32 indices that sort x along an axis, ascending, with ties in their first order."""
    axis = axis_of(x, axis)
    indices = ops.iota(x.builder, Shape.array(S32, x.shape.dims), axis)
    return ops.sort([x, indices], dimension=axis, is_stable=True)[1]
