"""Times hlox beside XLA:CPU, after checking that they agree. Prints Markdown.

A time is the best of five rounds' medians, and the two compilers take turns. Compile time runs from
the traced program to a callable, with caches off. Run it on an idle machine.
"""

import argparse
import os
import runpy
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

import hlox

ROUNDS = 5
ROUND_SECONDS = 0.05
#: A speed-up below this is a loss, beyond the noise of a shared machine.
FLOOR = 0.9
#: Each is a file here. Programs run as their users run them, through the strict JAX back end.
SUITES = {
    "programs": "Library programs",
    "calls": "Single calls",
    "more_calls": "More single calls",
    "workloads": "Kernels",
}


@dataclass(frozen=True)
class Row:
    name: str
    group: str
    #: Each pair is ours, then XLA's.
    seconds: tuple[float, ...]
    compile_seconds: tuple[float, float]

    @property
    def speedup(self) -> float:
        return self.seconds[1] / self.seconds[0]


def timed(action: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return action(), time.perf_counter() - start


def typical_seconds(call: Callable[[], Any]) -> float:
    time.sleep(0.02)  # The other compiler's threads stop spinning.
    samples: list[float] = []
    while len(samples) < 3 or sum(samples[-1:]) * len(samples) < ROUND_SECONDS:
        samples.append(timed(call)[1])
    return statistics.median(samples)


def under_jax(function: Any, inputs: list[Any]) -> tuple[Callable[[], Any], float]:
    resident = jax.device_put(inputs)
    traced = jax.jit(lambda *xs: function(*xs)).trace(
        *resident
    )  # A new function misses the caches.
    compiled, seconds = timed(lambda: traced.lower().compile())
    return lambda: jax.block_until_ready(compiled(*resident)), seconds


def under_back_end(function: Any, inputs: list[Any]) -> tuple[Callable[[], Any], float]:
    hlox.enable(strict=True)
    try:
        return under_jax(function, inputs)
    finally:
        hlox.disable()


def compiled_alone(
    function: Any, inputs: list[Any], cpu: str | None
) -> tuple[Callable[[], Any], float]:
    jax.jit(function).trace(*inputs)
    executable, seconds = timed(
        lambda: hlox.compile(hlox.jit(function).computation(*inputs), target_cpu=cpu)
    )
    return lambda: executable(*inputs), seconds


def measure(name: str, group: str, build: Any, prepare: Any) -> Row:
    function, inputs = build()
    (theirs, their_time), (ours, our_time) = under_jax(function, inputs), prepare(function, inputs)
    for got, want in zip(*(jax.tree.leaves(call()) for call in (ours, theirs)), strict=True):
        got, want = np.asarray(got).view(want.dtype), np.asarray(want)
        if want.dtype.kind in "biu":
            np.testing.assert_array_equal(got, want, name)
            continue
        tolerance = 2e-2 if want.dtype.itemsize == 2 else 1e-4
        got, want = got.astype(np.complex128), want.astype(np.complex128)
        scale = abs(want[np.isfinite(want)]).max(initial=0)
        np.testing.assert_allclose(got, want, 1e-3, tolerance * scale, err_msg=name)
    rounds = [[typical_seconds(call) for call in (ours, theirs)] for _ in range(ROUNDS)]
    return Row(name, group, tuple(np.min(rounds, axis=0)), (our_time, their_time))


def run_suite(suite: str, options: argparse.Namespace) -> list[Row]:
    def in_dtype(build: Any) -> tuple[Any, list[Any]]:
        function, inputs = build()
        return function, [x.astype(options.dtype) if x.dtype == np.float32 else x for x in inputs]

    jax.config.update("jax_enable_x64", options.dtype == "float64")
    workloads = runpy.run_path(str(Path(__file__).with_name(f"{suite}.py")))["WORKLOADS"]
    alone = partial(compiled_alone, cpu=options.target_cpu)
    prepare, rows = under_back_end if suite == "programs" else alone, []
    for warm in (under_jax, prepare):  # Loading a compiler is not one workload's compile time.
        warm(lambda x: x + 1, [np.float32([1, 2])])
    print(f"\n| {SUITES.get(suite, suite)} | Group | hlox, ms | XLA, ms | Speed-up | Compile, s |")
    print("| --- | --- | --: | --: | --: | --: |")
    for name, (group, build) in workloads.items():
        if any(word in name or word == group for word in options.k.split(",")):
            rows.append(row := measure(name, group, partial(in_dtype, build), prepare))
            times = " | ".join(f"{1e3 * seconds:.3g}" for seconds in row.seconds)
            compiles = " / ".join(f"{seconds:.2f}" for seconds in row.compile_seconds)
            print(f"| {name} | {group} | {times} | {row.speedup:.2f}x | {compiles} |", flush=True)
    return rows


def summarize(suites: dict[str, list[Row]]) -> None:
    print(f"\n| Suite | Count | Mean | Median | Worst | Below {FLOOR}x | Compile time |")
    print("| --- | --: | --: | --: | --- | --: | --: |")
    for title, rows in suites.items():
        speedups, worst = [row.speedup for row in rows], min(rows, key=lambda row: row.speedup)
        ratios = [row.compile_seconds[0] / row.compile_seconds[1] for row in rows]
        print(
            f"| {title} | {len(rows)} | {statistics.geometric_mean(speedups):.2f}x "
            f"| {statistics.median(speedups):.2f}x | {worst.speedup:.2f}x, {worst.name} "
            f"| {sum(x < FLOOR for x in speedups)} | {statistics.geometric_mean(ratios):.2f}x |"
        )


def draw(suites: dict[str, list[Row]], path: str) -> None:
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "hlox", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(8, 0.5 * len(suites) + 0.7), layout="constrained")
    for height, rows in enumerate(suites.values()):
        speedups = [row.speedup for row in rows]
        spread = np.random.default_rng(0).uniform(-0.2, 0.2, len(rows))
        axes.scatter(speedups, height + spread, s=12, alpha=0.6, linewidths=0)
        axes.vlines(statistics.median(speedups), height - 0.35, height + 0.35, color="black")
    axes.set_xscale("log")
    axes.set_xlabel("times as fast as XLA:CPU; a bar marks the median")
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}x"))
    axes.axvline(1, color="gray", linewidth=0.8)
    axes.set_yticks(range(len(suites)), suites)
    axes.invert_yaxis()
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help="files here, without .py")
    parser.add_argument("-k", default="", help="only these groups or parts of names, with commas")
    parser.add_argument(
        "--dtype", choices=["float32", "float64"], default="float32", help="for inputs in f32"
    )
    parser.add_argument("--target-cpu", help="for hlox only, and not under the back end")
    parser.add_argument("--chart", help="draw the speed-ups in this file")
    options = parser.parse_args()
    os.environ["HLOX_CACHE_DIR"] = "off"
    print(f"Against XLA:CPU in JAX {jax.__version__}")
    measured = {SUITES.get(suite, suite): run_suite(suite, options) for suite in options.suites}
    suites = {title: rows for title, rows in measured.items() if rows}
    summarize(suites)
    if options.chart:
        draw(suites, options.chart)


if __name__ == "__main__":
    main()
