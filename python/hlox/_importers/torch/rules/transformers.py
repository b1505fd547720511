"""The fused layers that `nn.MultiheadAttention` and `nn.TransformerEncoderLayer` infer with."""

from typing import Any

from hlox._importers.torch.table import Call, cast, rule
from hlox_dialect.element_types import PRED
from hlox_lowering.graph.tensor import Tensor, maximum, networks
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import mean

#: The `mask_type` of a mask with a row for each sequence.
_PADDING = 1


def _linear(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return dot(widened(x), widened(weight), ([x.rank - 1], [1])) + widened(bias)


def _attend(
    xs: tuple[Tensor, ...], heads: int, layers: Any, mask: Tensor | None, kind: int | None
) -> tuple[Tensor, Tensor]:
    """The result and the weights. The mask is set where a key does not count."""
    weight, bias, *projection = layers
    query, key, value = (
        _linear(x, *(y.reshape(3, -1, *y.shape[1:])[n] for y in (weight, bias)))
        .reshape(*x.shape[:2], heads, x.shape[2] // heads)
        .transpose(0, 2, 1, 3)
        for n, x in enumerate(xs)
    )
    if mask is not None:
        mask = ~cast(mask.unsqueeze(1, 2) if kind == _PADDING else mask, PRED)
    weights = networks.softmax(networks.masked(networks.attention_scores(query, key), mask), -1)
    joined = networks.attended(weights, value).transpose(0, 2, 1, 3).reshape(*xs[0].shape)
    return _linear(joined, *projection), weights


@rule("_native_multi_head_attention")
def _multi_head_attention(out: Call, *arguments: Any) -> list[Tensor | None]:
    mask, gives_weights, averages, kind = arguments[9:]
    made, weights = _attend(arguments[:3], arguments[4], arguments[5:9], mask, kind)
    if not gives_weights:
        return [made, None if out.example[1] is None else out[1].full(0)]
    return [made, mean(weights, 1) if averages else weights]


@rule("_transformer_encoder_layer_fwd")
def _encoder_layer(out: Call, x: Tensor, _: int, heads: int, *rest: Any) -> Tensor:
    uses_gelu, norms_first, epsilon = rest[4:7]

    def attend(y: Tensor) -> Tensor:
        return _attend((y, y, y), heads, rest[:4], *rest[15:])[0]

    def feed_forward(y: Tensor) -> Tensor:
        hidden = _linear(y, *rest[11:13])
        return _linear(networks.gelu(hidden) if uses_gelu else maximum(hidden, 0), *rest[13:15])

    def normed(y: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return networks.affine(networks.standardized(y, -1, epsilon)[0], weight, bias)

    x = widened(x)
    for step, norm in ((attend, rest[7:9]), (feed_forward, rest[9:11])):
        x = x + step(normed(x, *norm)) if norms_first else normed(x + step(x), *norm)
    return x
