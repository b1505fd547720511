"""The fused and quantized operators that ONNX Runtime's optimizer and quantizer write."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from hlox._importers.onnx.rules.attention import self_attention
from hlox._importers.onnx.rules.elementwise import ACTIVATIONS
from hlox._importers.onnx.rules.networks import layer_norm, over_classes, rms_norm
from hlox._importers.onnx.rules.quantized import (
    Dequantized,
    by_rows,
    convolution,
    dequantized,
    dynamically_quantized,
    gemm,
    matmul,
    quantized,
)
from hlox._importers.onnx.rules.windows import average_pool
from hlox._importers.onnx.table import MICROSOFT, Call, one_of, reads
from hlox_dialect.element_types import F32, S32, U2, U4, U8
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, iota
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.indexing import take
from hlox_lowering.graph.tensor.networks import affine, gelu, softmax
from hlox_lowering.graph.tensor.reductions import mean, total
from hlox_lowering.graph.tensor.values import known

fused = partial(reads, domain=MICROSOFT)

fused("Gelu")(lambda x: gelu(x))
fused("BiasGelu")(lambda x, bias: gelu(x + bias))
fused("FastGelu")(lambda x, bias=None: gelu(affine(x, None, bias), approximate=True))
fused("QuickGelu")(lambda x, *, alpha=1.702: ACTIVATIONS["Swish"](x, alpha))
fused("QuantizeLinear")(quantized)
fused("DequantizeLinear")(dequantized)


def _activated(x: Tensor, name: str, parameters: Sequence[float]) -> Tensor:
    return one_of(ACTIVATIONS, name, "activation")(x, *parameters) if name else x


@fused("FusedConv")
def _convolution(
    x: Tensor,
    kernel: Tensor,
    bias: Tensor | None = None,
    skip: Tensor | None = None,
    *,
    activation: str = "",
    activation_params: Sequence[float] = (),
    **window: Any,
) -> Tensor:
    return _activated(
        affine(convolution(x, kernel, bias, **window), None, skip), activation, activation_params
    )


@fused("FusedGemm")
def _gemm(*inputs: Tensor, activation: str = "", **how: Any) -> Tensor:
    names = (f"activation_{x}" for x in ("alpha", "beta", "gamma"))
    parameters = [how.pop(name) for name in names if name in how]
    return _activated(gemm(*inputs, **how), activation, parameters)


@fused("FusedMatMul", "TransposeMatMul")
def _matmul(
    a: Tensor,
    b: Tensor,
    *,
    alpha: float = 1,
    transA: int = 0,
    transB: int = 0,
    transBatchA: int = 0,
    transBatchB: int = 0,
) -> Tensor:
    def arranged(x: Tensor, swaps: int, rolls: int) -> Tensor:
        x = x.move_axis(0, -2) if rolls else x
        return x.move_axis(-1, -2) if swaps and x.rank > 1 else x

    made = matmul(arranged(a, transA, transBatchA), arranged(b, transB, transBatchB))
    return made if alpha == 1 else made * alpha


@fused("SkipLayerNormalization")
def _skip_layer_norm(
    x: Tensor,
    skip: Tensor,
    scale: Tensor,
    offset: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    epsilon: float = 1e-12,
) -> tuple[Tensor, ...]:
    summed = affine(x, None, bias) + skip
    return *layer_norm(summed, scale, offset, epsilon=epsilon), summed


@fused("SkipSimplifiedLayerNormalization")
def _skip_rms_norm(
    x: Tensor, skip: Tensor, scale: Tensor, bias: Tensor | None = None, *, epsilon: float = 1e-12
) -> tuple[Tensor, ...]:
    summed = affine(x, None, bias) + skip
    normal, factor = rms_norm(summed, scale, epsilon=epsilon)
    return normal, factor.splat(0), factor, summed


@fused("EmbedLayerNormalization")
def _embed(
    words: Tensor,
    segments: Tensor | None,
    word_table: Tensor,
    position_table: Tensor,
    segment_table: Tensor | None,
    scale: Tensor,
    offset: Tensor,
    mask: Tensor | None = None,
    positions: Tensor | None = None,
    *,
    epsilon: float = 1e-12,
    mask_index_type: int = 0,
) -> tuple[Tensor, ...]:
    row = partial(take, axis=0, wraps=False)
    summed = row(word_table, words) + row(position_table, positions or iota(words.shape[1:], 0))
    summed = summed + row(segment_table, segments) if segments and segment_table else summed
    lengths = total(((mask or words.splat(0)) != 0).astype(S32), 1)
    return layer_norm(summed, scale, offset, epsilon=epsilon)[0], lengths, summed


def _unpacked(x: Tensor, bits: int) -> Tensor:
    """Bytes as narrow integers along the last axis, low bits first."""
    type = one_of({2: U2, 4: U4, 8: U8}, bits, "bits")
    if (value := known(x, x.node.shape.size)) is None or type is U8:
        return x.bitcast(type).reshape(*x.shape[:-1], -1)
    parts = [(value >> shift) & ((1 << bits) - 1) for shift in range(0, 8, bits)]
    return constant(np.stack(parts, -1).view(type.dtype).reshape(*x.dims[:-1], -1), type)


def _in_blocks(stored: Tensor, scales: Tensor, zeros: Tensor | None, middle: int) -> Tensor:
    """The floats of `[..., blocks, block]` integers. `middle` is the default zero point."""
    zero = zeros[..., : scales.dims[-1], None].astype(F32) if zeros else middle
    return (stored.astype(F32) - zero) * scales.astype(F32)[..., None]


@fused("MatMulNBits")
def _narrow_matmul(
    a: Tensor,
    packed: Tensor,
    scales: Tensor,
    zeros: Tensor | None = None,
    groups: Tensor | None = None,
    bias: Tensor | None = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: int = 4,
    accuracy_level: int = 0,
) -> Tensor:
    if groups:
        raise Unimplemented("its input g_idx is not supported: quantize without reordering")
    stored = _unpacked(packed.reshape(N, -1), bits).reshape(N, -1, block_size)
    if zeros:
        zeros = _unpacked(zeros.reshape(N, -1), bits) if zeros.type is U8 else zeros.reshape(N, -1)
    weights = _in_blocks(stored, scales.reshape(N, -1), zeros, 1 << (bits - 1)).reshape(N, -1)[
        :, :K
    ]
    return affine(dot(a.astype(F32), weights, ([a.rank - 1], [1])), None, bias).astype(a.type)


@fused("GatherBlockQuantized")
def _narrow_gather(
    data: Tensor,
    indices: Tensor,
    scales: Tensor,
    zeros: Tensor | None = None,
    *,
    gather_axis: int = 0,
    quantize_axis: int = 1,
    block_size: int = 128,
    bits: int = 4,
) -> Tensor:
    middle = 0
    if data.type is U8:
        data, zeros, middle = (
            _unpacked(data, bits),
            zeros and _unpacked(zeros, bits)[..., : scales.dims[-1]],
            1 << (bits - 1),
        )
    zeros = zeros or constant(middle, data.type)
    return take(
        dequantized(data, scales, zeros, axis=quantize_axis, block_size=block_size),
        indices,
        gather_axis,
    )


@fused("MatMulIntegerToFloat")
def _scaled_matmul(
    a: Tensor,
    b: Tensor,
    a_scale: Any,
    b_scale: Tensor,
    a_zero: Tensor | None = None,
    b_zero: Tensor | None = None,
    bias: Tensor | None = None,
) -> Tensor:
    a_scale, type = by_rows(a_scale), b_scale.type
    made = matmul(
        Dequantized(a, a_scale, by_rows(a_zero), type), Dequantized(b, b_scale, b_zero, type)
    )
    return affine(made, None, bias)


@fused("DynamicQuantizeMatMul")
def _dynamic_matmul(
    a: Tensor, b: Tensor, scale: Tensor, zero: Tensor | None = None, bias: Tensor | None = None
) -> Tensor:
    stored, own_scale, own_zero = dynamically_quantized(a)
    return _scaled_matmul(stored, b, own_scale, scale, own_zero, zero, bias)


@fused("QAttention")
def _quantized_attention(*inputs: Any, **how: Any) -> tuple[Tensor, ...]:
    x, weights, bias, x_scale, scale = inputs[:5]
    mask, x_zero, zero, past = (*inputs, *[None] * 4)[5:9]
    return self_attention(
        _scaled_matmul(x, weights, x_scale, scale, x_zero, zero, bias), mask, past, None, **how
    )


@fused("QGemm")
def _quantized_gemm(*inputs: Any, alpha: float = 1, transA: int = 0, transB: int = 0) -> Tensor:
    bias, scale, zero = (*inputs, None, None, None)[6:9]
    a, b = dequantized(*inputs[:3]), dequantized(*inputs[3:6], axis=0 if transB else 1)
    offset = bias and bias.astype(F32) * a.scale * b.scale.reshape(-1)
    made = gemm(a, b, offset, alpha=alpha, beta=alpha, transA=transA, transB=transB)
    return quantized(made, scale, zero) if scale else made


def _on_floats(
    formula: Callable[..., Tensor], count: int, /, *inputs: Any, **attributes: Any
) -> Tensor:
    """The inputs are `count` of integers, a scale and a zero point, then the result's two."""
    scale, zero = inputs[3 * count], (*inputs, None)[3 * count + 1]
    made = formula(*(dequantized(*inputs[n : n + 3]) for n in range(0, 3 * count, 3)), **attributes)
    return quantized(made, scale, zero or constant(0, inputs[0].type))


def _pooled(
    pool: Callable[..., Tensor], /, x: Tensor, *, channels_last: int = 0, **window: Any
) -> Tensor:
    return (
        pool(x.move_axis(-1, 1), **window).move_axis(1, -1) if channels_last else pool(x, **window)
    )


_ON_FLOATS: dict[str, tuple[Callable[..., Tensor], int]] = {
    "Add": (Tensor.__add__, 2),
    "Mul": (Tensor.__mul__, 2),
    "Sigmoid": (ACTIVATIONS["Sigmoid"], 1),
    "LeakyRelu": (ACTIVATIONS["LeakyRelu"], 1),
    "AveragePool": (partial(_pooled, average_pool), 1),
    "GlobalAveragePool": (partial(_pooled, lambda x: mean(x, range(2, x.rank), True)), 1),
    "Softmax": (
        lambda x, opset, axis=-1: over_classes(softmax, x, axis=axis, call=Call(opset, 1, 0)),
        1,
    ),
}
for _name, _rule in _ON_FLOATS.items():
    fused(f"QLinear{_name}")(partial(_on_floats, *_rule))


@fused("QLinearConcat")
def _quantized_concat(scale: Tensor, zero: Tensor, *inputs: Tensor, axis: int) -> Tensor:
    parts = [dequantized(*inputs[n : n + 3]) for n in range(0, len(inputs), 3)]
    return concatenate([quantized(x, scale, zero) for x in parts], axis)
