"""Merges chains of ops that only move elements.

In the normal form a broadcast's operand has no axis of size 1, and a reshape that only adds such
axes is a broadcast. Each chain of the two then collapses to one broadcast.
"""

from collections.abc import Sequence

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import one_or_tuple, remake
from hlox_lowering.graph.loops.affine import matching_axes
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: Keeps the time linear when a very long concatenation is taken apart again.
MAX_SEARCHED_PARTS = 256
#: An edge is computed twice, so it must be a small share of the whole, and have few parts.
MIN_EDGE_RATIO, MAX_EDGE_PARTS = 16, 3


def _long_axes(dims: Sequence[int]) -> list[int]:
    return [axis for axis, size in enumerate(dims) if size != 1]


def _is_sorted(axes: Sequence[int]) -> bool:
    return list(axes) == sorted(axes)


def _spread(x: Node, like: Node, dimensions: Sequence[int]) -> Node:
    return ops.broadcast(x, sizes=like.shape.dims, dimensions=tuple(dimensions))


def _iota(like: Node, axis: int) -> Node:
    return ops.iota(shape=like.shape, iota_dimension=axis)


@simplifies("broadcast")
def merge_broadcast(node: Node) -> Node | None:
    (x,), dimensions = node.operands, node.attrs["dimensions"]
    if x.shape == node.shape and _is_sorted(dimensions):
        return x
    if x.op == "broadcast":
        return _spread(x.operands[0], node, [dimensions[a] for a in x.attrs["dimensions"]])
    if x.op == "iota":
        return _iota(node, dimensions[x.attrs["iota_dimension"]])
    if 1 in x.shape.dims:
        kept = _long_axes(x.shape.dims)
        squeezed = ops.reshape(x, sizes=[x.shape.dims[axis] for axis in kept])
        return _spread(squeezed, node, [dimensions[axis] for axis in kept])
    return None


@simplifies("reshape")
def merge_reshape(node: Node) -> Node | None:
    (x,) = node.operands
    old, new = x.shape.dims, node.shape.dims
    if old == new:
        return x
    if x.op == "reshape":
        return ops.reshape(x.operands[0], sizes=new)
    if x.op == "iota" and (axes := matching_axes([x.attrs["iota_dimension"]], old, new)):
        return _iota(node, axes[0])
    if x.op == "broadcast":
        source, dimensions = x.operands[0], x.attrs["dimensions"]
        if (axes := matching_axes(dimensions, old, new)) is not None:
            return _spread(source, node, axes)
        if source.shape.size == x.shape.size and _is_sorted(dimensions):
            return ops.reshape(source, sizes=new)
    if old == tuple(size for size in new if size != 1):
        return _spread(x, node, _long_axes(new))
    return None


@simplifies("transpose")
def merge_transpose(node: Node) -> Node | None:
    (x,), order = node.operands, node.attrs["dimensions"]
    if x.op == "transpose":
        return ops.transpose(x.operands[0], dimensions=[x.attrs["dimensions"][a] for a in order])
    if _is_sorted([axis for axis in order if x.shape.dims[axis] != 1]):
        return ops.reshape(x, sizes=node.shape.dims)
    if x.op == "iota":
        return _iota(node, order.index(x.attrs["iota_dimension"]))
    if x.op == "broadcast" and _is_sorted(axes := [order.index(a) for a in x.attrs["dimensions"]]):
        return _spread(x.operands[0], node, axes)
    return None


@simplifies("reverse")
def merge_reverse(node: Node) -> Node | None:
    (x,) = node.operands
    axes = set(node.attrs["dimensions"]) & set(_long_axes(x.shape.dims))
    if x.op == "reverse":
        return ops.reverse(x.operands[0], dimensions=sorted(axes ^ set(x.attrs["dimensions"])))
    if x.op == "broadcast":
        axes &= set(x.attrs["dimensions"])
    return None if axes else x


def _ranges(node: Node) -> list[range]:
    return list(map(range, node.attrs["starts"], node.attrs["limits"], node.attrs["strides"]))


def _slice(x: Node, ranges: Sequence[range]) -> Node:
    return ops.slice_(
        x,
        starts=[r[0] for r in ranges],
        limits=[r[-1] + 1 for r in ranges],
        strides=[r.step if len(r) > 1 else 1 for r in ranges],
    )


@simplifies("slice")
def merge_slice(node: Node) -> Node | None:
    (x,), ranges = node.operands, _ranges(node)
    if x.shape == node.shape:
        return x
    if x.op == "slice":
        pairs = zip(_ranges(x), ranges, strict=True)
        return _slice(x.operands[0], [outer[r.start : r.stop : r.step] for outer, r in pairs])
    if x.op == "broadcast":
        dimensions = x.attrs["dimensions"]
        return _spread(_slice(x.operands[0], [ranges[a] for a in dimensions]), node, dimensions)
    if x.op == "concatenate" and len(x.operands) <= MAX_SEARCHED_PARTS:
        axis = x.attrs["dimension"]
        wanted, offset = ranges[axis], 0
        for part in x.operands:
            if offset <= wanted[0] and wanted[-1] < offset + part.shape.dims[axis]:
                ranges[axis] = range(wanted[0] - offset, wanted[-1] + 1 - offset, wanted.step)
                return _slice(part, ranges)
            offset += part.shape.dims[axis]
    return None


@simplifies("slice")
def edge_of_concatenation(node: Node) -> Node | None:
    """An edge, as a reflection takes, need not wait for the whole to be joined."""
    (x,), ranges = node.operands, _ranges(node)
    if x.op != "concatenate" or len(x.operands) > MAX_EDGE_PARTS:
        return None
    axis = x.attrs["dimension"]
    if len(ranges[axis]) < x.shape.dims[axis] or node.shape.size * MIN_EDGE_RATIO > x.shape.size:
        return None
    spans = ([*ranges[:axis], range(y.shape.dims[axis]), *ranges[axis + 1 :]] for y in x.operands)
    return remake(x, map(_slice, x.operands, spans))


@simplifies("concatenate")
def drop_empty_parts(node: Node) -> Node | None:
    parts = [x for x in node.operands if x.shape.size]
    if len(parts) == 1:
        return parts[0]
    return remake(node, parts) if len(parts) < len(node.operands) else None


@simplifies("pad")
def trivial_pad(node: Node) -> Node | None:
    x, value = node.operands
    is_uniform = x.op == "broadcast" and x.operands[0] is value
    if x.shape.size == 0 or is_uniform:
        return splat(value, node.shape.dims)
    return None if any(node.attrs["low"] + node.attrs["high"] + node.attrs["interior"]) else x


@simplifies("reduce")
def reduce_nothing(node: Node) -> Node | None:
    if node.operands[0].shape.size:
        return None
    dims = next(node.shape.leaves()).dims
    return one_or_tuple([splat(init, dims) for init in node.operands[len(node.operands) // 2 :]])


@simplifies("sort")
def already_sorted(node: Node) -> Node | None:
    shape = node.operands[0].shape
    is_trivial = shape.size == 0 or shape.dims[node.attrs["dimension"]] == 1
    return one_or_tuple(node.operands) if is_trivial else None


@simplifies("dot")
def read_through_transpose(node: Node) -> Node | None:
    for position, side in enumerate(("lhs", "rhs")):
        x = node.operands[position]
        if x.op != "transpose":
            continue
        order = x.attrs["dimensions"]
        keys = (f"{side}_batch_dims", f"{side}_contracting_dims")
        moved = {key: [order[axis] for axis in node.attrs[key]] for key in keys}
        named = [axis for axes in moved.values() for axis in axes]
        if _is_sorted([axis for axis in order if axis not in named]):
            operands = list(node.operands)
            operands[position] = x.operands[0]
            return remake(node, operands, **moved)
    return None
