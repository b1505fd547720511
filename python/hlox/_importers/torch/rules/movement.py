"""Ops that make tensors, and that rearrange their elements."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import fx

from hlox._importers.torch.rules.elementwise import complex_
from hlox._importers.torch.table import Call, Value, cast, rule, rules, static, with_an_axis
from hlox._importers.torch.tensors import inverse, is_dense, memory_order, typical
from hlox._importers.torch.views import base_of
from hlox_dialect import ops
from hlox_dialect.element_types import F64, PRED, S64, U8
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, iota, stack, where, zeros
from hlox_lowering.graph.tensor.indexing import at_axis, gather, scatter, updated_at
from hlox_lowering.graph.tensor.sizes import Size, larger
from hlox_lowering.graph.tensor.windows import PadMode, pad


def _swapped(x: Tensor, a: int, b: int) -> Tensor:
    order = list(range(max(x.rank, 1)))
    order[a], order[b] = order[b], order[a]
    return x.transpose(*order[: x.rank])


def _slice(x: Tensor, axis: int, start: Size | None, end: Size | None, step: int) -> Any:
    return at_axis(x, axis, slice(start, end, step))


_MAKES_ZEROS = "zeros zeros_like new_zeros zero _efficientzerotensor empty empty_like new_empty"
_MAKES_ZEROS += " empty_strided new_empty_strided empty_permuted prims::empty_strided"
_COPIES = "clone alias detach lift_fresh lift_fresh_copy _to_copy _lazy_clone prims::view_of"
_COPIES += " prims::convert_element_type prims::clone prims::device_put"
_RESHAPES = "view _unsafe_view _reshape_alias squeeze unsqueeze prims::reshape prims::squeeze"
_RESHAPES += " prims::split_dim prims::collapse_view prims::collapse"
rules(
    {
        _MAKES_ZEROS: lambda out, *_: out.full(0),
        "ones ones_like new_ones": lambda out, *_: out.full(1),
        "full full_like fill": lambda out, _, value, *__: out.full(value),
        "new_full": lambda out, _, __, value, *___: out.full(value),
        "scalar_tensor": lambda out, value, *_: out.full(value),
        "copy copy_.default": lambda out, _, source, __: out.full(source),
        _COPIES: lambda out, x, *_: x,
        _RESHAPES: lambda out, x, *_: x.reshape(*out.shape),
        "expand": lambda out, x, *_: x.broadcast(out.shape),
        "prims::broadcast_in_dim": lambda out, x, _, axes: x.broadcast(out.shape, axes),
        "permute prims::transpose": lambda out, x, order: x.transpose(*map(x.axis, order)),
        "transpose": lambda out, x, a, b: _swapped(x, a, b),
        "t": lambda out, x: _swapped(x, 0, -1),
        "flip prims::rev": lambda out, x, axes: x.reverse(*map(x.axis, axes)) if x.rank else x,
        "slice": lambda out, x, *where: x[_slice(x, *where)],
        "select": lambda out, x, axis, index: x[at_axis(x, axis, index)],
        "slice_scatter": lambda out, x, new, *where: updated_at(
            x, _slice(x, *where), cast(new, x.type)
        ),
        "select_scatter": lambda out, x, new, axis, index: updated_at(
            x, at_axis(x, axis, index), cast(new, x.type)
        ),
        "view_as_real": lambda out, x: stack([x.real, x.imag], -1),
        "view_as_complex": lambda out, x: complex_(x[..., 0], x[..., 1]),
    }
)


@rule("view.dtype prims::view_of_dtype")
def _reinterpret(out: Call, x: Tensor, dtype: torch.dtype) -> Tensor:
    if x.type.is_complex or out.type.is_complex or PRED in (x.type, out.type):
        if (x.type, out.type) in ((PRED, U8), (out.type, out.type)):
            return x
        raise Unimplemented(f"cannot view {x.type} as {out.type}")
    if out.type.bits > x.type.bits:
        x = x.reshape(*out.shape, out.type.bits // x.type.bits)
    return x.bitcast(out.type).reshape(*out.shape)


def _counting(out: Call, start: Value, step: Value) -> Tensor:
    type = S64 if out.type.is_integer else F64
    return iota(out.shape, 0, type) * cast(step, type) + cast(start, type)


rules(
    {
        "arange.default": lambda out, *_: iota(out.shape, 0, S64),
        "arange.start": lambda out, start, *_: _counting(out, start, 1),
        "arange.start_step": lambda out, start, _, step, *__: _counting(out, start, step),
        "prims::iota": lambda out, _, start, step, *__: _counting(out, start, step),
    }
)


@rule("cat prims::cat")
def _concatenate(out: Call, parts: Sequence[Tensor], axis: int) -> Tensor:
    # An empty vector may stand among arrays of any rank.
    kept = [cast(x, out.type) for x in parts if x.shape != (0,)]
    return concatenate(kept, axis) if kept else out.full(0)


@rule("split split_with_sizes unsafe_split unsafe_split_with_sizes")
def _split(out: Call, x: Tensor, sizes: Any, axis: int) -> list[Tensor]:
    parts, start = list[Tensor](), 0
    for number in range(len(out.example)):
        end = start + out[number].shape[axis]
        parts.append(x[at_axis(x, axis, slice(start, end))])
        start = end
    return parts


@rule("repeat")
def _repeat(out: Call, x: Tensor, counts: Sequence[Size]) -> Tensor:
    x = x.unsqueeze(*range(len(counts) - x.rank))
    pairs = [n for pair in zip(counts, x.shape, strict=True) for n in pair]
    return x.broadcast(pairs, range(1, len(pairs), 2)).reshape(*out.shape)


@rule("unfold")
def _unfold(out: Call, x: Tensor, axis: int, size: Size, step: int) -> Tensor:
    x = with_an_axis(x)
    axis = x.axis(axis)
    grid = [(x.shape[axis] - size) // step + 1, size]
    windows = gather(x, [iota(grid, 0) * step + iota(grid, 1)], [axis], axis)
    return windows.move_axis(axis + 1, -1).reshape(*out.shape)


def _diagonal_places(length: Size, offset: Size) -> list[Tensor]:
    return [iota([length], 0) + larger(n, 0) for n in (-offset, offset)]


@rule("diagonal")
def _diagonal(out: Call, x: Tensor, offset: Size, a: int, b: int) -> Tensor:
    return gather(x, _diagonal_places(out.shape[-1], offset), [x.axis(a), x.axis(b)], x.rank - 2)


@rule("diagonal_scatter")
def _with_diagonal(out: Call, x: Tensor, new: Tensor, offset: Size, a: int, b: int) -> Tensor:
    places = dict(zip(map(x.axis, (a, b)), _diagonal_places(new.shape[-1], offset), strict=True))
    return scatter(x, places, cast(new, x.type), range(x.rank - 2))


def above_diagonal(x: Tensor) -> Tensor:
    """How far each element of its matrices lies above the diagonal."""
    return iota(x.shape[-2:], 1, S64) - iota(x.shape[-2:], 0, S64)


rules(
    {
        "tril": lambda out, x, offset: where(above_diagonal(x) <= offset, x, 0),
        "triu": lambda out, x, offset: where(above_diagonal(x) >= offset, x, 0),
    }
)


def _padded(x: Tensor, amounts: Sequence[Size], mode: PadMode, value: Value = 0) -> Tensor:
    """The amounts are in pairs, from the last axis back."""
    low, high = ([0] * (x.rank - len(amounts) // 2) + list(amounts[n::2])[::-1] for n in (0, 1))
    return pad(x, low, high, mode, cast(value, x.type))


rule("constant_pad_nd")(lambda out, x, amounts, value: _padded(x, amounts, "constant", value))


@rule("replication_pad1d_backward replication_pad2d_backward replication_pad3d_backward")
def _edge_pad_backward(out: Call, grad: Tensor, x: Tensor, amounts: Sequence[Size]) -> Tensor:
    for axis, low in zip(reversed(range(x.rank)), amounts[::2], strict=False):
        places = iota([grad.shape[axis]], 0) - low
        places = where(places < 0, 0, where(places < x.shape[axis], places, x.shape[axis] - 1))
        grad = summed_into(grad, places, axis, x.shape[axis])
    return grad


def summed_into(x: Tensor, places: Tensor, axis: int, size: Size) -> Tensor:
    """The transpose of taking a vector of places along an axis of this size."""
    start = zeros((*x.shape[:axis], size, *x.shape[axis + 1 :]), x.type)
    return scatter(start, {axis: places}, x, [a for a in range(x.rank) if a != axis], ops.add)


def _addresses(sizes: Sequence[Size], strides: Sequence[Size], offset: Size) -> Tensor:
    start = constant(offset, S64).broadcast(sizes)
    return sum((iota(sizes, axis, S64) * n for axis, n in enumerate(strides)), start)


def _memory(x: Tensor, example: torch.Tensor) -> Tensor:
    """The stretch of memory that PyTorch would keep x in."""
    if is_dense(example):
        return x.transpose(*memory_order(example)).reshape(x.size)
    sizes, strides = static(x.shape, "its sizes"), list(map(typical, example.stride()))
    span = 1 + sum((n - 1) * stride for n, stride in zip(sizes, strides, strict=True))
    return scatter(zeros([span], x.type), {0: _addresses(sizes, strides, 0)}, x, [])


def _offset(out: Call, example: torch.Tensor) -> Size:
    if (offset := out.reader.symbols.size(example.storage_offset())) is None:
        raise Unimplemented("needs to know where its tensor starts in memory")
    return offset


@rule("as_strided prims::as_strided")
def _as_strided(out: Call, x: Tensor, sizes: list[Size], strides: list[Size], *_: Any) -> Tensor:
    """It reads the memory of the tensor that x is a view of."""
    base: fx.Node = base_of(out.node)
    example = base.meta["val"]
    if base not in out.reader.values or example.dtype != out.first.dtype:
        raise Unimplemented("reads memory that belongs to another tensor")
    memory, start = _memory(out.reader.values[base], example), _offset(out, out.first)
    start -= _offset(out, example)
    last = start + sum((n - 1) * stride for n, stride in zip(sizes, strides, strict=True))
    if (
        0 not in sizes
        and type(start) is type(last) is int
        and not 0 <= start <= last < memory.dims[0]
    ):
        raise Unimplemented("reads memory outside its tensor")
    if is_dense(out.first):
        order = memory_order(out.first)
        stretch = memory[start : start + zeros(sizes, x.type).size]
        return stretch.reshape(*(sizes[axis] for axis in order)).transpose(*inverse(order))
    return gather(memory, [_addresses(sizes, strides, start)], [0], 0)


@rule("as_strided_scatter prims::as_strided_scatter")
def _as_strided_scatter(
    out: Call, x: Tensor, new: Tensor, sizes: list[Size], strides: list[Size], offset: Size | None
) -> Tensor:
    example = out.node.args[0].meta["val"]
    start = 0 if offset is None else offset - _offset(out, example)
    places = {0: _addresses(sizes, strides, start)}
    memory = scatter(_memory(x, example), places, cast(new, x.type), [])
    if (own := out.reader.symbols.shape(example.stride())) is None:
        raise Unimplemented("needs to know the strides of its tensor")
    return gather(memory, [_addresses(x.shape, own, 0)], [0], 0)


@rule("resize resize_as")
def _resize(out: Call, x: Tensor, *_: Any) -> Tensor:
    """What is added may hold anything."""
    memory = _memory(x, out.node.args[0].meta["val"])
    order = memory_order(out.first)
    memory = pad(memory, [0], [out.full(0).size - memory.size])
    return memory.reshape(*(out.shape[axis] for axis in order)).transpose(*inverse(order))
