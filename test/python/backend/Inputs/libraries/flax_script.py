"""Trains a classifier with dropout, batch norm and Adam."""

import numpy as np
import optax
from flax import nnx

rngs = nnx.Rngs(0)
model = nnx.Sequential(
    nnx.Linear(2, 32, rngs=rngs),
    nnx.BatchNorm(32, momentum=0.9, rngs=rngs),
    nnx.gelu,
    nnx.Dropout(0.1, rngs=rngs),
    nnx.Linear(32, 2, rngs=rngs),
)
optimizer = nnx.Optimizer(model, optax.adam(0.02), wrt=nnx.Param)
points = np.random.default_rng(0).normal(size=(257, 2)).astype(np.float32)
labels = (points.prod(1) > 0).astype(np.int32)


@nnx.jit
def step(model, optimizer):
    def loss(model):
        return optax.softmax_cross_entropy_with_integer_labels(model(points), labels).mean()

    optimizer.update(model, nnx.grad(loss)(model))


for _ in range(200):
    step(model, optimizer)
model.eval()
assert (model(points).argmax(1) == labels).mean() > 0.95
