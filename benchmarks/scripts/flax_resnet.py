"""A small residual network in Linen: an eager `init`, a jitted step and an eager evaluation."""

import json

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

rng = np.random.default_rng(0)
labels = rng.integers(0, 10, 640)
images = (rng.normal(size=(640, 16, 16, 3)) + 0.5 * rng.normal(size=(10, 1, 1, 3))[labels]).astype(
    "f4"
)


class Network(nn.Module):
    @nn.compact
    def __call__(self, x, train):
        def norm(v):
            return nn.BatchNorm(use_running_average=not train, momentum=0.8)(v)

        for stride in (1, 2):
            x = nn.Conv(16, (3, 3), strides=stride)(x)
            x = x + nn.Conv(16, (3, 3))(nn.relu(norm(x)))
        return nn.Dense(10)(nn.relu(x).mean((1, 2)))


network = Network()
variables = network.init(jax.random.key(0), images[:1], train=False)
params, stats = variables["params"], variables["batch_stats"]
optimizer = optax.sgd(0.01, momentum=0.9)
state = optimizer.init(params)


def entropy(logits, y):
    return optax.softmax_cross_entropy_with_integer_labels(logits, y).mean()


@jax.jit
def improve(params, stats, state, x, y):
    def misfit(params):
        logits, new = network.apply(
            {"params": params, "batch_stats": stats}, x, True, mutable="batch_stats"
        )
        return entropy(logits, y), new["batch_stats"]

    (loss, stats), gradient = jax.value_and_grad(misfit, has_aux=True)(params)
    updates, state = optimizer.update(gradient, state)
    return optax.apply_updates(params, updates), stats, state, loss


history = []
for step in range(40):
    rows = slice(step % 8 * 64, step % 8 * 64 + 64)
    params, stats, state, loss = improve(params, stats, state, images[rows], labels[rows])
    history.append(loss)
held_out = entropy(
    network.apply({"params": params, "batch_stats": stats}, images[512:], False), labels[512:]
)
print(json.dumps([float(history[0]), float(jnp.stack(history).mean()), float(held_out)]))
