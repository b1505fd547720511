"""Pooling and its gradients."""

import math
import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from hlox._importers.torch.rules.convolution import per_axis, spanning
from hlox._importers.torch.rules.movement import summed_into
from hlox._importers.torch.table import Call, Rule, rule, static
from hlox_dialect import ops
from hlox_dialect.element_types import S64
from hlox_lowering.graph.tensor import Tensor, constant, index_type, iota, minimum, where, zeros
from hlox_lowering.graph.tensor.indexing import gather, scatter
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import arg_extreme
from hlox_lowering.graph.tensor.sizes import Size, bound, ceiling, product
from hlox_lowering.graph.tensor.windows import (
    Sliding,
    adaptive_pool,
    average_pool,
    max_pool_with_indices,
    pad,
    pool,
)


def spatial(names: str) -> Callable[[Rule], Rule]:
    """A rule for ops in two and three dimensions, which first takes that number."""

    def register(function: Rule) -> Rule:
        for count in (2, 3):
            rule(names.replace("Nd", f"{count}d"))(partial(function, count))
        return function

    return register


def _sliding(count: int, size: Any, stride: Any, padding: Any, dilation: Any = 1) -> Sliding:
    size, stride, dilation = (
        static(per_axis(x, count), "its window") for x in (size, stride or size, dilation)
    )
    return Sliding(size, stride, dilation, *[per_axis(padding, count)] * 2)


@spatial("max_poolNd_with_indices")
def _max_pool(count: int, out: Call, x: Tensor, *options: Any) -> tuple[Tensor, Tensor]:
    sliding = _sliding(count, *options[:4])
    sliding = sliding.rounded_up() if options[4] else sliding
    # Where nothing needs the indices, the plain reduction is all that is left.
    return pool(ops.maximum, x, sliding), max_pool_with_indices(x, sliding)[1]


@spatial("max_poolNd_with_indices_backward")
def _max_pool_backward(count: int, out: Call, grad: Tensor, x: Tensor, *options: Any) -> Tensor:
    """Where windows do not overlap, each element asks its own, which fuses with what follows."""
    sliding, space = _sliding(count, *options[:4]), x.dims[-count:]
    is_fixed = all(isinstance(n, int) for n in (*x.shape, *sliding.low))
    if not is_fixed or any(map(operator.gt, sliding.spans, sliding.stride)):
        return _scattered(count, out, grad, x, *options)

    def of_own_window(y: Tensor) -> Tensor:
        for axis, step in enumerate(sliding.stride, x.rank - count):
            before, size, after = y.dims[:axis], y.dims[axis], y.dims[axis + 1 :]
            y = y.unsqueeze(axis + 1).broadcast((*before, size, step, *after))
            y = y.reshape(*before, size * step, *after)
        low = [0] * (x.rank - count) + [-bound(n) for n in sliding.low]
        return y.pad(0, low, [a - b - c for a, b, c in zip(x.dims, y.dims, low, strict=True)])

    places = iota([math.prod(space)], 0, index_type(math.prod(space))).reshape(*space)
    return where(of_own_window(options[-1].astype(places.type)) == places, of_own_window(grad), 0)


@spatial("adaptive_max_poolNd_backward fractional_max_poolNd_backward")
def _scattered(count: int, out: Call, grad: Tensor, x: Tensor, *options: Any) -> Tensor:
    """With the features last, as the convolutions around it have them."""
    *outer, features = x.shape[:-count]
    grad, places = (
        y.move_axis(len(outer), -1).reshape(*outer, product(y.shape[-count:]), features)
        for y in (grad, options[-1])
    )
    indices = {axis: iota(places.shape, axis) for axis in range(places.rank)}
    start = zeros((*outer, product(x.shape[-count:]), features), out.wide)
    made = scatter(start, {**indices, len(outer): places}, widened(grad), [], ops.add)
    return made.reshape(*outer, *x.shape[-count:], features).move_axis(-1, len(outer))


def _average_window(count: int, *options: Any) -> tuple[Sliding, Sliding | None, int | None]:
    """The window, the part of it that counts, and any divisor that replaces the count."""
    size, stride, padding, rounds_up, counts_padding, divisor = options
    plain = _sliding(count, size, stride, padding)
    return plain.rounded_up() if rounds_up else plain, plain if counts_padding else None, divisor


@spatial("avg_poolNd")
def _average_pool(count: int, out: Call, x: Tensor, *options: Any) -> Tensor:
    sliding, counted, divisor = _average_window(count, *options)
    if divisor:
        return pool(ops.add, widened(x), sliding) / divisor
    return average_pool(x, sliding, counted)


@spatial("avg_poolNd_backward")
def _average_pool_backward(count: int, out: Call, grad: Tensor, x: Tensor, *options: Any) -> Any:
    sliding, counted, divisor = _average_window(count, *options)
    ones, outer = constant(1, out.wide).broadcast(x.shape[-count:]), [0] * (x.rank - count)
    if not divisor:
        shares = widened(grad) * (
            average_pool(ones, sliding, counted) / pool(ops.add, ones, sliding)
        )
    else:
        shares = widened(grad) / divisor
    gaps = [step - 1 for step in sliding.stride]
    spread = shares.pad(0, [0] * x.rank, [0] * x.rank, outer + gaps)
    exact = spanning(sliding, x.shape[-count:], grad.shape[-count:])
    low, high = ([n - 1 - a for n, a in zip(sliding.size, side, strict=True)] for side in exact[3:])
    over = Sliding(sliding.size, [1] * count, [1] * count, [0] * count, [0] * count)
    return pool(ops.add, pad(spread, outer + low, outer + high), over)


@spatial("_adaptive_avg_poolNd")
def _adaptive_average_pool(count: int, out: Call, x: Tensor, sizes: Any) -> Tensor:
    if 0 in out.shape:
        return out.full(0)
    return adaptive_pool(None, x, static(out.shape[-count:], "the size of its result"))


def _bins(size: Size, count: int) -> tuple[Tensor, Tensor]:
    """The places that each adaptive bin may hold, and where it ends."""
    numbers = iota([count, 1], 0, S64)
    places = numbers * size / count + iota([ceiling(bound(size), count) + 1], 0, S64)
    return places, ((numbers + 1) * size + (count - 1)) / count


@spatial("_adaptive_avg_poolNd_backward")
def _adaptive_average_backward(count: int, out: Call, grad: Tensor, x: Tensor) -> Tensor:
    grad = widened(grad)
    for axis in range(x.rank - count, x.rank):
        places, end = _bins(x.shape[axis], *static([grad.shape[axis]], "the size of its result"))
        lengths = (end - places[:, :1]).astype(grad.type).reshape(-1, *[1] * (x.rank - axis - 1))
        shares = gather(grad / lengths, [iota(places.shape, 0).reshape(-1)], [axis], axis)
        grad = summed_into(shares, where(places < end, places, -1).reshape(-1), axis, x.shape[axis])
    return grad


def _greatest_at(x: Tensor, places: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """For each axis of space, `places[..., window, tap]`. Gives the maxima and their places."""
    count, flat = len(places), constant(0, S64)
    outer = x.shape[:-count]
    for axis, (own, size) in enumerate(zip(places, x.shape[-count:], strict=True)):
        sizes: list[Size] = [1] * (2 * count)
        sizes[axis], sizes[count + axis] = own.shape[-2:]
        flat = flat * size + own.reshape(*own.shape[:-2], *sizes)
    flat = flat.reshape(*flat.shape[:-count], math.prod(flat.dims[-count:]))
    flat = flat.broadcast((*outer, *flat.shape[-count - 1 :]))
    indices = [*(iota(flat.shape, axis) for axis in range(len(outer))), flat]
    images = x.reshape(*outer, product(x.shape[-count:]))
    values, taps = arg_extreme(gather(images, indices, range(images.rank), 0), -1)
    every = [iota(taps.shape, axis) for axis in range(taps.rank)]
    return values, gather(flat, [*every, taps], range(flat.rank), 0)


@spatial("adaptive_max_poolNd")
def _adaptive_max_pool(count: int, out: Call, x: Tensor, sizes: Any) -> Any:
    if 0 in out.shape:
        return out.full(0), out[1].full(0)
    bins = map(_bins, x.shape[-count:], static(out.shape[-count:], "the size of its result"))
    return _greatest_at(x, [minimum(places, end - 1) for places, end in bins])


@spatial("fractional_max_poolNd")
def _fractional_max_pool(count: int, out: Call, x: Tensor, taps: Any, _: Any, samples: Any) -> Any:
    samples, places = widened(samples).reshape(*x.shape[:-count], count, 1, 1), []
    each = zip(
        static(x.shape[-count:], "its image"),
        out.shape[-count:],
        per_axis(taps, count),
        strict=True,
    )
    for axis, (size, windows, width) in enumerate(each):
        sample = samples[..., 1 - axis if count == 2 else axis, :, :]
        numbers = iota([windows, 1], 0, sample.type)
        step = constant(size - width, sample.type) / max(bound(windows) - 1, 1)
        starts = ((numbers + sample) * step).astype(S64) - (sample * step).astype(S64)
        places.append(where(numbers == windows - 1, size - width, starts) + iota([width], 0, S64))
    return _greatest_at(x, places)
