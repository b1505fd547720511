"""The `tensor` ops, constant globals, and the `linalg` ops that have no body."""

from collections.abc import Iterator, Sequence

import numpy as np
from mlir import ir

from hlox_dialect import ops
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.errors import Unimplemented
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import define
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, function, stack, where, zeros
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.indexing import read_at
from hlox_lowering.linalg_import.rules import Unschedulable, imports
from hlox_lowering.linalg_import.values import as_tensor, integers, read_constant

#: Stands in a list of integers for one that is an operand.
_DYNAMIC = -(1 << 63)
#: Up to this many insertions side by side are joined into one concatenation.
_MOST_JOINED = 64


@imports("tensor.empty", "ub.poison")
def _undefined(importer: Importer, op: ir.Operation) -> Tensor:
    shape = importer.shape(op.result)
    return zeros(shape.dims, shape.element_type)


@imports("bufferization.alloc_tensor")
def _alloc_tensor(importer: Importer, op: ir.Operation, *operands: Tensor) -> Tensor:
    is_copy = op.attributes["operandSegmentSizes"][1]
    return operands[0] if is_copy else _undefined(importer, op)  # type: ignore[return-value]


@imports("memref.get_global")
def _get_global(importer: Importer, op: ir.Operation) -> Tensor:
    symbol, shape = op.attributes["name"].value, importer.shape(op.result)
    definition = importer.symbols[symbol]
    if "constant" not in definition.attributes:
        raise Unimplemented(f"@{symbol} must be constant: a program keeps no state between calls")
    if symbol in importer.source.externals:
        value = importer.source.externals[symbol]
        return as_tensor(value.view(shape.element_type.dtype).reshape(shape.dims))
    if "initial_value" not in definition.attributes:
        raise Unimplemented(f"@{symbol} is only declared; hlox needs its value")
    return read_constant(definition, "initial_value", shape, importer.source.resources)


@imports(
    "tensor.cast",
    "tensor.collapse_shape",
    "tensor.expand_shape",
    "tensor.reshape",
    "bufferization.to_tensor",
    "bufferization.materialize_in_destination",
)
def _reshape(importer: Importer, op: ir.Operation, x: Tensor, *_: Tensor) -> Tensor:
    if not len(op.results):
        raise Unschedulable("writes to a memref")
    return x.reshape(*importer.shape(op.result).dims)


@imports("tensor.splat")
def _splat(importer: Importer, op: ir.Operation, x: Tensor) -> Tensor:
    return x.broadcast(importer.shape(op.result).dims)


@imports("tensor.from_elements")
def _from_elements(importer: Importer, op: ir.Operation, *xs: Tensor) -> Tensor | Sequence[Tensor]:
    return stack(xs, 0).reshape(*importer.shape(op.result).dims) if xs else _undefined(importer, op)


@imports("tensor.concat")
def _concat(importer: Importer, op: ir.Operation, *xs: Tensor) -> Tensor:
    return concatenate(xs, op.attributes["dim"].value)


@imports("tensor.rank")
def _rank(importer: Importer, op: ir.Operation, x: Tensor) -> Tensor:
    return constant(x.rank, S64)


@imports("tensor.dim")
def _dim(importer: Importer, op: ir.Operation, x: Tensor, axis: Tensor) -> Tensor:
    if (known := known_scalar(axis.node)) in range(x.rank):
        return constant(x.dims[known], S64)
    return read_at(constant(np.array(x.dims), S64), [axis], importer.space or Space((), ()))


@imports("tensor.generate")
def _generate(importer: Importer, op: ir.Operation) -> Tensor:
    shape = importer.shape(op.result)
    return _generated(importer, op, Space.of(shape.dims)).broadcast(shape.dims)


def _generated(importer: Importer, op: ir.Operation, space: Space) -> Tensor:
    if 0 in space.sizes:
        return zeros((), importer.shape(op.result).element_type)
    with importer.within(space):
        return importer.region(op.regions[0], *space.indices)[0]


def _mixed(op: ir.Operation, name: str, operands: Iterator[Tensor]) -> list[int | Tensor]:
    """A list of integers, some of which are the next operands."""
    found: list[int | Tensor] = []
    for value in integers(op, name):
        operand = next(operands) if value == _DYNAMIC else constant(value, S64)
        known = known_scalar(operand.node)
        found.append(operand if known is None else known)
    return found


def _static(values: Sequence[int | Tensor], least: int, what: str) -> Dims:
    found = tuple(value for value in values if isinstance(value, int) and value >= least)
    if len(found) < len(values):
        raise Unschedulable(f"has {what} that are below {least} or known only at run time")
    return found


@imports("tensor.pad")
def _pad(importer: Importer, op: ir.Operation, x: Tensor, *amounts: Tensor) -> Tensor:
    dims = importer.shape(op.result).dims
    low = _static(_mixed(op, "static_low", iter(amounts)), _DYNAMIC, "amounts")
    high = [new - old - before for new, old, before in zip(dims, x.dims, low, strict=True)]
    is_padding = constant(False, PRED).broadcast(x.dims).pad(True, low, high)
    filler = _generated(importer, op, Space.of(dims, is_padding))
    if filler.node.shape.size == 1:
        return x.pad(filler.reshape(), low, high)
    return where(is_padding, filler, x.pad(0, low, high))


def _slice(op: ir.Operation, operands: Sequence[Tensor]) -> tuple[list[int | Tensor], Dims, Dims]:
    """The offsets, sizes and strides."""
    rest = iter(operands)
    offsets = _mixed(op, "static_offsets", rest)
    sizes = _static(_mixed(op, "static_sizes", rest), 0, "sizes")
    return offsets, sizes, _static(_mixed(op, "static_strides", rest), 1, "strides")


def _spans(sizes: Dims, strides: Dims) -> Dims:
    return tuple((size - 1) * stride + 1 for size, stride in zip(sizes, strides, strict=True))


def _block(x: Tensor, offsets: Sequence[int | Tensor], spans: Dims) -> Tensor:
    starts = [start for start in offsets if isinstance(start, int)]
    if len(starts) == x.rank and _fits(starts, spans, x.dims):
        return x[tuple(slice(a, a + span) for a, span in zip(starts, spans, strict=True))]
    return x.block(offsets, spans)


def _fits(starts: Sequence[int], spans: Dims, dims: Dims) -> bool:
    return all(0 <= a <= size - span for a, span, size in zip(starts, spans, dims, strict=True))


@imports("tensor.extract_slice")
def _extract_slice(importer: Importer, op: ir.Operation, x: Tensor, *operands: Tensor) -> Tensor:
    (offsets, sizes, strides), dims = _slice(op, operands), importer.shape(op.result).dims
    if 0 in sizes:
        return zeros(dims, x.type)
    block = _block(x, offsets, _spans(sizes, strides))
    return block[tuple(slice(None, None, stride) for stride in strides)].reshape(*dims)


def _updated(x: Tensor, update: Tensor, offsets: Sequence[int | Tensor]) -> Tensor:
    starts = (constant(a, S64) if isinstance(a, int) else a for a in offsets)
    return Tensor(ops.dynamic_update_slice(x.node, update.node, *(start.node for start in starts)))


@imports("tensor.insert")
def _insert(importer: Importer, op: ir.Operation, value: Tensor, x: Tensor, *at: Tensor) -> Tensor:
    return _updated(x, value.reshape(*[1] * x.rank), at) if x.node.shape.size else x


@imports("tensor.insert_slice")
def _insert_slice(
    importer: Importer, op: ir.Operation, update: Tensor, x: Tensor, *operands: Tensor
) -> Tensor:
    offsets, sizes, strides = _slice(op, operands)
    if 0 in sizes:
        return x
    update, spans = update.reshape(*sizes), _spans(sizes, strides)
    gaps, none = [stride - 1 for stride in strides], [0] * x.rank
    low = [start for start in offsets if isinstance(start, int)]
    if len(low) == x.rank and _fits(low, spans, x.dims):
        high = [size - start - span for size, start, span in zip(x.dims, low, spans, strict=True)]
        if x.node.op == "broadcast" and x.node.operands[0].shape.size == 1:
            return update.pad(Tensor(x.node.operands[0]).reshape(), low, high, gaps)
        if spans == sizes and (joined := _appended(x, update, low, high)) is not None:
            return joined
    if spans != sizes:
        is_written = constant(True, PRED).broadcast(sizes).pad(False, none, none, gaps)
        update = where(is_written, update.pad(0, none, none, gaps), _block(x, offsets, spans))
    return _updated(x, update, offsets)


def _appended(x: Tensor, update: Tensor, low: list[int], high: list[int]) -> Tensor | None:
    """A concatenation, if the update goes right after what `x` is a padding of."""
    if x.node.op != "pad" or any(x.node.attrs["interior"]):
        return None
    (held, filler), before, after = x.node.operands, x.node.attrs["low"], x.node.attrs["high"]
    moved = [a for a in range(x.rank) if (low[a], high[a]) != (before[a], after[a])]
    if len(moved) != 1 or low[moved[0]] != before[moved[0]] + held.shape.dims[moved[0]]:
        return None
    is_joined = held.op == "concatenate" and held.attrs["dimension"] == moved[0]
    parts = [*map(Tensor, held.operands if is_joined else [held]), update]
    if len(parts) > _MOST_JOINED:
        return None
    return concatenate(parts, moved[0]).pad(Tensor(filler), before, high)


def _window_axes(indices: Tensor, x: Tensor, axes: Dims) -> range:
    return range(indices.rank - 1, indices.rank - 1 + x.rank - len(axes))


@imports("tensor.gather")
def _gather(importer: Importer, op: ir.Operation, x: Tensor, indices: Tensor) -> Tensor:
    axes = integers(op, "gather_dims")
    node = ops.gather(
        x.node,
        indices.node,
        offset_dims=_window_axes(indices, x, axes),
        collapsed_slice_dims=axes,
        start_index_map=axes,
        index_vector_dim=indices.rank - 1,
        slice_sizes=[1 if axis in axes else size for axis, size in enumerate(x.dims)],
    )
    return Tensor(node).reshape(*importer.shape(op.result).dims)


@imports("tensor.scatter")
def _scatter(
    importer: Importer, op: ir.Operation, updates: Tensor, x: Tensor, indices: Tensor
) -> Tensor:
    axes = integers(op, "scatter_dims")
    window = [size for axis, size in enumerate(x.dims) if axis not in axes]
    node = ops.scatter(
        x.node,
        indices.node,
        updates.reshape(*indices.dims[:-1], *window).node,
        update_window_dims=_window_axes(indices, x, axes),
        inserted_window_dims=axes,
        scatter_dims_to_operand_dims=axes,
        index_vector_dim=indices.rank - 1,
        to_apply=define("overwrite", [Shape.array(x.type)] * 2, lambda old, new: new),
    )
    return Tensor(node)


def _tiling(op: ir.Operation, packed: Dims) -> tuple[Dims, Dims]:
    """The packed array's axes in the unpacked one's order, and its sizes in whole tiles."""
    tiled = integers(op, "inner_dims_pos")
    rank = len(packed) - len(tiled)
    outer = integers(op, "outer_dims_perm") or tuple(range(rank))
    parts = [
        [outer.index(axis), *([rank + tiled.index(axis)] if axis in tiled else [])]
        for axis in range(rank)
    ]
    sizes = (int(np.prod([packed[axis] for axis in part])) for part in parts)
    return tuple(axis for part in parts for axis in part), tuple(sizes)


@imports("linalg.pack")
def _pack(importer: Importer, op: ir.Operation, x: Tensor, packed: Tensor, *rest: Tensor) -> Tensor:
    order, sizes = _tiling(op, packed.dims)
    filler = rest[0] if op.attributes["operandSegmentSizes"][2] else 0
    high = [whole - size for whole, size in zip(sizes, x.dims, strict=True)]
    x = x.pad(filler, [0] * x.rank, high).reshape(*(packed.dims[axis] for axis in order))
    return x.transpose(*map(order.index, range(packed.rank)))


@imports("linalg.unpack")
def _unpack(importer: Importer, op: ir.Operation, x: Tensor, result: Tensor, *_: Tensor) -> Tensor:
    order, sizes = _tiling(op, x.dims)
    return x.transpose(*order).reshape(*sizes)[tuple(map(slice, result.dims))]


@imports("linalg.softmax")
def _softmax(importer: Importer, op: ir.Operation, x: Tensor, result: Tensor) -> Tensor:
    if not len(op.results) or not x.type.is_float or x.type is not result.type:
        raise Unschedulable("is not from a float tensor to one of the same type")
    axis = op.attributes["dimension"].value
    weights = function("exponential")(x - x.reduce(ops.maximum, -np.inf, axis))
    return weights / weights.reduce(ops.add, 0, axis)
