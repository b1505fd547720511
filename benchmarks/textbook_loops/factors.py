"""Factorizations, solves and triangular products, by loops."""

from functools import partial

import jax.numpy as jnp
import numpy as np
from jax import lax

from textbook_loops.registry import dominant, normal, twin, workload


@workload("factors", n=3500)
def back_substitution(n=1000):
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


@workload("factors", n=600)
def cholesky_by_entries(n=100):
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


@workload("factors", n=700)
def elimination(n=150):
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


@workload("factors", m=600, n=250)
def gram_schmidt(m=100, n=60):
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


@workload("factors", n=400)
def doolittle(n=100):
    """LU, an entry at a time, from a row and a column."""

    def f(a):
        def entry(i, j, a):
            known = jnp.arange(n) < jnp.minimum(i, j)
            rest = a[i, j] - jnp.dot(jnp.where(known, a[i], 0), jnp.where(known, a[:, j], 0))
            return a.at[i, j].set(rest / jnp.where(j < i, a[j, j], 1))

        return lax.fori_loop(0, n, lambda i, a: lax.fori_loop(0, n, partial(entry, i), a), a)

    return f, [dominant(n)]


@twin
def _(a):
    a = a.copy()
    for i in range(len(a)):
        for j in range(len(a)):
            rest = a[i, j]
            for k in range(min(i, j)):
                rest -= a[i, k] * a[k, j]
            a[i, j] = rest / a[j, j] if j < i else rest
    return a


@workload("factors", n=5000)
def levinson(n=800):
    """The coefficients of a linear predictor, from autocorrelations."""

    def f(r):
        def order(k, state):
            y, error = state
            known = jnp.arange(n) < k
            gain = -(r[k] + jnp.where(known, jnp.roll(r[::-1], k) * y, 0).sum()) / error
            y = jnp.where(known, y + gain * jnp.roll(y[::-1], k), y)
            return y.at[k].set(gain), error * (1 - gain * gain)

        return lax.fori_loop(0, n, order, (jnp.zeros(n), 1.0))[0]

    return f, [normal(n, scale=0.1 / n**0.5)]


@twin
def _(r):
    y, old, error = np.zeros_like(r), np.zeros_like(r), 1.0
    for k in range(len(r)):
        total = r[k]
        for i in range(k):
            total += r[k - 1 - i] * y[i]
        gain = -total / error
        y, old = old, y
        for i in range(k):
            y[i] = old[i] + gain * old[k - 1 - i]
        y[k], error = gain, error * (1 - gain * gain)
    return y
