"""Products with a few vectors, and with narrow weights."""

import jax.numpy as jnp
import numpy as np
import pytest

from compiling import checked, kinds, whole_numbers


def by_rows(x, w):
    return x @ w.astype(jnp.float32).T


def scaled(x, q, scale):
    return x @ (q.astype(jnp.float32) * scale).reshape(len(q), -1).T


def nibbles(x, q, scale):
    return scaled(x, jnp.concatenate([q & 15, q >> 4], -1).astype(jnp.int8) - 8, scale)


FORMATS = {
    "f32": (by_rows, "f32[131,160]"),
    "bf16": (by_rows, "bf16[131,160]"),
    "a scale for each row": (scaled, "s8[131,160]", "f32[131,1]"),
    "a scale for each block": (scaled, "s8[131,5,32]", "f32[131,5,1]"),
    "four bits": (nibbles, "u8[131,5,16]", "f32[131,5,1]"),
}


@pytest.mark.parametrize("tokens", [1, 5, 67])
@pytest.mark.parametrize("form", FORMATS)
def test_weights_are_widened_inside_the_product(form, tokens):
    function, *weights = FORMATS[form]
    code = checked(function, *whole_numbers(f"f32[{tokens},160]", *weights))
    assert kinds(code) == ["contraction" if tokens > 8 else "inner_products"]
    assert code.arena_bytes == 0


@pytest.mark.parametrize(
    "shapes",
    [
        ("f32[1009,301]", "f32[301]"),
        ("f32[1009,301]", "f32[301,3]"),
        ("f64[3,67,131]", "f64[3,131,2]"),
        ("f32[3,4099]", "f32[4099]"),
        ("f32[1009,11]", "f32[11]"),
        ("f64[101,13,13]", "f64[101,13,1]"),
    ],
)
def test_a_matrix_times_a_few_vectors(shapes, cpu):
    assert checked(jnp.matmul, *whole_numbers(*shapes), target_cpu=cpu).kernels


def test_narrow_weights_along_the_columns():
    checked(lambda x, w: x @ w.astype(jnp.float32), *whole_numbers("f32[3,131]", "bf16[131,67]"))


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16])
def test_fields_of_narrow_integers_wrap_before_they_become_floats(dtype):
    def fields(q):
        signed = q.view(q.dtype.str.replace("u", "i"))
        parts = (
            q & 15,
            q >> 4,
            (q & 15) - 8,
            (q >> 1) + 100,
            (q & 127) + 1,
            q - 3,
            (signed >> 3) - 8,
        )
        picked = jnp.where(q > 5, q & 3, q >> 2), jnp.where(q > 5, q, signed.view(dtype) >> 1) + 1
        return [x.view(y.dtype).astype(jnp.float32) for x in parts + picked for y in (q, signed)]

    limits = np.iinfo(dtype)
    checked(fields, np.arange(limits.min, limits.max + 1).astype(dtype))


@pytest.mark.parametrize("tokens", [131, 257])
@pytest.mark.parametrize("form", FORMATS)
def test_many_tokens_take_the_weights_as_panels(form, tokens, cpu):
    function, *weights = FORMATS[form]
    code = checked(function, *whole_numbers(f"f32[{tokens},160]", *weights), target_cpu=cpu)
    assert (kinds(code), code.arena_bytes) == (["contraction"], 0)


def through_a_table(x, q, scale):
    levels = jnp.arange(16.0, dtype=jnp.float32) ** 2 - 99
    return scaled(x, levels[jnp.concatenate([q & 15, q >> 4], -1)], scale)


def three_bits(x, q, scale):
    return scaled(x, jnp.concatenate([q & 7, q >> 5], -1), scale)


def mixed_with_the_byte(x, q, scale):
    return scaled(x, jnp.concatenate([(q & 15) + q, (q >> 4) * (q & 15)], -1), scale)


@pytest.mark.parametrize("function", [nibbles, through_a_table, three_bits, mixed_with_the_byte])
@pytest.mark.parametrize("tokens", [1, 37])
def test_every_value_of_packed_weights(function, tokens):
    x, q, scale = whole_numbers(f"f32[{tokens},160]", "u8[131,5,16]", "f32[131,5,1]")
    q.flat = np.arange(q.size) * 7
    scale[0], scale[1] = np.inf, -0.0
    checked(function, x, q, scale)
