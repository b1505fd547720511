"""Which axes of an op's operands run together, and which axis of its results they become."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from hlox_dialect import traits
from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import Window
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Dims
from hlox_dialect.traits import Trait
from hlox_lowering.graph.reorderings import reordered_axes


class Link(NamedTuple):
    """Axes that must agree, as pairs of an operand's number and its axis."""

    places: tuple[tuple[int, int], ...]
    #: The axis of each result whose size follows from theirs.
    result: int | None = None
    #: Whether each slice of the results depends on the same slice of the operands alone.
    is_parallel: bool = False


Linker = Callable[[Node], Iterable[Link]]
_LINKERS: dict[str | Trait, Linker] = {}


def links(node: Node) -> list[Link]:
    """The op takes an axis that is in no link only at its bound."""
    key = next((key for key in (node.op, *OPS[node.op].traits) if key in _LINKERS), None)
    return list(_LINKERS[key](node)) if key else []


def _links(*keys: str | Trait) -> Callable[[Linker], Linker]:
    def register(linker: Linker) -> Linker:
        _LINKERS.update(dict.fromkeys(keys, linker))
        return linker

    return register


def _across(count: int, axis: int) -> tuple[tuple[int, int], ...]:
    return tuple((number, axis) for number in range(count))


def _axis_by_axis(node: Node, count: int, mixed: Collection[int]) -> list[Link]:
    """The first `count` operands are like the results, which mix the slices along some axes."""
    return [Link(_across(count, a), a, a not in mixed) for a in range(node.operands[0].shape.rank)]


@_links(traits.ELEMENTWISE, "map", "bitcast_convert")
def _elementwise(node: Node) -> list[Link]:
    return _axis_by_axis(node, len(node.operands), ())[: node.shape.rank]


@_links(traits.BATCHED)
def _batched(node: Node) -> list[Link]:
    inner = len(node.attrs["fft_length"]) if node.op == "fft" else 2
    rank = max(x.shape.rank for x in node.operands)
    return [Link(_across(len(node.operands), axis), axis, True) for axis in range(rank - inner)]


@_links(traits.REORDERS)
def _reordered(node: Node) -> list[Link]:
    return _axis_by_axis(node, 1, reordered_axes(node))


@_links("sort")
def _sort(node: Node) -> list[Link]:
    return _axis_by_axis(node, len(node.operands), [node.attrs["dimension"]])


@_links("topk")
def _topk(node: Node) -> list[Link]:
    return _axis_by_axis(node, 1, [node.operands[0].shape.rank - 1])


@_links("get_dimension_size")
def _get_dimension_size(node: Node) -> list[Link]:
    return [Link(((0, axis),)) for axis in range(node.operands[0].shape.rank)]


@_links("set_dimension_size")
def _set_dimension_size(node: Node) -> list[Link]:
    found, axis = _axis_by_axis(node, 1, ()), node.attrs["dimension"]
    found[axis] = Link(((0, axis),))
    return found


@_links("broadcast")
def _broadcast(node: Node) -> Iterator[Link]:
    for axis, target in enumerate(node.attrs["dimensions"]):
        if node.operands[0].shape.dims[axis] == node.shape.dims[target]:
            yield Link(((0, axis),), target, True)


@_links("transpose")
def _transpose(node: Node) -> list[Link]:
    return [Link(((0, axis),), to, True) for to, axis in enumerate(node.attrs["dimensions"])]


@_links("slice")
def _slice(node: Node) -> list[Link]:
    before, after = node.operands[0].shape.dims, node.shape.dims
    return _axis_by_axis(node, 1, [a for a, size in enumerate(after) if size != before[a]])


@_links("pad")
def _pad(node: Node) -> list[Link]:
    amounts = zip(*(node.attrs[key] for key in ("low", "high", "interior")), strict=True)
    return _axis_by_axis(node, 1, [axis for axis, each in enumerate(amounts) if any(each)])


@_links("concatenate")
def _concatenate(node: Node) -> list[Link]:
    axis, count = node.attrs["dimension"], len(node.operands)
    shared = [Link(_across(count, a), a, True) for a in other_axes(node.shape, (axis,))]
    return [*shared, *(Link(((number, axis),), axis) for number in range(count))]


def reshape_runs(node: Node) -> list[tuple[list[int], list[int]]]:
    """The shortest runs of old and new axes that hold the same elements, less static unit axes."""
    old, new = node.operands[0].shape.dims, node.shape.dims
    left, right = (
        [a for a, n in enumerate(x.shape.dims) if n != 1 or a in x.shape.dynamic_axes]
        for x in (node.operands[0], node)
    )
    runs: list[tuple[list[int], list[int]]] = []
    while left and right:
        ours, theirs = [left.pop(0)], [right.pop(0)]
        while (a := math.prod(old[i] for i in ours)) != (b := math.prod(new[i] for i in theirs)):
            run, rest = (ours, left) if a < b else (theirs, right)
            if not rest:
                break
            run.append(rest.pop(0))
        runs.append((ours, theirs))
    last = runs.pop() if runs else ([], [])
    return [*runs, (last[0] + left, last[1] + right)]


@_links("reshape")
def _reshape(node: Node) -> Iterator[Link]:
    for old, new in reshape_runs(node) if node.shape.size else ():
        sources = [axis for axis in old if axis in node.operands[0].shape.dynamic_axes]
        targets = [axis for axis in new if axis in node.shape.dynamic_axes]
        is_major = sources == old[:1] and targets == new[:1]
        if len(targets) == 1:
            yield from (Link(((0, axis),), targets[0], is_major) for axis in sources)


@_links("reduce")
def _reduce(node: Node) -> Iterator[Link]:
    x, count = node.operands[0].shape, len(node.operands) // 2
    kept = other_axes(x, node.attrs["dimensions"])
    yield from (Link(_across(count, axis), to, True) for to, axis in enumerate(kept))
    yield from (Link(_across(count, axis)) for axis in node.attrs["dimensions"])


def _sliding_axes(window: Window) -> list[int]:
    plain = list(zip(*Window.of((1,) * len(window.size)), strict=True))
    return [axis for axis, each in enumerate(zip(*window, strict=True)) if each != plain[axis]]


@_links("reduce_window")
def _reduce_window(node: Node) -> list[Link]:
    return _axis_by_axis(node, len(node.operands) // 2, _sliding_axes(node.attrs["window"]))


@_links("select_and_scatter", "dynamic_update_slice")
def _written_into_first(node: Node) -> list[Link]:
    axes = range(node.shape.rank)
    return [*_axis_by_axis(node, 1, axes), *(Link(((1, axis),)) for axis in axes)]


@_links("convolution")
def _convolution(node: Node) -> Iterator[Link]:
    labels = node.attrs["dim_labels"]
    if node.attrs["batch_group_count"] == 1:
        yield Link(((0, labels.input[0]),), labels.output[0], True)
    for axis, to in zip(labels.input[2:], labels.output[2:], strict=True):
        yield Link(((0, axis),), to)


@_links("dot", "ragged_dot")
def _dot(node: Node) -> Iterator[Link]:
    attrs, sides = node.attrs, ("lhs", "rhs")
    batch = [attrs[f"{side}_batch_dims"] for side in sides]
    summed = [attrs[f"{side}_contracting_dims"] for side in sides]
    taken = [batch[0] + summed[0], batch[1] + summed[1] + attrs.get("rhs_group_dims", ())]
    kept = [tuple(enumerate(pair)) for pair in zip(*batch, strict=True)]
    kept += [((n, a),) for n in range(2) for a in other_axes(node.operands[n].shape, taken[n])]
    # Where a ragged axis is summed, the result starts with an axis of groups.
    for to, places in enumerate(kept, node.shape.rank - len(kept)):
        yield Link(places, to, node.op == "dot")
    yield from (Link(tuple(enumerate(pair))) for pair in zip(*summed, strict=True))


def _taken_from(node: Node, window: Dims, targets: dict[int, int]) -> Iterator[Link]:
    """An axis of the first operand that a window takes whole goes to its target, if it has one."""
    for axis, size in enumerate(node.operands[0].shape.dims):
        is_whole = axis in targets and window[axis] == size
        yield Link(((0, axis),), targets[axis] if is_whole else None, is_whole)


@_links("dynamic_slice")
def _dynamic_slice(node: Node) -> Iterator[Link]:
    targets = {axis: axis for axis in range(node.shape.rank)}
    return _taken_from(node, node.attrs["dynamic_slice_sizes"], targets)


@_links("gather")
def _gather(node: Node) -> Iterator[Link]:
    attrs, (x, indices) = node.attrs, node.operands
    batching, offsets = attrs["operand_batching_dims"], attrs["offset_dims"]
    kept = other_axes(x.shape, attrs["collapsed_slice_dims"] + batching)
    taken = _taken_from(node, attrs["slice_sizes"], dict(zip(kept, offsets, strict=True)))
    yield from (link for axis, link in enumerate(taken) if axis not in batching)
    paired = dict(zip(attrs["start_indices_batching_dims"], batching, strict=True))
    counted = other_axes(indices.shape, (attrs["index_vector_dim"],))
    for axis, to in zip(counted, other_axes(node.shape, offsets), strict=True):
        yield Link(((1, axis), *([(0, paired[axis])] if axis in paired else [])), to, True)


@_links("scatter")
def _scatter(node: Node) -> Iterator[Link]:
    attrs, count = node.attrs, len(node.operands) // 2
    x, indices, update = (node.operands[number].shape for number in (0, count, -1))
    yield from _axis_by_axis(node, count, range(x.rank))
    counted = other_axes(indices, (attrs["index_vector_dim"],))
    for axis, own in zip(counted, other_axes(update, attrs["update_window_dims"]), strict=True):
        yield Link(((count, axis), *((count + 1 + number, own) for number in range(count))))
