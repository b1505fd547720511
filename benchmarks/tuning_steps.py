"""Shows what each tuning step is worth, by switching it off. Prints Markdown.

Every workload is planned once for each CPU, which shows the steps that change it. With --time, each
such pair is then run with and without its step. A gain is the time without over the time with.
"""

import argparse
import runpy
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import jax
import numpy as np
from compare import ROUNDS, SUITES, typical_seconds

import hlox
from hlox_lowering import pipeline
from hlox_lowering.graph.sequence import graph_passes
from hlox_lowering.graph.tuning.simplify import rules
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit
from hlox_lowering.schedules.planning import runs
from hlox_lowering.schedules.schedule import plan_text
from hlox_lowering.target import host_target, named_target

#: The optional steps of `plan_run`, and what each gives for the phase or phases that it leaves.
PLANNING: dict[str, Callable[[Any], Any]] = {
    "merge_phases": lambda phases: phases,
    "chains_in": lambda phases: [],
    "fuse_dfts": lambda phases: phases,
    "in_shared_sweeps": lambda phases: phases,
    "as_inner_product": lambda phase: phase,
    "in_runs": lambda phase: [phase],
    "as_integer_product": lambda phase: None,
    "with_transposing_apart": lambda phase: [phase],
    "with_cold_bytes": lambda phases: phases,
    "with_short_loop_unrolled": lambda phase: phase,
    "with_better_layouts": lambda phase: phase,
}
#: Gains within this factor are noise.
NOISE = 1.05


def tuning_passes() -> list[str]:
    tuned = Options(host_target())
    required = graph_passes(replace(tuned, tuned=False))
    return [name for name in graph_passes(tuned) if name not in required]


@contextmanager
def watched(off: str | None = None) -> Iterator[set[str]]:
    """Collects the names of the steps that change anything, and skips the one that is `off`."""
    acted: set[str] = set()

    def watch(name: str, step: Callable[..., Any], skipped: Callable[[Any], Any]) -> Any:
        def run(subject: Any, *rest: Any) -> Any:
            before = skipped(subject)
            after = before if name == off else step(subject, *rest)
            after = list(after) if isinstance(after, Iterator) else after
            acted.update([name] * (after != before))
            return after

        return run

    def watch_pass(name: str, run: Callable[[Unit], None]) -> Callable[[Unit], Any]:
        return watch(name, lambda unit: run(unit) or unit.functions, lambda unit: unit.functions)

    passes = {x: replace(PASSES[x], run=watch_pass(x, PASSES[x].run)) for x in tuning_passes()}
    table = [(keys, watch(f.__name__, f, lambda _: None), *rest) for keys, f, *rest in rules._RULES]
    with ExitStack() as stack:
        stack.enter_context(mock.patch.dict(PASSES, passes))
        stack.enter_context(mock.patch.object(rules, "_RULES", table))
        for name, skipped in PLANNING.items():
            step = watch(name, getattr(runs, name), skipped)
            stack.enter_context(mock.patch.object(runs, name, step))
        stack.callback(rules.rules_for.cache_clear)
        rules.rules_for.cache_clear()
        yield acted


def steps_that_act(computation: hlox.Computation, cpu: str) -> set[str]:
    unit = Unit(Options(named_target(cpu), threads=2), [computation._function])
    with watched() as acted:
        pipeline.run_passes(unit, [*pipeline.stage_passes("linalg", unit.options), "bufferize"])
        plan_text(unit)
    return acted


def compiled(computation: hlox.Computation, cpu: str, off: str | None = None) -> hlox.Executable:
    with watched(off):
        return hlox.compile(computation, target_cpu=cpu, cache=False)


def gain(usual: hlox.Executable, other: hlox.Executable, inputs: list[Any]) -> float:
    calls = [partial(executable, *inputs) for executable in (usual, other)]
    with_step, without = np.min([list(map(typical_seconds, calls)) for _ in range(ROUNDS)], axis=0)
    return without / with_step


def workloads(suites: list[str], words: list[str]) -> Iterator[tuple[str, Any, list[Any]]]:
    for suite in suites:
        jax.config.update("jax_enable_x64", False)
        path = suite if suite.endswith(".py") else Path(__file__).with_name(f"{suite}.py")
        for name, (group, build) in runpy.run_path(str(path))["WORKLOADS"].items():
            if any(word in name or word == group for word in words):
                function, inputs = build()
                leaves = [np.asarray(x) for x in jax.tree.leaves(inputs)]
                yield name, hlox.jit(function).computation(*inputs), leaves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=list(SUITES), help="names, or paths")
    parser.add_argument("-k", default="", help="only these groups or parts of names, with commas")
    parser.add_argument("--steps", help="passes, planning steps or simplifications, with commas")
    parser.add_argument("--target-cpus", default="x86-64-v3,x86-64-v4")
    parser.add_argument("--time", action="store_true", help="run the code for the first CPU")
    options = parser.parse_args()
    steps = options.steps.split(",") if options.steps else [*tuning_passes(), *PLANNING]
    cpus = options.target_cpus.split(",")
    changed: dict[tuple[str, str], list[str]] = defaultdict(list)
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    for name, computation, inputs in workloads(options.suites, options.k.split(",")):
        for cpu in cpus:
            for step in steps_that_act(computation, cpu).intersection(steps):
                changed[step, cpu].append(name)
        if options.time and (acting := [x for x in steps if name in changed[x, cpus[0]]]):
            usual = compiled(computation, cpus[0])
            for step in acting:
                gains[step][name] = gain(usual, compiled(computation, cpus[0], step), inputs)
    print(f"| Step | {' | '.join(f'Changes on {cpu}' for cpu in cpus)} | Mean gain | Workloads |")
    print(f"| --- |{' --: |' * (len(cpus) + 1)} --- |")
    for step in steps:
        counts, found = " | ".join(str(len(changed[step, cpu])) for cpu in cpus), gains[step]
        mean = f"{statistics.geometric_mean(found.values()):.2f}x" if found else ""
        notable = [f"{name} {x:.2f}x" for name, x in found.items() if not 1 / NOISE < x < NOISE]
        listed = notable if options.time else changed[step, cpus[0]]
        print(f"| {step} | {counts} | {mean} | {', '.join(listed)} |")


if __name__ == "__main__":
    main()
