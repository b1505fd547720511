"""Batch inference on a Dask cluster: compile once, and send the executable to the workers.

    pip install ".[examples-dask]"
    python examples/dask_inference.py

A worker whose CPU differs from this machine's compiles its own code when the executable arrives.
"""

import numpy as np
from dask.distributed import Client, LocalCluster

import hlox
from hlox import ops

BATCHES, BATCH_SIZE, FEATURES, HIDDEN, CLASSES = 8, 256, 64, 128, 10
WORKERS = 2


def classifier(first: np.ndarray, second: np.ndarray) -> hlox.Computation:
    builder = hlox.Builder("classifier")
    x = builder.parameter(0, f"f32[{BATCH_SIZE},{FEATURES}]", "x")
    hidden = ops.tanh(ops.dot(x, builder.constant(first)))
    return builder.build(ops.dot(hidden, builder.constant(second)))


def predict(batch: np.ndarray, model: hlox.Executable) -> np.ndarray:
    return model(batch)


def main() -> None:
    rng = np.random.default_rng(0)
    first = rng.standard_normal((FEATURES, HIDDEN), np.float32) / 8
    second = rng.standard_normal((HIDDEN, CLASSES), np.float32) / 8
    batches = rng.standard_normal((BATCHES, BATCH_SIZE, FEATURES), np.float32)
    # Dask supplies the parallelism, so each call keeps to one thread.
    model = hlox.compile(classifier(first, second), threads=1)

    cluster = LocalCluster(
        n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        shared = client.scatter(model, broadcast=True)
        scores = client.gather(client.map(predict, list(batches), model=shared))

    np.testing.assert_allclose(scores, np.tanh(batches @ first) @ second, atol=1e-4)
    print(f"{BATCHES} batches on {WORKERS} workers match NumPy")


if __name__ == "__main__":
    main()
