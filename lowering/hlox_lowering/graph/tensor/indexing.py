"""NumPy's advanced indexing, and updates at any subscript.

A negative index counts from the end. In a `Trace`, one that is out of range makes the run fail.
"""

from collections.abc import Sequence
from typing import Any

from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import PRED, S32, S64
from hlox_dialect.errors import InvalidArgument
from hlox_lowering.graph.functions import define
from hlox_lowering.graph.tensor import layout
from hlox_lowering.graph.tensor.core import (
    Tensor,
    constant,
    elementwise,
    iota,
    spelled_out,
    where,
    zeros,
)
from hlox_lowering.graph.tensor.reductions import cumulative, total
from hlox_lowering.graph.tensor.sizes import Size, Sizes, bound, product
from hlox_lowering.graph.tensor.trace import agreed, measured, require, require_at_most
from hlox_lowering.graph.tensor.values import known

WHOLE = slice(None)


def at_axis(x: Tensor, axis: int, item: Any) -> tuple[Any, ...]:
    """The subscript that applies an item to one axis."""
    return (*[WHOLE] * x.axis(axis), item)


def in_range(indices: Tensor, size: Size, *, wraps: bool = True) -> Tensor:
    """The indices, counted from the start and checked."""
    if not indices.type.is_integer:
        raise InvalidArgument(f"indices must be integers, got {indices}")
    indices = indices if indices.type is S32 and bound(size) < 1 << 31 else indices.astype(S64)
    message = f"an index is outside an axis of size {size}"
    if (value := known(indices)) is not None and isinstance(size, int):
        if ((value < -size * wraps) | (value >= size)).any():
            raise InvalidArgument(message)
        return constant(value % max(size, 1), indices.type) if (value < 0).any() else indices
    require(((indices >= -size * wraps) & (indices < size)).node, message)
    return where(indices < 0, indices + size, indices) if wraps else indices


def gather(x: Tensor, indices: Sequence[Tensor], axes: Sequence[int], at: int) -> Tensor:
    """Indexes these axes, and only clamps. The indices' own axes go in at `at`."""
    shape = layout.common_shape(*(index.shape for index in indices))
    kept = [size for axis, size in enumerate(x.shape) if axis not in axes]
    sizes = (*kept[:at], *shape, *kept[at:])
    if 0 in x.dims:
        return zeros(sizes, x.type)
    type = S32 if all(index.type is S32 for index in indices) else S64
    nodes = [index.astype(type).broadcast(shape).node for index in indices]
    return Tensor(layout.gathered(x.node, nodes, axes, at), sizes)


def take(x: Tensor, indices: Tensor, axis: int, *, wraps: bool = True) -> Tensor:
    axis = x.axis(axis)
    if indices.unmerged and axis == 0:
        return take(x, indices.unmerged, 0, wraps=wraps).reshape(*indices.shape, *x.shape[1:])
    if not indices.rank and (value := known(indices)) is not None and (wraps or value >= 0):
        return x[at_axis(x, axis, int(value))]
    return gather(x, [in_range(indices, x.shape[axis], wraps=wraps)], [axis], axis)


def _along(x: Tensor, indices: Tensor, axis: int, wraps: bool) -> list[Tensor]:
    """An index for each axis of x, as PyTorch's `gather` and `scatter` pair them."""
    if indices.rank != x.rank:
        raise InvalidArgument(f"the indices {indices} must have the rank of {x}")
    found = [iota([n], 0).unsqueeze(*range(1, x.rank - a)) for a, n in enumerate(indices.shape)]
    for other in set(range(x.rank)) - {x.axis(axis)}:
        require_at_most(
            indices.shape[other], x.shape[other], f"the indices {indices} must fit in {x}"
        )
    found[axis] = in_range(indices, x.shape[axis], wraps=wraps)
    return found


def take_along(x: Tensor, indices: Tensor, axis: int, *, wraps: bool = True) -> Tensor:
    """The result has the shape of the indices, which may be shorter than x along other axes."""
    return gather(x, _along(x, indices, axis, wraps), range(x.rank), 0)


def put_along(
    x: Tensor,
    indices: Tensor,
    update: Tensor,
    axis: int,
    op: OpDef | None = None,
    *,
    wraps: bool = True,
) -> Tensor:
    """The inverse of `take_along`. `op` combines the old and the new elements."""
    found = dict(enumerate(_along(x, indices, axis, wraps)))
    return scatter(x, found, update.broadcast(indices.shape), [], op)


def scatter(
    x: Tensor,
    indices: dict[int, Tensor],
    update: Tensor,
    window: Sequence[int],
    op: OpDef | None = None,
) -> Tensor:
    """Writes the update at indices for some axes, skipping those that are out of range.

    `window` has the update's axes that are x's others. The indices broadcast to the rest.
    """
    if 0 in x.dims + update.dims:
        return x
    shape = [size for axis, size in enumerate(update.shape) if axis not in window]
    type = S32 if all(index.type is S32 for index in indices.values()) else S64
    nodes = [index.astype(type).broadcast(shape).node for index in indices.values()]
    element = x.node.shape.with_dims(())
    made = ops.scatter(
        x.node,
        layout.index_vectors(nodes),
        update.node,
        update_window_dims=window,
        inserted_window_dims=sorted(indices),
        scatter_dims_to_operand_dims=list(indices),
        index_vector_dim=len(shape),
        to_apply=define(op.name if op else "overwrite", [element] * 2, op or (lambda _, new: new)),
    )
    return Tensor(made, x.shape)


def nonzero(x: Tensor) -> list[Tensor]:
    """For each axis, the s64 indices of the elements that are not zero, bounded by x's size."""
    is_set = (x if x.type is PRED else x != 0).reshape(x.size)
    if (value := known(is_set)) is not None:
        numbers = constant(value.nonzero()[0], S64)
    else:
        counts, most = is_set.astype(S32), is_set.dims[0]
        places = where(is_set, cumulative(ops.add, counts, 0) - 1, -1)
        packed = scatter(zeros([most], S64), {0: places}, iota(is_set.shape, 0, S64), [])
        numbers = Tensor(packed.node, [measured(total(counts).node, most, "a count")])
    return [numbers / product(x.shape[a + 1 :]) % size for a, size in enumerate(x.shape)]


def _resolved(x: Tensor, key: Any) -> tuple[list[Any], Sizes, int]:
    """Items with checked index arrays for masks, the shape of those, and its place in a result."""

    def taken(item: Any) -> int:
        return item.rank if isinstance(item, Tensor) and item.type is PRED else 1

    items, sizes = list[Any](), iter(x.shape)
    for item in spelled_out(key, x, taken):
        if item is None:
            items.append(item)
        elif isinstance(item, slice):
            items.append(item)
            next(sizes)
        elif isinstance(item, Tensor) and item.type is PRED:
            if not item.rank:
                raise InvalidArgument("a mask must have at least one axis")
            for size in item.shape:
                agreed(size, next(sizes), "a mask and the axis that it indexes")
            items += nonzero(item)
        else:
            items.append(
                in_range(item if isinstance(item, Tensor) else constant(item, S64), next(sizes))
            )
    places = [place for place, item in enumerate(items) if isinstance(item, Tensor)]
    shape = layout.common_shape((), *(items[place].shape for place in places))
    is_together = places and places[-1] - places[0] < len(places)
    return items, shape, places[0] if is_together else 0


def _has_arrays(key: Any) -> bool:
    return any(isinstance(item, Tensor) for item in (key if isinstance(key, tuple) else [key]))


def index(x: Tensor, key: Any) -> Tensor:
    """`x[key]`, where the key may also hold arrays of integers and masks."""
    if not _has_arrays(key):
        return x[key]
    items, _, at = _resolved(x, key)
    arrays = {axis: item for axis, item in enumerate(items) if isinstance(item, Tensor)}
    view = x[tuple(WHOLE if axis in arrays else item for axis, item in enumerate(items))]
    return gather(view, list(arrays.values()), list(arrays), at)


def updated_at(x: Tensor, key: Any, update: Tensor, op: OpDef | None = None) -> Tensor:
    """x after `x[key] = update`. With an `op`, as `op.at(x, key, update)`."""
    if not _has_arrays(key):
        return _updated_view(x, key, update, op)
    mask = key[0] if isinstance(key, tuple) and len(key) == 1 else key
    if isinstance(mask, Tensor) and mask.type is PRED and update.rank <= x.rank - mask.rank:
        mask = mask.broadcast(x.shape, range(mask.rank))
        return where(mask, elementwise(op, x, update) if op else update, x)
    items, shape, at = _resolved(x, key)
    x_view = x[tuple(None if item is None else WHOLE for item in items)]
    ranges = {
        axis: layout.range_of(item or WHOLE, x_view.shape[axis])
        for axis, item in enumerate(items)
        if not isinstance(item, Tensor)
    }
    arrays = {axis: item for axis, item in enumerate(items) if axis not in ranges}
    return _scattered(x_view, arrays, ranges, shape, at, update, op).reshape(*x.shape)


def _updated_view(x: Tensor, key: Any, update: Tensor, op: OpDef | None) -> Tensor:
    old, items = x[key], [item for item in spelled_out(key, x) if item is not None]
    ranges = list(map(layout.range_of, items, x.shape))
    lengths = [each.length for each in ranges]
    update = update.broadcast(old.shape)
    update = (elementwise(op, old, update) if op else update).reshape(*lengths)
    if all(each == (0, 1, size) for each, size in zip(ranges, x.shape, strict=True)):
        return update
    if all(each.step == 1 for each in ranges) and all(map(int.__le__, update.dims, x.dims)):
        return x.with_block([each.start for each in ranges], update)
    return _scattered(x, {}, dict(enumerate(ranges)), (), 0, update, None)


def _scattered(
    x: Tensor,
    arrays: dict[int, Tensor],
    ranges: dict[int, layout.Range],
    shape: Sizes,
    at: int,
    update: Tensor,
    op: OpDef | None,
) -> Tensor:
    """Whole static axes are the window. Each other slice becomes one more axis of indices."""
    lengths = [each.length for each in ranges.values()]
    update = update.broadcast((*lengths[:at], *shape, *lengths[at:]))
    place = {axis: n + len(shape) * (n >= at) for n, axis in enumerate(ranges)}
    window = [
        place[a] for a, each in ranges.items() if each == (0, 1, x.dims[a]) == (0, 1, x.shape[a])
    ]
    counted = [axis for axis in range(update.rank) if axis not in window]

    def placed(index: Tensor, last: int) -> Tensor:
        return index.reshape(*index.shape, *[1] * sum(axis > last for axis in counted))

    indices = {axis: placed(index, at + len(shape) - 1) for axis, index in arrays.items()}
    for axis, each in ranges.items():
        if place[axis] not in window:
            indices[axis] = placed(Tensor(each.positions(), [each.length]), place[axis])
    return scatter(x, indices, update, window, op)
