"""Padding, convolution and pooling, of arrays with a batch axis, features, and then space."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import S32, S64, ElementType
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.tensor.core import (
    Operand,
    Tensor,
    as_tensor,
    concatenate,
    index_type,
    iota,
    minimum,
    where,
)
from hlox_lowering.graph.tensor.indexing import at_axis, gather
from hlox_lowering.graph.tensor.layout import bounds, fitted
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import extreme_reducer, identity, mean, reduced, total
from hlox_lowering.graph.tensor.sizes import Dim, Size, bound, ceiling, larger, product, smaller
from hlox_lowering.graph.tensor.values import folded

PadMode = Literal["constant", "edge", "reflect", "wrap"]


def pad(
    x: Tensor,
    low: Sequence[Size],
    high: Sequence[Size],
    mode: PadMode = "constant",
    value: Operand = 0,
) -> Tensor:
    """NumPy's, where a negative amount first removes elements."""
    if not len(low) == len(high) == x.rank:
        raise InvalidArgument(f"needs two amounts of padding for each axis of {x}")
    if mode == "constant" and not any(isinstance(n, Dim) for n in (*low, *high)):
        return x.pad(value, low, high)  # type: ignore[arg-type]
    for axis, (before, after) in enumerate(zip(low, high, strict=True)):
        x = x[at_axis(x, axis, slice(larger(-before, 0), x.shape[axis] - larger(-after, 0)))]
        before, after, size = larger(before, 0), larger(after, 0), x.shape[axis]
        if before == after == 0:
            continue
        if mode == "constant":
            ends = ((*x.shape[:axis], n, *x.shape[axis + 1 :]) for n in (before, after))
            first, last = (as_tensor(value, x.type).broadcast(shape) for shape in ends)
            x = concatenate([first, x, last], axis)
            continue
        places = iota([before + size + after], 0) - before
        if mode != "edge":
            period = size if mode == "wrap" else larger(2 * size - 2, 1)
            places = (places % period + period) % period
            places = minimum(places, period - places) if mode == "reflect" else places
        x = gather(x, [places], [axis], axis)
    return x


class Sliding(NamedTuple):
    """How a window moves over the last axes, with an entry for each."""

    size: Sequence[int]
    stride: Sequence[int]
    dilation: Sequence[int]
    low: Sequence[Size]
    high: Sequence[Size]

    @property
    def spans(self) -> list[int]:
        return [(n - 1) * gap + 1 for n, gap in zip(self.size, self.dilation, strict=True)]

    def counts(self, sizes: Sequence[Size]) -> list[Size]:
        """How many places it takes."""
        each = zip(sizes, self.low, self.high, self.spans, self.stride, strict=True)
        return [larger((n + a + b - span) // step + 1, 0) for n, a, b, span, step in each]

    def same(self, sizes: Sequence[Size], *, odd_first: bool = False) -> "Sliding":
        """Padded to take a place for each stride."""
        each = zip(sizes, self.spans, self.stride, strict=True)
        totals = [larger((ceiling(n, step) - 1) * step + span - n, 0) for n, span, step in each]
        low = [(n + odd_first) // 2 for n in totals]
        return self._replace(low=low, high=[n - a for n, a in zip(totals, low, strict=True)])

    def rounded_up(self) -> "Sliding":
        """Padded for a last window that overhangs, unless that would start past the array."""
        each = zip(self.high, self.spans, self.stride, strict=True)
        return self._replace(
            high=[larger(smaller(b + step - 1, span - 1), b) for b, span, step in each]
        )


def _slid(x: Tensor, sliding: Sliding, fill: Operand) -> tuple[Tensor, Window, list[Size]]:
    """The array with any symbolic padding in front, the rest as a window, and the counts."""
    outer = x.rank - len(sliding.size)
    if (
        outer < 0
        or len(set(map(len, sliding))) != 1
        or min((*sliding.stride, *sliding.dilation), default=1) < 1
    ):
        raise InvalidArgument(f"{x} does not suit the window {sliding}")
    counts = sliding.counts(x.shape[outer:])
    moving = [n if isinstance(n, Dim) else 0 for n in sliding.low]
    x = pad(x, [0] * outer + moving, [0] * x.rank, value=fill)
    window = Window.of(
        tuple(sliding.size),
        stride=tuple(sliding.stride),
        rhs_dilate=tuple(sliding.dilation),
        pad_low=tuple(0 if isinstance(n, Dim) else n for n in sliding.low),
        pad_high=tuple(map(bound, sliding.high)),
    )
    return x, window, counts


def _result(node: Node, shape: Sequence[Size], sliding: Sliding) -> Tensor:
    outer = len(shape) - len(sliding.high)
    cut = [outer + axis for axis, n in enumerate(sliding.high) if isinstance(n, Dim)]
    return Tensor(fitted(node, shape, cut), shape)


def convolution(
    x: Tensor,
    kernel: Tensor,
    sliding: Sliding,
    groups: int = 1,
    to: ElementType | None = None,
    spread: Sequence[int] | None = None,
) -> Tensor:
    """The kernel has output features, then those of a group. `spread` dilates x first."""
    gaps = tuple(spread or [1] * (x.rank - 2))
    if max(gaps, default=1) > 1 and any(isinstance(n, Dim) for n in sliding.low):
        raise Unimplemented("cannot both spread an array and pad it by a run-time size")
    sizes = [larger((n - 1) * gap + 1, 0) for n, gap in zip(x.shape[2:], gaps, strict=True)]
    x, window, _ = _slid(x, sliding, 0)
    axes = tuple(range(x.rank))
    made = ops.convolution(
        x.node,
        kernel.node,
        window=window._replace(lhs_dilate=gaps),
        dim_labels=ConvDims(axes, axes, axes),
        feature_group_count=groups,
        to=to or x.type,
    )
    return _result(made, (x.shape[0], kernel.shape[0], *sliding.counts(sizes)), sliding)


def transposed_convolution(x: Tensor, kernel: Tensor, sliding: Sliding, groups: int = 1) -> Tensor:
    """The gradient of `convolution` for its input. The padding is taken off the result."""
    inputs, outputs, *taps = kernel.dims
    kernel = kernel.reshape(groups, inputs // groups, outputs, *taps).move_axis(1, 2)
    kernel = kernel.reshape(groups * outputs, inputs // groups, *taps).reverse(*range(2, x.rank))
    kernel = folded(kernel, kernel.node.shape.size)
    low, high = (
        [span - 1 - n for span, n in zip(sliding.spans, side, strict=True)] for side in sliding[3:]
    )
    over = sliding._replace(stride=[1] * len(taps), low=low, high=high)
    return convolution(x, kernel, over, groups, spread=sliding.stride)


def _over_all_axes(x: Tensor, window: Window) -> Window:
    outer = Window.of((1,) * (x.rank - len(window.size)))
    return Window(*(a + b for a, b in zip(outer, window, strict=True)))


def pool(op: OpDef, x: Tensor, sliding: Sliding) -> Tensor:
    """Reduces each window, less its padding."""
    start = identity(op, x.type)
    padded, window, counts = _slid(x, sliding, start)
    reducer = define(op.name, [start.node.shape] * 2, op)
    made = ops.reduce_window(
        padded.node, start.node, window=_over_all_axes(x, window), to_apply=reducer
    )
    return _result(made, (*x.shape[: x.rank - len(counts)], *counts), sliding)


def max_pool_with_indices(x: Tensor, sliding: Sliding) -> tuple[Tensor, Tensor]:
    """Also the s64 row-major place in its image of each window's first greatest element."""
    outer = x.rank - len(sliding.size)
    space = x.shape[outer:]
    places = iota([product(space)], 0, index_type(product(bounds(space)))).reshape(*space)  # type: ignore[arg-type]
    padded, window, counts = _slid(x, sliding, identity(ops.maximum, x.type))
    places, *_ = _slid(places.broadcast(x.shape), sliding, identity(ops.minimum, places.type))
    operands, reducer = extreme_reducer(padded, places, largest=True)
    made = ops.reduce_window(*operands, window=_over_all_axes(x, window), to_apply=reducer)
    values, found = (_result(y, (*x.shape[:outer], *counts), sliding) for y in results(made))
    return values, found.astype(S64)


def average_pool(x: Tensor, sliding: Sliding, counted: Sliding | None = None) -> Tensor:
    """The mean of each window, which counts only as much padding as `counted` has."""
    sums, outer = pool(ops.add, widened(x), sliding), x.rank - len(sliding.size)
    divisor: Operand = 1
    for axis, (taps, step, gap, low, high) in enumerate(zip(*sliding, strict=True)):
        before, after = (counted.low[axis], counted.high[axis]) if counted else (0, 0)
        if (before, after) == (low, high):
            divisor = divisor * taps
            continue
        grid = [sums.shape[outer + axis], taps]
        places = iota(grid, 0) * step + iota(grid, 1) * gap - low
        is_counted = (places >= -before) & (places < x.shape[outer + axis] + after)
        counts = total(is_counted.astype(S32), 1).astype(sums.type)
        divisor = divisor * counts.reshape(-1, *[1] * (len(sliding.size) - axis - 1))
    return (sums / divisor).astype(x.type)


def adaptive_pool(op: OpDef | None, x: Tensor, counts: Sequence[int]) -> Tensor:
    """Reduces, or with no op averages, overlapping bins that cover each of the last axes."""
    made = widened(x)
    for axis, count in enumerate(counts, x.rank - len(counts)):
        size, minor = x.shape[axis], [1] * (x.rank - axis - 1)
        if size % count == 0:
            bins = made.reshape(*made.shape[:axis], count, size // count, *made.shape[axis + 1 :])
            made = reduced(op, bins, axis + 1) if op else mean(bins, axis + 1)
            continue
        numbers = iota([count, 1], 0, S64)
        first, end = numbers * size / count, ((numbers + 1) * size + (count - 1)) / count
        places = first + iota([ceiling(bound(size), count) + 1], 0, S64)
        is_inside = (places < end).reshape(*places.shape, *minor)
        bins = where(
            is_inside, gather(made, [places], [axis], axis), identity(op or ops.add, made.type)
        )
        made = reduced(op or ops.add, bins, axis + 1)
        made = made if op else made / (end - first).astype(made.type).reshape(count, *minor)
    return made.astype(x.type)
