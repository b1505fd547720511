"""Varying intercepts by NUTS, then a summary and posterior predictions."""

import json

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS, Predictive

rng = np.random.default_rng(1)
county = rng.integers(0, 20, 800)
floor = rng.normal(size=800)
level = rng.normal(10, 1, 20)[county] + 3 * floor + rng.normal(0, 0.7, 800)


def model(county, floor, level=None):
    mean = numpyro.sample("mean", dist.Normal(0, 20))
    spread = numpyro.sample("spread", dist.HalfCauchy(2))
    with numpyro.plate("counties", 20):
        intercept = numpyro.sample("intercept", dist.Normal(mean, spread))
    slope = numpyro.sample("slope", dist.Normal(0, 5))
    noise = numpyro.sample("noise", dist.Exponential(1))
    numpyro.sample("level", dist.Normal(intercept[county] + slope * floor, noise), obs=level)


mcmc = MCMC(NUTS(model), num_warmup=500, num_samples=1500, progress_bar=False)
mcmc.run(jax.random.key(0), county, floor, level)
mcmc.print_summary()
draws = mcmc.get_samples()
predicted = Predictive(model, draws)(jax.random.key(1), county, floor)["level"]
band = jnp.percentile(predicted, jnp.array([5.0, 95.0]), axis=0)
results = [
    draws["mean"].mean(),
    draws["slope"].mean(),
    draws["noise"].mean(),
    (band[1] - band[0]).mean(),
]
print(json.dumps([float(r) for r in results]))
