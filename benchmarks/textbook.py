"""Loops from textbooks, as they are written in JAX. `TWINS[name]` is the same in plain loops.

This file switches JAX to 64 bits. A twin is compiled by Numba, if that is installed.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

try:
    from numba import njit
except ImportError:
    njit = None

jax.config.update("jax_enable_x64", True)
WORKLOADS, TWINS = {}, {}


def workload(group):
    def register(build):
        WORKLOADS[build.__name__] = (group, build)
        return build

    return register


def twin(loops):
    """For the workload above it."""
    if njit:
        TWINS[next(reversed(WORKLOADS))] = njit(fastmath=True)(loops)


def normal(*shape, scale=1.0):
    return scale * np.random.default_rng(sum(shape) + len(shape)).standard_normal(shape)


def integers(high, *shape):
    return np.random.default_rng(high + sum(shape)).integers(0, high, shape, np.int32)


def dominant(n):
    a = normal(n, n)
    return a + a.T + 3 * n**0.5 * np.eye(n) * 2


@workload("tables")
def edit_distance(n=700, m=900):
    def f(a, b):
        def row(i, d):
            def cell(j, d):
                changed = d[i - 1, j - 1] + (a[i - 1] != b[j - 1])
                return d.at[i, j].set(
                    jnp.minimum(changed, jnp.minimum(d[i - 1, j], d[i, j - 1]) + 1)
                )

            return lax.fori_loop(1, m + 1, cell, d)

        start = jnp.arange(n + 1, dtype="int32")[:, None] + jnp.arange(m + 1, dtype="int32")
        return lax.fori_loop(1, n + 1, row, start)

    return f, [integers(4, n), integers(4, m)]


@twin
def _(a, b):
    d = np.empty((len(a) + 1, len(b) + 1), np.int32)
    d[0], d[:, 0] = np.arange(len(b) + 1), np.arange(len(a) + 1)
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            changed = d[i - 1, j - 1] + (a[i - 1] != b[j - 1])
            d[i, j] = min(changed, min(d[i - 1, j], d[i, j - 1]) + 1)
    return d


@workload("tables")
def knapsack(items=300, room=2000):
    def f(weights, values, room):
        def item(i, best):
            def size(k, best):
                at = room - k
                return best.at[at].max(best[at - weights[i]] + values[i])

            return lax.fori_loop(0, room - weights[i] + 1, size, best)

        return lax.fori_loop(0, items, item, jnp.zeros(2001))

    return f, [integers(90, items) + 1, abs(normal(items)), np.int64(room)]


@twin
def _(weights, values, room):
    best = np.zeros(2001)
    for i in range(len(weights)):
        for at in range(room, weights[i] - 1, -1):
            best[at] = max(best[at], best[at - weights[i]] + values[i])
    return best


@workload("tables")
def shortest_paths(n=200):
    def f(d):
        return lax.fori_loop(0, n, lambda k, d: d.at[:].min(d[:, k, None] + d[k]), d)

    return f, [integers(1000, n, n)]


@twin
def _(d):
    d = d.copy()
    for k in range(len(d)):
        for i in range(len(d)):
            first = d[i, k]
            for j in range(len(d)):
                d[i, j] = min(d[i, j], first + d[k, j])
    return d


@workload("sweeps")
def gauss_seidel(n=300, sweeps=5):
    def f(u, last):
        def row(i, u):
            def cell(j, u):
                return u.at[i, j].set((u[i - 1, j] + u[i + 1, j] + u[i, j + 1] + u[i, j - 1]) / 4)

            return lax.fori_loop(1, last, cell, u)

        return lax.fori_loop(0, sweeps, lambda _, u: lax.fori_loop(1, last, row, u), u)

    return f, [normal(n, n), np.int64(n - 1)]


@twin
def _(u, last):
    u = u.copy()
    for _ in range(5):
        for i in range(1, last):
            for j in range(1, last):
                u[i, j] = (u[i - 1, j] + u[i + 1, j] + u[i, j + 1] + u[i, j - 1]) / 4
    return u


@workload("sweeps")
def recursive_blur(n=500, m=700):
    """A causal filter along the rows of an image, and one back."""

    def f(image):
        def forth(j, y):
            return y.at[:, j].set(0.3 * image[:, j] + 0.9 * y[:, j - 1] - 0.2 * y[:, j - 2])

        def back(k, y):
            return y.at[:, m - 2 - k].add(0.5 * y[:, m - 1 - k])

        return lax.fori_loop(0, m - 1, back, lax.fori_loop(2, m, forth, image))

    return f, [normal(n, m)]


@twin
def _(image):
    y = image.copy()
    for i in range(len(y)):
        for j in range(2, y.shape[1]):
            y[i, j] = 0.3 * image[i, j] + 0.9 * y[i, j - 1] - 0.2 * y[i, j - 2]
        for j in range(y.shape[1] - 2, -1, -1):
            y[i, j] += 0.5 * y[i, j + 1]
    return y


@workload("sweeps")
def implicit_diffusion_of_lines(n=200, steps=40):
    """Each step solves along the columns and then the rows, with one fixed matrix."""

    def f(u, rate):
        def solved(u):
            return lax.linalg.tridiagonal_solve(-rate.at[0].set(0), 1 + 2 * rate, -rate, u)

        return lax.fori_loop(0, steps, lambda _, u: solved(solved(u).T).T, u)

    return f, [normal(n, n), np.append(abs(normal(n - 1)), 0)]


@workload("sweeps")
def ground_state(n=2000, steps=100):
    """Inverse iteration on a quantum well."""

    def f(potential, psi):
        def step(_, psi):
            ones = jnp.ones(n)
            psi = lax.linalg.tridiagonal_solve(
                -ones.at[0].set(0), 2 + potential, -ones.at[-1].set(0), psi[:, None]
            )[:, 0]
            return psi / jnp.linalg.norm(psi)

        return lax.fori_loop(0, steps, step, psi)

    return f, [np.linspace(-1, 1, n) ** 2 / 100, abs(normal(n))]


@workload("sweeps")
def page_rank(n=20_000, links=160_000, steps=30):
    def f(sources, targets):
        share = 0.85 / jnp.zeros(n).at[sources].add(1)[sources]

        def step(_, rank):
            return jnp.full(n, 0.15 / n).at[targets].add(share * rank[sources])

        return lax.fori_loop(0, steps, step, jnp.full(n, 1 / n))

    return f, [integers(n, links), integers(n, links + 1)[1:]]


@workload("factors")
def back_substitution(n=1500):
    def f(u, b):
        def row(k, x):
            i = n - 1 - k
            later = jnp.arange(n) > i
            return x.at[i].set(
                (b[i] - jnp.where(later, u[i], 0) @ jnp.where(later, x, 0)) / u[i, i]
            )

        return lax.fori_loop(0, n, row, jnp.zeros(n))

    return f, [dominant(n), normal(n)]


@twin
def _(u, b):
    x = np.zeros_like(b)
    for i in range(len(b) - 1, -1, -1):
        total = 0.0
        for j in range(i + 1, len(b)):
            total += u[i, j] * x[j]
        x[i] = (b[i] - total) / u[i, i]
    return x


@workload("factors")
def cholesky_by_entries(n=300):
    def f(a):
        def entry(i, j, a):
            before = jnp.arange(n) < j
            rest = a[i, j] - jnp.where(before, a[i] * a[j], 0).sum()
            return a.at[i, j].set(jnp.where(i == j, jnp.sqrt(rest), rest / a[j, j]))

        return lax.fori_loop(
            0, n, lambda i, a: lax.fori_loop(0, i + 1, lambda j, a: entry(i, j, a), a), a
        )

    return f, [dominant(n)]


@twin
def _(a):
    a = a.copy()
    for i in range(len(a)):
        for j in range(i + 1):
            rest = a[i, j]
            for k in range(j):
                rest -= a[i, k] * a[j, k]
            a[i, j] = np.sqrt(rest) if i == j else rest / a[j, j]
    return a


@workload("factors")
def elimination(n=400):
    def f(a):
        at = jnp.arange(n)

        def pivot(k, a):
            return jnp.where(
                (at > k)[:, None] & (at > k), a - jnp.outer(a[:, k] / a[k, k], a[k]), a
            )

        return lax.fori_loop(0, n - 1, pivot, a)

    return f, [dominant(n)]


@twin
def _(a):
    a = a.copy()
    for k in range(len(a) - 1):
        for i in range(k + 1, len(a)):
            factor, row, top = a[i, k] / a[k, k], a[i, k + 1 :], a[k, k + 1 :]
            for j in range(len(row)):
                row[j] -= factor * top[j]
    return a


@workload("factors")
def gram_schmidt(m=300, n=120):
    def f(a):
        def column(k, a):
            q = a[:, k] / jnp.linalg.norm(a[:, k])
            a = a.at[:, k].set(q)
            return lax.fori_loop(k + 1, n, lambda j, a: a.at[:, j].add(-(q @ a[:, j]) * q), a)

        return lax.fori_loop(0, n, column, a)

    return f, [normal(m, n)]


@twin
def _(a):
    a = a.copy()
    for k in range(a.shape[1]):
        q = a[:, k] / np.sqrt((a[:, k] ** 2).sum())
        a[:, k] = q
        for j in range(k + 1, a.shape[1]):
            share = 0.0
            for i in range(len(q)):
                share += q[i] * a[i, j]
            for i in range(len(q)):
                a[i, j] -= share * q[i]
    return a


@workload("ragged")
def compressed_rows(rows=3000, n=24_000):
    def f(offsets, columns, values, x):
        def row(i):
            own = (jnp.arange(n) >= offsets[i]) & (jnp.arange(n) < offsets[i + 1])
            return jnp.where(own, values, 0) @ x[jnp.where(own, columns, 0)]

        return lax.map(row, jnp.arange(rows))

    return f, [np.sort(integers(n, rows + 1)), integers(rows, n), normal(n), normal(rows)]


@twin
def _(offsets, columns, values, x):
    y = np.zeros(len(offsets) - 1)
    for i in range(len(y)):
        for k in range(offsets[i], offsets[i + 1]):
            y[i] += values[k] * x[columns[k]]
    return y


@workload("ragged")
def raise_intervals(count=1000, n=20_000):
    """A skyline: each building raises the heights between its ends."""

    def f(starts, widths, heights):
        def build(i, line):
            covered = (jnp.arange(n) >= starts[i]) & (jnp.arange(n) < starts[i] + widths[i])
            return jnp.where(covered, jnp.maximum(line, heights[i]), line)

        return lax.fori_loop(0, count, build, jnp.zeros(n))

    return f, [integers(n, count), integers(200, count), normal(count)]


@twin
def _(starts, widths, heights):
    line = np.zeros(20_000)
    for i in range(len(starts)):
        for k in range(starts[i], min(starts[i] + widths[i], len(line))):
            line[k] = max(line[k], heights[i])
    return line


@workload("pointwise")
def kepler_by_newton(n=1_000_000):
    def f(mean, eccentricity):
        def step(_, e):
            # The series keep this a test of memory, and not of the sine.
            sine, cosine = e - e**3 / 6, 1 - e**2 / 2
            return e - (e - eccentricity * sine - mean) / (1 - eccentricity * cosine)

        return lax.fori_loop(0, 12, step, mean)

    return f, [normal(n, scale=0.2), abs(normal(n + 1, scale=0.1))[1:]]


@workload("pointwise")
def escape_times(n=800, steps=60):
    def f(re, im):
        def step(_, state):
            x, y, count = state
            inside = x * x + y * y < 4
            new = x * x - y * y + re, 2 * x * y + im[:, None], count + 1
            return tuple(jnp.where(inside, a, b) for a, b in zip(new, state, strict=True))

        zeros = jnp.zeros((n, n))
        return lax.fori_loop(0, steps, step, (zeros, zeros, zeros.astype("int32")))[2]

    return f, [np.arange(n) / 256 - 2, np.arange(n) / 256 - 1.5]


@workload("pointwise")
def table_lookup(n=1_000_000, knots=5000):
    return jnp.interp, [normal(n), np.sort(normal(knots)), normal(knots + 1)[1:]]


@workload("branches")
def rare_recalibration(agents=8, n=64, steps=60):
    """The gradient of a filter that, under `vmap`, takes a costly branch on a few steps."""

    def loss(gain, state, times):
        def step(state, t):
            costly = lambda s: jnp.tanh(s @ gain @ s / n)  # noqa: E731
            return lax.cond((times == t).any(), costly, lambda s: 0.99 * s, state), None

        return (lax.scan(step, state, jnp.arange(steps))[0] ** 2).sum()

    def f(gain, states, times):
        return jax.grad(lambda g: jax.vmap(loss, (None, 0, 0))(g, states, times).sum())(gain)

    return f, [normal(n, n, scale=0.2), normal(agents, n, n), integers(steps, agents, 1)]
