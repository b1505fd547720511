"""A BERT sentence encoder, written with the builder. Its weights become constants."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import hlox
from hlox import Op, lib, ops

Array = NDArray[np.float32]


class Encoder:
    """`config` and `weights` are a Hugging Face BertModel's config.json and model.safetensors."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self.config, self.weights = config, weights

    @property
    def most_tokens(self) -> int:
        return len(self.weights["embeddings.position_embeddings.weight"])

    def build(self, batch: int | str, length: int | str) -> hlox.Computation:
        """From token ids and a mask of 1 for each real token, to unit-length embeddings.

        A size is a number, or a bound such as "<=512".
        """
        builder = hlox.Builder("minilm")
        tokens = builder.parameter(0, f"s32[{batch},{length}]", "tokens")
        is_real = builder.parameter(1, f"s32[{batch},{length}]", "mask") != 0
        x = self.embed(tokens)
        for layer in range(self.config["num_hidden_layers"]):
            x = self.layer(f"encoder.layer.{layer}", x, is_real)
        return builder.build(pool(x, is_real))

    def embed(self, tokens: Op) -> Op:
        words, positions, types = (
            self.weights[f"embeddings.{kind}_embeddings.weight"]
            for kind in ("word", "position", "token_type")
        )
        x = lib.torch_index_select(tokens.builder.constant(words), tokens, 0)
        x = ops.add(ops.add(x, types[0], [2]), positions[: tokens.shape.dims[1]], [1, 2])
        return self.normalize("embeddings.LayerNorm", x)

    def layer(self, name: str, x: Op, is_real: Op) -> Op:
        context = self.attend(f"{name}.attention.self", x, is_real)
        x += self.dense(f"{name}.attention.output.dense", context)
        x = self.normalize(f"{name}.attention.output.LayerNorm", x)
        x += self.dense(f"{name}.output.dense", gelu(self.dense(f"{name}.intermediate.dense", x)))
        return self.normalize(f"{name}.output.LayerNorm", x)

    def attend(self, name: str, x: Op, is_real: Op) -> Op:
        by_head = [*x.shape.dims[:2], self.config["num_attention_heads"], -1]
        query, key, value = (
            ops.reshape(self.dense(f"{name}.{part}", x), by_head)
            for part in ("query", "key", "value")
        )
        scores = lib.einsum("bqhd,bkhd->bhqk", query, key) * query.shape.dims[-1] ** -0.5
        visible = ops.broadcast_in_dim(is_real, scores.shape.dims, [0, 3])
        shares = softmax(ops.select(visible, scores, np.finfo(np.float32).min))
        return ops.reshape(lib.einsum("bhqk,bkhd->bqhd", shares, value), x.shape.dims)

    def dense(self, name: str, x: Op) -> Op:
        product = lib.einsum("bti,oi->bto", x, self.weights[f"{name}.weight"])
        return ops.add(product, self.weights[f"{name}.bias"], [2])

    def normalize(self, name: str, x: Op) -> Op:
        width = x.shape.dims[2]
        x = ops.sub(x, lib.reduce_sum(x, 2) / width, [0, 1])
        scale = ops.rsqrt(lib.reduce_sum(x * x, 2) / width + self.config["layer_norm_eps"])
        x = ops.mul(ops.mul(x, scale, [0, 1]), self.weights[f"{name}.weight"], [2])
        return ops.add(x, self.weights[f"{name}.bias"], [2])


def as_batch(sentences: Sequence[Sequence[int]]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The token ids, padded to the longest sentence, and their mask."""
    tokens, mask = np.zeros((2, len(sentences), max(map(len, sentences))), np.int32)
    for row, ids in enumerate(sentences):
        tokens[row, : len(ids)], mask[row, : len(ids)] = ids, 1
    return tokens, mask


def gelu(x: Op) -> Op:
    return 0.5 * x * (1 + ops.erf(x * math.sqrt(0.5)))


def softmax(x: Op) -> Op:
    powers = ops.exp(ops.sub(x, lib.reduce_max(x, 3), [0, 1, 2]))
    return ops.div(powers, lib.reduce_sum(powers, 3), [0, 1, 2])


def pool(x: Op, is_real: Op) -> Op:
    """The mean over each sentence's real tokens, scaled to length 1."""
    counted = ops.convert_element_type(is_real, "f32")
    total = lib.reduce_sum(ops.mul(x, counted, [0, 1]), 1)
    mean = ops.div(total, ops.max(lib.reduce_sum(counted, 1), 1), [0])
    return ops.div(mean, ops.max(ops.sqrt(lib.reduce_sum(mean * mean, 1)), 1e-12), [0])
