import subprocess
import sysconfig
from pathlib import Path

import pytest

from hlox import _runtime
from hlox_lowering.native.pool import POOL_SOURCE

pytestmark = pytest.mark.cross
INPUTS, RUNTIME = Path(__file__).parent / "Inputs", Path(_runtime.__file__).parent
SOURCES = {
    "pool": [INPUTS / "pool_stress.c"],
    "strands": [INPUTS / "strands_stress.c", RUNTIME / "strands.c"],
}
each_part = pytest.mark.parametrize("part", SOURCES)


def stress(part, folder, *flags):
    # The pool's one fence orders a wake-up, not data, so the sanitizer need not understand it.
    flags = ["-g", "-O0", "-fsanitize=thread", "-Wno-tsan", f"-I{POOL_SOURCE.parent}", *flags]
    flags += [
        "-std=gnu2x",
        "-includestdbool.h",
        f"-I{RUNTIME}",
        f"-I{sysconfig.get_path('include')}",
    ]
    sources = [*SOURCES[part], POOL_SOURCE]
    subprocess.run(["gcc", *flags, *sources, "-o", folder / "stress"], check=True)
    # The sanitizer's memory map does not allow for the random addresses of newer kernels.
    command = ["setarch", "--addr-no-randomize", folder / "stress"]
    return subprocess.run(command, capture_output=True, text=True, timeout=150)


@each_part
def test_there_is_no_data_race(part, tmp_path):
    done = stress(part, tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) > 0, "no task ran on a pool thread"


@each_part
def test_the_sanitizer_sees_a_race_between_tasks(part, tmp_path):
    assert "ThreadSanitizer: data race" in stress(part, tmp_path, "-DRACE").stderr
