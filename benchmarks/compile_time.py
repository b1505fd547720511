"""Compares the time to build and compile programs with that at a git revision, in seconds.

By default the programs are five of growth.py's. With --workloads they are that file's JAX
functions, each timed from its trace to its executable.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from same_kernels import ROOT, SOURCE_FOLDERS, checked_out

#: These run in each tree, so they use nothing but the released interface.
TIMED = """
import json, sys, time
times = {}
def timed(name, action):
    start, cpu = time.perf_counter(), time.process_time()
    result = action()
    spent = time.perf_counter() - start, time.process_time() - cpu
    times[name] = min(spent, times.get(name, spent))
    return result
"""
BUILT = """
def first():
    import growth
    growth.seconds(growth.transformer(1))
    return growth
growth = timed("import, and a first transformer block", first)
for build, size, repeats in [
    (growth.elementwise_chain, 2, 20),
    (growth.elementwise_chain, 2000, 1),
    (growth.many_kernels, 500, 1),
    (growth.transformer, 6, 1),
]:
    for _ in range(repeats):
        timed(f"{build.__name__}({size})", lambda: growth.seconds(build(size)))
"""
TRACED = """
import runpy, hlox, jax, numpy
def compiled(function, arguments):
    return hlox.compile(hlox.jit(function).computation(*arguments), cache=False)
compiled(lambda x: x + 1, [numpy.float32([1, 2])])
for name, (group, build) in runpy.run_path(sys.argv[1])["WORKLOADS"].items():
    if any(word in name or word == group for word in sys.argv[2].split(",")):
        function, arguments = build()
        jax.jit(function).trace(*arguments)  # JAX keeps the trace.
        timed(name, lambda: compiled(function, arguments))
"""


def measure(
    tree: Path, bytecode: Path, workloads: str | None, words: str
) -> dict[str, list[float]]:
    folders = [*(tree / folder for folder in SOURCE_FOLDERS), ROOT / "benchmarks"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    # As in an installed package, imports find bytecode, from the second round on.
    environment |= {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
    script = f"{TIMED}{TRACED if workloads else BUILT}print(json.dumps(times))"
    command = [sys.executable, "-c", script, workloads or "", words]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="a git revision")
    parser.add_argument("--rounds", type=int, default=3, help="the best of these counts")
    parser.add_argument("--workloads", help="a file of JAX functions, as compare.py takes")
    parser.add_argument("-k", default="", help="only these groups or parts of names, with commas")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trees = checked_out(options.before, Path(folder)), ROOT
        rounds = [
            [
                measure(tree, Path(folder, "bytecode"), options.workloads, options.k)
                for tree in trees
            ]
            for _ in range(options.rounds)
        ]
    print(f"{'':40}{'before':>8}{'now':>8}{'wall':>8}{'CPU':>8}")
    ratios = []
    for name in rounds[0][0]:
        before, now = (min(times[side][name] for times in rounds) for side in (0, 1))
        ratios.append([new / old for new, old in zip(now, before, strict=True)])
        print(f"{name:40}{before[0]:8.3f}{now[0]:8.3f}", *(f"{x:6.2f}x" for x in ratios[-1]))
    means = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"{'geometric mean':56}", *(f"{x:6.2f}x" for x in means))


if __name__ == "__main__":
    main()
