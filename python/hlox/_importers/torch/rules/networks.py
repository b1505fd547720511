"""Activations, norms, attention and losses."""

import math
from collections.abc import Sequence
from typing import Any

from hlox._importers.torch.rules.elementwise import exp
from hlox._importers.torch.rules.movement import above_diagonal
from hlox._importers.torch.rules.random import dropout
from hlox._importers.torch.table import Call, cast, rule, rules, with_an_axis
from hlox_dialect import ops
from hlox_lowering.graph.tensor import Tensor, iota, networks, sqrt, where
from hlox_lowering.graph.tensor.core import matmul
from hlox_lowering.graph.tensor.indexing import put_along, take_along
from hlox_lowering.graph.tensor.networks import affine, per_feature, standardized
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import cumulative, total
from hlox_lowering.graph.tensor.sizes import Size

_NO_REDUCTION, _MEAN, _SUM = range(3)

rules(
    {
        "gelu": lambda out, x, how: networks.gelu(x, approximate=how == "tanh"),
        "_softmax": lambda out, x, axis, _: networks.softmax(with_an_axis(cast(x, out.type)), axis),
        "_safe_softmax": lambda out, x, axis, _: networks.softmax(
            with_an_axis(cast(x, out.type)), axis, empty_is_zero=True
        ),
        "_log_softmax": lambda out, x, axis, _: networks.log_softmax(
            with_an_axis(cast(x, out.type)), axis
        ),
    }
)


@rule("native_layer_norm")
def _layer_norm(out: Call, x: Tensor, sizes: Sequence[Size], *rest: Any) -> list[Tensor]:
    weight, bias, epsilon = rest
    made, *statistics = standardized(x, range(x.rank - len(sizes), x.rank), epsilon)
    return [affine(made, weight, bias), *statistics]


@rule("_native_batch_norm_legit_no_training")
def _batch_norm(out: Call, x: Tensor, *rest: Any) -> list[Tensor]:
    weight, bias, average, variance, _, epsilon = rest
    # Unlike `rsqrt`, these round exactly, and so fold if the statistics are constants.
    scale = affine(1 / sqrt(cast(variance, out.wide) + epsilon), weight)
    offset = affine(-cast(average, out.wide), scale, bias)
    made = widened(x) * per_feature(scale, x) + per_feature(offset, x)
    return [made, out[1].full(0), out[2].full(0)]


def _masks(query: Tensor, key: Tensor, is_causal: bool, mask: Tensor | None) -> list[Tensor | None]:
    places = iota([query.shape[-2], key.shape[-2]], 0)
    return [mask, above_diagonal(places) <= 0 if is_causal else None]


def _scores(query: Tensor, key: Tensor, is_causal: bool, mask: Any, scale: Any) -> Tensor:
    scores = networks.attention_scores(query, key, _factor(query, scale))
    for each in _masks(query, key, is_causal, mask):
        scores = networks.masked(scores, each)
    return scores


def _factor(query: Tensor, scale: Any) -> Tensor:
    type = widened(query).type
    return networks.rsqrt(cast(query.shape[-1], type)) if scale is None else cast(scale, type)


@rule("scaled_dot_product_attention")
def _attention(out: Call, query: Tensor, key: Tensor, value: Tensor, *options: Any) -> Tensor:
    mask, rate, is_causal, scale, *_ = options
    if not rate:
        masks = _masks(query, key, is_causal, mask)
        return networks.attention(query, key, value, *masks, scale=_factor(query, scale))
    weights = networks.softmax(_scores(query, key, is_causal, mask, scale), -1, empty_is_zero=True)
    return networks.attended(dropout(out, weights, rate)[0], value)


@rule("_scaled_dot_product_flash_attention_for_cpu")
def _flash_attention(out: Call, query: Tensor, key: Tensor, value: Tensor, *options: Any) -> Any:
    rate, is_causal, mask, scale = options
    logs = networks.log_sum_exp(_scores(query, key, is_causal, mask, scale), -1)
    made = _attention(out, query, key, value, mask, rate, is_causal, scale)
    return made, where(logs == -math.inf, 0, logs)


@rule("_scaled_dot_product_flash_attention_for_cpu_backward")
def _flash_attention_backward(out: Call, *arguments: Any) -> list[Tensor]:
    grad, query, key, value, made, logs = map(widened, arguments[:6])
    _, is_causal, mask, scale = arguments[6:]
    weights = exp(_scores(query, key, is_causal, mask, scale) - logs.unsqueeze(-1))
    by_weights = networks.attention_scores(grad, value, 1)
    by_scores = weights * (by_weights - total(grad * made, -1, keep=True)) * _factor(query, scale)

    def per_group(a: Tensor, b: Tensor) -> Tensor:
        """The heads that share a key add up."""
        each, groups = matmul(a.move_axis(-1, -2), b), key.shape[1]
        if groups == each.shape[1]:
            return each
        return total(each.reshape(each.shape[0], groups, -1, *each.shape[2:]), 2)

    return [
        networks.attended(by_scores, key),
        per_group(by_scores, query),
        per_group(weights, grad),
    ]


def _per_row(grad: Tensor, x: Tensor, reduction: int) -> Tensor:
    """The gradient for one term of a loss that takes the mean over each row of x."""
    grad = grad.reshape(grad.size, 1) / x.shape[1]
    return grad / x.shape[0] if reduction == _MEAN else grad


@rule("multi_margin_loss_backward")
def _multi_margin_backward(out: Call, grad: Tensor, x: Tensor, target: Tensor, *rest: Any) -> Any:
    p, margin, weight, reduction = rest
    x, target = x.reshape(target.size, -1), target.reshape(target.size, 1)
    excess = margin - take_along(x, target, 1, wraps=False) + x
    is_active = (excess > 0) & (iota(x.shape, 1, target.type) != target)
    slopes = where(is_active, 2 * excess if p == 2 else excess.splat(1), 0)
    slopes = put_along(slopes, target, -total(slopes, 1, keep=True), 1)
    if weight is not None:
        slopes = slopes * take_along(weight.broadcast(x.shape), target, 1)
    return (slopes * _per_row(grad, x, reduction)).reshape(*out.shape)


@rule("multilabel_margin_loss_backward")
def _multilabel_margin_backward(out: Call, grad: Tensor, x: Tensor, *rest: Any) -> Tensor:
    target, reduction, is_target = rest
    x, target, is_target = (
        y.reshape(-1, with_an_axis(x).shape[-1]) for y in (x, target, is_target)
    )
    is_listed = cumulative(ops.minimum, target, 1) >= 0
    target = where(is_listed, target, 0)
    excess = 1 - take_along(x, target, 1).unsqueeze(2) + x.unsqueeze(1)
    is_active = (excess > 0) & is_listed.unsqueeze(2) & (is_target == 0).unsqueeze(1)
    pairs = is_active.astype(x.type)
    slopes = put_along(total(pairs, 1), target, -total(pairs, 2), 1, ops.add)
    return (slopes * _per_row(grad, x, reduction)).reshape(*out.shape)
