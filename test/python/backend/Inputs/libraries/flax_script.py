"""Trains a classifier with dropout, layer norm and Adam, donating its state."""

import jax
import numpy as np
import optax
from flax import linen
from flax.training.train_state import TrainState


class Classifier(linen.Module):
    @linen.compact
    def __call__(self, x, *, training):
        x = linen.gelu(linen.LayerNorm()(linen.Dense(32)(x)))
        return linen.Dense(2)(linen.Dropout(0.1, deterministic=not training)(x))


points = np.random.default_rng(0).normal(size=(257, 2)).astype(np.float32)
labels = (points.prod(1) > 0).astype(np.int32)
model, key = Classifier(), jax.random.key(0)
parameters = model.init(key, points, training=False)
state = TrainState.create(apply_fn=model.apply, params=parameters, tx=optax.adam(0.02))


@jax.jit(donate_argnums=0)
def step(state):
    def loss(parameters):
        rngs = {"dropout": jax.random.fold_in(key, state.step)}
        logits = state.apply_fn(parameters, points, training=True, rngs=rngs)
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()

    return state.apply_gradients(grads=jax.grad(loss)(state.params))


for _ in range(200):
    state = step(state)
assert (model.apply(state.params, points, training=False).argmax(1) == labels).mean() > 0.95
