"""An LSTM that reads off the frequency of a noisy wave. Batches are cut eagerly from JAX arrays."""

import json

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax

keys = jax.random.split(jax.random.key(0), 5)
frequency = jax.random.uniform(keys[0], (4096, 1), minval=0.5, maxval=2.0)
phase = jax.random.uniform(keys[1], (4096, 1), maxval=6.28)
waves = jnp.sin(frequency * jnp.linspace(0, 6, 24) + phase) + 0.1 * jax.random.normal(
    keys[2], (4096, 24)
)


class Reader(eqx.Module):
    cell: eqx.nn.LSTMCell
    head: eqx.nn.Linear

    def __call__(self, wave):
        empty = jnp.zeros(self.cell.hidden_size)
        (h, _), _ = jax.lax.scan(lambda s, v: (self.cell(v[None], s), None), (empty, empty), wave)
        return self.head(h)


reader = Reader(eqx.nn.LSTMCell(1, 32, key=keys[3]), eqx.nn.Linear(32, 1, key=keys[4]))
optimizer = optax.adam(1e-3)
state = optimizer.init(eqx.filter(reader, eqx.is_array))


def misfit(reader, x, y):
    return jnp.mean((jax.vmap(reader)(x) - y) ** 2)


@eqx.filter_jit
def improve(reader, state, x, y):
    loss, gradient = eqx.filter_value_and_grad(misfit)(reader, x, y)
    updates, state = optimizer.update(gradient, state)
    return eqx.apply_updates(reader, updates), state, loss


rng, history = np.random.default_rng(0), []
for _ in range(300):
    rows = rng.integers(0, 4096, 64)
    reader, state, loss = improve(reader, state, waves[rows], frequency[rows])
    history.append(loss.item())
print(
    json.dumps([history[0], float(np.mean(history[-50:])), float(misfit(reader, waves, frequency))])
)
