"""A Llama-style language model in JAX, as the entries of one library. Its weights are constants."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

import hlox

#: For each layer, its keys and its values.
Cache = list[dict[str, Any]]


class Model:
    """`config` and `weights` are a LlamaForCausalLM's config.json and model.safetensors.

    It computes in f32, whatever type the weights are stored in.
    """

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]) -> None:
        self.config, self.weights = config, weights
        self.head_width = config["hidden_size"] // config["num_attention_heads"]

    def entries(self, chunk: int, context: int) -> dict[str, hlox.Computation]:
        """`prefill` reads up to `chunk` tokens and `decode` one, at `position` of the cache."""
        if context % chunk:
            raise ValueError(f"the context, {context}, must be a multiple of the chunk, {chunk}")

        def prefill(tokens: Any, count: Any, position: Any, cache: Cache) -> dict[str, Any]:
            # What the tokens past `count` put in the cache is overwritten before anything sees it.
            states, cache = self.layers(tokens, position, cache)
            return {"logits": self.logits(states[count - 1]), "cache": cache}

        def decode(token: Any, position: Any, cache: Cache) -> dict[str, Any]:
            return prefill(token[None], 1, position, cache)

        shape = self.config["num_key_value_heads"], context, self.head_width
        layer = dict.fromkeys(["keys", "values"], jax.ShapeDtypeStruct(shape, np.float32))
        cache, number = [layer] * self.config["num_hidden_layers"], np.int32(0)
        tokens, jit = np.zeros(chunk, np.int32), hlox.jit(donate_argnames="cache", in_place=True)
        return {
            "prefill": jit(prefill).computation(tokens, number, number, cache),
            "decode": jit(decode).computation(number, number, cache),
        }

    def layers(self, tokens: Any, position: Any, cache: Cache) -> tuple[Any, Cache]:
        x = jnp.asarray(self.weights["model.embed_tokens.weight"])[tokens].astype(np.float32)
        updated = []
        for number, past in enumerate(cache):
            name = f"model.layers.{number}"
            h = self.normalize(f"{name}.input_layernorm", x)
            mixed, past = self.attend(f"{name}.self_attn", h, position, past)
            x += self.dense(f"{name}.self_attn.o_proj", mixed)
            h = self.normalize(f"{name}.post_attention_layernorm", x)
            gate, up = (self.dense(f"{name}.mlp.{part}_proj", h) for part in ("gate", "up"))
            x += self.dense(f"{name}.mlp.down_proj", jax.nn.silu(gate) * up)
            updated.append(past)
        return x, updated

    def logits(self, state: Any) -> Any:
        return self.dense("model.embed_tokens", self.normalize("model.norm", state))

    def attend(
        self, name: str, x: Any, position: Any, past: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        count, width = len(x), self.head_width
        positions = position + jnp.arange(count)
        query, key, value = (
            self.dense(f"{name}.{part}_proj", x).reshape(count, -1, width) for part in "qkv"
        )
        query, key = self.rotate(query, positions), self.rotate(key, positions)
        keys, values = (
            jax.lax.dynamic_update_slice(old, new.swapaxes(0, 1), (0, position, 0))
            for old, new in ((past["keys"], key), (past["values"], value))
        )
        scores = jnp.einsum("tkgd,ksd->kgts", query.reshape(count, len(keys), -1, width), keys)
        is_visible = jnp.arange(keys.shape[1]) <= positions[:, None]
        shares = jax.nn.softmax(jnp.where(is_visible, scores * width**-0.5, -np.inf))
        mixed = jnp.einsum("kgts,ksd->tkgd", shares, values)
        return mixed.reshape(count, -1), {"keys": keys, "values": values}

    def rotate(self, x: Any, positions: Any) -> Any:
        exponents = np.arange(0, self.head_width, 2) / self.head_width
        angles = positions[:, None, None] * np.float32(self.config["rope_theta"] ** -exponents)
        (a, b), cos, sin = jnp.split(x, 2, -1), jnp.cos(angles), jnp.sin(angles)
        return jnp.concatenate([a * cos - b * sin, b * cos + a * sin], -1)

    def dense(self, name: str, x: Any) -> Any:
        return jnp.einsum("...i,oi->...o", x, self.widened(name))

    def normalize(self, name: str, x: Any) -> Any:
        scale = jax.lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) + self.config["rms_norm_eps"])
        return x * scale * self.widened(name)

    def widened(self, name: str) -> Any:
        """JAX converts it as part of the program, so the library holds the narrow values."""
        return jax.lax.convert_element_type(jnp.asarray(self.weights[f"{name}.weight"]), np.float32)


def speller(spellings: Sequence[bytes]) -> hlox.Computation:
    """From a token to its text, so that the vocabulary travels in the weights file too."""
    longest = max(map(len, spellings))
    letters = np.frombuffer(b"".join(spellings) + bytes(longest), np.uint8)
    starts = np.cumsum([0, *map(len, spellings)], dtype=np.int32)

    def spell(token: Any) -> dict[str, Any]:
        start, end = jax.lax.dynamic_slice(starts, [token], [2])
        return {"text": jax.lax.dynamic_slice(letters, [start], [longest]), "length": end - start}

    return hlox.jit(spell).computation(np.int32(0))
