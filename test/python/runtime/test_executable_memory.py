"""Under a policy that forbids executable memory, as systemd's MemoryDenyWriteExecute sets it."""

import ctypes
from pathlib import Path

import pytest

from running import run_python

PR_GET_MDWE = 66
PROGRAM = Path(__file__).parents[2] / "tools" / "compile.hlo"
START = """
import ctypes, sys, hlox, pytest
def forbid(): assert ctypes.CDLL(None).prctl(65, 1, 0, 0, 0) == 0
def refused(): return pytest.raises(hlox.Error, match="may not make memory executable")
"""

pytestmark = pytest.mark.skipif(
    ctypes.CDLL(None).prctl(PR_GET_MDWE, 0, 0, 0, 0) != 0, reason="needs Linux 6.3"
)


def test_compiling_and_running_are_refused_and_exporting_works(tmp_path):
    script = """
import contextlib, io, pickle
from hlox_tools import compile, run
computation = hlox.load(sys.argv[1])
earlier = pickle.dumps(hlox.compile(computation))
forbid()
with refused(): hlox.compile(computation, cache=False)
with refused(): pickle.loads(earlier)
with contextlib.redirect_stderr(sys.stdout):
    assert run.main([sys.argv[1]]) == 1
assert not compile.main([sys.argv[1], "-o", sys.argv[2]])
"""
    printed = run_python(START + script, PROGRAM, tmp_path)
    assert "error: this process may not make memory executable" in printed
    assert (tmp_path / "libmodel.so").exists()


def test_the_jax_back_end_says_so_and_does_not_fall_back():
    script = """
import jax
forbid()
hlox.enable()
with refused(): jax.jit(lambda x: x * 2)(1.0)
with refused(): hlox.jit(lambda x: x * 2)(1.0)
"""
    run_python(START + script)
