"""Norms and softmaxes."""

from collections.abc import Callable
from functools import partial

from hlox._importers.onnx.table import Call, one_of, reads, type_of
from hlox_dialect.element_types import S64
from hlox_lowering.graph.tensor import Tensor, iota, sqrt, where
from hlox_lowering.graph.tensor.networks import (
    affine,
    log_softmax,
    moments,
    per_feature,
    rms_normalized,
    softmax,
    standardized,
)
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import arg_extreme, total
from hlox_lowering.graph.tensor.sizes import product
from hlox_lowering.graph.tensor.values import folded


def _hardmax(x: Tensor, axis: int) -> Tensor:
    return (iota(x.shape, x.axis(axis), S64) == arg_extreme(x, axis)[1].unsqueeze(axis)).astype(
        x.type
    )


def over_classes(
    formula: Callable[[Tensor, int], Tensor], /, x: Tensor, *, axis: int | None = None, call: Call
) -> Tensor:
    """Before opset 13, all the axes from the given one on count as one."""
    if call.version >= 13:
        return formula(x, -1 if axis is None else axis)
    axis = x.axis(1 if axis is None else axis)
    return formula(x.reshape(*x.shape[:axis], product(x.shape[axis:])), -1).reshape(*x.shape)


for _name, _formula in {"Softmax": softmax, "LogSoftmax": log_softmax, "Hardmax": _hardmax}.items():
    reads(_name)(partial(over_classes, _formula))


@reads("LayerNormalization")
def layer_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> tuple[Tensor, ...]:
    normal, *statistics = standardized(x, range(x.axis(axis), x.rank), epsilon)
    return affine(normal, scale, bias).astype(x.type), *(
        y.astype(type_of(stash_type)) for y in statistics
    )


@reads("RMSNormalization", "SimplifiedLayerNormalization")
def rms_norm(
    x: Tensor, scale: Tensor, *, axis: int = -1, epsilon: float = 1e-5, stash_type: int = 1
) -> tuple[Tensor, Tensor]:
    normal, factor = rms_normalized(x, range(x.axis(axis), x.rank), epsilon)
    return affine(normal, scale).astype(scale.type), factor.astype(type_of(stash_type))


@reads("InstanceNormalization")
def _instance_norm(x: Tensor, scale: Tensor, bias: Tensor, *, epsilon: float = 1e-5) -> Tensor:
    normal, *_ = standardized(x, range(2, x.rank), epsilon)
    return affine(normal, per_feature(scale, x), per_feature(bias, x)).astype(x.type)


@reads("GroupNormalization")
def _group_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    *,
    num_groups: int,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> Tensor:
    """Before opset 21 a scale is for a whole group."""
    groups = x.reshape(x.shape[0], num_groups, x.shape[1] // num_groups, *x.shape[2:])
    normal, *_ = standardized(groups, range(2, groups.rank), epsilon)
    scale, bias = (per_feature(y.reshape(num_groups, -1), x) for y in (scale, bias))
    return affine(normal, scale, bias).astype(x.type).reshape(*x.shape)


@reads("BatchNormalization")
def _batch_norm(
    x: Tensor,
    scale: Tensor,
    bias: Tensor,
    mean: Tensor,
    variance: Tensor,
    *,
    epsilon: float = 1e-5,
    momentum: float = 0.9,
    training_mode: int = 0,
) -> tuple[Tensor, ...]:
    wide, running = widened(x), list[Tensor]()
    if training_mode:
        own = [y.reshape(-1) for y in moments(x, {0, *range(2, x.rank)})]
        pairs = zip((mean, variance), own, strict=True)
        running = [old * momentum + new.astype(old.type) * (1 - momentum) for old, new in pairs]
        mean, variance = own
    factor = folded(scale.astype(wide.type) / sqrt(variance.astype(wide.type) + epsilon))
    centered = wide - per_feature(mean, x).astype(wide.type)
    return affine(centered, per_feature(factor, x), per_feature(bias, x)).astype(x.type), *running


@reads("LpNormalization")
def _unit_norm(x: Tensor, *, axis: int = -1, p: int = 2) -> Tensor:
    wide = widened(x)
    norm = (
        total(abs(wide), axis, True)
        if one_of({1: True, 2: False}, p, "p")
        else sqrt(total(wide * wide, axis, True))
    )
    return where(norm == 0, 0, wide / norm).astype(x.type)
