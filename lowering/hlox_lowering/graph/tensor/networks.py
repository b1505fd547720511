"""The layers of neural networks. Narrow floats are computed in f32, and rounded once."""

import math

from hlox_dialect import ops
from hlox_dialect.element_types import PRED
from hlox_lowering.graph.tensor.core import Operand, Tensor, dot, function, maximum, where
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import Axes, axes_of, mean, reduced, total

exp, log, log1p, tanh, erf, rsqrt, is_finite = map(
    function, ("exponential", "log", "log_plus_one", "tanh", "erf", "rsqrt", "is_finite")
)


def softmax(x: Tensor, axes: Axes, *, empty_is_zero: bool = False) -> Tensor:
    """A row that is -inf throughout gives NaN, or if `empty_is_zero` zeros."""
    powers, sums = _powers(widened(x), axes, empty_is_zero)
    return (powers * (1 / sums)).astype(x.type)


def _powers(x: Tensor, axes: Axes, empty_is_zero: bool) -> tuple[Tensor, Tensor]:
    """The numerators and the denominators of a softmax."""
    top = reduced(ops.maximum, x, axes, keep=True)
    powers = exp(x - (where(top == -math.inf, 0, top) if empty_is_zero else top))
    sums = total(powers, axes, keep=True)
    return powers, where(sums == 0, 1, sums) if empty_is_zero else sums


def log_softmax(x: Tensor, axes: Axes) -> Tensor:
    shifted = widened(x) - reduced(ops.maximum, widened(x), axes, keep=True)
    # Beside the 1 that the greatest element gives, small terms would be rounded away.
    others = total(where(shifted == 0, 0, exp(shifted)), axes, keep=True)
    ties = total((shifted == 0).astype(shifted.type), axes, keep=True) - 1
    return (shifted - log1p(others + ties)).astype(x.type)


def log_sum_exp(x: Tensor, axes: Axes, keep: bool = False) -> Tensor:
    axes, wide = axes_of(x, axes), widened(x)
    top = reduced(ops.maximum, wide, axes, keep=True)
    top = where(is_finite(top), top, 0)
    made = (log(total(exp(wide - top), axes, keep=True)) + top).astype(x.type)
    return made if keep else made.squeeze(*axes)


def moments(x: Tensor, axes: Axes) -> tuple[Tensor, Tensor]:
    """The mean and the variance, with unit axes kept, in f32 at least."""
    average = mean(widened(x), axes, keep=True)
    centered = widened(x) - average
    return average, mean(centered * centered, axes, keep=True)


def standardized(x: Tensor, axes: Axes, epsilon: float) -> tuple[Tensor, Tensor, Tensor]:
    """With mean 0 and variance 1; its mean; and 1 over its deviation. All in f32 at least."""
    average, variance = moments(x, axes)
    scale = rsqrt(variance + epsilon)
    return (widened(x) - average) * scale, average, scale


def rms_normalized(x: Tensor, axes: Axes, epsilon: float) -> tuple[Tensor, Tensor]:
    """With mean square 1, and the factor that does that. Both in f32 at least."""
    wide = widened(x)
    scale = rsqrt(mean(wide * wide, axes, keep=True) + epsilon)
    return wide * scale, scale


def affine(x: Tensor, scale: Tensor | None, offset: Tensor | None = None) -> Tensor:
    """`x * scale + offset` in x's type, where either may be missing."""
    x = x if scale is None else x * scale.astype(x.type)
    return x if offset is None else x + offset.astype(x.type)


def per_feature(vector: Tensor, x: Tensor, axis: int = 1) -> Tensor:
    """Shaped to broadcast along an axis of x."""
    return vector.reshape(*vector.shape, *[1] * (x.rank - x.axis(axis) - 1))


def gelu(x: Tensor, *, approximate: bool = False) -> Tensor:
    y = widened(x)
    if approximate:
        curve = tanh(y * (math.sqrt(2 / math.pi) + 0.044715 * math.sqrt(2 / math.pi) * y * y))
    else:
        curve = erf(y * math.sqrt(0.5))
    return (y * 0.5 * (1 + curve)).astype(x.type)


def softplus(x: Tensor) -> Tensor:
    y = widened(x)
    return (maximum(y, 0) + log1p(exp(-abs(y)))).astype(x.type)


def attention_scores(query: Tensor, key: Tensor, scale: Operand | None = None) -> Tensor:
    """Of arrays `[..., heads, length, width]`, in f32 at least. Heads may share keys in groups."""
    factor = query.dims[-1] ** -0.5 if scale is None else scale
    return _by_groups(widened(query), widened(key), -1) * factor


def masked(scores: Tensor, mask: Tensor | None) -> Tensor:
    """A pred mask says which scores count. Any other is added to them."""
    if mask is None:
        return scores
    return (
        where(mask, scores, -math.inf) if mask.type is PRED else scores + mask.astype(scores.type)
    )


def attended(weights: Tensor, value: Tensor) -> Tensor:
    return _by_groups(weights, value.astype(weights.type), -2)


def attention(
    query: Tensor, key: Tensor, value: Tensor, *masks: Tensor | None, scale: Operand | None = None
) -> Tensor:
    """Scaled dot-product attention. A query that the masks leave no key gives zeros."""
    scores = attention_scores(query, key, scale)
    for mask in masks:
        scores = masked(scores, mask)
    powers, sums = _powers(scores, -1, empty_is_zero=any(mask is not None for mask in masks))
    # Dividing last spares a pass over the scores, which outnumber the results.
    return (attended(powers, value) * (1 / sums)).astype(query.type)


def _by_groups(a: Tensor, b: Tensor, summed: int) -> Tensor:
    """The product with b along one of its last axes, where each head of b serves several of a."""
    if a.rank < 3 or a.rank != b.rank or a.shape[:-3] != b.shape[:-3] or a.dims[-3] <= b.dims[-3]:
        return a @ b.move_axis(summed, -2)
    *outer, heads, length, width = a.shape
    groups, batch = b.shape[-3], range(a.rank - 2)
    grouped = a.reshape(*outer, groups, heads // groups, length, width)
    made = dot(grouped, b, ([a.rank], [b.axis(summed)]), (batch, batch))
    return made.reshape(*outer, heads, length, made.shape[-1])
