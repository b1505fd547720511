"""A transposed convolution as ordinary ones, which do not multiply the zeros between its inputs.

With `s - 1` zeros between inputs, each output meets only every s-th tap of the kernel. Which ones
is its *phase*. Phases with equally many taps are computed together, as further output features.
"""

import math
from dataclasses import dataclass

from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Dims
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.tensor import Tensor, concatenate, zeros
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: The most convolutions that one may become.
_MOST_PARTS = 16
#: Fewer products than this take less time than putting the phases together.
_FEWEST_PRODUCTS = 1 << 14
#: Fewer output features than this do not fill a vector.
_FEWEST_FEATURES = 7


@dataclass(frozen=True)
class _Axis:
    """Phase p of step m is output `period * m + p - skipped`, from tap `period - 1 - p` on."""

    period: int
    steps: int
    skipped: int
    #: The input that the first step's first tap meets, which is negative in the padding.
    first: int
    #: Runs of phases, each with its number of taps.
    runs: tuple[tuple[range, int], ...]


def _axis(taps: int, period: int, low: int, outputs: int, joins_phases: bool) -> _Axis:
    first, skipped = divmod(period - 1 - low, period)
    fewer, longer = divmod(taps, period)
    runs = [(range(period - longer), fewer), (range(period - longer, period), fewer + 1)]
    if not joins_phases:
        runs = [(range(p, p + 1), count) for phases, count in runs for p in phases]
    steps = -(-(outputs + skipped) // period)
    return _Axis(period, steps, skipped, first, tuple(run for run in runs if run[0]))


@simplifies("convolution")
def split_into_phases(node: Node) -> Node | None:
    window, labels = node.attrs["window"], node.attrs["dim_labels"]
    if set(window.lhs_dilate) <= {1} or {*window.stride, *window.rhs_dilate} != {1}:
        return None
    x, kernel = map(Tensor, node.operands)
    batch, features, *outputs = (node.shape.dims[axis] for axis in labels.output)
    if batch * math.prod((*outputs, *kernel.dims)) < _FEWEST_PRODUCTS:
        return None
    # Joined phases would have to lie within each group of features.
    joins_phases = node.attrs["feature_group_count"] == 1
    parts = zip(window.size, window.lhs_dilate, window.pad_low, outputs, strict=True)
    axes = [_axis(*part, joins_phases) for part in parts]
    is_less_work = math.prod(axis.steps for axis in axes) < math.prod(outputs)
    if not is_less_work or math.prod(len(axis.runs) for axis in axes) > _MOST_PARTS:
        return None
    kernel = kernel.reverse(
        *(a for a, flag in zip(labels.kernel[2:], window.rhs_reversal, strict=True) if flag)
    )
    phases = math.prod(max(len(run) for run, _ in axis.runs) for axis in axes)
    if joins_phases and phases * features < _FEWEST_FEATURES:
        # Vectors will have to run along a row of the image, so that is made contiguous.
        x, labels = x.transpose(*labels.input), labels._replace(input=tuple(range(x.rank)))
    x = _padded(x, labels.input[2:], axes)
    # The result is built with each spatial axis as two: the step, then the phase.
    starts = [axis + sum(a < axis for a in labels.output[2:]) for axis in labels.output]

    def joined(chosen: tuple[tuple[range, int], ...]) -> Tensor:
        if len(chosen) < len(axes):
            pieces = [joined((*chosen, run)) for run in axes[len(chosen)].runs]
            return concatenate(pieces, starts[2 + len(chosen)] + 1)
        places = [starts[0], *(s + 1 for s in starts[2:]), starts[1], *starts[2:]]
        computed = _phases(node, labels, x, kernel, axes, chosen)
        return computed.transpose(*sorted(range(len(places)), key=places.__getitem__))

    dims, kept = list(node.shape.dims), [slice(None)] * node.shape.rank
    for place, axis in zip(labels.output[2:], axes, strict=True):
        kept[place] = slice(axis.skipped, axis.skipped + dims[place])
        dims[place] = axis.steps * axis.period
    return joined(()).reshape(*dims)[tuple(kept)].node


def _padded(x: Tensor, places: Dims, axes: list[_Axis]) -> Tensor:
    """From the first element that any phase reads to the last."""
    low, high = [0] * x.rank, [0] * x.rank
    for place, axis in zip(places, axes, strict=True):
        low[place] = -axis.first
        high[place] = axis.first + axis.steps + axis.runs[-1][1] - 1 - x.dims[place]
    return x.pad(0, low, high)


def _phases(
    node: Node,
    labels: ConvDims,
    x: Tensor,
    kernel: Tensor,
    axes: list[_Axis],
    runs: tuple[tuple[range, int], ...],
) -> Tensor:
    """One run of phases on each axis, with axes for the batch, phases, features and steps."""
    rank = len(axes)
    batch, features = (node.shape.dims[axis] for axis in labels.output[:2])
    counts, taps = [len(phases) for phases, _ in runs], [count for _, count in runs]
    steps = [axis.steps for axis in axes]
    if 0 in taps:
        return zeros([batch, *counts, features, *steps], node.shape.element_type)
    kernel = kernel.transpose(*labels.kernel)
    for place, (axis, (phases, count)) in enumerate(zip(axes, runs, strict=True)):
        kernel = _taps_of(kernel, 2 + 2 * place, axis.period, phases, count)
    kernel = kernel.transpose(*range(3, kernel.rank, 2), 0, 1, *range(2, kernel.rank, 2))
    kernel = kernel.reshape(math.prod(counts) * features, kernel.dims[rank + 1], *taps)
    kept = [slice(None)] * x.rank
    for place, count, length in zip(labels.input[2:], steps, taps, strict=True):
        kept[place] = slice(count + length - 1)
    x, window = x[tuple(kept)], Window.of(tuple(taps))
    plain = labels._replace(kernel=tuple(range(rank + 2)))
    result = Tensor(remake(node, [x.node, kernel.node], window=window, dim_labels=plain))
    return result.transpose(*labels.output).reshape(batch, *counts, features, *steps)


def _taps_of(kernel: Tensor, place: int, period: int, phases: range, count: int) -> Tensor:
    """The kernel with an axis as two: the taps of a phase, then these phases."""
    before, first = (slice(None),) * place, period - 1 - phases[-1]
    if len(phases) == 1:
        return kernel[*before, first::period, None]
    high = [count * period - size if a == place else 0 for a, size in enumerate(kernel.dims)]
    whole = kernel.pad(0, [0] * kernel.rank, high) if high[place] > 0 else kernel
    whole = whole[*before, : count * period]
    split = whole.reshape(*kernel.dims[:place], count, period, *kernel.dims[place + 1 :])
    return split[*before, :, first : first + len(phases)].reverse(place + 1)
