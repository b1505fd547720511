"""Reductions, running reductions, orders and products."""

from collections.abc import Callable, Sequence
from functools import partial

from hlox._importers.onnx.table import integers, number, reads
from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import F64
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.tensor import Tensor, iota, networks, sqrt, where
from hlox_lowering.graph.tensor.einsum import einsum
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import (
    arg_extreme,
    cumulative,
    mean,
    reduced,
    top_k,
    total,
)
from hlox_lowering.graph.tensor.sizes import Dim, clipped
from hlox_lowering.graph.tensor.trace import require_at_most
from hlox_lowering.graph.tensor.values import sizes_in


def _as_float(x: Tensor) -> Tensor:
    return widened(x) if x.type.is_float else x.astype(F64)


def _squares(x: Tensor, axes: Sequence[int], keep: bool) -> Tensor:
    return total(widened(x) * widened(x), axes, keep)


_REDUCTIONS: dict[str, Callable[[Tensor, Sequence[int], bool], Tensor]] = {
    "Sum": total,
    "Mean": mean,
    "Prod": partial(reduced, ops.multiply),
    "Max": partial(reduced, ops.maximum),
    "Min": partial(reduced, ops.minimum),
    "L1": lambda x, *how: total(x if x.type.kind == "unsigned" else abs(x), *how),
    "L2": lambda x, *how: sqrt(_squares(_as_float(x), *how)),
    "SumSquare": _squares,
    "LogSum": lambda x, *how: networks.log(total(_as_float(x), *how)),
    "LogSumExp": lambda x, *how: networks.log_sum_exp(_as_float(x), *how),
}


def _reduce(
    name: str,
    /,
    x: Tensor,
    axes: Tensor | Sequence[int] | None = None,
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Tensor:
    along = integers(axes, "the axes") or range(0 if noop_with_empty_axes else x.rank)
    return _REDUCTIONS[name](x, along, bool(keepdims)).astype(x.type)


for _name in _REDUCTIONS:
    reads(f"Reduce{_name}")(partial(_reduce, _name))


def _arg(
    largest: bool, /, x: Tensor, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0
) -> Tensor:
    _, found = arg_extreme(x, axis, largest=largest, last=bool(select_last_index))
    return found.unsqueeze(axis) if keepdims else found


def _running(
    op: OpDef, /, x: Tensor, axis: Tensor, *, exclusive: int = 0, reverse: int = 0
) -> Tensor:
    return cumulative(
        op, x, number(axis, "the axis"), reverse=bool(reverse), exclusive=bool(exclusive)
    )


reads("ArgMax")(partial(_arg, True))
reads("ArgMin")(partial(_arg, False))
reads("CumSum")(partial(_running, ops.add))
reads("CumProd")(partial(_running, ops.multiply))
reads("Einsum")(lambda *xs, equation: einsum(equation, *xs))


@reads("TopK")
def _top_k(
    x: Tensor, k: Tensor, *, axis: int = -1, largest: int = 1, sorted: int = 1
) -> tuple[Tensor, Tensor]:
    (count,) = sizes_in(k)
    if isinstance(count, Dim):
        require_at_most(0, count, "k must not be negative")
        require_at_most(count, x.shape[axis], "k must not be more than the size of the axis")
        count = clipped(count, 0, x.shape[axis])
    return top_k(x, count, axis, largest=bool(largest))


@reads("Det")
def _determinant(x: Tensor) -> Tensor:
    factors, pivots = results(ops.lu(widened(x).node))
    diagonal = einsum("...ii->...i", Tensor(factors, x.shape))
    is_swapped = Tensor(pivots, diagonal.shape) != iota(x.shape[-1:], 0)
    return reduced(ops.multiply, where(is_swapped, -diagonal, diagonal), -1).astype(x.type)
