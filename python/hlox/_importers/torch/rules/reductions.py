"""Reductions and running reductions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from hlox._importers.torch.rules.elementwise import exp, is_finite
from hlox._importers.torch.table import Call, Value, cast, rule, rules, with_an_axis
from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import F64, PRED, S64, U64
from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.functions import define
from hlox_lowering.graph.tensor import Tensor, constant, function, iota, maximum, minimum, where
from hlox_lowering.graph.tensor.networks import log_sum_exp
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import (
    arg_extreme,
    axes_of,
    cumulative,
    mean,
    reduced,
    total,
)
from hlox_lowering.graph.tensor.sizes import product

Dims = int | Sequence[int] | None


def _axes(x: Tensor, dims: Dims) -> list[int]:
    """To PyTorch, no axes mean all."""
    return axes_of(x, dims if x.rank and dims != [] else None)


def _reduction(op: OpDef) -> Callable[..., Tensor]:
    def apply(out: Call, x: Tensor, dims: Any = None, *_: Any) -> Tensor:
        dims = dims if isinstance(dims, int | list | tuple) else None  # It may be the `dtype`.
        axes = _axes(x, dims)
        if op in (ops.and_, ops.or_):
            x, axes = cast(x, PRED), [] if dims == [] else axes
        else:
            x = cast(x, out.type)
        return reduced(op, x, axes, keep=out.first.ndim == x.rank)

    return apply


rules(
    {
        "sum prims::sum": _reduction(ops.add),
        "prod prims::prod": _reduction(ops.multiply),
        "amax max.default prims::amax": _reduction(ops.maximum),
        "amin min.default prims::amin": _reduction(ops.minimum),
        "all": _reduction(ops.and_),
        "any": _reduction(ops.or_),
        "mean.default": lambda out, x, _: mean(cast(x, out.type)),
        "mean.dim": lambda out, x, dims, keep, _: mean(cast(x, out.type), _axes(x, dims), keep),
    }
)


@rule("logsumexp")
def _log_sum_exp(out: Call, x: Tensor, dims: Dims, keep: bool) -> Tensor:
    x = cast(x, out.type)
    if not x.type.is_complex:
        return log_sum_exp(x, _axes(x, dims), keep)
    top = log_sum_exp(x.real, _axes(x, dims), keep=True)
    top = where(is_finite(top), top, 0).astype(x.type)
    made = function("log")(total(exp(x - top), _axes(x, dims), keep=True)) + top
    return made.reshape(*out.shape)


@rule("var_mean.correction")
def _variance_and_mean(
    out: Call, x: Tensor, dims: Dims, correction: Value | None, keep: bool = False
) -> tuple[Tensor, Tensor]:
    axes, x = _axes(x, dims), widened(x)
    average = mean(x, axes, keep=True)
    centered = x - average
    squares = total((centered * centered.conj()).real, axes, keep)
    count = constant(product(x.shape[axis] for axis in axes), F64)
    freedom = maximum(count - cast(1 if correction is None else correction, F64), 0)
    return squares / freedom.astype(squares.type), average.reshape(*squares.shape)


rule("var.correction prims::var")(lambda *arguments: _variance_and_mean(*arguments[:5])[0])


def _extreme(out: Call, x: Tensor, axis: int | None, largest: bool) -> list[Tensor]:
    x = x.reshape(x.size) if axis is None else with_an_axis(x)
    x = x.astype(S64) if x.type is PRED else x
    return [y.reshape(*out.shape) for y in arg_extreme(x, axis or 0, largest=largest)]


def _running(op: OpDef) -> Callable[..., Tensor]:
    return lambda out, x, axis, _: cumulative(op, with_an_axis(cast(x, out.type)), axis)


def _running_extreme(x: Tensor, axis: int, op: OpDef) -> tuple[Tensor, Tensor]:
    """The index is that of the last such element."""
    x = with_an_axis(x)
    values = cumulative(op, x, axis)
    places = where((x == values) | (x != x), iota(x.shape, x.axis(axis)), 0)
    return values, cumulative(ops.maximum, places, axis)


rules(
    {
        "max.dim": lambda out, x, axis, _: _extreme(out, x, axis, largest=True),
        "min.dim": lambda out, x, axis, _: _extreme(out, x, axis, largest=False),
        "argmax": lambda out, x, axis, _: _extreme(out, x, axis, largest=True)[1],
        "argmin": lambda out, x, axis, _: _extreme(out, x, axis, largest=False)[1],
        "cumsum": _running(ops.add),
        "cumprod": _running(ops.multiply),
        "cummax": lambda out, x, axis: _running_extreme(x, axis, ops.maximum),
        "cummin": lambda out, x, axis: _running_extreme(x, axis, ops.minimum),
    }
)


def log_add_exp(a: Tensor, b: Tensor) -> Tensor:
    high, low = maximum(a, b), minimum(a, b)
    return where(is_finite(high), high + function("log_plus_one")(exp(low - high)), high)


@rule("logcumsumexp")
def _log_cumulative_sum_exp(out: Call, x: Tensor, axis: int) -> Tensor:
    def combine(a: Node, b: Node) -> Node:
        return log_add_exp(Tensor(a), Tensor(b)).node

    x = with_an_axis(x.astype(F64))
    size = tuple(max(n, 1) if a == x.axis(axis) else 1 for a, n in enumerate(x.dims))
    start = constant(-math.inf, x.type).node
    reducer = define("log_add_exp", [start.shape] * 2, combine)
    window = Window.of(size, pad_low=tuple(n - 1 for n in size))
    return Tensor(ops.reduce_window(x.node, start, window=window, to_apply=reducer), x.shape)


@rule("hash_tensor")
def _hash(out: Call, x: Tensor, dims: Dims, keep: bool, mode: int) -> Tensor:
    words = x.astype(F64 if x.type.is_float else S64).bitcast(U64)
    return words.reduce(ops.xor, 0, *_axes(x, dims)).reshape(*out.shape)
