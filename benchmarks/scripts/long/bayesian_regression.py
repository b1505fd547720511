"""Samples the posterior of a logistic regression with an effect for each group, by NUTS."""

import json

import jax
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS

STEPS = 16_000
ROWS, FEATURES, GROUPS = 30_000, 24, 60

rng = np.random.default_rng(0)
x, group = rng.normal(size=(ROWS, FEATURES)).astype("f4"), rng.integers(0, GROUPS, ROWS)
odds = x @ np.linspace(-1, 1, FEATURES) + rng.normal(size=GROUPS)[group]
outcome = rng.random(ROWS) < 1 / (1 + np.exp(-odds))


def model(x, group, outcome):
    slopes = numpyro.sample("slopes", dist.Normal().expand([FEATURES]))
    spread = numpyro.sample("spread", dist.HalfNormal())
    effects = numpyro.sample("effects", dist.Normal(0, spread).expand([GROUPS]))
    numpyro.sample("outcome", dist.Bernoulli(logits=x @ slopes + effects[group]), obs=outcome)


sampler = MCMC(NUTS(model), num_warmup=STEPS // 4, num_samples=STEPS, progress_bar=False)
sampler.run(jax.random.key(0), x, group, outcome)
samples = sampler.get_samples()
slopes = samples["slopes"].mean(0)
print(json.dumps([float(r) for r in (slopes[0], slopes[-1], samples["spread"].mean())]))
