"""Trains a small transformer to continue sequences of a random Markov chain."""

import json

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

STEPS = 650
WORDS, LENGTH, WIDTH, BATCH = 96, 64, 128, 16


class Model(nn.Module):
    @nn.compact
    def __call__(self, tokens):
        x = nn.Embed(WORDS, WIDTH)(tokens) + nn.Embed(LENGTH, WIDTH)(jnp.arange(LENGTH))
        for _ in range(3):
            attend = nn.MultiHeadDotProductAttention(num_heads=4)
            x += attend(nn.LayerNorm()(x), mask=nn.make_causal_mask(tokens))
            x += nn.Dense(WIDTH)(nn.gelu(nn.Dense(4 * WIDTH)(nn.LayerNorm()(x))))
        return nn.Dense(WORDS)(nn.LayerNorm()(x))


rng = np.random.default_rng(0)
successors = rng.integers(0, WORDS, (WORDS, 4))


def batch():
    tokens = [rng.integers(0, WORDS, BATCH)]
    for choices in rng.integers(0, 4, (LENGTH, BATCH)):
        tokens.append(successors[tokens[-1], choices])
    return np.stack(tokens, 1)


model, optimizer = Model(), optax.adamw(optax.cosine_decay_schedule(1e-3, STEPS))
params = model.init(jax.random.key(0), batch()[:, :-1])


def loss_of(params, tokens):
    logits = model.apply(params, tokens[:, :-1])
    return optax.softmax_cross_entropy_with_integer_labels(logits, tokens[:, 1:]).mean()


@jax.jit(donate_argnums=(0, 1))
def step(params, state, tokens):
    loss, gradients = jax.value_and_grad(loss_of)(params, tokens)
    updates, state = optimizer.update(gradients, state, params)
    return optax.apply_updates(params, updates), state, loss


state, losses = optimizer.init(params), []
for number in range(STEPS):
    params, state, loss = step(params, state, batch())
    losses.append(loss)
    if number % 50 == 0:
        print("step", number, "loss", loss)
print(json.dumps([float(losses[0]), float(np.mean(losses[-20:]))]))
