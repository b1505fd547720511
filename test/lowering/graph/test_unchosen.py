"""The costly arm of a select, which runs only if some element chooses it."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import checked, traced, whole_numbers
from graph_passes import core_form, op_counts

SIZE = 37
CHOICES = [[0, 0, 0], [1, 1, 1], [0, 1, 0]]


def matrices(batch=3):
    return whole_numbers(f"f32[{batch},{SIZE},{SIZE}]", limit=2)[0]


def guard_count(function, *arguments):
    return op_counts(core_form(traced(function, *arguments)._function))["conditional"]


def squared_if(p, x):
    return lax.cond(p > 0, lambda x: x @ x, lambda x: x + 1, x)


@pytest.mark.parametrize("choices", CHOICES)
def test_a_batched_cond_gives_each_lane_its_branch(choices):
    p, x = np.int32(choices), matrices()
    checked(jax.vmap(squared_if), p, x)
    assert guard_count(jax.vmap(squared_if), p, x) == 1


@pytest.mark.parametrize("choices", [[0, 0, 0], [3, 3, 3], [1, 2, 2], [3, 0, 1]])
def test_a_batched_switch_and_its_gradient(choices):
    branches = [lambda x: x @ x.T, lambda x: x.T @ x, lambda x: (x + 1) @ x @ x, jnp.negative]

    def f(index, x):
        chosen = jax.vmap(lambda i, x: lax.switch(i, branches, x))
        y, pull_back = jax.vjp(lambda x: chosen(index, x), x)
        return y, pull_back(x)[0]

    checked(f, np.int32(choices), matrices())
    assert guard_count(f, np.int32(choices), matrices()) >= 6


@pytest.mark.parametrize("p", [True, False])
def test_work_before_and_after_a_value_that_is_always_needed(p):
    def f(p, x):
        square = x @ x
        first = jnp.where(p, square, x)
        return first, jnp.where(p, (first % 3) @ square, -x)

    checked(f, np.array(p), matrices())
    assert guard_count(f, np.array(p), matrices()) == 2


@pytest.mark.parametrize("p", [True, False])
def test_a_loop_never_runs_on_the_zeros_of_skipped_work(p):
    def f(p, x):
        square = abs(x) @ abs(x)
        first = jnp.where(p, square, x)
        start = square.max() + 0 * first[0, 0, 0]
        return first, jnp.where(p, lax.while_loop(lambda y: y < 1e4, lambda y: y * 2, start), 1)

    checked(f, np.array(p), matrices())


@pytest.mark.parametrize("counts", [[0, 0, 0], [0, 2, 1]])
def test_a_scan_skips_the_steps_that_no_lane_takes(counts):
    def power(count, x):
        return lax.scan(lambda x, i: (squared_if(count - i, x) % 5, None), x, jnp.arange(12))[0]

    checked(jax.vmap(power), np.int32(counts), matrices())
    assert guard_count(jax.vmap(power), np.int32(counts), matrices()) == 1


def test_nested_selects_past_the_deepest_guard():
    def f(ps, x):
        y = x
        for p in ps:
            y = jnp.where(p, y @ x % 3, x)
        return y

    for ps in np.ones(12, bool), np.arange(12) != 9, np.arange(12) != 1:
        checked(f, ps, matrices())


def batched_loop(count, x):
    def step(state):
        return state[0] - 1, state[1] @ state[1]

    return jax.vmap(lambda *state: lax.while_loop(lambda s: s[0] > 0, step, state))(count, x)


@pytest.mark.parametrize(
    "function",
    [
        batched_loop,
        lambda p, x: (jnp.where(p[:, None, None] > 0, x @ x, x), x @ x),
        lambda p, x: jnp.where(x[0] > 0, x @ x, p[0]),
        lambda p, x: jnp.where(p[:, None, None] > 0, x[:, :, :5] @ x[:, :5], x),
        lambda p, x: jnp.where(p[:, None, None] > 0, x @ x[0], x),
    ],
    ids=["always chosen", "needed anyway", "a mask", "few terms", "a mask of rows"],
)
def test_no_guard_where_it_would_not_pay(function):
    assert guard_count(function, np.int32([0, 1, 2]), matrices()) == 0


def test_an_empty_batch():
    checked(jax.vmap(squared_if), np.int32([]), matrices(0))


@pytest.mark.parametrize("counts", [[0, 0, 0], [0, 2, 1]])
def test_the_gradient_of_a_scan_skips_the_steps_that_no_lane_takes(counts):
    def f(count, x):
        def power(count, x):
            return lax.scan(lambda x, i: (squared_if(count - i, x), None), x, jnp.arange(12))[0]

        return jax.grad(lambda x: jax.vmap(power)(count, x).sum())(x)

    checked(f, np.int32(counts), matrices())
    assert guard_count(f, np.int32(counts), matrices()) == 2


@pytest.mark.parametrize("in_loop", [False, True])
def test_a_call_in_an_unchosen_arm_still_runs(in_loop):
    """It may fail, or its user may count on seeing it, so it gets its true operand."""
    seen = []

    def record(x):
        seen.append(np.array(x))
        return x

    def called(x):
        return jax.pure_callback(record, x, x)

    def f(p, x):
        y = lax.fori_loop(0, 1 + p, lambda _, y: called(y), x @ x) if in_loop else called(x @ x)
        return jnp.where(p, y @ x, x)

    x = matrices()
    np.testing.assert_array_equal(hlox.jit(f)(np.array(False), x), x)
    np.testing.assert_array_equal(seen, [x @ x])
