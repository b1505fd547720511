"""Attention and rotary embeddings: ONNX's own, and those of ONNX Runtime."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

from hlox._importers.onnx.rules.movement import split
from hlox._importers.onnx.table import MICROSOFT, reads, type_of
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.tensor import (
    Tensor,
    concatenate,
    constant,
    iota,
    maximum,
    networks,
    stack,
    where,
    windows,
)
from hlox_lowering.graph.tensor.core import Operand
from hlox_lowering.graph.tensor.indexing import take
from hlox_lowering.graph.tensor.networks import affine, attended, attention_scores, masked, softmax
from hlox_lowering.graph.tensor.sizes import Size
from hlox_lowering.graph.tensor.trace import require


def _in_heads(x: Tensor, heads: int) -> Tensor:
    """`[batch, heads, length, width]`, from that or from `[batch, length, heads * width]`."""
    return x if x.rank == 4 else x.reshape(*x.shape[:2], heads, x.shape[2] // heads).move_axis(2, 1)


def _joined(x: Tensor) -> Tensor:
    batch, heads, length, width = x.shape
    return x.move_axis(1, 2).reshape(batch, length, heads * width)


def _after(past: Tensor | None, new: Tensor) -> Tensor:
    return concatenate([past, new], 2) if past else new


def _distances(queries: Size, keys: Size, offset: Operand) -> Tensor:
    """How far each key lies after each query, the first of which is at `offset`."""
    return iota([1, keys], 1, S64) - (iota([queries, 1], 0, S64) + offset)


def _capped(scores: Tensor, cap: float) -> Tensor:
    return networks.tanh(scores / cap) * cap if cap else scores


def _refuse(**given: object) -> None:
    for name, value in given.items():
        if value:
            raise Unimplemented(f"its {name} is not supported")


@reads("Attention")
def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    lengths: Tensor | None = None,
    *,
    is_causal: int = 0,
    q_num_heads: int = 0,
    kv_num_heads: int = 0,
    scale: float | None = None,
    softcap: float = 0,
    softmax_precision: int = 0,
    qk_matmul_output_mode: int = 0,
    left_window_size: int = -1,
    right_window_size: int = -1,
) -> tuple[Tensor, ...]:
    q = _in_heads(query, q_num_heads)
    k, v = (
        _after(past_key, _in_heads(key, kv_num_heads)),
        _after(past_value, _in_heads(value, kv_num_heads)),
    )
    queries, keys, ends = q.shape[2], k.shape[2], lengths and lengths.reshape(-1, 1, 1, 1)
    if mask and mask.shape[-1] != keys:
        fill = False if mask.type is PRED else -math.inf
        mask = windows.pad(
            mask, [0] * mask.rank, [*[0] * (mask.rank - 1), keys - mask.shape[-1]], value=fill
        )
    ahead = _distances(
        queries, keys, past_key.shape[2] if past_key else ends - queries if ends else 0
    )
    masks = [
        mask,
        ahead <= 0 if is_causal else None,
        ahead >= -left_window_size if left_window_size >= 0 else None,
        ahead <= right_window_size if right_window_size >= 0 else None,
        ends and iota([keys], 0, S64) < ends,
    ]
    stages = [attention_scores(q, k, scale)]
    stages.append(_capped(stages[0], softcap))
    stages.append(reduce(masked, masks, stages[1]))
    exact = stages[2].astype(type_of(softmax_precision)) if softmax_precision else stages[2]
    stages.append(softmax(exact, -1, empty_is_zero=any(masks)).astype(stages[2].type))
    made = attended(stages[3], v).astype(query.type)
    return (
        _joined(made) if query.rank == 3 else made,
        k,
        v,
        stages[qk_matmul_output_mode].astype(query.type),
    )


def _rotated(x: Tensor, cos: Tensor, sin: Tensor, interleaved: int) -> Tensor:
    """Of x in heads, by tables `[batch, length, pairs]`. Features past the pairs stay."""
    pairs, (cos, sin) = cos.dims[-1], (y.astype(x.type)[:, None] for y in (cos, sin))
    a, b = (
        x[..., n : 2 * pairs : 2] if interleaved else x[..., n * pairs : (n + 1) * pairs]
        for n in range(2)
    )
    turned = [a * cos - b * sin, a * sin + b * cos]
    parts = [stack(turned, -1).reshape(*x.shape[:-1], 2 * pairs)] if interleaved else turned
    return concatenate([*parts, *[x[..., 2 * pairs :]] * (2 * pairs < x.dims[-1])], -1)


@reads("RotaryEmbedding")
def _rotary(
    x: Tensor,
    cos: Tensor,
    sin: Tensor,
    positions: Tensor | None = None,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
) -> Tensor:
    heads = _in_heads(x, num_heads)
    pairs = (rotary_embedding_dim or heads.dims[-1]) // 2
    tables = (take(y, positions, 0, wraps=False) if positions else y for y in (cos, sin))
    cos, sin = (y[..., :pairs] for y in tables)
    made = _rotated(heads, cos, sin, interleaved)
    return _joined(made) if x.rank == 3 else made


@reads("RotaryEmbedding", domain=MICROSOFT)
def _fused_rotary(
    x: Tensor,
    positions: Tensor,
    cos: Tensor,
    sin: Tensor,
    *,
    num_heads: int = 0,
    scale: float = 1,
    is_packed_batching: int = 0,
    **how: int,
) -> Tensor:
    _refuse(scale=scale != 1, is_packed_batching=is_packed_batching)
    if positions.rank < 2:
        positions = positions.reshape() + iota([1, x.shape[-2]], 1, positions.type)
    return _rotary(
        x, cos, sin, positions, num_heads=num_heads or x.dims[-1] // (2 * cos.dims[-1]), **how
    )


def _padding_mask(mask: Tensor, batch: Size, keys: Size) -> Tensor:
    """From lengths, from ends and starts, or from a flag for each key."""
    if mask.rank > 1:
        return (
            mask[:, None] if mask.rank == 3 else mask[:, None, None] if mask.rank == 2 else mask
        ) > 0
    places, edges = iota([keys], 0, mask.type), mask.reshape(-1, 1, 1, 1)
    if mask.shape[0] == 2 * batch:
        return (places < edges[:batch]) & (places >= edges[batch:])
    return places < edges


def _multi_head(
    heads: Sequence[Tensor],
    mask: Tensor | None,
    bias: Tensor | None,
    *,
    scale: float = 0,
    unidirectional: int = 0,
    mask_filter_value: float = -10000,
) -> Tensor:
    q, k, v = heads
    queries, keys = q.shape[2], k.shape[2]
    scores = masked(attention_scores(q, k, scale or None), bias)
    if mask:
        scores = scores + where(
            _padding_mask(mask, q.shape[0], keys), 0, constant(mask_filter_value, scores.type)
        )
    if unidirectional:
        scores = masked(scores, _distances(queries, keys, keys - queries) <= 0)
    return _joined(attended(softmax(scores, -1), v).astype(q.type))


@reads("MultiHeadAttention", domain=MICROSOFT)
def _multi_head_attention(
    query: Tensor,
    key: Tensor | None = None,
    value: Tensor | None = None,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    attention_bias: Tensor | None = None,
    past_key: Tensor | None = None,
    past_value: Tensor | None = None,
    *shared_cache: Tensor,
    num_heads: int,
    **how: Any,
) -> tuple[Tensor, ...]:
    _refuse(shared_cache=shared_cache, packed_input=not key or not value)
    heads = [_in_heads(x, num_heads) for x in (query, key, value) if x]
    if bias:
        parts = split(bias, [num_heads * x.dims[-1] for x in heads], 0)
        given = zip((query, key, value), heads, parts, strict=True)
        heads = [
            x + y.reshape(num_heads, 1, -1) if own and own.rank == 3 else x for own, x, y in given
        ]
    q, k, v = heads[0], _after(past_key, heads[1]), _after(past_value, heads[2])
    return _multi_head([q, k, v], mask, attention_bias, **how), k, v


def self_attention(
    projected: Tensor,
    mask: Tensor | None,
    past: Tensor | None,
    attention_bias: Tensor | None,
    *,
    num_heads: int,
    qkv_hidden_sizes: Sequence[int] = (),
    do_rotary: int = 0,
    rotary_embedding_dim: int = 0,
    past_present_share_buffer: int = 0,
    **how: Any,
) -> tuple[Tensor, ...]:
    _refuse(do_rotary=do_rotary, past_present_share_buffer=past_present_share_buffer)
    q, k, v = (
        _in_heads(x, num_heads)
        for x in split(projected, qkv_hidden_sizes or [projected.dims[-1] // 3] * 3, -1)
    )
    k, v = _after(past and past[0], k), _after(past and past[1], v)
    made = _multi_head([q, k, v], mask, attention_bias, **how)
    return (made, stack([k, v], 0)) if k.shape == v.shape else (made,)


@reads("Attention", domain=MICROSOFT)
def _fused_attention(
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    past: Tensor | None = None,
    attention_bias: Tensor | None = None,
    **how: Any,
) -> tuple[Tensor, ...]:
    return self_attention(affine(x @ weights, None, bias), mask, past, attention_bias, **how)


@reads("GroupQueryAttention", domain=MICROSOFT)
def _grouped_attention(
    query: Tensor,
    key: Tensor | None,
    value: Tensor | None,
    past_key: Tensor | None,
    past_value: Tensor | None,
    last_places: Tensor,
    total_length: Tensor,
    cos: Tensor | None = None,
    sin: Tensor | None = None,
    positions: Tensor | None = None,
    bias: Tensor | None = None,
    *others: Tensor,
    num_heads: int,
    kv_num_heads: int,
    scale: float = 0,
    softcap: float = 0,
    do_rotary: int = 0,
    rotary_interleaved: int = 0,
    local_window_size: int = -1,
    smooth_softmax: int = -1,
) -> tuple[Tensor, ...]:
    """The cache grows by the new keys. Only a first prompt may be padded."""
    _refuse(smooth_softmax=smooth_softmax == 1, input_after_attention_bias=others)
    counts = [num_heads, kv_num_heads, kv_num_heads]
    if key and value:
        q, k, v = map(_in_heads, (query, key, value), counts)
    else:
        q, k, v = split(_in_heads(query, sum(counts)), counts, 1)
    length, before = q.shape[2], past_key.shape[2] if past_key else 0
    require(
        (total_length == before + length).node,
        "total_sequence_length must be the past's and the new length together",
    )
    ends = last_places.astype(S64).reshape(q.shape[0], 1, 1, 1) + 1
    starts = maximum(ends - length, 0)
    if do_rotary and cos and sin:
        places = (
            positions
            if positions and positions.rank == 2
            else starts[:, 0, 0] + iota([length], 0, S64)
        )
        tables = [take(x, places, 0, wraps=False) for x in (cos, sin)]
        q, k = (_rotated(x, tables[0], tables[1], rotary_interleaved) for x in (q, k))
    k, v = _after(past_key, k), _after(past_value, v)
    require((starts == before).node, "sequences that have a past must all have the same length")
    ahead = _distances(length, k.shape[2], before)
    is_seen = (ahead <= 0) & (iota([k.shape[2]], 0, S64) < ends)
    is_seen = is_seen & (ahead > -local_window_size) if local_window_size >= 0 else is_seen
    scores = masked(masked(_capped(attention_scores(q, k, scale or None), softcap), bias), is_seen)
    return _joined(attended(softmax(scores, -1, empty_is_zero=True), v).astype(q.type)), k, v
