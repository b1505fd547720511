"""Stacks, pads and transposes of arrays that are large enough for their own schedules."""

import jax.numpy as jnp
import pytest

from compiling import checked, kinds, llvm_ir, whole_numbers


@pytest.mark.parametrize(
    ("count", "type"), [(2, "f64"), (3, "f32"), (4, "s8"), (5, "f32"), (8, "s16")]
)
def test_a_stack_on_the_last_axis_is_one_pass(cpu, count, type):
    def stack(x, y):
        return jnp.stack([x * k + y for k in range(count)], -1)

    inputs = whole_numbers(*[f"{type}[3,347]"] * 2)
    code = checked(stack, *inputs, target_cpu=cpu)
    assert (kinds(code), code.arena_bytes) == (["map"], 0)


@pytest.mark.parametrize(
    "move",
    [
        lambda x: jnp.stack([x[0], -x[1], x[2]], -1),
        lambda x: x.T,
        lambda x: x.reshape(-1, 3)[:, ::-1],
        lambda x: jnp.repeat(x, 2, -1),
        lambda x: jnp.pad(x.T, ((0, 0), (0, 1))),
    ],
)
def test_short_rows_are_stored_as_whole_vectors(move):
    (x,) = whole_numbers("f32[3,1009]")
    checked(move, x)
    text = llvm_ir(move, x, cpu="x86-64-v3")
    assert "store <8 x float>" in text and "scatter" not in text


@pytest.mark.parametrize(
    ("shape", "widths", "mode"),
    [
        ("f32[181,191]", ((0, 2), (3, 1)), "constant"),
        ("s8[2,79,83,3]", ((0, 0), (2, 1), (0, 3), (0, 0)), "constant"),
        ("f32[181,191]", 3, "reflect"),
        ("f32[181,191]", (2, 5), "edge"),
        ("f64[181,191]", 2, "wrap"),
    ],
)
def test_a_large_pad_copies_its_inside_once(shape, widths, mode):
    (x,) = whole_numbers(shape, limit=99)
    code = checked(lambda x: jnp.pad(x, widths, mode), x)
    assert sum(kernel.bytes for kernel in code.kernels) < 3 * x.nbytes


@pytest.mark.parametrize(
    "shape", ["f32[128,71]", "f64[67,192]", "u8[263,512]", "f32[3,256,128]", "f32[1031,523]"]
)
def test_transposes_of_rows_that_compete_for_the_cache(cpu, shape):
    checked(
        lambda x: x.swapaxes(-1, -2) + jnp.rot90(x, 1, (-2, -1)),
        *whole_numbers(shape, limit=99),
        target_cpu=cpu,
    )


def test_a_large_f64_transpose_is_vector_code():
    assert "store <4 x double>" in llvm_ir(
        jnp.transpose, *whole_numbers("f64[131,137]"), cpu="x86-64-v3"
    )
