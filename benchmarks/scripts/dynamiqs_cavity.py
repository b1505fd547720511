"""A driven, damped, anharmonic cavity: one master equation, then a sweep of the detuning."""

import json

import dynamiqs as dq
import jax.numpy as jnp

levels = 24
a = dq.destroy(levels)
number = a.dag() @ a
rest = 0.1 * a.dag() @ number @ a + 1.2 * (a + a.dag())
times = jnp.linspace(0, 8, 81)
dq.set_progress_meter(False)

single = dq.mesolve(rest, [0.9 * a], dq.coherent(levels, 1.0), times, exp_ops=[number])
detunings = jnp.linspace(-2, 2, 15)
sweep = dq.mesolve(
    rest + detunings[:, None, None] * number, [0.9 * a], dq.fock(levels, 0), times, exp_ops=[number]
)
photons = sweep.expects[:, 0, -1].real
results = [single.expects[0, -1].real, dq.purity(single.states[-1]), photons.max(), photons.mean()]
print(json.dumps([float(r) for r in results]))
