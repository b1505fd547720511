import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from compiling import assembly, checked, kinds, whole_numbers
from support import random_array


def after_the_loop_starts(code):
    return code.kernels[kinds(code).index("while") + 1 :]


def test_a_trip_that_updates_one_element_runs_no_kernel():
    def f(v):
        return lax.fori_loop(1, 300, lambda i, v: v.at[i].set(v[i - 1] + i), v)

    code = checked(f, *whole_numbers("s32[50000]"))
    assert all(kernel.bytes < 100 for kernel in after_the_loop_starts(code))
    assert code.arena_bytes < 1000


def test_swapping_two_elements_copies_nothing_else():
    def swap(i, v):
        return v.at[i].set(v[2 * i]).at[2 * i].set(v[i])

    code = checked(lambda v: lax.fori_loop(0, 300, swap, v), *whole_numbers("f32[50000]", limit=99))
    assert code.arena_bytes < 1000


def test_an_update_under_a_condition_is_in_place():
    def step(i, v):
        return lax.cond(v[i] > 0, lambda v: v.at[i + 1].add(1), lambda v: v, v)

    code = checked(lambda v: lax.fori_loop(0, 300, step, v), *whole_numbers("s32[50000]"))
    assert code.arena_bytes < 1000


def test_a_stencil_reads_only_old_values():
    def step(_, u):
        return u.at[1:-1].set(jnp.maximum(u[:-2], u[2:]) - 1)

    checked(lambda u: lax.fori_loop(0, 20, step, u), *whole_numbers("f32[301,97]", limit=50))


def test_carries_that_swap_rotate_or_repeat():
    def step(_, state):
        a, b, c, _ = state
        return b, a, (a - c).T, a

    inputs = whole_numbers(*["s32[67,67]"] * 3)
    checked(lambda a, b, c: lax.fori_loop(0, 21, step, (a, b, c, c)), *inputs)


def test_an_array_is_copied_if_its_old_value_is_still_needed():
    def f(x):
        old = x * 2
        new = old.at[3].set(7)
        return new, old + new

    checked(f, *whole_numbers("f32[19,101]"))


def test_small_state_stays_out_of_memory():
    def f(p, a):
        return lax.fori_loop(0, 100, lambda _, p: a @ p @ a.T / 4 + 1, p)

    code = checked(f, random_array("f32[5,5]"), random_array("f32[5,5]", 1) / 3, tolerance=1e-5)
    assert (kinds(code), code.arena_bytes) == (["while"], 0)


def test_the_arena_is_reused_along_a_chain():
    def f(x, w):
        for _ in range(8):
            x = jnp.sign(x @ w)
        return x.sum()

    x, w = whole_numbers("f32[100,64]", "f32[64,64]")
    assert checked(f, x, w).arena_bytes <= 2 * x.nbytes + 256


def test_a_gradient_keeps_its_activations_in_its_results():
    def loss(first, second, x):
        return (jnp.tanh(x @ first) @ second).sum() ** 2

    inputs = [random_array(s) / 30 for s in ("f32[128,256]", "f32[256,32]", "f32[128,128]")]
    assert checked(jax.grad(loss, (0, 1)), *inputs, tolerance=1e-4).arena_bytes < 2 * 128 * 256 * 4


def test_a_choice_in_place_is_a_branch_or_a_whole_store():
    def step(i, x):
        x = x.at[i].set(x[i - 1] + 1)  # Dropped if the index is out of range.
        return jnp.where(x > 2, 0, x)

    def f(x, count):
        return lax.fori_loop(0, count, step, x)

    inputs = *whole_numbers("f32[101,64]"), np.int32(103)
    checked(f, *inputs)
    assert "vmaskmov" not in assembly(f, *inputs, cpu="x86-64-v3")
