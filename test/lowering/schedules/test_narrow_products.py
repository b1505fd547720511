"""Products with a few vectors, with narrow weights, and of narrow integers."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from compiling import assembly, checked, kinds, whole_numbers


def by_rows(x, w):
    return x @ w.astype(jnp.float32).T


def scaled(x, q, scale):
    return x @ (q.astype(jnp.float32) * scale).reshape(len(q), -1).T


def nibbles(x, q, scale):
    return scaled(x, jnp.concatenate([q & 15, q >> 4], -1).astype(jnp.int8) - 8, scale)


def integer_product(a, b):
    return jnp.matmul(a, b, preferred_element_type=jnp.int32)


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
    ],
)
def test_a_matrix_times_a_few_vectors(shapes, cpu):
    assert checked(jnp.matmul, *whole_numbers(*shapes), target_cpu=cpu).kernels


def test_narrow_weights_along_the_columns():
    checked(lambda x, w: x @ w.astype(jnp.float32), *whole_numbers("f32[3,131]", "bf16[131,67]"))


@pytest.mark.parametrize(
    "shapes",
    [("s8[37,64]", "s8[64,43]"), ("u8[37,131]", "s8[131,43]"), ("s16[2,19,7]", "s16[2,7,23]")],
)
def test_narrow_integers_over_their_whole_range(shapes, cpu):
    inputs = whole_numbers(*shapes, limit=1 << 15)
    inputs[0].flat[:64] = inputs[1].flat[:64] = inputs[1].min()
    checked(integer_product, *inputs, target_cpu=cpu)


@pytest.mark.parametrize(("narrow", "value"), [("u16", 0xFFF1), ("u8", 0xF1)])
@pytest.mark.parametrize("side", [0, 1])
def test_unsigned_integers_are_not_packed_as_signed_ones(narrow, value, side):
    types = [narrow, "s8"][:: 1 - 2 * side]
    inputs = whole_numbers(f"{types[0]}[37,64]", f"{types[1]}[64,43]", limit=100)
    inputs[side].flat[::3] = value
    checked(integer_product, *inputs)
    assert "sdot" not in assembly(integer_product, *inputs, cpu="neoverse-n1")


@pytest.mark.parametrize(
    ("name", "instruction"),
    [("x86-64-v3", "vpmaddwd"), ("cascadelake", "vpdpwssd"), ("neoverse-n1", "sdot")],
)
def test_narrow_integers_use_dot_product_instructions(name, instruction):
    inputs = whole_numbers("s8[96,256]", "s8[256,128]")
    assert instruction in assembly(integer_product, *inputs, cpu=name)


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


def bytes_(type, shape, low, high):
    """With runs of each end of the range, on which pairs saturate first."""
    made = np.random.default_rng(shape).integers(low, high + 1, shape).astype(type)
    made[:2], made[2:4] = low, high
    return made


def times(weights):
    return lambda x: jnp.matmul(x, weights, preferred_element_type=jnp.int32)


@pytest.mark.parametrize(
    ("low", "high", "is_paired"), [(-64, 64, True), (-65, 64, False), (-64, 65, False)]
)
@pytest.mark.parametrize("depth", [64, 67])
def test_pairs_of_bytes_are_summed_only_where_they_cannot_saturate(low, high, is_paired, depth):
    x, product = bytes_("u1", (37, depth), 0, 255), times(bytes_("i1", (depth, 43), low, high))
    checked(product, x)
    assert ("vpmaddubsw" in assembly(product, x, cpu="x86-64-v3")) == is_paired


@pytest.mark.parametrize(
    ("cpu_name", "instruction"),
    [
        ("x86-64-v4", "vpmaddubsw"),
        ("cascadelake", "vpdpbusd"),
        ("alderlake", "vpdpbusd"),
        ("neoverse-v1", "usdot"),
        ("sandybridge", "vpmaddwd"),
    ],
)
def test_each_cpu_uses_its_byte_instructions(cpu_name, instruction):
    x, product = bytes_("u1", (96, 256), 0, 255), times(bytes_("i1", (256, 128), -64, 64))
    assert instruction in assembly(product, x, cpu=cpu_name)


@pytest.mark.parametrize(("type", "low", "high"), [("u1", 0, 255), ("i1", -128, 127)])
def test_constant_weights_keep_their_sign(type, low, high):
    checked(times(bytes_(type, (64, 43), low, high)), bytes_("i1", (37, 64), -128, 127))


@pytest.mark.parametrize(("features", "limit"), [(8, 64), (6, 127), (3, 64), (3, 127)])
def test_overlapping_windows_of_bytes(features, limit):
    kernel = bytes_("i1", (features, 3, 3, 16), -limit, limit).transpose(1, 2, 0, 3).copy()

    def convolve(x):
        labels = "NHWC", "HWIO", "NHWC"
        wide = x.astype(jnp.int32), jnp.asarray(kernel).astype(jnp.int32)
        return jax.lax.conv_general_dilated(*wide, (1, 2), "VALID", dimension_numbers=labels)

    x = bytes_("u1", (4, 9, 11, features), 0, 255)
    checked(convolve, x)
    assert "vpmaddwd" in assembly(convolve, x, cpu="x86-64-v3")


@pytest.mark.parametrize(("zero", "is_packed"), [(200, True), (-200, True), (40000, False)])
def test_a_factor_less_its_zero_point_is_packed_if_it_fits(zero, is_packed):
    def product(a, b):
        return (a.astype(jnp.int32) - zero) @ b.astype(jnp.int32)

    inputs = bytes_("u1", (37, 64), 0, 255), bytes_("i1", (64, 43), -128, 127)
    checked(product, *inputs)
    assert ("vpmaddwd" in assembly(product, *inputs, cpu="x86-64-v3")) == is_packed
