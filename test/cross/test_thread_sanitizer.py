import subprocess
from pathlib import Path

import pytest

from hlox_lowering.native.pool import POOL_SOURCE

pytestmark = pytest.mark.cross
STRESS = Path(__file__).parent / "Inputs" / "pool_stress.c"


def stress(folder, *flags):
    # The pool's one fence orders a wake-up, not data, so the sanitizer need not understand it.
    flags = ["-g", "-O0", "-fsanitize=thread", "-Wno-tsan", f"-I{POOL_SOURCE.parent}", *flags]
    subprocess.run(["gcc", *flags, STRESS, POOL_SOURCE, "-o", folder / "stress"], check=True)
    # The sanitizer's memory map does not allow for the random addresses of newer kernels.
    command = ["setarch", "--addr-no-randomize", folder / "stress"]
    return subprocess.run(command, capture_output=True, text=True, timeout=150)


def test_the_pool_has_no_data_race(tmp_path):
    done = stress(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) > 0, "no task ran on a pool thread"


def test_the_sanitizer_sees_a_race_between_tasks(tmp_path):
    assert "ThreadSanitizer: data race" in stress(tmp_path, "-DRACE").stderr
