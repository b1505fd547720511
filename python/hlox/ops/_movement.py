"""Ops that rearrange elements without computing on them."""

import math
from collections.abc import Sequence
from typing import Any

from hlox._builder.builder import Ints, Op, Operand, alike, emit, operation, rows, several
from hlox_dialect import ops as hlo
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import check_axis
from hlox_dialect.shape import Shape


@operation
def broadcast(x: Op, sizes: Ints) -> Op:
    """Repeats x along new leading axes of these sizes."""
    kept = range(len(sizes), len(sizes) + x.shape.rank)
    return emit(hlo.broadcast, x, sizes=(*sizes, *x.shape.dims), dimensions=kept)


@operation
def broadcast_in_dim(x: Op, sizes: Ints, broadcast_dimensions: Ints) -> Op:
    """Repeats x: its axis i, of equal size or of size 1, becomes axis broadcast_dimensions[i]."""
    return emit(hlo.broadcast, x, sizes=sizes, dimensions=broadcast_dimensions)


def _dynamic_axis(x: Shape, axis: int, sizes: Ints) -> int:
    """Where a dynamic axis goes in a reshape: the same place if it is kept whole, else the most
    major of the axes that it is merged into or split over."""
    before, size = math.prod(x.dims[:axis]), x.dims[axis]
    spans = [(math.prod(sizes[:i]), n) for i, n in enumerate(sizes)]
    if (before, size) in spans:
        return spans.index((before, size))
    return next((i for i, (start, n) in enumerate(spans) if start * n > before), len(sizes) - 1)


@operation
def reshape(x: Op, sizes: Ints, dynamic_axes: Ints | None = None) -> Op:
    """The same elements, in row-major order, under other sizes. One size may be -1.

    The dynamic axes of the result follow from those of x, unless they are given.
    """
    rest = -math.prod(sizes)
    if sizes.count(-1) == 1 and rest > 0 and x.shape.size % rest == 0:
        sizes = [x.shape.size // rest if size == -1 else size for size in sizes]
    if dynamic_axes is None:
        found = {_dynamic_axis(x.shape, axis, sizes) for axis in x.shape.dynamic_axes}
        dynamic_axes = sorted(found - {-1})
    return emit(hlo.reshape, x, sizes=sizes, dynamic_axes=dynamic_axes)


@operation
def collapse(x: Op, dimensions: Ints) -> Op:
    """Merges consecutive axes into one."""
    if not dimensions:
        return x
    dims, first, end = x.shape.dims, dimensions[0], dimensions[-1] + 1
    if list(dimensions) != list(range(x.shape.rank))[max(first, 0) : end]:
        raise InvalidArgument(
            f"dimensions {list(dimensions)} must be consecutive axes of {x.shape}"
        )
    return reshape(x, (*dims[:first], math.prod(dims[first:end]), *dims[end:]))


@operation
def transpose(x: Op, permutation: Ints) -> Op:
    """Reorders axes: axis i of the result is axis permutation[i] of x."""
    return emit(hlo.transpose, x, dimensions=permutation)


@operation
def rev(x: Op, dimensions: Ints) -> Op:
    """Reverses the order of elements along these axes."""
    return emit(hlo.reverse, x, dimensions=dimensions)


@operation
def slice(x: Op, start_indices: Ints, limit_indices: Ints, strides: Ints | None = None) -> Op:
    steps = [1] * x.shape.rank if strides is None else strides
    return emit(hlo.slice_, x, starts=start_indices, limits=limit_indices, strides=steps)


def _along(x: Op, dimension: int, value: Any, others: Sequence[Any]) -> list[Any]:
    check_axis("dimension", dimension, x.shape)
    return [*others[:dimension], value, *others[dimension + 1 :]]


@operation
def slice_in_dim(x: Op, start: int, limit: int, stride: int = 1, dimension: int = 0) -> Op:
    """x[start:limit:stride] along one axis."""
    return slice(
        x,
        _along(x, dimension, start, [0] * x.shape.rank),
        _along(x, dimension, limit, x.shape.dims),
        _along(x, dimension, stride, [1] * x.shape.rank),
    )


@operation
def dynamic_slice(x: Op, start_indices: Sequence[Operand], slice_sizes: Ints) -> Op:
    starts = alike(*several(start_indices), builder=x.builder)
    return emit(hlo.dynamic_slice, x, *starts, dynamic_slice_sizes=slice_sizes)


@operation
def dynamic_update_slice(x: Op, update: Operand, start_indices: Sequence[Operand]) -> Op:
    starts = alike(*several(start_indices), builder=x.builder)
    return emit(hlo.dynamic_update_slice, *alike(x, update), *starts)


@operation
def concat_in_dim(operands: Sequence[Operand], dimension: int) -> Op:
    """Joins arrays along an axis."""
    return emit(hlo.concatenate, *several(operands), dimension=dimension)


@operation
def pad(x: Op, padding_value: Operand, padding_config: Sequence[Ints]) -> Op:
    """Pads each axis by its (low, high, interior). Negative low or high removes elements."""
    config = rows(padding_config, 3, "padding_config")
    low, high, interior = ([row[i] for row in config] for i in range(3))
    return emit(hlo.pad, *alike(x, padding_value), low=low, high=high, interior=interior)


@operation
def pad_in_dim(x: Op, padding_value: Operand, dimension: int, low: int, high: int) -> Op:
    """Pads the ends of one axis."""
    return pad(x, padding_value, _along(x, dimension, (low, high, 0), [(0, 0, 0)] * x.shape.rank))


@operation
def get_dimension_size(x: Op, dimension: int) -> Op:
    return emit(hlo.get_dimension_size, x, dimension=dimension)


@operation
def set_dimension_size(x: Op, size: Operand, dimension: int) -> Op:
    return emit(hlo.set_dimension_size, x, size, dimension=dimension)
