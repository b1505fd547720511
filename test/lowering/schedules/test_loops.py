import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import assembly, checked, kinds, llvm_ir, whole_numbers
from support import random_array


def layer_norm(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5)


@pytest.mark.parametrize("function", [jax.nn.softmax, layer_norm])
@pytest.mark.parametrize("shape", ["f32[509,331]", "f64[3,101,7]"])
def test_rows_are_visited_once(function, shape, cpu):
    code = checked(function, random_array(shape), tolerance=1e-5, target_cpu=cpu)
    assert (kinds(code), code.arena_bytes) == (["rows"], 0)


def test_pairwise_forces_need_no_square_temporary(cpu):
    def f(position):
        d = position[:, None] - position[None]
        return (d / ((d**2).sum(-1, keepdims=True) + 1) ** 1.5).sum(1)

    code = checked(f, random_array("f32[601,3]"), tolerance=1e-4, target_cpu=cpu)
    assert code.workspace_bytes < 601 * 601


def test_sibling_reductions_share_a_pass(cpu):
    (x,) = whole_numbers("f32[2003,301]")
    code = checked(lambda x: (x.sum(0), x.max(0)), x, target_cpu=cpu)
    assert sum(kernel.bytes for kernel in code.kernels) < 1.2 * x.nbytes


@pytest.mark.parametrize("shape", ["f32[37,1009]", "bf16[5,131]", "f32[1,100003]", "s8[300,70]"])
def test_argmax_takes_the_first_of_ties_and_of_nans(shape, cpu):
    (x,) = whole_numbers(shape)
    if x.dtype != np.int8:
        x[::2, 50::21] = np.nan
    checked(lambda x: (x.argmax(1), x.argmin(1), x.argmax(0)), x, target_cpu=cpu)


def test_a_reducer_that_is_not_commutative_sees_its_elements_in_order():
    def last_nonzero(x):
        return lax.reduce(x, np.int32(0), lambda a, b: jnp.where(b != 0, b, a), [1])

    checked(last_nonzero, *whole_numbers("s32[3,5003]"))


def test_the_init_counts_once_in_a_split_reduction():
    checked(lambda x: lax.reduce(x, np.float32(7), lax.add, [0]), *whole_numbers("f32[300007]"))


@pytest.mark.parametrize("shape", ["f32[2000003]", "f32[400003,3]", "f32[40009,70]"])
def test_long_sums_keep_their_accuracy(shape):
    checked(lambda x: x.sum(0), np.full_like(random_array(shape), 0.3), tolerance=2e-5)


def test_a_sum_does_not_depend_on_a_few_threads():
    import hlox

    x = random_array("f32[5003,211]")
    one, three = (hlox.jit(lambda x: (x.sum(), x.sum(0)), threads=n)(x) for n in (1, 3))
    for a, b in zip(one, three, strict=True):
        np.testing.assert_array_equal(a, b)


@pytest.mark.parametrize("shape", ["f32[211,307]", "f64[19,17]", "s8[67,131]", "bf16[5,300]"])
def test_transposes(shape, cpu):
    (x,) = whole_numbers(shape, limit=100)
    checked(lambda x, y: x.T + y, x, x.T[::-1].copy(), target_cpu=cpu)


def test_transposes_beyond_the_l2_cache():
    (x,) = whole_numbers("f32[1031,701]", limit=100)
    checked(lambda x: x.T, x)
    checked(lambda x, y: x.T + y, x, x.T[::-1].copy())


@pytest.mark.parametrize(("cpu", "prefetches"), [("znver3", False), ("haswell", True)])
def test_a_transpose_prefetches_only_from_a_far_cache(cpu, prefetches):
    x = random_array("f32[1031,701]")
    assert ("prefetch" in assembly(lambda x: x.T, x, cpu=cpu)) == prefetches
    assert "prefetch" in assembly(lambda x, y: x.T + y, x, x.T, cpu=cpu)


def test_strided_reversed_and_padded_reads(cpu):
    def f(x):
        pairs = jnp.stack([x[:, :-1:2], x[:, 1::2]], -1)
        return (
            pairs,
            x[:, ::-1][:, ::3],
            x[::2, ::7],
            jnp.pad(x, ((1, 2), (3, 5))) + 1,
            jnp.roll(x, 5, 1),
        )

    checked(f, *whole_numbers("f32[37,203]", limit=1000), target_cpu=cpu)


@pytest.mark.parametrize("function", [jnp.exp, jnp.log, jnp.tanh, jax.nn.sigmoid, lax.erf])
def test_math_is_our_own_vector_code(function):
    text = assembly(function, random_array("f32[1024]"), cpu="x86-64-v3")
    assert re.search(r"vfmadd\w+ps.*ymm", text)
    assert "@PLT" not in text


def test_a_transpose_is_made_of_shuffles():
    text = assembly(lambda x: x.T, random_array("f32[100,200]"), cpu="x86-64-v4")
    assert "gather" not in text and "scatter" not in text


@pytest.mark.parametrize("target", ["x86-64-v3", "x86-64-v4"])
@pytest.mark.parametrize("size", [3, 6, 7])
def test_loads_of_small_state_cannot_be_widened_past_its_end(size, target):
    def f(a, x):
        return lax.fori_loop(0, 100, lambda _, x: jnp.tanh(a @ x), x)

    text = llvm_ir(f, random_array(f"f32[{size},{size}]"), random_array(f"f32[{size}]"), cpu=target)
    arrays = re.findall(r"alloca float, i64 (\d+), align (\d+)", text)
    assert arrays
    assert all(4 * int(count) % int(alignment) == 0 for count, alignment in arrays)


def test_only_large_work_wakes_threads():
    small, large = (checked(jnp.negative, random_array(f"f32[{n}]")) for n in (5000, 500_009))
    assert [code.kernels[0].is_parallel for code in (small, large)] == [False, True]


def test_equal_layers_share_their_kernels():
    def f(x, *weights):
        for w in weights:
            x = layer_norm(jnp.tanh(x @ w))
        return x

    inputs = [random_array("f32[48,48]", seed) / 7 for seed in range(7)]
    code = checked(f, *inputs, tolerance=1e-4)
    assert len({kernel.name for kernel in code.kernels}) * 3 <= len(code.kernels)


def test_an_array_is_laid_out_again_when_an_outer_loop_changes_it():
    def f(x, points):
        def outer(_, state):
            x, moved = state

            def inner(_, x):
                return (abs(moved - x[:, None]) + abs(points - x[:, None])).sum(1) % 7

            return lax.fori_loop(0, 11, inner, x), moved[::-1] + 1

        return lax.fori_loop(0, 13, outer, (x, points))[0]

    checked(f, *whole_numbers("f32[403]", "f32[403,5]"))


@pytest.mark.parametrize("shape", ["f32[40009]", "f64[211,199]"])
def test_a_loss_and_the_pieces_of_its_gradient_store_no_terms(shape, cpu):
    def f(x):
        terms = jnp.exp(-x * x)
        return terms.sum(), jnp.concatenate([terms * x, terms - x, terms / 3])

    x = random_array(shape)
    assert checked(f, x, tolerance=1e-5, target_cpu=cpu).arena_bytes < x.size


def least_squares(x, w, y):
    r = x @ w - y
    return (r * r).sum(), jnp.argmax(r), r @ x


def normalized_weights(x, w, y):
    """The second product needs a total of the first, so it cannot share its sweep."""
    r = x @ w
    return (r - r.max()).clip(-3) @ x


def overwritten_in_a_loop(x, w, y):
    return lax.fori_loop(0, 3, lambda _, w: ((x @ w - y) % 3 @ x) % 2, w)


@pytest.mark.parametrize("function", [least_squares, normalized_weights, overwritten_in_a_loop])
@pytest.mark.parametrize("rows", [8200, 8209])
def test_a_linear_model_and_its_gradient(function, rows):
    shapes = f"f64[{rows},101]", "f64[101]", f"f64[{rows}]"
    for threads in (1, 2):
        checked(function, *whole_numbers(*shapes), threads=threads)
