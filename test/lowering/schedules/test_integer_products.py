"""Products of narrow integers, which are exact on every instruction."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from compiling import assembly, checked, kinds, whole_numbers
from hlox_lowering.schedules.planning.chains import in_chains


def integer_product(a, b):
    return jnp.matmul(a, b, preferred_element_type=jnp.int32)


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
    assert ("sdot" in assembly(integer_product, *inputs, cpu="neoverse-n1")) == (narrow == "u8")


@pytest.mark.parametrize(
    ("name", "instruction"),
    [
        ("x86-64-v3", "vpmaddwd"),
        ("cascadelake", "vpdpbusd"),
        ("neoverse-n1", "sdot"),
        ("neoverse-v1", "smmla"),
    ],
)
def test_narrow_integers_use_dot_product_instructions(name, instruction):
    inputs = whole_numbers("s8[96,256]", "s8[256,128]")
    assert instruction in assembly(integer_product, *inputs, cpu=name)


def bytes_(type, shape, low, high):
    """With runs of each end of the range, on which pairs saturate first."""
    made = np.random.default_rng(shape).integers(low, high + 1, shape).astype(type)
    made[:2], made[2:4] = low, high
    return made


def times(weights):
    return lambda x: jnp.matmul(x, weights, preferred_element_type=jnp.int32)


def extremes(weights):
    """For each column, the bytes that make its sums greatest, and those that make them least."""
    return (np.concatenate([weights.T > 0, weights.T < 0]) * 255).astype("u1")


def bell(spread, shape):
    return np.random.default_rng(shape).normal(0, spread, shape).clip(-128, 127).astype("i1")


@pytest.mark.parametrize("spread", [8, 19, 28])
@pytest.mark.parametrize("depth", [128, 131])
def test_sums_in_16_bits_never_saturate(spread, depth):
    weights = bell(spread, (depth, 43))
    weights[:2, 0], weights[6:8, 20], weights[10:12, 40] = 127, -128, (64, 65)
    checked(times(weights), extremes(weights))
    assert "vpmaddubsw" in assembly(times(weights), extremes(weights), cpu="x86-64-v3")


@pytest.mark.parametrize("value", [16, 17, 21, 22, 32, 33, 64, 65, 127, -16, -17, -64, -65, -128])
def test_chains_hold_every_weight_and_stay_in_range(value):
    words = np.concatenate([np.full((1, 25, 16, 4), value, "i1"), bell(30, (3, 25, 16, 4))])
    weights, steps, starts = in_chains(words)
    pairs = weights.astype(int).reshape(*steps.shape, 32, 2) * 255
    assert pairs.clip(0).sum((1, 3)).max() < 1 << 15
    assert pairs.clip(None, 0).sum((1, 3)).min() >= -1 << 15
    restored = np.zeros(words.shape, int)
    np.add.at(restored, (np.repeat(range(4), np.diff(starts))[:, None], steps), weights)
    np.testing.assert_array_equal(restored, words)


def test_chains_are_shorter_where_many_links_would_stay_empty():
    words = np.zeros((1, 48, 16, 4), "i1")
    words[:, 24:, 0, 0] = 100  # Half of the steps fit together, and the others with none.
    words[:, :24, 0, 0] = 30
    weights, steps, _ = in_chains(words)
    assert steps.shape == (48, 1)
    assert weights.sum(dtype=int) == words.sum(dtype=int)


def test_weights_that_are_all_large_are_multiplied_as_halves():
    weights = bytes_("i1", (64, 43), -128, 127)
    checked(times(weights), extremes(weights))
    assert "vpmaddubsw" not in assembly(times(weights), extremes(weights), cpu="x86-64-v3")


@pytest.mark.parametrize(
    "shape", [(1, 5, 8), (9, 10, 16), (1, 67, 131), (2, 64, 9), (211, 24, 307)]
)
def test_few_and_many_rows_times_constant_weights(shape):
    rows, depth, columns = shape
    checked(
        times(bell(min(depth // 3, 20), (depth, columns))),
        bytes_("i1", (rows + 4, depth), -128, 127)[4:],
    )


def test_each_product_of_a_batch_has_its_own_chains():
    checked(times(bell(25, (3, 40, 19))), bytes_("u1", (9, 3, 40), 0, 255).swapaxes(0, 1).copy())


@pytest.mark.parametrize("is_constant", [False, True])
def test_zero_points_are_taken_out_of_the_sum(is_constant):
    weights = (bell(15, (67, 43)).view("u1") ^ 128).astype("u1")

    def product(a, p, b, q):
        b = weights.astype("i4") if is_constant else b.astype(jnp.int32) - q
        return (a.astype(jnp.int32) - p[:, None]) @ b

    a, p, q = bytes_("i1", (37, 67), -128, 127), *whole_numbers("s32[37]", "s32[43]", limit=1 << 30)
    checked(product, a, p, weights, q)
    assert "vpdpbusd" in assembly(product, a, p, weights, q, cpu="cascadelake")


def test_a_batch_may_differ_in_its_zero_points_alone():
    def product(a, b, q):
        return a.astype("i4") @ (b.astype("i4") - q[:, None, None])

    inputs = whole_numbers("s8[3,37,64]", "s8[64,43]", "s32[3]", limit=100)
    assert "integer_product" in kinds(checked(product, *inputs))


def test_an_offset_that_varies_along_the_sum_is_no_zero_point():
    weights = bell(15, (67, 43))
    inputs = bytes_("u1", (37, 67), 0, 255), *whole_numbers("s32[67]", limit=1 << 20)
    checked(lambda a, p: (a.astype(jnp.int32) - p) @ weights.astype("i4"), *inputs)


@pytest.mark.parametrize(
    ("cpu_name", "instruction"),
    [
        ("x86-64-v4", "vpmaddubsw"),
        ("cascadelake", "vpdpbusd"),
        ("alderlake", "vpdpbusd"),
        ("neoverse-n1", "sdot"),
        ("neoverse-v1", "usmmla"),
        ("sandybridge", "vpmaddwd"),
    ],
)
def test_each_cpu_uses_its_byte_instructions(cpu_name, instruction):
    x, product = bytes_("u1", (96, 256), 0, 255), times(bell(20, (256, 128)))
    assert instruction in assembly(product, x, cpu=cpu_name)


@pytest.mark.parametrize(("type", "low", "high"), [("u1", 0, 255), ("i1", -128, 127)])
def test_constant_weights_keep_their_sign(type, low, high):
    checked(times(bytes_(type, (64, 43), low, high)), bytes_("i1", (37, 64), -128, 127))


@pytest.mark.parametrize(("features", "limit"), [(8, 20), (6, 127), (3, 20), (3, 127)])
def test_overlapping_windows_of_bytes(features, limit):
    kernel = bytes_("i1", (features, 3, 3, 16), -limit, limit).transpose(1, 2, 0, 3).copy()

    def convolve(x):
        labels = "NHWC", "HWIO", "NHWC"
        wide = x.astype(jnp.int32), jnp.asarray(kernel).astype(jnp.int32)
        return jax.lax.conv_general_dilated(*wide, (1, 2), "VALID", dimension_numbers=labels)

    x = bytes_("u1", (4, 9, 11, features), 0, 255)
    checked(convolve, x)
    assert "vpmaddwd" in assembly(convolve, x, cpu="x86-64-v3")


@pytest.mark.parametrize("zero", [200, -200, 40000])
def test_a_zero_point_stays_in_a_half_only_if_it_fits(zero):
    def product(a, b):
        return (a.astype(jnp.int32) - zero) @ b.astype(jnp.int32)

    inputs = bytes_("u1", (37, 64), 0, 255), bytes_("i1", (64, 43), -128, 127)
    checked(product, *inputs)
    assert "vpmaddwd" in assembly(product, *inputs, cpu="x86-64-v3")


@pytest.mark.parametrize(("zero", "is_packed"), [(0, True), (32768, True), (32769, False)])
def test_a_padded_convolution_of_widened_bytes(zero, is_packed):
    def convolve(x, kernel):
        wide = x.astype("i4") - zero if zero else x.astype("i4"), kernel.astype("i4")
        labels = "NHWC", "HWIO", "NHWC"
        return jax.lax.conv_general_dilated(*wide, (1, 1), "SAME", dimension_numbers=labels)

    inputs = bytes_("u1", (5, 7, 5, 8), 0, 255), bell(30, (3, 3, 8, 16))
    checked(convolve, *inputs)
    assert ("vpmaddwd" in assembly(convolve, *inputs, cpu="x86-64-v3")) == is_packed


def test_floats_that_become_integers_and_floats_again():
    def restored(x):
        sources = x, jnp.rint(x), jnp.rint(x) + 7, jnp.rint(x) + 0.5
        narrow = [y.astype(type) for y in sources for type in ("u1", "i1", "u2")]
        narrow += [jnp.rint(x).astype("u2").astype("u1"), jnp.rint(x).astype("i1").view("u1")]
        return [y.astype("f4").view("i4") for y in narrow]

    checked(
        restored, np.float32([np.nan, np.inf, -np.inf, -0.0, *np.linspace(-300, 7e4, 999), -0.3])
    )


def test_floats_are_quantized_once_for_all_their_products():
    first, second = bell(15, (64, 43)), bell(15, (64, 48))

    def products(x):
        quantized = jnp.rint(x * 3).astype("u1")
        return times(first)(quantized), times(second)(quantized)

    (x,) = whole_numbers("f32[211,64]", limit=99)
    assert checked(products, x).arena_bytes < 2 * x.size
