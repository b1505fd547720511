"""Simplifies reads and writes at computed indices."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from hlox_dialect.element_types import PRED, S64, U64
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.core_form import is_scalar_code
from hlox_lowering.graph.folding import fold
from hlox_lowering.graph.functions import one_or_tuple
from hlox_lowering.graph.loops.affine import as_affine
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.graph.tensor import Tensor, constant, on_arrays, where
from hlox_lowering.graph.tuning.simplify.rules import simplifies, simplifies_in_range


@simplifies("dynamic_slice")
def known_start(node: Node) -> Node | None:
    x, *starts = node.operands
    if x.op == "broadcast" and not x.attrs["dimensions"]:
        return splat(x.operands[0], node.shape.dims)
    ranges = []
    for start, size, extent in zip(starts, node.shape.dims, x.shape.dims, strict=True):
        first = 0 if size == extent else known_scalar(start)
        if first is None:
            return None
        first = max(0, min(first, extent - size))
        ranges.append(slice(first, first + size))
    return Tensor(x)[tuple(ranges)].node


@simplifies("dynamic_slice")
def just_written(node: Node) -> Node | None:
    x, *starts = node.operands
    is_same = x.op == "dynamic_update_slice" and list(x.operands[2:]) == starts
    return x.operands[1] if is_same and x.operands[1].shape == node.shape else None


@simplifies_in_range("dynamic_slice")
def element_of_iota(node: Node, ranges: Ranges) -> Node | None:
    """A scan over `arange(n)` reads its own counter."""
    x, *starts = node.operands
    if x.op != "iota" or node.shape.size != 1:
        return None
    start = starts[axis := x.attrs["iota_dimension"]]
    if not ranges.is_within(start, 0, x.shape.dims[axis] - 1):
        return None
    return Tensor(start).astype(x.shape.element_type).reshape(*node.shape.dims).node


@simplifies("dynamic_update_slice")
def trivial_update(node: Node) -> Node | None:
    x, update = node.operands[:2]
    if update.shape == x.shape:
        return update
    return x if update.shape.size == 0 else None


@simplifies("gather")
def gather_from_uniform(node: Node) -> Node | None:
    x = node.operands[0]
    is_uniform = x.op == "broadcast" and not x.attrs["dimensions"]
    return splat(x.operands[0], node.shape.dims) if is_uniform else None


@simplifies("scatter")
def scatter_nothing(node: Node) -> Node | None:
    inputs = node.operands[: len(node.operands) // 2]
    is_empty = inputs[0].shape.size == 0 or node.operands[-1].shape.size == 0
    return one_or_tuple(inputs) if is_empty else None


class _Block(NamedTuple):
    """The windows of a gather or a scatter, where they make up one strided block."""

    #: On each axis of the operand, the least start.
    starts: list[Tensor]
    #: For an axis whose start counts: the batch axis along which, its length, and the stride.
    counted: dict[int, tuple[int, int, int]]


def _as_block(
    x: Node, indices: Node, axes: Dims, sizes: Sequence[int], vector_axis: int, ranges: Ranges
) -> _Block | None:
    """A start that counts must stay in bounds, since each window is clamped or dropped alone."""
    dims, type = indices.shape.dims, indices.shape.element_type
    block = _Block([constant(0, type)] * x.shape.rank, {})
    for number, axis in enumerate(axes):
        component = _component(indices, vector_axis, number) if len(axes) > 1 else indices
        if not component or not (found := as_affine(component, ranges)):
            return None
        block.starts[axis] = Tensor(found.first)
        for along, stride in (pair for pair in enumerate(found.strides) if pair[1]):
            batch_axis = along - (along > vector_axis)
            if axis in block.counted or any(batch_axis == a for a, *_ in block.counted.values()):
                return None
            if sizes[axis] != 1 or not ranges.is_within(component, 0, x.shape.dims[axis] - 1):
                return None
            block.counted[axis] = batch_axis, dims[along], stride
            block.starts[axis] -= max(0, -stride) * (dims[along] - 1)
    return block


def _component(indices: Node, vector_axis: int, number: int) -> Node | None:
    part = Tensor(indices)[(slice(None),) * vector_axis + (slice(number, number + 1),)].node
    is_joined = indices.op == "concatenate" and indices.attrs["dimension"] == vector_axis
    if is_joined and len(indices.operands) == indices.shape.dims[vector_axis]:
        return indices.operands[number]
    return fold(part) or (part if part.shape.size == 1 else None)


def _places(block: _Block, rank: int, dropped: Dims, window_axes: Dims) -> dict[int, int]:
    """For axes of the operand, the axis of the result or the updates that runs along each."""
    batch = [axis for axis in range(rank) if axis not in window_axes]
    kept = [axis for axis in range(len(block.starts)) if axis not in dropped]
    places = dict(zip(kept, window_axes, strict=True))
    return dict(sorted((places | {a: batch[b] for a, (b, *_) in block.counted.items()}).items()))


def _backwards(block: _Block) -> list[int]:
    return sorted(axis for axis, (*_, stride) in block.counted.items() if stride < 0)


@simplifies_in_range("gather")
def gather_a_block(node: Node, ranges: Ranges) -> Node | None:
    """A single window, or windows at indices such as `i + 2 * arange(n)`."""
    (x, indices), attrs, sizes = node.operands, node.attrs, list(node.attrs["slice_sizes"])
    batching = attrs["operand_batching_dims"]
    if 0 in sizes or any(x.shape.dims[axis] > 1 for axis in batching):
        return None
    vector_axis = attrs["index_vector_dim"]
    if not (block := _as_block(x, indices, attrs["start_index_map"], sizes, vector_axis, ranges)):
        return None
    steps = [slice(None)] * len(sizes)
    for axis, (_, length, stride) in block.counted.items():
        sizes[axis], steps[axis] = abs(stride) * (length - 1) + 1, slice(None, None, abs(stride))
    part = Tensor(x).block(block.starts, sizes)[tuple(steps)].reverse(*_backwards(block))
    dropped = attrs["collapsed_slice_dims"] + batching
    places = _places(block, node.shape.rank, dropped, attrs["offset_dims"])
    part, axes = part.reshape(*(part.dims[axis] for axis in places)), list(places.values())
    return (
        part.transpose(*map(axes.index, sorted(axes))).broadcast(node.shape.dims, sorted(axes)).node
    )


@simplifies_in_range("scatter")
def scatter_a_block(node: Node, ranges: Ranges) -> Node | None:
    """JAX writes `x.at[i].set(v)` as a scatter, even where i is a constant or a whole slice."""
    attrs, count = node.attrs, len(node.operands) // 2
    inputs, indices, updates = node.operands[:count], node.operands[count], node.operands[-count:]
    dims, given = inputs[0].shape.dims, updates[0].shape
    dropped = attrs["inserted_window_dims"] + attrs["input_batching_dims"]
    window = iter(given.dims[axis] for axis in attrs["update_window_dims"])
    sizes = [1 if axis in dropped else next(window) for axis in range(len(dims))]
    axes, vector_axis = attrs["scatter_dims_to_operand_dims"], attrs["index_vector_dim"]
    block = _as_block(inputs[0], indices, axes, sizes, vector_axis, ranges)
    if not block or any(dims[axis] > 1 for axis in attrs["input_batching_dims"]):
        return None
    for axis, (_, length, stride) in block.counted.items():
        sizes[axis] = length if abs(stride) == 1 else 0
    # Otherwise the windows leave gaps, or several fall on one place.
    if math.prod(sizes) != given.size or not is_scalar_code(attrs["to_apply"]):
        return None
    order = list(_places(block, given.rank, dropped, attrs["update_window_dims"]).values())
    order += [axis for axis in range(given.rank) if axis not in order]
    values = [
        Tensor(x).transpose(*order).reshape(*sizes).reverse(*_backwards(block)) for x in updates
    ]
    is_inside = constant(True, PRED)
    for axis in (axis for axis in axes if axis not in block.counted):
        wide = block.starts[axis].astype(S64 if block.starts[axis].type.kind == "signed" else U64)
        is_inside = is_inside & (wide >= 0) & (wide <= dims[axis] - sizes[axis])
    old = [Tensor(x).block(block.starts, sizes) for x in inputs]
    triples = zip(inputs, on_arrays(attrs["to_apply"], old + values), old, strict=True)
    made = [Tensor(x).with_block(block.starts, where(is_inside, *pair)) for x, *pair in triples]
    return one_or_tuple([x.node for x in made])
