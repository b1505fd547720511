"""Relaxation, recursive filters and implicit steps."""

import jax.numpy as jnp
import numpy as np
from jax import lax

from textbook_loops.registry import normal, twin, workload


@workload("sweeps", n=900)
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


@workload("sweeps", n=1500, m=1800)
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


@workload("sweeps", n=600, steps=5)
def implicit_diffusion_of_lines(n=200, steps=40):
    """Each step solves along the columns and then the rows, with one fixed matrix."""

    def f(u, rate, steps):
        def solved(u):
            return lax.linalg.tridiagonal_solve(-rate.at[0].set(0), 1 + 2 * rate, -rate, u)

        return lax.fori_loop(0, steps, lambda _, u: solved(solved(u).T).T, u)

    return f, [normal(n, n), np.append(abs(normal(n - 1)), 0), np.int64(steps)]


@twin
def _(u, rate, steps):
    gain = np.zeros(len(u))
    for _ in range(2 * steps):
        u = u.copy()
        for i in range(len(u)):
            low = rate[i] if i else 0.0
            inverse = 1 / (1 + 2 * rate[i] - low * gain[i - 1])
            gain[i] = rate[i] * inverse
            for j in range(len(u)):
                u[i, j] = (u[i, j] + low * u[i - 1, j]) * inverse
        for i in range(len(u) - 2, -1, -1):
            for j in range(len(u)):
                u[i, j] += gain[i] * u[i + 1, j]
        u = np.ascontiguousarray(u.T)
    return u


@workload("sweeps", n=20_000)
def ground_state(n=2000):
    """Inverse iteration on a quantum well."""

    def f(potential, psi):
        def step(_, psi):
            ones = jnp.ones(n)
            psi = lax.linalg.tridiagonal_solve(
                -ones.at[0].set(0), 2 + potential, -ones.at[-1].set(0), psi[:, None]
            )[:, 0]
            return psi / jnp.linalg.norm(psi)

        return lax.fori_loop(0, 100, step, psi)

    return f, [np.linspace(-1, 1, n) ** 2 / 100, abs(normal(n))]


@twin
def _(potential, psi):
    psi, gain = psi.copy(), np.empty(len(psi))
    for _ in range(100):
        last_gain = last = 0.0
        for i in range(len(psi)):
            last_gain = gain[i] = 1 / (2 + potential[i] - last_gain)
            last = psi[i] = (psi[i] + last) * last_gain
        for i in range(len(psi) - 2, -1, -1):
            last = psi[i] = psi[i] + gain[i] * last
        psi /= np.sqrt((psi * psi).sum())
    return psi


@workload("sweeps", n=500, steps=6)
def alternating_directions(n=100, steps=10):
    """Peaceman and Rachford's method, with Thomas's algorithm on all lines at once."""

    def f(u, steps):
        def half_step(u):
            def eliminate(j, state):
                p, q = state
                pivot = 2 - 0.5 * p[1:-1, j - 1]
                source = 0.5 * (u[j, :-2] + u[j, 2:] + q[1:-1, j - 1])
                return p.at[1:-1, j].set(0.5 / pivot), q.at[1:-1, j].set(source / pivot)

            p, q = lax.fori_loop(1, n - 1, eliminate, (jnp.zeros((n, n)), jnp.zeros((n, n))))

            def substitute(k, v):
                j = n - 2 - k
                return v.at[1:-1, j].set(p[1:-1, j] * v[1:-1, j + 1] + q[1:-1, j])

            return lax.fori_loop(0, n - 2, substitute, jnp.zeros((n, n)))

        return lax.fori_loop(0, steps, lambda _, u: half_step(half_step(u)), u)

    return f, [normal(n, n), np.int64(steps)]


@twin
def _(u, steps):
    n = len(u)
    p, q = np.zeros(n), np.zeros(n)
    for _ in range(2 * steps):
        v = np.zeros((n, n))
        for i in range(1, n - 1):
            for j in range(1, n - 1):
                pivot = 2 - 0.5 * p[j - 1]
                p[j], q[j] = 0.5 / pivot, 0.5 * (u[j, i - 1] + u[j, i + 1] + q[j - 1]) / pivot
            for j in range(n - 2, 0, -1):
                v[i, j] = p[j] * v[i, j + 1] + q[j]
        u = v
    return u


@workload("sweeps", n=400)
def relaxation_by_rows(n=60):
    """Gauss-Seidel with all but the west neighbour added to a whole row first."""

    def f(u):
        def row(i, u):
            u = u.at[i, 1:-1].set(u[i - 1, 1:-1] + u[i + 1, 1:-1] + u[i, 2:])
            return lax.fori_loop(
                1, n - 1, lambda j, u: u.at[i, j].set((u[i, j] + u[i, j - 1]) / 4), u
            )

        return lax.fori_loop(0, 10, lambda _, u: lax.fori_loop(1, n - 1, row, u), u)

    return f, [normal(n, n)]


@twin
def _(u):
    u = u.copy()
    for _ in range(10):
        for i in range(1, len(u) - 1):
            for j in range(1, len(u) - 1):
                u[i, j] = u[i - 1, j] + u[i + 1, j] + u[i, j + 1]
            for j in range(1, len(u) - 1):
                u[i, j] = (u[i, j] + u[i, j - 1]) / 4
    return u
