"""Constants, shapes, counting and random numbers."""

import math
from typing import Any

from onnx import TensorProto

from hlox._importers.onnx.table import Call, number, reads, type_of
from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64, PRED, S64, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape
from hlox_lowering.graph.tensor import Tensor, constant, function, iota, maximum, where
from hlox_lowering.graph.tensor.layout import bounds
from hlox_lowering.graph.tensor.networks import log
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import arg_extreme
from hlox_lowering.graph.tensor.sizes import Size, Sizes, ceiling, larger
from hlox_lowering.graph.tensor.trace import as_axis
from hlox_lowering.graph.tensor.values import folded, from_sizes, known, sizes_in


@reads("Constant")
def _constant(**attributes: Any) -> Tensor:
    ((name, value),) = attributes.items()
    if isinstance(value, Tensor):
        return value
    return constant(
        value, type_of(TensorProto.STRING) if "string" in name else F32 if "float" in name else S64
    )


reads("Shape")(lambda x, *, start=0, end=None: from_sizes(x.shape[start:end]))
reads("Size")(lambda x: constant(x.size, S64))


@reads("ConstantOfShape")
def _filled(shape: Tensor, *, value: Tensor | None = None) -> Tensor:
    return (folded(value.reshape()) if value else constant(0, F32)).broadcast(sizes_in(shape))


@reads("EyeLike")
def _eye(x: Tensor, *, dtype: int | None = None, k: int = 0) -> Tensor:
    return (iota(x.shape, 0, S64) + k == iota(x.shape, 1, S64)).astype(
        type_of(dtype) if dtype else x.type
    )


@reads("Range")
def _range(start: Tensor, limit: Tensor, delta: Tensor, *, stash_type: int = 1) -> Tensor:
    type = start.type
    start, limit, delta = (widened(x.reshape()) for x in (start, limit, delta))
    if not (step := number(delta, "the step")):
        raise InvalidArgument("the step must not be 0")
    first, last = (_whole(x) for x in (start, limit))
    if first is not None and last is not None and step == int(step):
        count = ceiling((as_axis(last) - as_axis(first)) * (1 if step > 0 else -1), abs(int(step)))
    else:
        (count,) = sizes_in(maximum(function("ceil")((limit - start) / delta), 0).astype(S64))
    return (iota([larger(count, 0)], 0, start.type) * delta + start).astype(type)


def _whole(x: Tensor) -> Size | None:
    """The scalar as a size, if it is known to be a whole number."""
    if (
        x.type.is_float
        and x.node.op == "convert"
        and x.node.operands[0].shape.element_type.is_integer
    ):
        x = Tensor(x.node.operands[0])
    if x.type.is_integer:
        return sizes_in(x)[0]
    value = known(x)
    return int(value) if value is not None and float(value).is_integer() else None


def _drawn(
    kind: str,
    sizes: Sizes,
    type: ElementType,
    ends: tuple[float, float],
    seed: float | None,
    call: Call,
) -> Tensor:
    shape, wide = (
        Shape.array(F64 if type is F64 else F32, bounds(sizes)),
        F64 if type is F64 else F32,
    )
    a, b = (constant(x, wide).node for x in ends)
    key = call.number if seed is None or not math.isfinite(seed) else hash(seed)
    return Tensor(ops.rng(a, b, shape=shape, distribution=kind, seed=key), sizes).astype(type)


@reads("RandomUniform", "RandomUniformLike")
def _uniform(
    like: Tensor | None = None,
    *,
    shape: Sizes = (),
    dtype: int = 0,
    low: float = 0,
    high: float = 1,
    seed: float | None = None,
    call: Call,
) -> Tensor:
    type = type_of(dtype) if dtype else like.type if like else F32
    return _drawn("uniform", like.shape if like else shape, type, (low, high), seed, call)


@reads("RandomNormal", "RandomNormalLike")
def _normal(
    like: Tensor | None = None,
    *,
    shape: Sizes = (),
    dtype: int = 0,
    mean: float = 0,
    scale: float = 1,
    seed: float | None = None,
    call: Call,
) -> Tensor:
    type = type_of(dtype) if dtype else like.type if like else F32
    return _drawn("normal", like.shape if like else shape, type, (mean, scale), seed, call)


@reads("Multinomial")
def _multinomial(
    logits: Tensor, *, dtype: int = 6, sample_size: int = 1, seed: float | None = None, call: Call
) -> Tensor:
    """The greatest logit once Gumbel noise is added."""
    batch, classes = logits.shape
    noise = _drawn("uniform", (batch, sample_size, classes), F32, (0, 1), seed, call)
    return arg_extreme(logits.astype(F32)[:, None] - log(-log(noise)), 2)[1].astype(type_of(dtype))


@reads("Dropout")
def _dropout(
    x: Tensor,
    share: Tensor | None = None,
    training: Tensor | None = None,
    *,
    ratio: float = 0.5,
    seed: int | None = None,
    call: Call,
) -> tuple[Tensor, Tensor]:
    if not training or not number(training, "training_mode"):
        return x, constant(True, PRED).broadcast(x.shape)
    dropped = share.astype(F32) if share else constant(ratio, F32)
    is_kept = _drawn("uniform", x.shape, F32, (0, 1), seed, call) >= dropped
    return where(is_kept, x / (1 - dropped).astype(x.type), 0), is_kept
