"""A donated array that is updated several times stays in its own memory."""

import jax.numpy as jnp
import pytest
from jax import lax

import hlox
from hlox_dialect import reference
from support import assert_same, random_array


def scaled(x):
    x = jnp.exp(x)
    return x * x.sum()


def read_by_a_loop(x):
    x = jnp.exp(x)
    return x * lax.fori_loop(0, 200, lambda i, total: total + x[i, i], 0.0)


def by_its_own_elements(x):
    x = jnp.exp(x - x[3])
    return x / x[0, 0]


def updated_by_a_loop(x):
    x = lax.fori_loop(0, 5, lambda i, x: x.at[i, i].add(x[0, 1]), jnp.exp(x))
    return jnp.sin(x)


def three_times(x):
    x = jnp.exp(x)
    x = jnp.tanh(x / x.max())
    return x - x.mean(0)


def old_value_read_late(x):
    y = jnp.exp(x)
    return y / y.sum() * x.max()


def on_every_trip(x):
    return lax.fori_loop(0, 3, lambda _, x: (y := jnp.exp(x)) / y.max(), x)


def transposed(x):
    x = jnp.exp(x)
    return (x + x.T) * x.max()


def old_value_needed(x):
    y = jnp.exp(x)
    return y * y.sum() + x * jnp.sin(y).max()


def also_returned(x):
    x = jnp.exp(x)
    return x * x.sum(), lax.reshape(x, (x.size,))[::-1]


@pytest.mark.parametrize(
    ("function", "twins"),
    [
        *((f, 0) for f in (scaled, read_by_a_loop, updated_by_a_loop, three_times)),
        *((f, 0) for f in (old_value_read_late, on_every_trip, also_returned, by_its_own_elements)),
        *((f, 1) for f in (transposed, old_value_needed)),
    ],
)
def test_updates_share_the_donated_memory(function, twins):
    x = random_array("f32[257,257]")
    computation = hlox.jit(function, donate_argnums=0).computation(x)
    compiled = hlox.compile(computation, in_place=True)
    assert round(compiled._code.arena_bytes / x.nbytes) == twins
    expected = reference.evaluate(computation._function, [x])
    assert_same(compiled(x.copy()), expected, rtol=1e-5, atol=1e-6)
