"""The gradients of small models, and pieces of statistics, in plain JAX."""

import itertools
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

Workload = tuple[Callable[..., Any], list[Any]]
WORKLOADS: dict[str, tuple[str, Callable[[], Workload]]] = {}
CHANNELS_LAST = "NHWC", "HWIO", "NHWC"


def workload(build: Callable[[], Workload]) -> Callable[[], Workload]:
    WORKLOADS[build.__name__] = "learning", build
    return build


def normal(*dims: int) -> Any:
    return np.random.default_rng(dims).standard_normal(dims, np.float32)


def layers(*widths: int) -> list[Any]:
    return [normal(m, n) / m**0.5 for m, n in itertools.pairwise(widths)]


def through(weights: Any, x: Any) -> Any:
    for w in weights[:-1]:
        x = jnp.tanh(x @ w)
    return x @ weights[-1]


def descent(loss: Callable[[Any, Any], Any], weights: list[Any], x: Any) -> Workload:
    def step(x: Any, *weights: Any) -> Any:
        gradients = jax.grad(loss)(weights, x)
        return [w - 0.01 * g for w, g in zip(weights, gradients, strict=True)]

    return step, [x, *weights]


@workload
def small_batch_step() -> Workload:
    def loss(weights: Any, x: Any) -> Any:
        return jnp.mean((through(weights, x) - x) ** 2)

    return descent(loss, layers(784, 512, 512, 784), normal(32, 784))


@workload
def physics_informed_step() -> Workload:
    def loss(weights: Any, points: Any) -> Any:
        curvature = jax.hessian(lambda point: through(weights, point)[0])
        return jnp.mean(jax.vmap(lambda point: jnp.trace(curvature(point)))(points) ** 2)

    return descent(loss, layers(2, 64, 64, 1), normal(2000, 2))


@workload
def group_norm_step() -> Workload:
    def loss(kernels: Any, x: Any) -> Any:
        for kernel in kernels:
            x = lax.conv_general_dilated(x, kernel, (1, 1), "SAME", None, None, CHANNELS_LAST)
            groups = jax.nn.standardize(x.reshape(*x.shape[:3], 4, -1), (1, 2, 4))
            x = jax.nn.swish(groups.reshape(x.shape))
        return jnp.mean(x**2)

    return descent(loss, [normal(3, 3, 1, 16), normal(3, 3, 16, 16)], normal(16, 32, 32, 1))


@workload
def features_first_gradient() -> Workload:
    def loss(kernels: Any, x: Any) -> Any:
        return jnp.mean(lax.conv(x, kernels[0], (1, 1), "SAME") ** 2)

    return descent(loss, [normal(256, 256, 3, 3) / 48], normal(4, 256, 8, 8))


@workload
def many_small_layers() -> Workload:
    return lambda x, *weights: through(weights, x), [normal(2, 256), *layers(*[256] * 201)]


@workload
def logistic_gradient() -> Workload:
    slopes, x = normal(24) / 5, normal(30_000, 24)
    return jax.grad(lambda slopes, x: jax.nn.log_sigmoid(x @ slopes).mean()), [slopes, x]


@workload
def covariance() -> Workload:
    return lambda x: jnp.cov(x.T), [normal(4000, 512)]


@workload
def ridge_regression() -> Workload:
    def fit(x: Any, y: Any) -> Any:
        return jnp.linalg.solve(x.T @ x + jnp.eye(400, dtype=x.dtype), x.T @ y)

    return fit, [normal(3000, 400), normal(3000)]
