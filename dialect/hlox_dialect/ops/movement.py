"""Ops that rearrange elements without computing on them."""

import math

from hlox_dialect.declaration import op
from hlox_dialect.element_types import S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.ops.checks import (
    array_of,
    check_axes,
    check_axis,
    check_integer,
    check_per_axis,
    check_same_type,
    check_scalar_of,
    check_sizes_fit,
    extents,
    listed,
    other_axes,
)
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import (
    CHEAP,
    CORE,
    EXACT,
    EXTRACTS,
    FREE,
    INDEXED,
    MOVES,
    REORDERS,
    RESIZES,
    RUN_TIME_SIZE,
    UPDATES,
    VIEW,
)


def _resized(x: Shape, sizes: Dims, dynamic_axes: Dims) -> Shape:
    if any(size < 0 for size in sizes):
        raise InvalidArgument(f"sizes {list(sizes)} must not be negative")
    check_axes("dynamic_axes", dynamic_axes, len(sizes), "the result")
    return x.with_dims(sizes, dynamic_axes)


@op(CORE, RESIZES)
def broadcast(x: Shape, *, sizes: Dims, dimensions: Dims, dynamic_axes: Dims = ()) -> Shape:
    """Repeats x: its axis i, of equal size or of size 1, becomes result axis dimensions[i]."""
    result = _resized(x, sizes, dynamic_axes)
    check_per_axis(x, dimensions=dimensions)
    check_axes("dimensions", dimensions, result.rank, result)
    for axis, target in enumerate(dimensions):
        if x.dims[axis] not in (1, sizes[target]):
            raise InvalidArgument(
                f"axis {axis} of {x} must have size 1 or that of axis {target} of {result}"
            )
    carried = [dimensions[a] for a in x.dynamic_axes if x.dims[a] == sizes[dimensions[a]]]
    return x.with_dims(sizes, {*dynamic_axes, *carried}) if carried else result


@op(CORE, RESIZES)
def reshape(x: Shape, *, sizes: Dims, dynamic_axes: Dims = ()) -> Shape:
    """The same elements, in row-major order, under other sizes."""
    result = _resized(x, sizes, dynamic_axes)
    if math.prod(sizes) != x.size:
        raise InvalidArgument(f"must keep the number of elements, got {x} and {result}")
    return result


@op(CORE, VIEW, aliases={"permutation": "dimensions"})
def transpose(x: Shape, *, dimensions: Dims) -> Shape:
    """Reorders axes: axis i of the result is axis dimensions[i] of x."""
    if sorted(dimensions) != list(range(x.rank)):
        raise InvalidArgument(f"dimensions {list(dimensions)} must name each axis of {x} once")
    return array_of(x.element_type, extents(x, dimensions))


@op(CORE, REORDERS)
def reverse(x: Shape, *, dimensions: Dims) -> Shape:
    """Reverses the order of elements along these axes."""
    check_axes("dimensions", dimensions, x.rank, x)
    return x


@op(CORE, VIEW, EXTRACTS)
def slice_(x: Shape, *, starts: Dims, limits: Dims, strides: Dims) -> Shape:
    """x[start:limit:stride] along each axis."""
    check_per_axis(x, starts=starts, limits=limits, strides=strides)
    sizes = []
    for axis, (start, limit, stride) in enumerate(zip(starts, limits, strides, strict=True)):
        if not 0 <= start <= limit <= x.dims[axis] or stride < 1:
            raise InvalidArgument(
                "needs 0 <= start <= limit <= size and stride >= 1, "
                f"got [{start}:{limit}:{stride}] for axis {axis} of {x}"
            )
        sizes.append(-((start - limit) // stride))
    return x.with_dims(sizes, [axis for axis in x.dynamic_axes if sizes[axis] != 1])


def _check_starts(x: Shape, starts: tuple[Shape, ...]) -> None:
    if len(starts) != x.rank or any(start.rank for start in starts):
        raise InvalidArgument(f"needs one scalar start per axis of {x}, got {listed(starts)}")
    check_same_type(*starts)
    for start in starts:
        check_integer(start, "starts")


@op(CORE, EXTRACTS, INDEXED, FREE)
def dynamic_slice(x: Shape, *starts: Shape, dynamic_slice_sizes: Dims) -> Shape:
    """The block of x at starts, which are clamped so that it lies inside x."""
    sizes = dynamic_slice_sizes
    _check_starts(x, starts)
    check_sizes_fit("dynamic_slice_sizes", sizes, x)
    return x.with_dims(sizes, [a for a in x.dynamic_axes if sizes[a] == x.dims[a] > 1])


@op(CORE, MOVES, UPDATES, INDEXED)
def dynamic_update_slice(x: Shape, update: Shape, *starts: Shape) -> Shape:
    """x with update written at starts, which are clamped so that it lies inside x."""
    check_same_type(x, update)
    _check_starts(x, starts)
    check_sizes_fit("the update's sizes", update.dims, x)
    return x


@op(CORE, MOVES, CHEAP)
def concatenate(first: Shape, *others: Shape, dimension: int) -> Shape:
    """Joins arrays along an axis."""
    xs = (first, *others)
    check_same_type(*xs)
    check_axis("dimension", dimension, first)
    shared = other_axes(first, (dimension,))
    for x in xs:
        if x.rank != first.rank or any(x.dims[axis] != first.dims[axis] for axis in shared):
            raise InvalidArgument(
                f"operands may differ only along axis {dimension}, got {first} and {x}"
            )
    sizes = list(first.dims)
    sizes[dimension] = sum(x.dims[dimension] for x in xs)
    return first.with_dims(sizes, {axis for x in xs for axis in x.dynamic_axes})


@op(CORE, MOVES, CHEAP)
def pad(x: Shape, value: Shape, *, low: Dims, high: Dims, interior: Dims) -> Shape:
    """Puts value before, after and between x's elements. Negative low or high removes some."""
    check_scalar_of("the padding value", value, x)
    check_per_axis(x, low=low, high=high, interior=interior)
    if any(gap < 0 for gap in interior):
        raise InvalidArgument(f"interior {list(interior)} must not be negative")
    sizes = [
        before + size + max(size - 1, 0) * gap + after
        for size, before, after, gap in zip(x.dims, low, high, interior, strict=True)
    ]
    if any(size < 0 for size in sizes):
        raise InvalidArgument(f"low {list(low)} and high {list(high)} remove more than all of {x}")
    return x.with_dims(sizes, x.dynamic_axes)


@op(RUN_TIME_SIZE)
def get_dimension_size(x: Shape, *, dimension: int) -> Shape:
    """The run-time size of an axis, as an s32."""
    check_axis("dimension", dimension, x)
    if x.dims[dimension] >= 1 << 31:
        raise InvalidArgument(f"the size of axis {dimension} of {x} must fit in s32")
    return Shape.array(S32)


@op(RUN_TIME_SIZE, EXACT)
def set_dimension_size(x: Shape, size: Shape, *, dimension: int) -> Shape:
    """x with a dynamic axis of this run-time size, bounded by its present size."""
    check_axis("dimension", dimension, x)
    if size != Shape.array(S32):
        raise InvalidArgument(f"size must be s32[], got {size}")
    return x.with_dims(x.dims, {*x.dynamic_axes, dimension})
