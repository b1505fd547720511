"""A first look at a table of measurements: all eager, no jit, and every group has its own size."""

import json

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
raw = rng.normal(size=(3000, 12)) @ rng.normal(size=(12, 12)) + np.arange(12)
raw[rng.random(raw.shape) < 0.02] = np.nan
site = rng.integers(0, 4, 3000)
table = jnp.asarray(raw)

# Fill the gaps, clip outliers and standardize.
table = jnp.where(jnp.isnan(table), jnp.nanmedian(table, axis=0), table)
low, high = jnp.percentile(table, jnp.array([1.0, 99.0]), axis=0)
table = jnp.clip(table, low, high)
z = (table - table.mean(0)) / table.std(0)

# Principal components and a regression.
variances, axes = jnp.linalg.eigh(jnp.cov(z.T))
scores = z @ axes[:, -3:]
target = 2 * z[:, 0] - z[:, 3] + 0.3 * jax.random.normal(jax.random.key(0), (3000,))
design = jnp.concatenate([jnp.ones((3000, 1)), z[:, :6]], axis=1)
coefficients = jnp.linalg.lstsq(design, target)[0]
residual = target - design @ coefficients

# The same summaries for each site.
spreads = []
for s in range(4):
    rows = z[site == s]
    spreads.append(jnp.linalg.norm(rows - rows.mean(0), axis=1).mean())
    print(s, rows.shape, jnp.median(rows[:, 0]), jnp.corrcoef(rows[:, 0], rows[:, 1])[0, 1])

counts, _ = jnp.histogram(residual, bins=30)
smooth = jnp.convolve(counts.astype(float), jnp.ones(5) / 5, mode="same")
power = jnp.abs(jnp.fft.rfft(residual)) ** 2
worst = jnp.argsort(-jnp.abs(residual))[:10]
results = [
    variances[-1],
    coefficients[1],
    jnp.stack(spreads).mean(),
    smooth.max(),
    power.mean(),
    jnp.abs(residual[worst]).mean(),
    jnp.abs(scores).mean(),
]
print(json.dumps([float(r) for r in results]))
