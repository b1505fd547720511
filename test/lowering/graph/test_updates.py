"""In a loop, a trip costs what it touches, and gives the bits that whole-array ops would."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import hlox
from compiling import traced
from hlox_dialect import reference
from support import random_array

ROWS, WIDTH = 1009, 7
#: Repeated, negative and out of range.
PLACES = np.int32([3, 3, -1, 1009, 0, 4, -2000, 1008, 3, 5, 6, 1007, 4, 2, 2, 17] * 2)


def zeros(x):
    return jnp.zeros_like(x)


def three(i):
    return jnp.stack([i, i + 1, i])


def put(x, v, i):
    return lax.dynamic_update_slice(x, jnp.stack([v, -v])[:, :5], (i, i % 3))


def where(p, a, b):
    return jnp.where(p, a, b)


def either(p, make, x):
    return lax.cond(p, make, lambda: zeros(x))


STEPS = {
    "set": lambda x, v, i, p: where(p, x.at[i].set(v), x),
    "swapped": lambda x, v, i, p: where(p, x, x.at[i].add(v)),
    "clamped": lambda x, v, i, p: where(p, put(x, v, i), x),
    "scatter": lambda x, v, i, p: where(p, x, x.at[three(i)].add(v)),
    "unsigned": lambda x, v, i, p: where(p, x.at[three(i).astype("u1")].max(v), x),
    "nested": lambda x, v, i, p: where(p, where(i > 2, x, x.at[i].mul(v)), x),
    "chain": lambda x, v, i, p: where(p, x.at[i].add(v).at[three(i)].add(1).at[3].mul(-1), x),
    "both_arms": lambda x, v, i, p: where(p, x.at[i].add(v), x.at[i + 1].set(x[i])),
    "both_chains": lambda x, v, i, p: where(p, *(x.at[i].add(k).at[3].add(v) for k in (1, 2))),
    "read_first": lambda x, v, i, p: where((y := x.at[i].add(v))[3, 0] > 0, y, x),
    "by_column": lambda x, v, i, p: where(v > 0, x.at[three(i)].add(v), x),
    "by_row": lambda x, v, i, p: where((jnp.arange(ROWS) % 2 == p)[:, None], put(x, v, i), x),
    "flat": lambda x, v, i, p: where(p, x.ravel().at[i].set(v[0]).reshape(x.shape), x),
    "flat_sum": lambda x, v, i, p: x - 2 * zeros(x).ravel().at[i].set(v[0]).reshape(x.shape),
    "sum": lambda x, v, i, p: x + zeros(x).at[i].set(v),
    "sum_after_set": lambda x, v, i, p: put(zeros(x), v, i) + x.at[5].set(abs(v)),
    "difference": lambda x, v, i, p: x - 2 * zeros(x).at[i].add(v),
    "scaled": lambda x, v, i, p: x - (1 + abs(v[0])) * zeros(x).at[three(i)].add(v),
    "sum_of_two": lambda x, v, i, p: x + (put(zeros(x), v, i) + zeros(x).at[3].set(v)),
    "sum_of_chain": lambda x, v, i, p: x + put(zeros(x), v, i).at[i].add(v).at[2].add(1),
    "sum_of_scatters": lambda x, v, i, p: x + sum(zeros(x).at[three(k)].add(v) for k in (i, -i)),
    "sum_of_set": lambda x, v, i, p: x + zeros(x).at[three(i)].set(jnp.outer(three(i), v)),
    "sum_of_pad": lambda x, v, i, p: x + jnp.pad(v[None], ((3, ROWS - 4), (0, 0))),
    "guarded_sum": lambda x, v, i, p: where(p, x, x + zeros(x).at[i].set(v)),
    "sum_of_guarded": lambda x, v, i, p: x + where(p, zeros(x).at[i].set(v), 0),
    "sum_in_branch": lambda x, v, i, p: lax.cond(p, lambda: x + put(zeros(x), v, i), lambda: x),
    "sum_of_branch": lambda x, v, i, p: x + either(p, lambda: put(zeros(x), v, i), x),
    "product": lambda x, v, i, p: x * jnp.ones_like(x).at[i].set(jnp.sign(v)),
    "maximum": lambda x, v, i, p: jnp.maximum(jnp.full_like(x, -np.inf).at[three(i)].max(v), x),
    "mask": lambda x, v, i, p: where(jnp.zeros(x.shape, bool).at[i].set(p), v, x),
    "late_read": lambda x, v, i, p: lax.cond(p, lambda: put(x, v, i), lambda: x).at[1].set(x[i]),
}  # fmt: skip


def passes_over(array, function, *arguments):
    """How many times the array's bytes the kernels touch, once they have given the right bits."""
    computation = traced(function, *arguments)
    executable = hlox.compile(computation, threads=1, cache=False)
    got, expected = executable(*arguments), reference.evaluate(computation._function, arguments)
    np.testing.assert_array_equal(got, expected)
    np.testing.assert_array_equal(np.signbit(got) & (got == 0), np.signbit(expected) & (got == 0))
    kernels = executable._profile(*arguments, repeats=1)
    return sum(x.kernel.bytes * x.calls for x in kernels) / array.nbytes


def table():
    x = random_array(f"f32[{ROWS},{WIDTH}]", whole=2)
    x[::3], x[4, 2], x[900, 1] = -0.0, np.nan, np.inf
    return x


@pytest.mark.parametrize("name", STEPS)
def test_a_trip_costs_what_it_touches(name):
    def loop(x, rows, places, flags):
        return lax.scan(lambda x, item: (STEPS[name](x, *item), None), x, (rows, places, flags))[0]

    rows = random_array(f"f32[{len(PLACES)},{WIDTH}]", 1, whole=2)
    rows[0, :3] = -0.0
    x = table()
    assert passes_over(x, loop, x, rows, PLACES, np.arange(len(PLACES)) % 3 > 0) < 16


@pytest.mark.parametrize("trips", [0, 1, 2])
@pytest.mark.parametrize("scale", [0.0, -1.0, np.inf])
def test_the_zeros_that_are_skipped_still_change_signs_and_spread_nan(trips, scale):
    def loop(x, count, scale):
        def step(i, x):
            return (x + scale * zeros(x).at[3 * i].set(-0.0)).at[i + 1].set(-0.0)

        return lax.fori_loop(0, count, step, x)

    passes_over(table(), loop, table(), np.int32(trips), np.float32(scale))


@pytest.mark.parametrize(
    "look_up",
    [
        lambda x, i: x[i] + x[i - 1],
        lambda x, i: x.T[:, i],
        lambda x, i: x.T[:, three(i)].sum(1),
        lambda x, i: jnp.take(x, three(i), axis=0, mode="clip").sum(0),
        lambda x, i: lax.dynamic_slice(x, (i, 0), (3, WIDTH)).sum(0) + x[0],
        lambda x, i: lax.cond(i > 3, lambda: x[i], lambda: jnp.ones(WIDTH)),
    ],
)
def test_the_gradient_of_a_look_up(look_up):
    def loss(x, places):
        return lax.scan(lambda h, i: (look_up(x, i) - h, None), jnp.zeros(WIDTH), places)[0].sum()

    assert passes_over(table(), jax.grad(loss), table(), PLACES) < 16


def test_a_batch_of_loops_with_different_lengths():
    def fill(x, count):
        return lax.fori_loop(0, count, lambda i, x: x.at[i].set(x[i - 1] + 1), x)

    x = np.stack([table()] * 3)
    assert passes_over(x, jax.vmap(fill), x, np.int32([40, 0, 7])) < 16
