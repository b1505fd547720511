"""Iterations and searches at each point of an array."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from textbook_loops.registry import integers, normal, twin, workload


@workload("pointwise", n=1_000_000)
def kepler_by_newton(n=20_000):
    def f(mean, eccentricity):
        def step(_, e):
            # The series keep this a test of memory, and not of the sine.
            sine, cosine = e - e**3 / 6, 1 - e**2 / 2
            return e - (e - eccentricity * sine - mean) / (1 - eccentricity * cosine)

        return lax.fori_loop(0, 12, step, mean)

    return f, [normal(n, scale=0.2), abs(normal(n + 1, scale=0.1))[1:]]


@twin
def _(mean, eccentricity):
    found = np.empty_like(mean)
    for i in range(len(mean)):
        e = mean[i]
        for _ in range(12):
            sine, cosine = e - e**3 / 6, 1 - e**2 / 2
            e -= (e - eccentricity[i] * sine - mean[i]) / (1 - eccentricity[i] * cosine)
        found[i] = e
    return found


@workload("pointwise", n=800)
def escape_times(n=200):
    def f(re, im):
        def step(_, state):
            x, y, count = state
            inside = x * x + y * y < 4
            new = x * x - y * y + re, 2 * x * y + im[:, None], count + 1
            return tuple(jnp.where(inside, a, b) for a, b in zip(new, state, strict=True))

        zeros = jnp.zeros((n, n))
        return lax.fori_loop(0, 60, step, (zeros, zeros, zeros.astype("int32")))[2]

    return f, [np.arange(n) * 3 / n - 2, np.arange(n) * 3 / n - 1.5]


@twin
def _(re, im):
    counts = np.zeros((len(im), len(re)), np.int32)
    for i in range(len(im)):
        for j in range(len(re)):
            x, y, count = 0.0, 0.0, 0
            while count < 60 and x * x + y * y < 4:
                x, y, count = x * x - y * y + re[j], 2 * x * y + im[i], count + 1
            counts[i, j] = count
    return counts


@workload("pointwise", n=1_000_000, knots=5000)
def table_lookup(n=30_000, knots=200):
    return jnp.interp, [normal(n), np.sort(normal(knots)), normal(knots + 1)[1:]]


@twin
def _(x, knots, values):
    return np.interp(x, knots, values)


@workload("branches", agents=8, n=64)
def rare_recalibration(agents=4, n=32, steps=60):
    """The gradient of a filter that, under `vmap`, takes a costly branch on a few steps."""

    def loss(gain, state, times):
        def step(state, t):
            costly = lambda s: jnp.tanh(s @ gain @ s / n)  # noqa: E731
            return lax.cond((times == t).any(), costly, lambda s: 0.99 * s, state), None

        return (lax.scan(step, state, jnp.arange(steps))[0] ** 2).sum()

    def f(gain, states, times):
        return jax.grad(lambda g: jax.vmap(loss, (None, 0, 0))(g, states, times).sum())(gain)

    return f, [normal(n, n, scale=0.2), normal(agents, n, n), integers(steps, agents, 1)]
