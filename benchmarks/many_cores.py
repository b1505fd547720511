"""Replays programs on simulated machines of many cores, and names the kernels that limit them.

A program is compiled for each machine's threads, and run on one core with simulated_pool.c as its
pool and its clock. So the plan and the time of each task are real, and only who runs a task is not.
Work that would run side by side runs in turn, since its kernels are timed.
The same code for one and two threads also runs on real ones, as a check. Needs a C compiler.
"""

import argparse
import ctypes
import os
import pickle
import runpy
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

# LAPACK's own threads cannot be simulated, and Equinox's checks would need JAX's back end.
os.environ.update(OPENBLAS_NUM_THREADS="1", EQX_ON_ERROR="nan")

import numpy as np

import hlox
from hlox._debugging.profiles import main_ops
from hlox._runtime import linking, shared
from hlox._runtime.executable import _Request
from hlox._runtime.program import build
from hlox._runtime.runner import Runner
from hlox_lowering.report import KernelInfo

HERE = Path(__file__).parent
#: The bytes in a second that all cores together get from beyond their own caches.
BANDWIDTH = {1: 40e9, 2: 40e9, 16: 100e9, 64: 300e9, 192: 600e9}
CACHE_BYTES_PER_CORE = 1 << 20
#: What a launch takes, for each doubling of its threads.
LAUNCH_SECONDS = 1e-6
REAL_THREADS = (1, 2)
#: `--narrow` lists the kernels that take so long on one core, and have under half of the threads.
LONG_SECONDS = 1e-3


class Timing(NamedTuple):
    kernel: KernelInfo
    seconds: float
    calls: int
    is_bound_by_memory: bool


@dataclass(frozen=True)
class Replay:
    seconds: float
    kernels: list[Timing]

    def limits(self, count: int = 2) -> str:
        """The kernels that take the most time, with their shares and their threads."""
        shares: Counter[str] = Counter()
        for kernel, seconds, _, is_bound in self.kernels:
            why = "memory" if is_bound else "" if kernel.kind == "call" else f"{kernel.threads}t"
            shares[f"{kernel.name} {why}".strip()] += seconds / self.seconds
        return ", ".join(f"{name} {share:.0%}" for name, share in shares.most_common(count))


class Simulator:
    """From its making, all code that this process loads is linked against the simulated pool."""

    def __init__(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source, path = HERE / "simulated_pool.c", Path(folder, "pool.so")
            subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", path, "-lm"], check=True)
            self.library = library = ctypes.CDLL(str(path))
        library.simulated_now.restype = library.measure_reading.restype = ctypes.c_double
        self.cores = ctypes.c_int64.in_dll(library, "cores")
        ctypes.c_void_p.in_dll(library, "real_pool").value = shared.parallel_address()
        ctypes.c_double.in_dll(library, "launch_cost").value = LAUNCH_SECONDS * 1e9
        reading = min(library.measure_reading(ctypes.c_int64(1000)) for _ in range(20))
        ctypes.c_double.in_dll(library, "reading_cost").value = reading
        pool, clock = (
            ctypes.cast(x, ctypes.c_void_p).value
            for x in (library.simulated_pool, library.simulated_clock)
        )
        load = linking.LoadedObject
        shared.parallel_address = lambda: pool
        linking.LoadedObject = lambda code, names: load(code, {**names, "clock_gettime": clock})


class Compiled:
    """A program for so many threads, with a timer on each kernel."""

    def __init__(self, computation: hlox.Computation, inputs: list[Any], threads: int) -> None:
        options = _Request(threads, optimize=True, target_cpu=None, cache=True).options(computation)
        program = build(computation, replace(options, profile=True), True)
        shapes = computation.parameter_shapes, computation.result_shape
        self.runner = Runner(program, *shapes, computation._callbacks)
        self.kernels, self.inputs = program.code.kernels, inputs

    def best(self, now: Callable[[], float], repeats: int) -> tuple[float, list[list[int]]]:
        """The seconds and the counters of the fastest call, after one that warms up."""
        self.runner.row_major(self.inputs)
        counters = self.runner.entry.workspaces[0][: 16 * len(self.kernels)].view(np.int64)
        calls = []
        for _ in range(repeats):
            counters[:], start = 0, now()
            self.runner.row_major(self.inputs)
            calls.append(((now() - start) * 1e-9, counters.reshape(-1, 2).tolist()))
        return min(calls)

    def real_seconds(self, simulator: Simulator, repeats: int) -> float:
        simulator.cores.value = 0
        return self.best(time.perf_counter_ns, repeats)[0]

    def replay(self, simulator: Simulator, cores: int, repeats: int) -> Replay:
        simulator.cores.value = cores
        total, counters = self.best(simulator.library.simulated_now, repeats)
        timings = []
        for kernel, (nanoseconds, calls) in zip(self.kernels, counters, strict=True):
            far_bytes = kernel.bytes - CACHE_BYTES_PER_CORE * kernel.threads
            wait = max(0, calls * far_bytes / BANDWIDTH[cores] - nanoseconds * 1e-9)
            wait *= min(cores, kernel.threads) > 1  # One core's waits are in what was measured.
            timings.append(Timing(kernel, nanoseconds * 1e-9 + wait, calls, wait > 0))
            total += wait
        return Replay(total, timings)


def programs(options: argparse.Namespace) -> Iterator[tuple[str, hlox.Computation, list[Any]]]:
    for path in options.workloads:
        for name, (group, make) in runpy.run_path(str(path))["WORKLOADS"].items():
            if not any(word in name or word == group for word in options.k.split(",")):
                continue
            kept = options.keep / f"{path.stem}.{name}.pickle"
            if not kept.exists():
                function, inputs = make()
                traced = hlox.jit(function).computation(*inputs), list(map(np.asarray, inputs))
                kept.write_bytes(pickle.dumps(traced))
            yield name, *pickle.loads(kept.read_bytes())


def list_narrow(simulator: Simulator, options: argparse.Namespace) -> None:
    cores = options.cores[-1]
    print(f"| Program | Kernel | Threads of {cores} | On one core, ms | Ops |")
    print("| --- | --- | --: | --: | --- |")
    for name, computation, inputs in programs(options):
        replay = Compiled(computation, inputs, cores).replay(simulator, 1, options.repeats)
        for kernel, seconds, calls, _ in replay.kernels:
            if seconds > LONG_SECONDS * calls and 2 * kernel.threads < cores:
                each, ops = 1e3 * seconds / calls, "; ".join(main_ops(kernel))[:60]
                print(f"| {name} | {kernel.name} | {kernel.threads} | {each:.3g} | {ops} |")


def tabulate(simulator: Simulator, options: argparse.Namespace) -> None:
    cores, repeats = options.cores, options.repeats
    heads = ["1 real, ms", "1 simulated, ms", "2 real", *(f"{n} simulated" for n in (2, *cores))]
    print(f"| Program | {' | '.join(heads)} | Limited on {cores[-1]} by |")
    print(f"| --- |{' --: |' * len(heads)} --- |")
    gains, errors = [], []
    for name, computation, inputs in programs(options):
        real, replays = [], []
        for threads in (*REAL_THREADS, *cores):
            compiled = Compiled(computation, inputs, threads)
            replays.append(compiled.replay(simulator, threads, repeats))
            if threads in REAL_THREADS:
                real.append(compiled.real_seconds(simulator, repeats))
        one = replays[0].seconds
        gains.append([real[0] / real[1], *(one / x.seconds for x in replays[1:])])
        errors.append([x.seconds / seconds for x, seconds in zip(replays, real, strict=False)])
        cells = [f"{1e3 * real[0]:.3g}", f"{1e3 * one:.3g}", *(f"{x:.1f}x" for x in gains[-1])]
        print(f"| {name} | {' | '.join(cells)} | {replays[-1].limits()} |", flush=True)
    for title, summary in ("Mean", statistics.geometric_mean), ("Median", statistics.median):
        cells = [f"{summary(column):.2f}x" for column in zip(*gains, strict=True)]
        print(f"| {title} | | | {' | '.join(cells)} | |")
    for threads, ratios in zip(REAL_THREADS, zip(*errors, strict=True), strict=True):
        spread = f"{statistics.median(ratios):.2f}, from {min(ratios):.2f} to {max(ratios):.2f}"
        print(f"\nOn {threads}, the median of simulated over real time is {spread}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", type=Path, default=[HERE / "programs.py"])
    parser.add_argument("-k", default="", help="only these groups or parts of names, with commas")
    parser.add_argument("--cores", type=int, nargs="+", choices=BANDWIDTH, default=[16, 64, 192])
    parser.add_argument("--repeats", type=int, default=5, help="the calls of which the best counts")
    parser.add_argument("--keep", type=Path, help="a folder that keeps traced programs for reuse")
    parser.add_argument(
        "--narrow",
        action="store_true",
        help="list the kernels above a millisecond that get under half of the last of --cores",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.keep = options.keep or Path(folder)
        options.keep.mkdir(exist_ok=True)
        (list_narrow if options.narrow else tabulate)(Simulator(), options)


if __name__ == "__main__":
    main()
