"""Times whole scripts, from the start of the process to its exit, under XLA:CPU and under hlox.

Cold is a first run: XLA as JAX sets it up, against hlox with an empty cache. Warm is a later one:
XLA with JAX's persistent cache keeping everything, against hlox with its own. hlox is strict. A
script's last line is a JSON list of floats, which must agree. Prints Markdown. Run it on an idle
machine, where Python may keep its bytecode.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

SAMPLE_SECONDS = 0.05
TOLERANCE = 1e-2


class Run(NamedTuple):
    seconds: float
    #: In MiB: the peak of the largest process, and of all together if that was sampled.
    largest: float
    together: float
    numbers: list[float]


def run(script: Path, variables: dict[str, str], *, samples_memory: bool = False) -> Run:
    start, together = time.perf_counter(), 0.0
    with tempfile.TemporaryFile("w+") as printed:
        command = [sys.executable, str(script)]
        child = subprocess.Popen(
            command, env=os.environ | variables, stdout=printed, stderr=printed
        )
        while not (ended := os.wait4(child.pid, os.WNOHANG if samples_memory else 0))[0]:
            together = max(together, memory_of(child.pid))
            time.sleep(SAMPLE_SECONDS)
        seconds, (_, child.returncode, usage) = time.perf_counter() - start, ended
        printed.seek(0)
        lines = printed.read().splitlines()
    if child.returncode:
        raise RuntimeError("\n".join([f"it fails with {variables}", *lines[-20:]]))
    numbers = json.loads(next(line for line in reversed(lines) if line.startswith("[")))
    return Run(seconds, usage.ru_maxrss / 1024, together, numbers)


def memory_of(process: int) -> float:
    """The MiB of a process and all under it. Pages that they share count once."""
    total = 0.0
    with suppress(OSError, ValueError):
        words = Path(f"/proc/{process}/smaps_rollup").read_text().split()
        total += int(words[words.index("Pss:") + 1]) / 1024
        for file in Path(f"/proc/{process}/task").glob("*/children"):
            total += sum(map(memory_of, map(int, file.read_text().split())))
    return total


def measure(script: Path, *, is_cold_only: bool) -> dict[str, tuple[float, float]]:
    """For each column, XLA's figure and ours."""
    with tempfile.TemporaryDirectory() as folder:
        xla = {"JAX_PLATFORMS": "cpu"}
        cached_xla = xla | {
            "JAX_COMPILATION_CACHE_DIR": f"{folder}/xla",
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        }
        hlox = {"JAX_PLATFORMS": "hlox", "HLOX_STRICT": "1", "HLOX_CACHE_DIR": f"{folder}/hlox"}
        if is_cold_only:
            pairs = {"Cold": (run(script, xla), run(script, hlox))}
        else:
            # Sampling takes time, so it has runs of its own. They also fill the caches of files.
            elsewhere = hlox | {"HLOX_CACHE_DIR": f"{folder}/sampled"}
            sampled = [run(script, x, samples_memory=True) for x in (cached_xla, elsewhere)]
            pairs = {"Cold": (run(script, xla), run(script, hlox))}
            pairs["Warm"] = run(script, cached_xla), run(script, hlox)
    for theirs, ours in pairs.values():
        for want, got in zip(theirs.numbers, ours.numbers, strict=True):
            if not math.isclose(got, want, rel_tol=TOLERANCE):
                raise RuntimeError(f"it prints {got} where XLA prints {want}")
    row = {f"{name}, s": (a.seconds, b.seconds) for name, (a, b) in pairs.items()}
    row["Largest process, MiB"] = pairs["Cold"][0].largest, pairs["Cold"][1].largest
    if not is_cold_only:
        row["All processes, MiB"] = sampled[0].together, sampled[1].together
    return row


def ratio(column: str, xla: float, hlox: float) -> float:
    """A speed-up is XLA's time over ours; memory is ours over XLA's."""
    return hlox / xla if column.endswith("MiB") else xla / hlox


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).with_name("scripts"))
    parser.add_argument("-k", default="", help="only scripts with one of these words, by commas")
    parser.add_argument("--cold", action="store_true", help="only a first run of each")
    options = parser.parse_args()
    ratios: dict[str, list[float]] = {}
    failures = []
    for script in sorted(options.folder.glob("*.py")):
        if not any(word in script.stem for word in options.k.split(",")):
            continue
        try:
            row = measure(script, is_cold_only=options.cold)
        except RuntimeError as error:
            failures.append(f"{script}: {error}")
            continue
        if not ratios:
            print("| XLA; hlox |", " | ".join(row), "|\n|" + " --- |" * (len(row) + 1))
        cells = []
        for column, (xla, hlox) in row.items():
            ratios.setdefault(column, []).append(ratio(column, xla, hlox))
            digits = 0 if column.endswith("MiB") else 1
            cells.append(f"{xla:.{digits}f}; {hlox:.{digits}f} ({ratios[column][-1]:.2f}x)")
        print(f"| {script.stem} |", " | ".join(cells), "|", flush=True)
    means = (f"{geometric_mean(values):.2f}x" for values in ratios.values())
    worst = (f"{(max if x.endswith('MiB') else min)(values):.2f}x" for x, values in ratios.items())
    print("| Geometric mean |", " | ".join(means), "|\n| Worst |", " | ".join(worst), "|")
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
