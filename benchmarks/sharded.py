"""Times automatically sharded programs on the strict back end beside XLA:CPU. Prints Markdown.

    JAX_NUM_CPU_DEVICES=2 python benchmarks/sharded.py

The answers must agree. A time is the best of five rounds' medians, and the two take turns.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import hlox

ROUNDS = 5
ROUND_SECONDS = 0.1
#: A function of a state and of fixed arguments, which gives the next state, and those arguments.
Program = tuple[Callable[..., Any], tuple[Any, ...]]


def normal(*shape: int, by: P, scale: float = 1) -> jax.Array:
    values = np.random.default_rng(shape).normal(0, scale, shape).astype("f4")
    return jax.device_put(values, NamedSharding(Mesh(np.array(jax.devices()), ("i",)), by))


def descent(loss: Callable[..., Any]) -> Callable[..., Any]:
    def step(weights: Any, *data: Any) -> Any:
        return jax.tree.map(lambda w, g: w - 0.01 * g, weights, jax.grad(loss)(weights, *data))

    return step


def perceptron_loss(weights: Any, x: Any, y: Any) -> Any:
    for up, down in weights:
        normed = (x - x.mean(1, keepdims=True)) * lax.rsqrt(x.var(1, keepdims=True) + 1e-5)
        x = x + jax.nn.gelu(normed @ up) @ down
    return jnp.mean((x - y) ** 2)


def perceptron(rows: P, up: P, down: P) -> Program:
    layers = [
        (normal(128, 512, by=up, scale=0.1), normal(512, 128, by=down, scale=0.05))
        for _ in range(3)
    ]
    data = normal(1024, 128, by=rows), normal(1024, 128, by=rows, scale=2)
    return descent(perceptron_loss), (layers, *data)


def attention() -> Program:
    def loss(weights: Any, x: Any) -> Any:
        q, k, v = jnp.einsum("btd,sdhe->sbthe", x, weights)
        return jnp.mean(
            (jax.nn.dot_product_attention(q, k, v, is_causal=True).reshape(x.shape) - x) ** 2
        )

    return descent(loss), (
        normal(3, 128, 4, 32, by=P(), scale=0.1),
        normal(16, 128, 128, by=P("i")),
    )


def chains() -> Program:
    """Langevin chains for a logistic regression. They never communicate."""

    def sample(starts: Any, x: Any) -> Any:
        force = jax.grad(lambda w: jnp.sum(jax.nn.log_sigmoid(x @ w)) - w @ w / 2)

        def move(w: Any, key: Any) -> Any:
            return w + 1e-3 * force(w) + 0.045 * jax.random.normal(key, w.shape), None

        keys = jax.random.split(jax.random.key(0), (len(starts), 500))
        return jax.vmap(lambda w, keys: lax.scan(move, w, keys)[0])(starts, keys)

    return sample, (normal(8, 10, by=P("i")), normal(200, 10, by=P()))


def coupled_oscillators() -> Program:
    """Each trip has a sum over all devices."""

    def run(phases: Any, speeds: Any) -> Any:
        def move(_: Any, phases: Any) -> Any:
            sines, cosines = jnp.sin(phases), jnp.cos(phases)
            return phases + 0.01 * (speeds + sines.mean() * cosines - cosines.mean() * sines)

        return lax.fori_loop(0, 200, move, phases)

    return run, (normal(4096, by=P("i")), normal(4096, by=P("i"), scale=0.1))


def heat() -> Program:
    """Each trip exchanges the edges of the shards."""

    def move(_: Any, u: Any) -> Any:
        return 0.2 * (u + sum(jnp.roll(u, shift, axis) for shift in (1, -1) for axis in (0, 1)))

    return lambda u: lax.fori_loop(0, 50, move, u), (normal(512, 512, by=P("i")),)


PROGRAMS: dict[str, Callable[[], Program]] = {
    "data_parallel_step": lambda: perceptron(P("i"), P(), P()),
    "fully_sharded_step": lambda: perceptron(P("i"), P("i"), P("i")),
    "tensor_parallel_step": lambda: perceptron(P(), P(None, "i"), P("i")),
    "attention_step": attention,
    "chains": chains,
    "coupled_oscillators": coupled_oscillators,
    "heat": heat,
}


class Runner:
    def __init__(self, program: Program) -> None:
        function, (self.state, *self.fixed) = program
        shardings = jax.tree.map(lambda x: x.sharding, self.state)
        step = jax.jit(lambda *xs: function(*xs), donate_argnums=0, out_shardings=shardings)
        self.step = step.lower(self.state, *self.fixed).compile()  # For good, by today's compiler.
        self.call()

    def call(self) -> float:
        start = time.perf_counter()
        self.state = jax.block_until_ready(self.step(self.state, *self.fixed))
        return time.perf_counter() - start

    def median(self) -> float:
        times = [self.call()]
        while sum(times) < ROUND_SECONDS:
            times.append(self.call())
        return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", default="", help="only the programs with this in their name")
    wanted = parser.parse_args().k
    print(f"| On {jax.device_count()} devices | hlox, ms | XLA, ms | Speed-up |\n|{' --- |' * 4}")
    speedups = []
    for name, make in PROGRAMS.items():
        if wanted not in name:
            continue
        hlox.enable(strict=True)
        ours = Runner(make())
        hlox.disable()
        xlas = Runner(make())
        for got, expected in zip(*map(jax.tree.leaves, (ours.state, xlas.state)), strict=True):
            np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-4)
        rounds = [(ours.median(), xlas.median()) for _ in range(ROUNDS)]
        best = np.min(rounds, axis=0) * 1e3
        speedups.append(best[1] / best[0])
        print(f"| {name} | {best[0]:.2f} | {best[1]:.2f} | {speedups[-1]:.2f}x |", flush=True)
    mean, median = statistics.geometric_mean(speedups), statistics.median(speedups)
    print(f"\nGeometric mean {mean:.2f}x, median {median:.2f}x, worst {min(speedups):.2f}x")


if __name__ == "__main__":
    main()
