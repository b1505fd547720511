"""Fits a small network on two processes, each with half of the data, sharded automatically.

    JAX_PLATFORMS=hlox python examples/two_processes_automatic.py

The twin of two_processes.py. Its step is written for one device: JAX's partitioner follows the
shardings of the arrays, and adds the sums over Gloo. hlox runs what lies between them.
With no arguments it starts both processes here. For two machines, run one on each:

    JAX_PLATFORMS=hlox python examples/two_processes_automatic.py HOST_OF_RANK_0:PORT RANK
"""

import socket
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

PROCESSES, ROWS, WIDTH, STEPS, RATE = 2, 512, 64, 200, 0.1


def loss(weights, x, y):
    first, second = weights
    return jnp.mean((jnp.tanh(x @ first) @ second - y) ** 2)


def train(coordinator, rank):
    jax.distributed.initialize(
        coordinator,
        PROCESSES,
        rank,
        coordinator_bind_address=coordinator,
        cluster_detection_method="deactivate",
    )
    mesh = jax.make_mesh((jax.device_count(),), ("data",), (AxisType.Auto,))

    @jax.jit(donate_argnums=0)
    def step(weights, x, y):
        value, gradients = jax.value_and_grad(loss)(weights, x, y)
        return [w - RATE * g for w, g in zip(weights, gradients, strict=True)], value

    def put(local, spec):
        return jax.make_array_from_process_local_data(NamedSharding(mesh, spec), np.float32(local))

    common, own = np.random.default_rng(0), np.random.default_rng(1 + rank)
    weights = [put(common.normal(0, 0.2, dims), P()) for dims in [(8, WIDTH), (WIDTH, 1)]]
    rows = own.normal(size=(ROWS, 8))
    x, y = put(rows, P("data")), put(np.sin(rows[:, :1]) - rows[:, 1:2], P("data"))
    for number in range(STEPS + 1):
        weights, value = step(weights, x, y)
        value = float(value)
        if rank == 0 and number % 50 == 0:
            print(f"step {number}: loss {value:.6f}")


def start_both():
    with socket.create_server(("127.0.0.1", 0)) as free:
        coordinator = f"127.0.0.1:{free.getsockname()[1]}"
    commands = [[sys.executable, __file__, coordinator, str(rank)] for rank in range(PROCESSES)]
    children = list(map(subprocess.Popen, commands))
    return any([child.wait() for child in children])


if __name__ == "__main__":
    sys.exit(train(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else start_both())
