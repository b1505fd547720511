import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, kinds, traced, whole_numbers
from support import random_array


@pytest.mark.parametrize(
    "shape", ["f32[37,1009]", "f64[3,67]", "u8[5,3]", "bf16[2,130]", "s32[4,1]"]
)
def test_sorts_are_stable(shape, cpu):
    (x,) = whole_numbers(shape, limit=20)
    if x.dtype.kind not in "iu":
        x[:, ::9], x[:, 1::11] = np.nan, -0.0
    checked(lambda x: (jnp.argsort(x), jnp.argsort(x, 0, descending=True)), x, target_cpu=cpu)


def test_a_comparator_of_several_keys(cpu):
    inputs = whole_numbers("s32[3,211]", "f32[3,211]", "s8[3,211]")
    checked(lambda *xs: lax.sort(xs, num_keys=2), *inputs, target_cpu=cpu)


def test_sorting_rows_needs_only_scratch():
    assert checked(jnp.sort, random_array("f32[16,500]")).arena_bytes == 0


@pytest.mark.parametrize(("shape", "k"), [("f32[9,4001]", 7), ("s64[1,307]", 1), ("f32[3,50]", 30)])
def test_top_k_takes_the_first_of_ties(shape, k, cpu):
    (x,) = whole_numbers(shape, limit=40)
    for row in (x, np.sort(x)):
        checked(lambda x: tuple(lax.top_k(x, k)), row, target_cpu=cpu)


def test_top_k_reads_its_input_once():
    x = random_array("f32[16,4001]")
    code = checked(lambda x: tuple(lax.top_k(x, 5)), x)
    assert code.workspace_bytes < x.nbytes / 100


@pytest.mark.parametrize("shape", ["f32[37,1009]", "s64[19,23]"])
def test_running_reductions_take_one_pass(shape, cpu):
    def f(x):
        return jnp.cumsum(x, 1), lax.cummax(x, 0), lax.cumsum(x, 1, reverse=True)

    code = checked(f, *whole_numbers(shape), target_cpu=cpu)
    assert set(kinds(code)) <= {"scan", "rows"} and code.arena_bytes == 0


def test_a_gather_is_fused_into_its_sum(cpu):
    table, at = whole_numbers("f32[97,70]", "s32[53,19]", limit=120)
    code = checked(lambda t, i: t[i].sum(1), table, at, target_cpu=cpu)
    assert (kinds(code), code.arena_bytes) == (["reduction"], 0)


def test_a_scatter_computes_its_own_updates(cpu):
    x, at = whole_numbers("f32[1009,21]")[0], whole_numbers("s32[1009]", limit=60)[0]
    code = checked(lambda x, i: jax.ops.segment_sum(x * 2, i, 50), x, at, target_cpu=cpu)
    assert code.arena_bytes == 0


@pytest.mark.parametrize(
    "shape", ["f32[3,4099]", "f64[2,211]", "s64[1,5003]", "u32[5,163]", "s8[2,307]"]
)
def test_long_rows_are_sorted_by_digits(shape):
    x = random_array(shape)
    x[:, ::7] = x[:, :1]
    if x.dtype.kind == "f":
        x[:, 3::11], x[:, 4::13], x[:, 5::17], x[:, 6::19] = np.nan, -0.0, 0.0, -np.inf
    # The passes over digits that are all the same are skipped, an odd number of them or not.
    for rows in (
        x,
        np.ones_like(x),
        *((np.arange(x.size)[::-1] % top).astype(x.dtype).reshape(x.shape) for top in (7, 3001)),
    ):
        order = hlox.compile(traced(jnp.argsort, rows))(rows)
        np.testing.assert_array_equal(order, np.argsort(rows, kind="stable"))
