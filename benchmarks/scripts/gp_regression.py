"""A dense Gaussian process in f64: SciPy optimizes a jitted likelihood, then eager predictions."""

import json

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import minimize
from tinygp import GaussianProcess, kernels

jax.config.update("jax_enable_x64", True)

rng = np.random.default_rng(0)
t = np.sort(rng.uniform(0, 30, 1000))
flux = np.sin(t) + 0.5 * np.sin(0.3 * t) + 0.2 * rng.normal(size=t.size)


def process(logs):
    return GaussianProcess(
        jnp.exp(logs[0]) * kernels.Matern52(jnp.exp(logs[1])), t, diag=jnp.exp(logs[2])
    )


cost = jax.jit(jax.value_and_grad(lambda logs: -process(logs).log_probability(flux)))
fit = minimize(cost, np.array([0.0, 0.5, -2.0]), jac=True, method="L-BFGS-B")
posterior = process(fit.x).condition(flux, np.linspace(0, 30, 300)).gp
results = [
    fit.fun,
    np.exp(fit.x[1]),
    np.exp(fit.x[2]),
    jnp.abs(posterior.mean).mean(),
    posterior.variance.mean(),
]
print(json.dumps([float(r) for r in results]))
