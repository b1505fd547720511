"""Stencils as they are written in JAX, each on a grid that fits the caches and one that does not.

This file switches JAX to 64 bits.
"""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

jax.config.update("jax_enable_x64", True)
WORKLOADS = {}


def workload(**sizes):
    def register(build):
        for group, arguments in sizes.items():
            WORKLOADS[f"{build.__name__}_{group}"] = group, partial(build, *arguments)
        return build

    return register


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def shifted(x, axis, by):
    """The interior of x, moved by up to one place along an axis."""
    moves = (by * (a == axis) for a in range(x.ndim))
    return x[tuple(slice(1 + move, n - 1 + move) for move, n in zip(moves, x.shape, strict=True))]


def neighbours(x):
    terms = [shifted(x, axis, by) for axis in range(x.ndim) for by in (-1, 1)]
    return sum(terms[1:], terms[0])


def diffusion(steps, *shape):
    """Two grids take turns, for a number of steps that is known only at run time."""
    inside = (slice(1, -1),) * len(shape)

    def relaxed(x):
        return (x[inside] + neighbours(x)) * (1 / (1 + 2 * x.ndim))

    def step(_, grids):
        other = grids[1].at[inside].set(relaxed(grids[0]))
        return grids[0].at[inside].set(relaxed(other)), other

    def f(a, b, steps):
        return lax.fori_loop(0, steps, step, (a, b))

    return f, [normal(*shape), normal(*shape, seed=1), np.int64(steps)]


@workload(small=(800, 3200), medium=(400, 34_000), large=(30, 4_000_000))
def line(*sizes):
    return diffusion(*sizes)


@workload(small=(50, 150, 150), medium=(40, 700, 700), large=(12, 2800, 2800))
def plate(*sizes):
    return diffusion(*sizes)


@workload(small=(25, 25, 25, 25), medium=(20, 70, 70, 70), large=(10, 160, 160, 160))
def block(*sizes):
    return diffusion(*sizes)


@workload(small=(20, 200, 220), large=(20, 1500, 1700))
def maxwell(steps, *shape):
    """Three staggered fields, driven from one edge."""

    def step(fields, drive):
        ex, ey, hz = fields
        ey = ey.at[0].set(drive).at[1:].add(-0.5 * jnp.diff(hz, axis=0))
        ex = ex.at[:, 1:].add(-0.5 * jnp.diff(hz, axis=1))
        curl = jnp.diff(ex[:-1], axis=1) + jnp.diff(ey[:, :-1], axis=0)
        return (ex, ey, hz.at[:-1, :-1].add(-0.7 * curl)), None

    fields = [normal(*shape, seed=seed) for seed in range(3)]
    return lambda drive, *fields: lax.scan(step, fields, drive)[0], [normal(steps), *fields]


@workload(small=(500, 61), medium=(100, 201), large=(20, 2001))
def pressure(steps, n):
    """One grid, updated in place, with a rule for each wall."""

    def f(p, source):
        def step(_, p):
            p = p.at[1:-1, 1:-1].set(neighbours(p) / 4.1 - 0.01 * source[1:-1, 1:-1])
            p = p.at[:, -1].set(p[:, -2])
            p = p.at[0].set(p[1])
            return p.at[:, 0].set(p[:, 1]).at[-1].set(0)

        return lax.fori_loop(0, steps, step, p)

    return f, [normal(n, n), normal(n, n, seed=1)]


@workload(small=(100, 200), large=(20, 2000))
def waves(steps, n):
    """Two time levels, on a grid that is padded with zeros."""

    def f(now, speed):
        def step(_, levels):
            now, before = levels
            return 2 * now - before + 0.1 * speed * (neighbours(jnp.pad(now, 1)) - 4 * now), now

        return lax.fori_loop(0, steps, step, (now, now))

    return f, [normal(n, n), abs(normal(n, n, seed=1)) / 4]


@workload(small=(68, 68, 60), large=(260, 260, 160))
def limited_diffusion(*shape):
    """A Laplacian, limited fluxes of it, and their divergence, at each level of an atmosphere."""

    def f(x, weight):
        mid = x[1:-1, 1:-1]
        bend = 4 * mid - (x[2:, 1:-1] + x[:-2, 1:-1] + x[1:-1, 2:] + x[1:-1, :-2])

        def divergence(axis):
            flux = jnp.diff(bend, axis=axis)
            return jnp.diff(jnp.where(flux * jnp.diff(mid, axis=axis) > 0, 0, flux), axis=axis)

        return mid[1:-1, 1:-1] - weight * (divergence(0)[:, 1:-1] + divergence(1)[1:-1])

    return f, [normal(*shape), normal(shape[0] - 4, shape[1] - 4, shape[2], seed=1)]


@workload(small=(300,), large=(2500,))
def corners(n):
    """Gradients, their products, two blurs of each, and a response."""

    def f(image):
        def blurred(x):
            x = x[2:] + 2 * x[1:-1] + x[:-2]
            return x[:, 2:] + 2 * x[:, 1:-1] + x[:, :-2]

        dx, dy = (blurred(shifted(image, axis, 1) - shifted(image, axis, -1)) for axis in (0, 1))
        xx, xy, yy = map(blurred, (dx * dx, dx * dy, dy * dy))
        return xx * yy - xy * xy - 0.04 * (xx + yy) ** 2

    return f, [normal(n, n).astype(np.float32)]


def flow(steps, relaxations, n, is_channel):
    """Incompressible flow by projection: a driven lid, or a channel that wraps around."""
    h, dt, viscosity = 2 / (n - 1), 0.1 / n**2, 0.1
    middle = slice(1, -1)
    # For each strip of columns: itself, and its neighbours to the left and to the right.
    strips = [(middle, slice(None, -2), slice(2, None)), *[(-1, -2, 0), (0, -1, 1)] * is_channel]

    def around(x, strip):
        here, left, right = strip
        return x[middle, here], x[middle, left], x[middle, right], x[:-2, here], x[2:, here]

    def assigned(x, value):
        for strip in strips:
            x = x.at[middle, strip[0]].set(value(strip))
        return x

    def slopes(x, strip):
        _, left, right, below, above = around(x, strip)
        return (right - left) / (2 * h), (above - below) / (2 * h)

    def step(_, state):
        u, v, p = state

        def divergence(strip):
            (ux, uy), (vx, vy) = slopes(u, strip), slopes(v, strip)
            return (ux + vy) / dt - ux**2 - 2 * uy * vx - vy**2

        source = assigned(jnp.zeros_like(p), divergence)

        def relaxed(_, p):
            def mean(strip):
                _, left, right, below, above = around(p, strip)
                total = (left + right) * h**2 + (below + above) * h**2
                return total / (4 * h**2) - h**2 / 4 * source[middle, strip[0]]

            new = assigned(p, mean)
            if is_channel:
                return new.at[-1].set(new[-2]).at[0].set(new[1])
            new = new.at[:, -1].set(new[:, -2])
            new = new.at[0].set(new[1])
            return new.at[:, 0].set(new[:, 1]).at[-1].set(0)

        p = lax.fori_loop(0, relaxations, relaxed, p)

        def moved(x, axis):
            def value(strip):
                here, left, right, below, above = around(x, strip)
                carried = u[middle, strip[0]] * (here - left) + v[middle, strip[0]] * (here - below)
                spread = viscosity * dt / h**2 * (left + right + below + above - 4 * here)
                return here - dt / h * carried - dt * slopes(p, strip)[axis] + spread

            return assigned(x, value).at[0].set(0)

        return moved(u, 0).at[-1].set(1), moved(v, 1).at[-1].set(0), p

    return lambda *state: lax.fori_loop(0, steps, step, state), [np.zeros((n, n))] * 3


@workload(small=(25, 5, 61), medium=(10, 20, 201), large=(2, 20, 1201))
def cavity(*sizes):
    return flow(*sizes, is_channel=False)


@workload(small=(25, 5, 61), medium=(10, 20, 201), large=(2, 20, 1201))
def channel(*sizes):
    return flow(*sizes, is_channel=True)


@workload(small=(100, 128), large=(20, 1536))
def reaction(steps, n):
    """Two substances on a torus."""

    def bend(x):
        return sum(jnp.roll(x, by, axis) for axis in (0, 1) for by in (-1, 1)) - 4 * x

    def step(_, state):
        u, v = state
        made = u * v * v
        return u + 0.16 * bend(u) - made + 0.04 * (1 - u), v + 0.08 * bend(v) + made - 0.1 * v

    return lambda *state: lax.fori_loop(0, steps, step, state), [abs(normal(n, n)) / 6] * 2
