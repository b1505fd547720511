"""Restates an op for operands that are held at less than their bounds.

An axis is only ever held short if its run-time size is no greater. So the axes that must agree
with it can be cut to the same length, whether they are dynamic or not. An axis along which an op
is parallel may also be held at more than its bound, as the rows of a whole batch are.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from hlox_dialect.graph import Node
from hlox_dialect.ops.checks import other_axes
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.graph.required.dynamic.bounded import Bounded, fitted, least, masked, replaced
from hlox_lowering.graph.required.dynamic.links import links, reshape_runs
from hlox_lowering.graph.running import running_axis

#: The length at which each axis of each operand is to be held.
Lengths = list[list[int]]
#: Gives the attributes that change, and may change the lengths to what the op needs.
Adapter = Callable[[Node, Lengths], dict[str, Any]]
_ADAPTERS: dict[str, Adapter] = {}


def narrowed(node: Node, operands: list[Bounded]) -> tuple[Node, list[Bounded]]:
    """The op with new attributes, though with its declared shapes, and operands that suit them."""
    if node.op == "set_dimension_size":
        return node, [_with_room_for(node, *operands), operands[1]]
    lengths = [list(x.shape.dims) for x in node.operands]
    if all(list(x.dims) == own for x, own in zip(operands, lengths, strict=True)):
        return node, operands
    for link in links(node):
        shortest = min(operands[number].dims[axis] for number, axis in link.places)
        for number, axis in link.places:
            lengths[number][axis] = shortest
    if node.op in _ADAPTERS:
        node = replace(node, attrs={**node.attrs, **_ADAPTERS[node.op](node, lengths)})
    return node, list(map(_held_at, operands, lengths))


def _held_at(x: Bounded, lengths: list[int]) -> Bounded:
    cut = {a: least(size, lengths[a]) for a, size in x.sizes.items() if lengths[a] < x.dims[a]}
    return Bounded(fitted(x.data, lengths), {**x.sizes, **cut})


def _with_room_for(node: Node, x: Bounded, size: Bounded) -> Bounded:
    axis = node.attrs["dimension"]
    length = min(max(Ranges().of(size.data)[1], 1), node.shape.dims[axis])
    data = fitted(masked(x.data, x.only([axis])), replaced(x.dims, {axis: length}))
    return Bounded(data, x.only(x.sizes.keys() - {axis}))


def _adapts(op: str) -> Callable[[Adapter], Adapter]:
    return lambda adapter: _ADAPTERS.setdefault(op, adapter)


@_adapts("broadcast")
def _broadcast(node: Node, lengths: Lengths) -> dict[str, Any]:
    carried = {node.attrs["dimensions"][a]: lengths[0][a] for ((_, a),), *_ in links(node)}
    return {"sizes": replaced(node.shape.dims, carried)}


@_adapts("reshape")
def _reshape(node: Node, lengths: Lengths) -> dict[str, Any]:
    (held,), bounds, sizes = lengths, node.operands[0].shape.dims, list(node.shape.dims)
    for old, new in reshape_runs(node):
        if short := [axis for axis in old if held[axis] != bounds[axis]]:
            (target,) = set(new) & set(node.shape.dynamic_axes)
            rest = math.prod(sizes[axis] for axis in new if axis != target)
            for axis in short:
                step = rest // math.gcd(rest, math.prod(held[a] for a in old if a != axis))
                if math.prod(held[a] for a in old) % rest:
                    held[axis] = min(held[axis] + -held[axis] % step, bounds[axis])
            if math.prod(held[axis] for axis in old) % rest:
                held[:] = replaced(held, {axis: bounds[axis] for axis in short})
            sizes[target] = math.prod(held[axis] for axis in old) // rest
    return {"sizes": tuple(sizes)}


@_adapts("slice")
def _slice(node: Node, lengths: Lengths) -> dict[str, Any]:
    (held,), bounds = lengths, node.operands[0].shape.dims
    ends = zip(node.attrs["limits"], held, bounds, strict=True)
    limits = tuple(own if limit == bound else min(limit, own) for limit, own, bound in ends)
    return {"starts": tuple(map(min, node.attrs["starts"], held)), "limits": limits}


@_adapts("pad")
def _pad(node: Node, lengths: Lengths) -> dict[str, Any]:
    for axis, bound in enumerate(node.operands[0].shape.dims):
        removed = -min(node.attrs["low"][axis], 0) - min(node.attrs["high"][axis], 0)
        lengths[0][axis] = max(lengths[0][axis], min(removed, bound))
    return {}


@_adapts("topk")
def _topk(node: Node, lengths: Lengths) -> dict[str, Any]:
    return {"k": min(node.attrs["k"], lengths[0][-1])}


@_adapts("reduce_window")
def _reduce_window(node: Node, lengths: Lengths) -> dict[str, Any]:
    """The window of a running reduction is as long as its axis."""
    if (axis := running_axis(node)) is None:
        return {}
    window, length = node.attrs["window"], lengths[0][axis]
    low, high = (tuple(min(n, length - 1) for n in x) for x in (window.pad_low, window.pad_high))
    size = replaced(window.size, {axis: length})
    return {"window": window._replace(size=size, pad_low=low, pad_high=high)}


def _window(node: Node, lengths: Lengths, key: str) -> dict[str, Any]:
    """A window over a whole axis shrinks with it. Any other needs room."""
    window = list(node.attrs[key])
    for link in links(node):
        for axis in (axis for number, axis in link.places if number == 0):
            if link.result is None:
                lengths[0][axis] = max(lengths[0][axis], window[axis])
            else:
                window[axis] = lengths[0][axis]
    return {key: tuple(window)}


_ADAPTERS["dynamic_slice"] = lambda node, lengths: _window(node, lengths, "dynamic_slice_sizes")
_ADAPTERS["gather"] = lambda node, lengths: _window(node, lengths, "slice_sizes")


@_adapts("dynamic_update_slice")
def _dynamic_update_slice(node: Node, lengths: Lengths) -> dict[str, Any]:
    lengths[1] = list(map(min, lengths[0], lengths[1]))
    return {}


@_adapts("scatter")
def _scatter(node: Node, lengths: Lengths) -> dict[str, Any]:
    attrs, count = node.attrs, len(node.operands) // 2
    batching, window_axes = attrs["input_batching_dims"], attrs["update_window_dims"]
    kept = other_axes(node.operands[0].shape, attrs["inserted_window_dims"] + batching)
    for held in lengths[:count]:
        for axis, own in zip(kept, window_axes, strict=True):
            held[axis] = max(held[axis], lengths[-1][own])
    for axis, paired in zip(batching, attrs["scatter_indices_batching_dims"], strict=True):
        (counted,) = (link for link in links(node) if (count, paired) in link.places)
        for number, own in counted.places:
            lengths[number][own] = lengths[0][axis]
    return {}
