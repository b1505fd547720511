"""Times programs with bounded axes beside static builds of the same sizes.

Each is called from Python, and with --exported through the function of its C library.
"""

import argparse
import ctypes
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import hlox
from hlox import Op, lib, ops

Call = Callable[[], Any]


class Workload(NamedTuple):
    body: Callable[[Op], Op]
    bounds: tuple[int, ...]
    #: The static axes, which follow the bounded ones.
    rest: tuple[int, ...]
    sizes: list[tuple[int, ...]]

    def build(self, sizes: list[str]) -> hlox.Computation:
        b = hlox.Builder("timed")
        shape = ",".join([*sizes, *map(str, self.rest)])
        return b.build(self.body(b.parameter(0, f"f32[{shape}]")))


def normal(*shape: int) -> NDArray[np.float32]:
    return np.random.default_rng(shape).standard_normal(shape, np.float32) / shape[0] ** 0.5


def dense(x: Op, width: int) -> Op:
    axes = "abc"[: x.shape.rank - 1]
    return lib.einsum(f"{axes}i,io->{axes}o", x, normal(x.shape.dims[-1], width))


def softmax(x: Op) -> Op:
    *others, last = range(x.shape.rank)
    powers = ops.exp(ops.sub(x, lib.reduce_max(x, last), others))
    return ops.div(powers, lib.reduce_sum(powers, last), others)


def mlp(x: Op) -> Op:
    return dense(ops.max(dense(x, 1024), 0), x.shape.dims[-1])


def attention(x: Op) -> Op:
    shares = softmax(lib.einsum("bqd,bkd->bqk", dense(x, x.shape.dims[-1]), x))
    return lib.einsum("bqk,bkd->bqd", shares, x)


def convolutions(x: Op) -> Op:
    for width in (32, 48):
        kernel = normal(width, x.shape.dims[1], 3, 3)
        x = ops.max(ops.conv(x, x.builder.constant(kernel), [1, 1], "SAME"), 0)
    return x


def recurrence(x: Op) -> Op:
    def step(row: Op, state: Op) -> list[Op]:
        return [ops.tanh(row + dense(state, row.shape.dims[0]))] * 2

    return ops.scan(x, np.zeros(x.shape.dims[1], "f4"), step)[0]


ROWS = [(1,), (13,), (100,), (700,), (4096,)]
WORKLOADS = {
    "mlp": Workload(mlp, (4096,), (256,), ROWS),
    "softmax": Workload(softmax, (4096,), (1000,), ROWS),
    "column_sums": Workload(lambda x: lib.reduce_sum(x * x, 0), (4096,), (512,), ROWS),
    "recurrence": Workload(recurrence, (4096,), (128,), ROWS),
    "convolutions": Workload(convolutions, (32,), (16, 28, 28), [(1,), (5,), (32,)]),
    "attention": Workload(attention, (8, 512), (128,), [(1, 12), (1, 130), (3, 50), (8, 512)]),
}


def exported(computation: hlox.Computation, threads: int) -> Callable[[NDArray[Any]], Call]:
    """The caller owns the buffers, which it lays out at their bounds."""
    with tempfile.TemporaryDirectory() as folder:
        hlox.export(computation, folder, name="timed", threads=threads)
        function = ctypes.CDLL(f"{folder}/libtimed.so").timed
        header = Path(folder, "timed.h").read_text()
    workspace_bytes = int(header.split("#define TIMED_WORKSPACE_BYTES")[1].split()[0].rstrip("uU"))
    (parameter,), result = computation.parameter_shapes, computation.result_shape

    def bind(x: NDArray[Any]) -> Call:
        given, made = hlox.Literal.zeros(parameter), hlox.Literal.zeros(result)
        given[tuple(map(slice, x.shape))] = x
        sizes = [np.zeros(1, np.int32) for _ in result.dynamic_axes]
        buffers = [given.data, made.data, *sizes, np.zeros(workspace_bytes, np.uint8)]
        first, *others = (array.ctypes.data_as(ctypes.c_void_p) for array in buffers)
        return partial(function, first, *(x.shape[a] for a in parameter.dynamic_axes), *others)

    return bind


def median_seconds(calls: list[Call], seconds: float) -> list[float]:
    """The calls take turns, so that a busy spell hits them all."""
    samples: list[list[float]] = [[] for _ in calls]
    for _ in range(5):
        for call, own in zip(calls, samples, strict=True):
            time.sleep(0.01)  # Until the last library's workers stop spinning.
            call()
            end = time.perf_counter() + seconds / 5
            while (start := time.perf_counter()) < end:
                call()
                own.append(time.perf_counter() - start)
    return list(map(statistics.median, samples))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-k", nargs="+", choices=WORKLOADS, default=WORKLOADS, metavar="NAME")
    parser.add_argument("--exported", action="store_true")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=0.15, help="for each build at each size")
    arguments = parser.parse_args()

    def prepared(computation: hlox.Computation) -> Callable[[NDArray[Any]], Call]:
        if arguments.exported:
            return exported(computation, arguments.threads)
        return partial(partial, hlox.compile(computation, threads=arguments.threads))

    print(f"{'':14}{'size':>8}{'static, us':>12}{'bounded, us':>13}{'ratio':>7}")
    for name in arguments.k:
        workload = WORKLOADS[name]
        bounded = prepared(workload.build([f"<={bound}" for bound in workload.bounds]))
        for sizes in workload.sizes:
            x, texts = normal(*sizes, *workload.rest), list(map(str, sizes))
            calls = [prepared(workload.build(texts))(x), bounded(x)]
            static, own = (1e6 * each for each in median_seconds(calls, arguments.seconds))
            print(f"{name:14}{'x'.join(texts):>8}{static:12.1f}{own:13.1f}{own / static:7.2f}")


if __name__ == "__main__":
    main()
