"""Dynamic sizes through the ops that index at run time. Indices stay within the live elements."""

from collections.abc import Sequence

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Dims
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    Sizes,
    clamped,
    least,
    masked,
    minus,
    moved,
    plus,
    positions,
    refusal,
    remade,
    rule,
    size_node,
    smallest,
    take,
    widened,
)


@rule("dynamic_slice")
def _dynamic_slice(node: Node, x: Bounded, *starts: Bounded) -> list[Bounded]:
    window = node.attrs["dynamic_slice_sizes"]
    firsts = [clamped(s.data, minus(x.size(a), window[a])) for a, s in enumerate(starts)]
    return remade(node, [x.data, *firsts], {a: least(n, window[a]) for a, n in x.sizes.items()})


@rule("dynamic_update_slice")
def _dynamic_update_slice(
    node: Node, x: Bounded, update: Bounded, *starts: Bounded
) -> list[Bounded]:
    firsts = [clamped(s.data, minus(x.size(a), update.size(a))) for a, s in enumerate(starts)]
    data, masks = update.data, []
    for axis, size in update.sizes.items():
        # The whole block may not fit at the start, so it moves back and its contents forward.
        bound = update.dims[axis]
        fitted = least(firsts[axis], x.dims[axis] - bound)
        sources = plus(positions(bound), splat(minus(fitted, firsts[axis]), [bound]))
        is_live = _within(sources, splat(minus(size, 1), [bound]))
        masks.append(ops.broadcast(is_live, sizes=update.dims, dimensions=[axis]))
        data, firsts[axis] = take(data, sources, axis), fitted
    for mask in masks:
        old = ops.dynamic_slice(x.data, *firsts, dynamic_slice_sizes=update.dims)
        data = ops.select(mask, data, old)
    return remade(node, [x.data, data, *firsts], x.sizes)


def _within(value: Node, last: Node) -> Node:
    is_natural = ops.compare(value, splat(0, value.shape), direction="GE")
    return ops.and_(is_natural, ops.compare(value, last, direction="LE"))


def _last_starts(node: Node, x: Bounded, indices: Bounded, window: Dims, axes: Dims) -> Node:
    """For each component of the indices, the last start that keeps its window live."""
    vector_axis = node.attrs["index_vector_dim"]
    if vector_axis in indices.sizes:
        raise refusal(node, "index vectors of dynamic length")
    lasts = [minus(x.size(axis), window[axis]) for axis in axes]
    if len(lasts) < 2:
        return splat(lasts[0] if lasts else size_node(0), indices.dims)
    vector = ops.concatenate(*(splat(last, [1]) for last in lasts), dimension=0)
    return ops.broadcast(vector, sizes=indices.dims, dimensions=[vector_axis])


def _is_live(x: Bounded, window: Dims, axes: Sequence[int], dims: Dims) -> Node | None:
    """Whether a window at the start of these axes is live, or None if it always is."""
    room = [minus(size, window[axis]) for axis, size in x.only(axes).items()]
    return splat(ops.compare(least(*room), size_node(0), direction="GE"), dims) if room else None


@rule("gather")
def _gather(node: Node, x: Bounded, indices: Bounded) -> Bounded:
    attrs = node.attrs
    window, mapped, offsets = attrs["slice_sizes"], attrs["start_index_map"], attrs["offset_dims"]
    lasts = _last_starts(node, x, indices, window, mapped)
    starts = least(widened(indices.data), lasts) if x.only(mapped) else indices.data
    data = remake(node, [x.data, starts])
    if has_elements := _is_live(x, window, attrs["collapsed_slice_dims"], data.shape.dims):
        data = ops.select(has_elements, data, splat(0, data.shape))

    paired = moved(x.sizes, attrs["operand_batching_dims"], attrs["start_indices_batching_dims"])
    batch_axes = other_axes(indices.data.shape, (attrs["index_vector_dim"],))
    batch = moved(smallest([indices.sizes, paired]), batch_axes, other_axes(node.shape, offsets))
    kept = other_axes(x.data.shape, attrs["collapsed_slice_dims"] + attrs["operand_batching_dims"])
    cropped = {axis: least(size, window[axis]) for axis, size in x.only(kept).items()}
    return Bounded(data, {**batch, **moved(cropped, kept, offsets)})


@rule("scatter")
def _scatter(node: Node, *operands: Bounded) -> list[Bounded]:
    """A window that reaches padding, or whose index or update is padding, gets the index -1."""
    attrs, count = node.attrs, len(operands) // 2
    inputs, indices, updates = operands[:count], operands[count], operands[count + 1 :]
    x = Bounded(inputs[0].data, smallest(each.sizes for each in inputs))
    update = Bounded(updates[0].data, smallest(each.sizes for each in updates))
    mapped, window_axes = attrs["scatter_dims_to_operand_dims"], attrs["update_window_dims"]
    batching = attrs["input_batching_dims"]
    if update.only(window_axes) or not mapped:
        raise refusal(node, "dynamic sizes with a dynamic window or empty index vectors")
    kept = other_axes(x.data.shape, attrs["inserted_window_dims"] + batching)
    spans = dict(zip(kept, (update.dims[axis] for axis in window_axes), strict=True))
    window = tuple(spans.get(axis, 1) for axis in range(len(x.dims)))

    starts, skip = widened(indices.data), size_node(-1)
    fits = _within(starts, _last_starts(node, x, indices, window, mapped))
    if others := _is_live(x, window, other_axes(x.data.shape, mapped + batching), indices.dims):
        fits = ops.and_(fits, others)
    batch_axes = other_axes(indices.data.shape, (attrs["index_vector_dim"],))
    counts: list[Sizes] = [
        indices.sizes,
        moved(x.sizes, batching, attrs["scatter_indices_batching_dims"]),
        moved(update.sizes, other_axes(update.data.shape, window_axes), batch_axes),
    ]
    starts = masked(ops.select(fits, starts, splat(skip, indices.dims)), smallest(counts), skip)
    return remade(node, [*(y.data for y in inputs), starts, *(y.data for y in updates)], x.sizes)
