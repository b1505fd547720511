"""Compares the time to build and compile programs with that at a git revision, in seconds."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from same_kernels import ROOT, SOURCE_FOLDERS, checked_out

#: Runs in each tree, so it uses nothing but the released interface.
MEASURE = """
import json, time
times = {}
def timed(name, action):
    start, cpu = time.perf_counter(), time.process_time()
    result = action()
    spent = time.perf_counter() - start, time.process_time() - cpu
    times[name] = min(spent, times.get(name, spent))
    return result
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
print(json.dumps(times))
"""


def measure(tree: Path, bytecode: Path) -> dict[str, list[float]]:
    folders = [*(tree / folder for folder in SOURCE_FOLDERS), ROOT / "benchmarks"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    # As in an installed package, imports find bytecode, from the second round on.
    environment |= {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", MEASURE]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="a git revision")
    parser.add_argument("--rounds", type=int, default=3, help="the best of these counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trees = checked_out(options.before, Path(folder)), ROOT
        rounds = [
            [measure(tree, Path(folder, "bytecode")) for tree in trees]
            for _ in range(options.rounds)
        ]
    print(f"{'':40}{'before':>8}{'now':>8}{'wall':>8}{'CPU':>8}")
    for name in rounds[0][0]:
        before, now = (min(times[side][name] for times in rounds) for side in (0, 1))
        ratios = "".join(f"{new / old:7.2f}x" for new, old in zip(now, before, strict=True))
        print(f"{name:40}{before[0]:8.3f}{now[0]:8.3f}{ratios}")


if __name__ == "__main__":
    main()
