"""Pooling, and the windows that convolutions share with it."""

from collections.abc import Sequence
from typing import Any

from hlox._importers.onnx.quantized_arrays import Dequantized
from hlox._importers.onnx.table import Call, integers, one_of, reads
from hlox_dialect import ops
from hlox_dialect.element_types import S64
from hlox_lowering.graph.tensor import Tensor, elementwise, iota, windows, zeros
from hlox_lowering.graph.tensor.indexing import scatter, updated_at
from hlox_lowering.graph.tensor.networks import affine, per_feature
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import mean, reduced, total
from hlox_lowering.graph.tensor.sizes import Size, at_most, product
from hlox_lowering.graph.tensor.trace import as_axis
from hlox_lowering.graph.tensor.values import sizes_in
from hlox_lowering.graph.tensor.windows import Sliding

Ints = Sequence[int]
_SAME = {"NOTSET": None, "VALID": None, "SAME_UPPER": False, "SAME_LOWER": True}


def sliding_of(
    space: Sequence[Size],
    size: Ints = (),
    *,
    kernel_shape: Ints = (),
    strides: Ints = (),
    dilations: Ints = (),
    pads: Ints = (),
    auto_pad: str = "NOTSET",
) -> Sliding:
    rank, odd_first = len(space), one_of(_SAME, auto_pad or "NOTSET", "auto_pad")
    pads = pads if pads and auto_pad != "VALID" else [0] * 2 * rank
    made = Sliding(
        size or kernel_shape,
        strides or [1] * rank,
        dilations or [1] * rank,
        pads[:rank],
        pads[rank:],
    )
    return made if odd_first is None else made.same(space, odd_first=odd_first)


@reads("ConvTranspose")
def _transposed_convolution(
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None = None,
    *,
    group: int = 1,
    auto_pad: str = "NOTSET",
    output_padding: Ints = (),
    output_shape: Ints = (),
    **window: Any,
) -> Tensor:
    space, sliding = x.shape[2:], sliding_of(x.shape[2:], kernel.dims[2:], **window)
    extra, low, high = output_padding or [0] * len(space), sliding.low, sliding.high
    if output_shape or one_of(_SAME, auto_pad, "auto_pad") is not None:
        strided = [n * step for n, step in zip(space, sliding.stride, strict=True)]
        wanted = output_shape[-len(space) :] or strided
        each = zip(space, sliding.stride, sliding.spans, extra, wanted, strict=True)
        totals = [(n - 1) * step + span + more - size for n, step, span, more, size in each]
        low = [max(n // 2 if auto_pad == "SAME_UPPER" else n - n // 2, 0) for n in totals]
        high = [n - a for n, a in zip(totals, low, strict=True)]
    high = [n - more for n, more in zip(high, extra, strict=True)]
    made = windows.transposed_convolution(x, kernel, sliding._replace(low=low, high=high), group)
    return affine(made, None, bias and per_feature(bias, made))


def _pooling(x: Tensor, ceil_mode: int, window: dict[str, Any]) -> tuple[Sliding, Sliding]:
    """The window as it is stated, and as it slides."""
    stated = sliding_of(x.shape[2:], **window)
    is_rounded = ceil_mode and window.get("auto_pad", "NOTSET") == "NOTSET"
    return stated, stated.rounded_up() if is_rounded else stated


def _always_meets_data(sliding: Sliding) -> bool:
    return all(
        gap == 1 and at_most(low, taps - 1) and at_most(high, taps - 1)
        for taps, _, gap, low, high in zip(*sliding, strict=True)
    )


@reads("MaxPool")
def _max_pool(
    x: Tensor, *, ceil_mode: int = 0, storage_order: int = 0, call: Call, **window: Any
) -> tuple[Tensor, ...]:
    stated, sliding = _pooling(x, ceil_mode, window)
    if call.outputs == 1:
        if isinstance(x, Dequantized) and x.keeps_order and _always_meets_data(stated):
            greatest = windows.pool(ops.maximum, x.stored, sliding)
            return (Dequantized(greatest, x.scale, x.zero, x.type),)
        return (windows.pool(ops.maximum, x, sliding),)
    values, places = windows.max_pool_with_indices(x, sliding)
    space = x.shape[2:]
    if storage_order:
        along = (
            places / product(space[a + 1 :]) % n * product(space[:a]) for a, n in enumerate(space)
        )
        places = sum(along, places.splat(0))
    images = iota(values.shape, 0, S64) * x.shape[1] + iota(values.shape, 1, S64)
    return values, images * product(space) + places


@reads("AveragePool")
def average_pool(
    x: Tensor, *, ceil_mode: int = 0, count_include_pad: int = 0, **window: Any
) -> Tensor:
    stated, sliding = _pooling(x, ceil_mode, window)
    return windows.average_pool(x, sliding, stated if count_include_pad else None)


def _power(x: Tensor, exponent: float) -> Tensor:
    return x if exponent == 1 else x * x if exponent == 2 else elementwise(ops.power, x, exponent)


@reads("LpPool")
def _norm_pool(x: Tensor, *, p: int = 2, ceil_mode: int = 0, **window: Any) -> Tensor:
    sums = windows.pool(ops.add, _power(abs(widened(x)), p), _pooling(x, ceil_mode, window)[1])
    return _power(sums, 1 / p).astype(x.type)


@reads("GlobalLpPool")
def _global_norm_pool(x: Tensor, *, p: int = 2) -> Tensor:
    return _power(total(_power(abs(widened(x)), p), range(2, x.rank), True), 1 / p).astype(x.type)


reads("GlobalAveragePool")(lambda x: mean(x, range(2, x.rank), True))
reads("GlobalMaxPool")(lambda x: reduced(ops.maximum, x, range(2, x.rank), True))


@reads("MaxUnpool")
def _unpool(x: Tensor, indices: Tensor, shape: Tensor | None = None, **window: Any) -> Tensor:
    each = zip(x.shape[2:], *sliding_of(x.shape[2:], **window), strict=True)
    sizes = [*x.shape[:2], *((n - 1) * step + taps - a - b for n, taps, step, _, a, b in each)]
    sizes = list(map(as_axis, sizes_in(shape))) if shape else sizes
    return updated_at(zeros([product(sizes)], x.type), indices, x).reshape(*sizes)


@reads("Col2Im")
def _columns_to_image(x: Tensor, image: Tensor, block: Tensor, **window: Any) -> Tensor:
    space, taps = integers(image, "the image's shape"), integers(block, "the block's shape")
    sliding, rank = sliding_of(space, taps, **window), len(space)
    grid = [*taps, *sliding.counts(space)]
    places = {
        2 + a: iota(grid, a) * sliding.dilation[a]
        + iota(grid, rank + a) * sliding.stride[a]
        - sliding.low[a]
        for a in range(rank)
    }
    outer = x.shape[0], x.shape[1] // product(taps)
    return scatter(
        zeros((*outer, *space), x.type), places, x.reshape(*outer, *grid), [0, 1], ops.add
    )


@reads("LRN")
def _local_response(
    x: Tensor, *, size: int, alpha: float = 1e-4, beta: float = 0.75, bias: float = 1
) -> Tensor:
    wide, across = widened(x), Sliding([size], [1], [1], [(size - 1) // 2], [size // 2])
    sums = windows.pool(ops.add, (wide * wide).move_axis(1, -1), across).move_axis(-1, 1)
    return (wide * _power(bias + sums * (alpha / size), -beta)).astype(x.type)
