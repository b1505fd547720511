"""Pooling. A kernel size and a stride have an entry per axis: 1 for batch and feature axes.

Padding is "SAME", "VALID" or a (low, high) pair per axis.
"""

import math

from hlox import ops
from hlox._builder.builder import Ints, Op, operation
from hlox.lib.constants import full_like, min_value, scalar_like
from hlox.ops._windows import Padding, _window
from hlox_dialect.errors import InvalidArgument

__all__ = ["avg_pool", "avg_pool_grad", "max_pool"]


@operation
def max_pool(x: Op, kernel_size: Ints, stride: Ints, padding: Padding = "VALID") -> Op:
    """The greatest element of each window."""
    lowest = min_value(x.builder, x.shape.element_type)
    return ops.reduce_window(x, lowest, ops.max, kernel_size, stride, padding)


def _counts(x: Op, kernel_size: Ints, stride: Ints, padding: Padding, with_padding: bool) -> Op:
    if with_padding or padding == "VALID":
        return scalar_like(x, math.prod(kernel_size))
    ones = full_like(ops.convert_element_type(x, "s32"), 1)
    counts = ops.reduce_window(ones, 0, ops.add, kernel_size, stride, padding)
    return ops.convert_element_type(counts, x.shape.element_type)


@operation
def avg_pool(
    x: Op,
    kernel_size: Ints,
    stride: Ints,
    padding: Padding = "VALID",
    counts_include_padding: bool = False,
) -> Op:
    """The mean of each window."""
    sums = ops.reduce_window(x, 0, ops.add, kernel_size, stride, padding)
    return sums / _counts(x, kernel_size, stride, padding, counts_include_padding)


@operation
def avg_pool_grad(
    out_backprop: Op,
    gradients_size: Ints,
    kernel_size: Ints,
    stride: Ints,
    padding: Padding = "VALID",
    counts_include_padding: bool = False,
) -> Op:
    """The gradient for an input of `avg_pool` with these sizes, from that of its result."""
    x = ops.broadcast(scalar_like(out_backprop, 0), gradients_size)
    pooled = avg_pool(x, kernel_size, stride, padding).shape
    if out_backprop.shape != pooled:
        raise InvalidArgument(f"pooling {x.shape} gives {pooled}, got {out_backprop.shape}")
    shares = out_backprop / _counts(x, kernel_size, stride, padding, counts_include_padding)
    lows = _window(x, range(x.shape.rank), kernel_size, padding, stride=stride).pad_low
    along = zip(gradients_size, pooled.dims, kernel_size, stride, lows, strict=True)
    spread = [(k - 1 - low, n + low - max((m - 1) * s + 1, 0)) for n, m, k, s, low in along]
    return ops.reduce_window(shares, 0, ops.add, kernel_size, None, spread, base_dilations=stride)
