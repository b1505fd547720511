"""Products of triangular, symmetric and sparse matrices, by loops."""

import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental import sparse

from textbook_loops.registry import integers, normal, twin, workload


@workload("ragged", rows=6000, n=60_000)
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


@workload("ragged", count=4000, n=50_000)
def raise_intervals(count=1000, n=20_000):
    """A skyline: each building raises the heights between its ends."""

    def f(starts, widths, heights, ground):
        def build(i, line):
            covered = (jnp.arange(n) >= starts[i]) & (jnp.arange(n) < starts[i] + widths[i])
            return jnp.where(covered, jnp.maximum(line, heights[i]), line)

        return lax.fori_loop(0, count, build, ground)

    return f, [integers(n, count), integers(200, count), normal(count), np.zeros(n)]


@twin
def _(starts, widths, heights, ground):
    line = ground.copy()
    for i in range(len(starts)):
        for k in range(starts[i], min(starts[i] + widths[i], len(line))):
            line[k] = max(line[k], heights[i])
    return line


@workload("products", m=300, n=350)
def triangle_times_matrix(m=70, n=90):
    """Multiplies by the transpose of a unit lower triangle, in place."""

    def f(a, b):
        def row(i, b):
            def entry(j, b):
                below = jnp.arange(m) > i
                return b.at[i, j].add(jnp.where(below, a[:, i], 0) @ jnp.where(below, b[:, j], 0))

            return lax.fori_loop(0, n, entry, b)

        return lax.fori_loop(0, m, row, b)

    return f, [normal(m, m), normal(m, n)]


@twin
def _(a, b):
    b = b.copy()
    for i in range(len(b)):
        for j in range(b.shape[1]):
            total = 0.0
            for k in range(i + 1, len(b)):
                total += a[k, i] * b[k, j]
            b[i, j] += total
    return b


@workload("products", n=400, m=300)
def lower_rank_update(n=80, m=60):
    """Adds `a @ a.T` to the lower triangle of `c`."""

    def f(c, a):
        def row(i, c):
            def term(k, c):
                return c.at[i].add(jnp.where(jnp.arange(n) <= i, a[i, k] * a[:, k], 0))

            return lax.fori_loop(0, m, term, c)

        return lax.fori_loop(0, n, row, c)

    return f, [normal(n, n), normal(n, m)]


@twin
def _(c, a):
    c = c.copy()
    for i in range(len(c)):
        for k in range(a.shape[1]):
            for j in range(i + 1):
                c[i, j] += a[i, k] * a[j, k]
    return c


@workload("products", m=250, n=300)
def symmetric_times_matrix(m=60, n=80):
    """Reads only the lower triangle of `a`."""

    def f(a, b):
        def row(i, c):
            def column(j, c):
                left = jnp.where(jnp.arange(m) < i, a[i], 0)
                c = c.at[:, j].add(b[i, j] * left)
                return c.at[i, j].add(b[i, j] * a[i, i] + left @ b[:, j])

            return lax.fori_loop(0, n, column, c)

        return lax.fori_loop(0, m, row, jnp.zeros((m, n)))

    return f, [normal(m, m), normal(m, n)]


@twin
def _(a, b):
    c = np.zeros_like(b)
    for i in range(len(b)):
        for j in range(b.shape[1]):
            total = 0.0
            for k in range(i):
                c[k, j] += b[i, j] * a[i, k]
                total += b[k, j] * a[i, k]
            c[i, j] += b[i, j] * a[i, i] + total
    return c


@workload("products", n=60_000)
def sparse_times_matrix(n=3000, columns=12):
    def f(values, at, offsets, x):
        return sparse.BCSR((values, at, offsets), shape=(n, n)) @ x

    offsets = np.append(0, integers(16, n).cumsum()).astype(np.int32)
    return f, [normal(offsets[-1]), integers(n, offsets[-1]), offsets, normal(n, columns)]


@twin
def _(values, at, offsets, x):
    y = np.zeros_like(x)
    for i in range(len(y)):
        for k in range(offsets[i], offsets[i + 1]):
            value, row = values[k], x[at[k]]
            for j in range(len(row)):
                y[i, j] += value * row[j]
    return y


@workload("products", n=100_000, links=800_000)
def page_rank(n=20_000, links=160_000):
    def f(sources, targets, rank):
        share = 0.85 / jnp.zeros(n).at[sources].add(1)[sources]

        def step(_, rank):
            return jnp.full(n, 0.15 / n).at[targets].add(share * rank[sources])

        return lax.fori_loop(0, 30, step, rank)

    return f, [integers(n, links), integers(n, links + 1)[1:], np.full(n, 1 / n)]


@twin
def _(sources, targets, rank):
    n, share = len(rank), 0.85 / np.bincount(sources)[sources]
    for _ in range(30):
        old, rank = rank, np.full(n, 0.15 / n)
        for k in range(len(sources)):
            rank[targets[k]] += share[k] * old[sources[k]]
    return rank
