"""Two parallel chains of NUTS on a model whose posterior is known."""

import jax
import numpy as np
import numpyro
from numpyro import distributions
from numpyro.infer import MCMC, NUTS

numpyro.set_host_device_count(2)
observed = np.random.default_rng(0).normal(3, 1, 24)


def model():
    mean = numpyro.sample("mean", distributions.Normal(0, 1))
    numpyro.sample("observed", distributions.Normal(mean, 1), obs=observed)


mcmc = MCMC(NUTS(model), num_warmup=300, num_samples=1000, num_chains=2, chain_method="parallel")
mcmc.run(jax.random.key(0))
mcmc.print_summary()
samples = mcmc.get_samples()["mean"]
assert mcmc.chain_method == "parallel" and samples.shape == (2000,)
np.testing.assert_allclose([samples.mean(), samples.std()], [observed.sum() / 25, 0.2], atol=0.03)
