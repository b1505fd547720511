"""Steady flow past a cylinder on a D2Q9 lattice, with a measurement every hundred steps."""

import json

import jax
import jax.numpy as jnp
import numpy as np

STEPS = 28_000
LENGTH, HEIGHT, SPEED, RELAXATION = 512, 192, 0.04, 1.4
MOVES = np.array([(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)])
WEIGHTS = np.float32([1, 4, 1, 4, 16, 4, 1, 4, 1]) / 36

x, y = jnp.meshgrid(jnp.arange(LENGTH), jnp.arange(HEIGHT), indexing="ij")
solid = (x - LENGTH // 4) ** 2 + (y - HEIGHT // 2) ** 2 < (HEIGHT // 12) ** 2


def equilibrium(density, velocity):
    along = 3 * jnp.einsum("qd,dxy->qxy", MOVES.astype("f4"), velocity)
    return (
        density * WEIGHTS[:, None, None] * (1 + along + along**2 / 2 - 1.5 * (velocity**2).sum(0))
    )


def moments(f):
    density = f.sum(0)
    return density, jnp.einsum("qd,qxy->dxy", MOVES.astype("f4"), f) / density


inflow = equilibrium(1.0, jnp.stack([jnp.full(x.shape, SPEED), jnp.zeros(x.shape)]))


def step(_, f):
    collided = jnp.where(solid, f[::-1], f + RELAXATION * (equilibrium(*moments(f)) - f))
    moved = jnp.stack([jnp.roll(g, move, (0, 1)) for g, move in zip(collided, MOVES, strict=True)])
    return moved.at[:, 0].set(inflow[:, 0]).at[:, -1].set(moved[:, -2])


advance = jax.jit(lambda f: jax.lax.fori_loop(0, 100, step, f), donate_argnums=0)
f, energies = inflow.copy(), []
for _ in range(STEPS // 100):
    f = advance(f)
    density, velocity = moments(f)
    energies.append(float((density * (velocity**2).sum(0)).mean()))
print(json.dumps([energies[0], energies[-1], float(velocity[0].max())]))
