"""A variational autoencoder in plain JAX, with each epoch as one compiled loop of small batches."""

import json

import jax
import jax.numpy as jnp
import numpy as np

rng = np.random.default_rng(0)
pixels = jnp.asarray(rng.normal(size=(6400, 6)) @ rng.normal(size=(6, 784)) > 1, jnp.float32)


def stack(key, *widths):
    keys = jax.random.split(key, len(widths) - 1)
    return [
        (jax.random.normal(k, (m, n)) / m**0.5, jnp.zeros(n))
        for k, m, n in zip(keys, widths, widths[1:], strict=False)
    ]


def through(layers, h):
    for w, b in layers[:-1]:
        h = jax.nn.relu(h @ w + b)
    return h @ layers[-1][0] + layers[-1][1]


def bound(params, key, x):
    mean, log_variance = jnp.split(through(params[0], x), 2, axis=1)
    logits = through(
        params[1], mean + jnp.exp(log_variance / 2) * jax.random.normal(key, mean.shape)
    )
    divergence = 0.5 * jnp.sum(mean**2 + jnp.exp(log_variance) - log_variance - 1)
    return (jnp.sum(jax.nn.softplus(logits) - x * logits) + divergence) / len(x)


@jax.jit
def epoch(params, velocity, key, pixels):
    def step(carry, item):
        params, velocity = carry
        loss, gradient = jax.value_and_grad(bound)(params, *item)
        velocity = jax.tree.map(lambda v, g: 0.9 * v + g, velocity, gradient)
        return (jax.tree.map(lambda p, v: p - 5e-5 * v, params, velocity), velocity), loss

    carry, losses = jax.lax.scan(
        step, (params, velocity), (jax.random.split(key, 200), pixels.reshape(200, 32, 784))
    )
    return *carry, losses.mean()


params = stack(jax.random.key(0), 784, 512, 512, 16), stack(jax.random.key(1), 8, 512, 512, 784)
velocity, history = jax.tree.map(jnp.zeros_like, params), []
for n in range(2):
    params, velocity, loss = epoch(params, velocity, jax.random.key(10 + n), pixels)
    history.append(float(loss))
print(json.dumps(history))
