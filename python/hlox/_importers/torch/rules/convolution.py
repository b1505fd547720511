"""Convolutions and their gradients."""

from collections.abc import Sequence
from typing import Any

from hlox._importers.torch.table import Call, cast, rule, static
from hlox_dialect import ops
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.networks import per_feature
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import total
from hlox_lowering.graph.tensor.sizes import Size
from hlox_lowering.graph.tensor.windows import Sliding, convolution, transposed_convolution


def per_axis(values: Any, count: int) -> list[Any]:
    """PyTorch lets one number stand for all the axes."""
    values = list(values) if isinstance(values, Sequence) else [values]
    return values * count if len(values) == 1 else values


def _sliding(kernel: Tensor, stride: Any, padding: Any, dilation: Any) -> Sliding:
    taps = static(kernel.shape[2:], "the size of a kernel")
    stride, padding, dilation = (per_axis(x, len(taps)) for x in (stride, padding, dilation))
    return Sliding(taps, stride, dilation, padding, padding)


def spanning(sliding: Sliding, sizes: Sequence[Size], counts: Sequence[Size]) -> Sliding:
    """With just the padding at the end that makes the last of its places end there."""
    each = zip(counts, sliding.stride, sliding.spans, sliding.low, sizes, strict=True)
    return sliding._replace(
        high=[(n - 1) * step + span - a - size for n, step, span, a, size in each]
    )


def _spread(x: Tensor, kernel: Tensor, sliding: Sliding, groups: int, sizes: Sequence[Size]) -> Any:
    """The transposed convolution that gives these sizes."""
    most = sliding._replace(
        high=[low - gap for low, gap in zip(sliding.low, _slack(sliding), strict=True)]
    )
    exact = spanning(sliding, sizes, x.shape[2:])
    is_fixed = all(isinstance(n, int) for n in exact.high)
    made = transposed_convolution(widened(x), widened(kernel), exact if is_fixed else most, groups)
    return made[(..., *map(slice, sizes))]


def _slack(sliding: Sliding) -> list[int]:
    """The most elements that may lie past the last window."""
    return [max(pair) - 1 for pair in zip(sliding.stride, sliding.dilation, strict=True)]


@rule("convolution _convolution")
def _convolution(out: Call, x: Tensor, kernel: Tensor, bias: Tensor | None, *options: Any) -> Any:
    stride, padding, dilation, is_transposed, _, groups, *_ = options
    sliding = _sliding(kernel, stride, padding, dilation)
    if is_transposed:
        made = _spread(x, kernel, sliding, groups, out.shape[2:])
    else:
        made = convolution(x, kernel, sliding, groups, to=out.wide)
    return made if bias is None else made + per_feature(cast(bias, out.wide), made)


def _kernel_gradient(out: Call, x: Tensor, grad: Tensor, sliding: Sliding, groups: int) -> Tensor:
    """A convolution of x with the gradient, whose features are the batch.

    Those cannot be bounded, so both are filled up with zeros, which add nothing.
    """
    x, grad = (Tensor(y.node, y.dims) for y in (x, grad))
    exact = spanning(sliding, x.dims[2:], grad.dims[2:])
    window = Window.of(
        grad.dims[2:],
        stride=tuple(sliding.dilation),
        rhs_dilate=tuple(sliding.stride),
        pad_low=tuple(static(exact.low, "the padding")),
        pad_high=tuple(static(exact.high, "the padding")),
    )
    axes = (1, 0, *range(2, x.rank))
    labels = ConvDims(axes, axes, axes)
    return Tensor(
        ops.convolution(
            x.node,
            grad.node,
            window=window,
            dim_labels=labels,
            batch_group_count=groups,
            to=out.wide,
        )
    )


@rule("convolution_backward")
def _convolution_backward(out: Call, grad: Tensor, x: Tensor, kernel: Tensor, *options: Any) -> Any:
    _, stride, padding, dilation, is_transposed, _, groups, wanted = options
    sliding = _sliding(kernel, stride, padding, dilation)
    if is_transposed:
        by_x = convolution(grad, kernel, sliding, groups, to=out.wide)[
            (..., *map(slice, x.shape[2:]))
        ]
        by_kernel = _kernel_gradient(out, grad, x, sliding, groups)
    else:
        by_x = _spread(grad, kernel, sliding, groups, x.shape[2:])
        by_kernel = _kernel_gradient(out, x, grad, sliding, groups)
    made = by_x, by_kernel, total(grad, [0, *range(2, grad.rank)])
    return [y if is_wanted else None for y, is_wanted in zip(made, wanted, strict=True)]
