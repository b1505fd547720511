"""Finite volumes, and particles in cells."""

import jax.numpy as jnp
import numpy as np
from jax import lax

from textbook_loops.registry import integers, normal, twin, workload


@workload("volumes", n=100_000, steps=100)
def burgers_by_godunov(n=1000, steps=500):
    def f(u, steps):
        def step(_, u):
            flux = jnp.maximum(jnp.maximum(u[:-1], 0) ** 2, jnp.minimum(u[1:], 0) ** 2) / 2
            return u.at[1:-1].add(-0.2 * jnp.diff(flux))

        return lax.fori_loop(0, steps, step, u)

    return f, [np.sin(np.linspace(0, 20, n)), np.int64(steps)]


@twin
def _(u, steps):
    u, flux = u.copy(), np.empty(len(u) - 1)
    for _ in range(steps):
        for i in range(len(flux)):
            flux[i] = max(max(u[i], 0) ** 2, min(u[i + 1], 0) ** 2) / 2
        for i in range(len(u) - 2):
            u[i + 1] -= 0.2 * (flux[i + 1] - flux[i])
    return u


@workload("volumes", n=100_000, steps=50)
def dam_break(n=1000, steps=300):
    """Shallow water with Rusanov's flux, at the longest stable step."""

    def f(depth, steps):
        def step(_, q):
            speed = abs(q[1] / q[0]) + jnp.sqrt(9.8 * q[0])
            flux = jnp.stack([q[1], q[1] ** 2 / q[0] + 4.9 * q[0] ** 2])
            faces = flux[:, 1:] + flux[:, :-1] - jnp.maximum(speed[1:], speed[:-1]) * jnp.diff(q)
            return q.at[:, 1:-1].add(-0.4 / speed.max() * jnp.diff(faces))

        return lax.fori_loop(0, steps, step, jnp.stack([depth, jnp.zeros(n)]))

    return f, [1.0 + (np.arange(n) < n // 2), np.int64(steps)]


@twin
def _(depth, steps):
    n = len(depth)
    q, speed, push, faces = np.zeros((2, n)), np.empty(n), np.empty(n), np.empty((2, n - 1))
    q[0] = depth
    for _ in range(steps):
        for i in range(n):
            speed[i] = abs(q[1, i] / q[0, i]) + np.sqrt(9.8 * q[0, i])
            push[i] = q[1, i] ** 2 / q[0, i] + 4.9 * q[0, i] ** 2
        for i in range(n - 1):
            fastest = max(speed[i], speed[i + 1])
            faces[0, i] = q[1, i + 1] + q[1, i] - fastest * (q[0, i + 1] - q[0, i])
            faces[1, i] = push[i + 1] + push[i] - fastest * (q[1, i + 1] - q[1, i])
        rate = 0.4 / speed.max()
        for k in range(2):
            for i in range(n - 2):
                q[k, i + 1] -= rate * (faces[k, i + 1] - faces[k, i])
    return q


@workload("particles", n=300_000)
def plasma_in_cells(n=10_000):
    """Deposits the charges on 256 cells, integrates the field and pushes the particles."""

    def f(x, v):
        def step(_, state):
            x, v = state
            cell = jnp.floor(x).astype(int)
            share, left, right = x - cell, cell % 256, (cell + 1) % 256
            charge = jnp.zeros(256).at[left].add(1 - share).at[right].add(share)
            field = jnp.cumsum(charge * 256 / n - 1)
            v += 0.01 * (field[left] * (1 - share) + field[right] * share)
            return x + v, v

        return lax.fori_loop(0, 10, step, (x, v))[1]

    return f, [normal(n, scale=500), normal(n + 1)[1:]]


@twin
def _(x, v):
    x, v = x.copy(), v.copy()
    for _ in range(10):
        charge = np.zeros(256)
        for i in range(len(x)):
            cell = int(np.floor(x[i]))
            charge[cell % 256] += 1 - (x[i] - cell)
            charge[(cell + 1) % 256] += x[i] - cell
        field = np.cumsum(charge * 256 / len(x) - 1)
        for i in range(len(x)):
            cell = int(np.floor(x[i]))
            share = x[i] - cell
            v[i] += 0.01 * (field[cell % 256] * (1 - share) + field[(cell + 1) % 256] * share)
            x[i] += v[i]
    return v


@workload("particles", n=1_000_000, cells=50_000)
def linked_cells(n=50_000, cells=2000):
    """Chains each particle to the one before it in its cell."""

    def f(cell, heads):
        def link(i, state):
            heads, before = state
            return heads.at[cell[i]].set(i), before.at[i].set(heads[cell[i]])

        return lax.fori_loop(0, n, link, (heads, jnp.zeros(n, int)))[1]

    return f, [integers(cells, n), np.full(cells, -1)]


@twin
def _(cell, heads):
    heads, before = heads.copy(), np.zeros(len(cell), np.int64)
    for i in range(len(cell)):
        before[i], heads[cell[i]] = heads[cell[i]], i
    return before


@workload("particles", n=400_000)
def means_in_shells(n=20_000):
    """The mean of a quantity in each of 100 shells, by a pass for each."""

    def f(radius, value):
        width = radius.max() / 100

        def shell(i, means):
            inside = (i * width <= radius) & (radius < (i + 1) * width)
            return means.at[i].set(jnp.where(inside, value, 0).sum() / (inside.sum() + 1))

        return lax.fori_loop(0, 100, shell, jnp.zeros(100))

    return f, [np.append(abs(normal(n - 1)), 8), np.append(normal(n)[1:], 0)]


@twin
def _(radius, value):
    width, means = radius.max() / 100, np.zeros(100)
    for i in range(100):
        total, count = 0.0, 1
        for k in range(len(radius)):
            inside = (i * width <= radius[k]) & (radius[k] < (i + 1) * width)
            total += value[k] if inside else 0.0
            count += inside
        means[i] = total / count
    return means
