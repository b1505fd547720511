"""Decaying two-dimensional flow by finite volumes, stopped well before it turns chaotic."""

import json

import jax
import jax.numpy as jnp
from jax_cfd import base as cfd

grid = cfd.grids.Grid((192, 192), domain=((0, 2 * jnp.pi),) * 2)
velocity = cfd.initial_conditions.filtered_velocity_field(jax.random.PRNGKey(1), grid, 1.5)
dt = cfd.equations.stable_time_step(1.5, 0.5, 5e-3, grid)
step = cfd.equations.semi_implicit_navier_stokes(density=1.0, viscosity=5e-3, dt=dt, grid=grid)
final, frames = jax.jit(cfd.funcutils.trajectory(cfd.funcutils.repeated(step, 20), 30))(velocity)
kinetic = 0.5 * (frames[0].data ** 2 + frames[1].data ** 2).mean((1, 2))
enstrophy = (cfd.finite_differences.curl_2d(final).data ** 2).mean()
print(json.dumps([float(r) for r in (kinetic[0], kinetic[-1], enstrophy)]))
