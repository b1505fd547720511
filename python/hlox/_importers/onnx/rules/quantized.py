"""Products and convolutions, of floats and of quantized arrays, and quantizing itself."""

from typing import Any

from hlox._importers.onnx.quantized_arrays import Dequantized, Quantized, Scaled, with_bias
from hlox._importers.onnx.rules.casts import cast
from hlox._importers.onnx.rules.windows import sliding_of
from hlox._importers.onnx.table import reads, type_of
from hlox_dialect.element_types import F32, F64, S8, U8, ElementType
from hlox_lowering.graph.tensor import Tensor, where, windows
from hlox_lowering.graph.tensor.indexing import at_axis
from hlox_lowering.graph.tensor.networks import per_feature
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.quantized import (
    integer_convolution,
    integer_matmul,
    quantize,
)
from hlox_lowering.graph.tensor.reductions import extremes
from hlox_lowering.graph.tensor.values import folded

#: A longer sum of products of differences between bytes could overflow an s32.
_DEEPEST_SUM = (1 << 31) // 255**2


def _aligned(parameter: Tensor, x: Tensor, axis: int, block: int = 0) -> Tensor:
    """A scale or a zero point, shaped to broadcast to x."""
    if parameter.size == 1:
        return folded(parameter.reshape())
    if not block:
        return per_feature(parameter, x, axis)
    axis, sizes = x.axis(axis), list(parameter.shape)
    repeated = parameter.unsqueeze(axis + 1).broadcast(
        [*sizes[: axis + 1], block, *sizes[axis + 1 :]]
    )
    sizes[axis] *= block
    return repeated.reshape(*sizes)[at_axis(x, axis, slice(x.shape[axis]))]


@reads("DequantizeLinear")
def dequantized(
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Dequantized:
    type = (
        type_of(output_dtype)
        if output_dtype
        else F32
        if scale.type.is_unsigned_float
        else scale.type
    )
    return Dequantized(
        x, _aligned(scale, x, axis, block_size), zero and _aligned(zero, x, axis, block_size), type
    )


@reads("QuantizeLinear")
def quantized(
    x: Tensor,
    scale: Tensor,
    zero: Tensor | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Tensor:
    type = zero.type if zero else type_of(output_dtype) if output_dtype else U8
    exact = type_of(precision) if precision else scale.type
    exact = exact if exact.is_float and exact.bits >= 16 else F32
    scale, zero = _aligned(scale, x, axis, block_size), zero and _aligned(zero, x, axis, block_size)
    if isinstance(x, Scaled) and exact is F32 and type.is_integer:
        ratio = x.over(scale.astype(F32))
    else:
        ratio = widened(x.astype(exact) / scale.astype(exact))
    if type is S8 and x.node.op != "constant":
        return Quantized(ratio, zero)
    if type.is_integer:
        return quantize(ratio, zero, type)
    return cast(ratio + zero.astype(ratio.type) if zero else ratio, type, saturate)


@reads("DynamicQuantizeLinear")
def dynamically_quantized(x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    low, high = extremes(x, 0)
    scale = where(high == low, 1, (high - low) / 255)
    zero = quantize(-low / scale, None, U8)
    return quantize(x / scale, zero, U8), scale, zero


@reads("MatMul")
def matmul(a: Tensor, b: Tensor) -> Tensor:
    if (
        isinstance(a, Dequantized)
        and isinstance(b, Dequantized)
        and min(a.rank, b.rank) > 1
        and a.is_uniform_along(-1)
        and b.is_uniform_along(-2)
        and a.dims[-1] <= _DEEPEST_SUM
    ):
        return _scaled(integer_matmul(a.stored, a.zero, b.stored, b.zero), a.scale, b.scale, a.type)
    return a @ b


def _scaled(sums: Tensor, first: Tensor, second: Tensor, type: ElementType) -> Tensor:
    return Scaled(sums, folded(first.astype(F32) * second.astype(F32))).astype(type)


@reads("Gemm")
def gemm(
    a: Tensor,
    b: Tensor,
    c: Tensor | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Tensor:
    def times(x: Tensor, factor: float) -> Tensor:
        wide = x if x.type.is_float or factor == int(factor) else x.astype(F64)
        return x if factor == 1 else (wide * factor).astype(x.type)

    a = a.move_axis(-1, -2) if transA and a.rank > 1 else a
    made = times(matmul(a, b.transpose(1, 0) if transB else b), alpha)
    return with_bias(made, times(folded(c), beta)) if c and beta else made


@reads("Conv")
def convolution(
    x: Tensor, kernel: Tensor, bias: Tensor | None = None, *, group: int = 1, **window: Any
) -> Tensor:
    sliding = sliding_of(x.shape[2:], kernel.dims[2:], **window)
    if (
        isinstance(x, Dequantized)
        and isinstance(kernel, Dequantized)
        and x.is_uniform_along(*range(x.rank))
        and kernel.is_uniform_along(*range(1, kernel.rank))
        and kernel.node.shape.size <= _DEEPEST_SUM * kernel.dims[0]
    ):
        sums = integer_convolution(x.stored, x.zero, kernel.stored, kernel.zero, sliding, group)
        made = _scaled(sums, x.scale, per_feature(kernel.scale.reshape(-1), sums), x.type)
    else:
        made = windows.convolution(x, kernel, sliding, group)
    return with_bias(made, bias and per_feature(folded(bias), made))


def by_rows(parameter: Tensor | None) -> Tensor | None:
    """A left factor's scale or zero point, where a vector has one for each row."""
    if parameter and parameter.rank == 1:
        return parameter.reshape() if parameter.size == 1 else parameter[:, None]
    return parameter


@reads("MatMulInteger")
def _integer_matmul(
    a: Tensor, b: Tensor, a_zero: Tensor | None = None, b_zero: Tensor | None = None
) -> Tensor:
    return integer_matmul(a, by_rows(a_zero), b, b_zero)


@reads("ConvInteger")
def _integer_convolution(
    x: Tensor,
    kernel: Tensor,
    x_zero: Tensor | None = None,
    kernel_zero: Tensor | None = None,
    *,
    group: int = 1,
    **window: Any,
) -> Tensor:
    sliding = sliding_of(x.shape[2:], kernel.dims[2:], **window)
    return integer_convolution(x, x_zero, kernel, kernel_zero, sliding, group)


@reads("QLinearMatMul")
def _quantized_matmul(
    a: Tensor,
    a_scale: Any,
    a_zero: Tensor,
    b: Tensor,
    b_scale: Tensor,
    b_zero: Tensor,
    *result: Tensor,
) -> Tensor:
    a_scale, (scale, zero) = by_rows(a_scale), result
    made = matmul(
        Dequantized(a, a_scale, by_rows(a_zero), F32), Dequantized(b, b_scale, b_zero, F32)
    )
    return quantized(made, scale.astype(F32), zero, axis=-2)


@reads("QLinearConv")
def _quantized_convolution(*inputs: Tensor, **window: Any) -> Tensor:
    x, kernel = dequantized(*inputs[:3]), dequantized(*inputs[3:6], axis=0)
    scale, zero, *bias = inputs[6:]
    offsets = [y.astype(F32) * x.scale * kernel.scale.reshape(-1) for y in bias]
    return quantized(convolution(x, kernel, *offsets, **window), scale, zero)
