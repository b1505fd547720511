"""Solves and differentiates a decay, then runs out of steps, which a callback reports."""

import diffrax
import equinox
import jax
import numpy as np
import pytest


def final(rate, max_steps=256):
    solution = diffrax.diffeqsolve(
        diffrax.ODETerm(lambda t, y, args: -rate * y),
        diffrax.Tsit5(),
        t0=0,
        t1=2,
        dt0=0.01,
        y0=1.0,
        stepsize_controller=diffrax.PIDController(rtol=1e-6, atol=1e-7),
        max_steps=max_steps,
    )
    return solution.ys[0]


value, slope = jax.value_and_grad(final)(0.5)
np.testing.assert_allclose([value, slope], [np.exp(-1), -2 * np.exp(-1)], rtol=1e-4)
with pytest.raises(equinox.EquinoxRuntimeError, match="maximum number of solver steps"):
    final(0.5, max_steps=2)
