"""A running reduction is regrouped only if its reducer is proved to allow that."""

import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from compiling import checked, traced
from graph_passes import core_form
from hlox_lowering.graph.running import is_associative


def running(step, inits, *, reverse=False):
    def function(x):
        padding = [(0, len(x) - 1) if reverse else (len(x) - 1, 0)]
        starts = tuple(map(np.float32, inits))
        return lax.reduce_window((x,) * len(inits), starts, step, x.shape, [1], padding)

    return function


def single(step):
    return lambda a, b: (step(a[0], b[0]),)


def is_proved(function):
    nodes = core_form(traced(function, np.zeros(37, np.float32))._function).nodes
    return is_associative(next(node for node in nodes if node.op == "reduce_window"))


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "step",
    [
        lambda a, b: jnp.clip(a + b, -10, 10),
        lambda a, b: jnp.where(b > 8, b, a + b),
        lambda a, b: jnp.fmod(a + b, 16),
        lambda a, b: a - b,
    ],
    ids=["clipped", "reset", "wrapped", "difference"],
)
def test_a_sum_that_is_plain_only_for_small_numbers_runs_in_order(step, reverse):
    x = np.random.default_rng(0).choice(np.float32([9, 9, -9, 1]), 67)
    checked(running(single(step), [0], reverse=reverse), x)


@pytest.mark.parametrize(
    ("step", "inits", "expected"),
    [
        (single(jnp.logaddexp), [-np.inf], True),
        (single(lambda a, b: jnp.logaddexp(a, jnp.minimum(b, 50))), [-np.inf], False),
        (single(lambda a, b: a + b - a * b), [0], True),
        (single(lambda a, b: a + b - a * b), [1], False),
        (single(lambda a, b: a + b - a * b * b), [0], False),
        (single(lambda a, b: (a + b + 2.0**23) - 2.0**23), [0], False),
        (lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), [1, 0], True),
        (lambda f, g: (f[0] * g[0], f[1] * g[0] + g[1]), [1, 1], False),
    ],
)
def test_what_is_proved(step, inits, expected):
    assert is_proved(running(step, inits)) == expected


@pytest.mark.parametrize("reverse", [False, True])
def test_cumlogsumexp_is_proved(reverse):
    assert is_proved(lambda x: lax.cumlogsumexp(x, reverse=reverse))
