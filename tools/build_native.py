"""Compiles the packages' C files to the LLVM IR that is checked in beside them.

`make native` runs it. Each FOLDER/NAME.c becomes FOLDER/generated/ARCHITECTURE/NAME.ll.
"""

import argparse
import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
ARCHITECTURES = {"x86_64": [], "aarch64": ["-mno-outline-atomics"]}
#: Any C file can include the headers in this folder.
_SHARED_HEADERS = Path("lowering/hlox_lowering/native")
_FLAGS = """
    -std=gnu23 -O2 -fPIC -fno-unroll-loops -fno-vectorize -fno-slp-vectorize -fno-strict-aliasing
    -fno-ident -fno-discard-value-names -Wall -Wextra -Werror -D_GNU_SOURCE= -DNDEBUG
    -DPy_LIMITED_API=0x030b0000
    -DNPY_NO_DEPRECATED_API=NPY_2_0_API_VERSION -DNPY_TARGET_VERSION=NPY_2_0_API_VERSION
"""


def sources() -> list[Path]:
    """Relative to the root, so that no output holds a machine's path."""
    found = [path for folder in ("lowering", "python") for path in (ROOT / folder).rglob("*.c")]
    return sorted(path.relative_to(ROOT) for path in found)


def output_of(source: Path, architecture: str) -> Path:
    return ROOT / source.parent / "generated" / architecture / f"{source.stem}.ll"


def strays() -> list[Path]:
    """Outputs whose source is gone."""
    wanted = {output_of(source, name) for source in sources() for name in ARCHITECTURES}
    folders = (ROOT / "lowering", ROOT / "python")
    return sorted({x for folder in folders for x in folder.glob("**/generated/*/*.ll")} - wanted)


def first_line(source: Path) -> str:
    """Holds a hash of the inputs, so that a stale output shows without a compiler."""
    digest = hashlib.sha256(f"{_FLAGS}{ARCHITECTURES}".encode())
    files = [source]
    for file in files:
        text = (ROOT / file).read_text()
        digest.update(text.encode())
        for name in re.findall(r'^#include "(.+)"', text, re.MULTILINE):
            found = [x for x in (file.parent / name, _SHARED_HEADERS / name) if (ROOT / x).exists()]
            files += [header for header in found[:1] if header not in files]
    return f"; Made by `make native` from {source.name}. Do not edit. {digest.hexdigest()[:16]}\n"


def is_current(source: Path, architecture: str) -> bool:
    output = output_of(source, architecture)
    return output.exists() and output.read_text().startswith(first_line(source))


def _compile(source: Path, architecture: str, clang: str, wheels: Path) -> str:
    triple = f"{architecture}-linux-gnu"
    with tempfile.TemporaryDirectory() as stand_in:
        # Debian has pyconfig.h only for its own architecture; it says the same for both of ours.
        Path(stand_in, triple).mkdir()
        own = next(Path("/usr/include").glob("*-linux-gnu/python3.11"))
        Path(stand_in, triple, "python3.11").symlink_to(own)
        system = [f"/usr/{triple}/include", "/usr/include/python3.11", stand_in]
        system += [str(wheels / "numpy/_core/include"), str(wheels / "jaxlib/include")]
        command = [clang, f"--target={triple}", "-nostdlibinc", f"-I{_SHARED_HEADERS}"]
        command += [*(f"-isystem{folder}" for folder in system), *_FLAGS.split()]
        command += [*ARCHITECTURES[architecture], "-S", "-emit-llvm", "-o", "-", str(source)]
        done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"{source} does not compile for {architecture}")
    return first_line(source) + done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clang", required=True)
    parser.add_argument("--wheels", required=True, type=Path, help="holds numpy and jaxlib")
    parser.add_argument("--check", action="store_true", help="compile all, and write nothing")
    arguments = parser.parse_args()
    changes: dict[Path, str | None] = dict.fromkeys(strays())
    for source in sources():
        for architecture in ARCHITECTURES:
            if arguments.check or not is_current(source, architecture):
                output = output_of(source, architecture)
                text = _compile(source, architecture, arguments.clang, arguments.wheels.resolve())
                if not output.exists() or output.read_text() != text:
                    changes[output] = text
    for output, new in changes.items():
        print(output.relative_to(ROOT), "is not current" if arguments.check else "is updated")
        if arguments.check:
            continue
        if new is None:
            output.unlink()
        else:
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_text(new)
    return int(arguments.check and bool(changes))


if __name__ == "__main__":
    sys.exit(main())
