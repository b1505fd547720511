"""Shows that a refactor leaves the generated code alone, apart from names.

Lowers every workload to LLVM IR with this tree and with a git revision, and prints what differs.
"""

import argparse
import difflib
import functools
import io
import itertools
import os
import re
import runpy
import subprocess
import sys
import tarfile
import tempfile
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE_FOLDERS = ("dialect", "lowering", "python", "tools")
SHOWN_LINES = 20
SYMBOL = re.compile(r'@[\w.$]+|@"[^"]*"')

#: Runs in each tree, so it uses nothing but xla-opt's command line.
LOWER = """
import sys
from hlox_tools.opt import main
side, cpu, *programs = sys.argv[1:]
flags = ["--emit=llvm-ir", "--threads=2", f"--target-cpu={cpu}"]
sys.exit(max(main([program, *flags, "-o", f"{program}.{side}"]) for program in programs))
"""


def write_programs(workloads: Path, words: list[str], folder: Path) -> list[Path]:
    import jax

    programs = []
    for name, (group, build) in runpy.run_path(str(workloads))["WORKLOADS"].items():
        if any(word in name or word == group for word in words):
            function, inputs = build()
            programs.append(folder / f"{name}.hlo")
            hlo = jax.jit(function).lower(*inputs).compiler_ir("hlo")
            programs[-1].write_text(hlo.as_hlo_text(True))
    return programs


def checked_out(revision: str | None, folder: Path) -> Path:
    if revision is None:
        return ROOT
    command = ["git", "-C", str(ROOT), "archive", revision, *SOURCE_FOLDERS]
    archive = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def lower(tree: Path, side: str, cpu: str, programs: list[Path]) -> None:
    path = os.pathsep.join(str(tree / folder) for folder in SOURCE_FOLDERS)
    command = [sys.executable, "-c", LOWER, side, cpu, *map(str, programs)]
    subprocess.run(command, env={**os.environ, "PYTHONPATH": path}, check=True)


def without_names(llvm_ir: str) -> list[str]:
    """The lines of each function and global, which is sorted, and named by a hash of its text."""
    texts = [x[0] for x in re.finditer(r"(?ms)^define .*?^}$|^@[^\n]*", llvm_ir)]
    own = {SYMBOL.findall(text)[0]: SYMBOL.sub("@", text, count=1) for text in texts}

    @functools.cache
    def renamed(symbol: str) -> str:
        return SYMBOL.sub(lambda x: name_of(x[0]), own[symbol])

    def name_of(symbol: str) -> str:
        return f"@{zlib.crc32(renamed(symbol).encode()):x}" if symbol in own else symbol

    return "\n".join(sorted(map(renamed, own))).splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", help="a git revision")
    parser.add_argument("after", nargs="?", help="another; by default, the working tree")
    parser.add_argument("--workloads", type=Path, default=ROOT / "benchmarks" / "workloads.py")
    parser.add_argument("-k", default="", help="only these groups or parts of names, with commas")
    parser.add_argument("--target-cpus", default="x86-64-v3,x86-64-v4,neoverse-n1")
    options = parser.parse_args()
    same = different = 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = write_programs(options.workloads, options.k.split(","), folder)
        trees = {x: checked_out(getattr(options, x), folder / x) for x in ("before", "after")}
        for cpu in options.target_cpus.split(","):
            for side, tree in trees.items():
                lower(tree, side, cpu, programs)
            for program in programs:
                before, after = (without_names(Path(f"{program}.{x}").read_text()) for x in trees)
                same, different = same + (before == after), different + (before != after)
                if before != after:
                    lines = difflib.unified_diff(before, after, *trees, n=0, lineterm="")
                    print(
                        f"{program.stem} on {cpu}:", *itertools.islice(lines, SHOWN_LINES), sep="\n"
                    )
    print(f"{same} the same, {different} different")
    return int(different > 0 or not same)


if __name__ == "__main__":
    sys.exit(main())
