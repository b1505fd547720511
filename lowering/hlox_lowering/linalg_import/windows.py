"""Finds convolutions and pooling in indices of the form `position * stride + tap * dilation`."""

from collections.abc import Sequence
from typing import NamedTuple

from hlox_dialect import ops
from hlox_dialect.graph import Function
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Dims
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.sizes import Dim, Sizes, at_most, bound, larger, product
from hlox_lowering.linalg_import.elements import Element, Labelled, labelled, replayed
from hlox_lowering.linalg_import.slices import sliced

Loops = Sequence[int | None]


class _Axis(NamedTuple):
    """The loops that walk one axis of the input. A loop of a single step is None."""

    position: int | None
    stride: int
    tap: int | None
    dilation: int


def _slid_over(x: Tensor, reduced: Dims, sizes: Sizes) -> tuple[Tensor, list[_Axis]] | None:
    """The part of an array that `x` takes windows of, and how it walks each axis."""
    read = x.read if isinstance(x, Element) else None
    if read is None or read.view:
        return None
    axes, spans, loops = [], [], [loop for index in read.indices for loop in index.steps]
    for index in read.indices:
        positions = [pair for pair in index.steps.items() if pair[0] not in reduced]
        taps = [pair for pair in index.steps.items() if pair[0] in reduced]
        is_forward = index.shift is None and all(step > 0 for step in index.steps.values())
        if len(positions) > 1 or len(taps) > 1 or not is_forward:
            return None
        axes.append(_Axis(*next(iter(positions), (None, 1)), *next(iter(taps), (None, 1))))
        spans.append(index.bounds(sizes)[1] + 1 - index.offset)
    if len(set(loops)) < len(loops) or not set(reduced) <= set(loops):
        return None
    if any(isinstance(sizes[loop], Dim) for loop in reduced):
        return None
    source = replayed(x, {read.element: read.source}).broadcast(read.source.shape)
    starts = [index.offset for index in read.indices]
    for axis, walk in enumerate(axes):
        rest = source.shape[axis] - starts[axis]
        if walk.position is not None and at_most(rest - spans[axis], walk.stride - 1):
            spans[axis] = rest  # No further window fits in what is left over.
    return sliced(source, starts, [larger(n, 0) for n in spans], [1] * len(axes)), axes


def _window(axes: Sequence[_Axis], sizes: Sizes) -> Window:
    return Window.of(
        tuple(1 if axis.tap is None else bound(sizes[axis.tap]) for axis in axes),
        stride=tuple(axis.stride for axis in axes),
        rhs_dilate=tuple(axis.dilation for axis in axes),
    )


def _unpadded(x: Tensor, value: object, window: Window, axes: Dims) -> tuple[Tensor, Window]:
    """Moves a padding with `value` into the window, which spans these axes."""
    if x.node.op != "pad" or value is None or known_scalar(x.node.operands[1]) != value:
        return x, window
    low, high, interior = (x.node.attrs[name] for name in ("low", "high", "interior"))
    if any(interior) or any(low[a] or high[a] for a in range(x.rank) if a not in axes):
        return x, window
    return Tensor(x.node.operands[0]), window._replace(
        pad_low=tuple(low[axis] for axis in axes), pad_high=tuple(high[axis] for axis in axes)
    )


def pooled(
    x: Tensor, init: Tensor, reducer: Function, reduced: Dims, sizes: Sizes
) -> Labelled | None:
    if (found := _slid_over(x, reduced, sizes)) is None:
        return None
    source, axes = found
    node = ops.reduce_window(source.node, init.node, window=_window(axes, sizes), to_apply=reducer)
    loops = tuple(axis.position for axis in axes)
    return Labelled(Tensor(node, [1 if k is None else sizes[k] for k in loops]), loops)


def convolved(x: Tensor, w: Tensor, reduced: Dims, sizes: Sizes, result: Loops) -> Labelled | None:
    """The sum of `x * w` as a convolution, whose axes follow the order of `result`."""
    found, kernel = _slid_over(x, reduced, sizes), labelled(w)
    is_static = kernel.array.shape == kernel.array.dims
    if found is None or not is_static or not set(reduced) <= set(kernel.loops):
        return None
    source, axes = found
    groups, channels, spatial, units = [], [], [], []
    for number, axis in enumerate(axes):
        if axis.position is not None and axis.position in kernel.loops:
            if axis.tap is not None or axis.stride != 1:
                return None
            groups.append(number)
        elif axis.position is None and axis.tap is not None and axis.dilation == 1:
            channels.append(number)
        elif axis.position is None and axis.tap is None:
            units.append(number)
        else:
            spatial.append(number)
    is_batch = spatial and axes[spatial[0]][1:] == (1, None, 1)
    batch = [spatial.pop(0)] if is_batch else units[:1]
    channels += [number for number in units if number not in batch]

    def positions(numbers: Sequence[int]) -> list[int | None]:
        return [axes[number].position for number in numbers]

    features = positions(groups) + [
        loop for loop in kernel.loops if loop not in (*reduced, *positions(groups))
    ]
    source, input_axes = _merged(source, [batch, groups + channels, *([n] for n in spatial)])
    taps = [[axes[number].tap for number in part] for part in (channels, *([n] for n in spatial))]
    weights, kernel_axes = _merged(
        kernel.array,
        [[kernel.loops.index(k) for k in part if k is not None] for part in (features, *taps)],
    )
    parts = [positions(batch), features, *(positions([number]) for number in spatial)]
    order = _in_order([[result.index(k) for k in part if k is not None] for part in parts])
    window = _window([axes[number] for number in spatial], sizes)
    source, window = _unpadded(source, 0, window, input_axes[2:])
    node = ops.convolution(
        source.node,
        weights.node,
        window=window,
        dim_labels=ConvDims(input_axes, kernel_axes, tuple(map(order.index, range(len(parts))))),
        feature_group_count=bound(product(sizes[k] for k in positions(groups) if k is not None)),
        to=source.type,
    )
    loops = tuple(loop for part in order for loop in parts[part] if loop is not None)
    made = Tensor(node, [product(sizes[k] for k in parts[n] if k is not None) for n in order])
    return Labelled(made.reshape(*(sizes[loop] for loop in loops)), loops)


def _in_order(parts: Sequence[Sequence[int]]) -> list[int]:
    """The parts' numbers, by where each starts. An empty part comes first."""
    return sorted(range(len(parts)), key=lambda number: min(parts[number], default=-1))


def _merged(x: Tensor, parts: Sequence[Sequence[int]]) -> tuple[Tensor, Dims]:
    """Makes one axis of each list of axes, moving as little as possible, and says where each is."""
    order = _in_order(parts)
    dims = (product(x.shape[axis] for axis in parts[number]) for number in order)
    moved = x.transpose(*(axis for number in order for axis in parts[number]))
    return moved.reshape(*dims), tuple(map(order.index, range(len(parts))))
