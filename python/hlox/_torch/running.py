"""Compiles a computation to run on PyTorch's threads, and times it for HLOX_PROFILE=1."""

import ctypes
import os
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from hlox._computation import Computation
from hlox._runtime.environment import contracts, flushes_denormals, is_switched_on, thread_count
from hlox._runtime.program import Program, build
from hlox._runtime.runner import Runner
from hlox._runtime.shared import load_once
from hlox_dialect.aligned import aligned_zeros
from hlox_dialect.errors import Location
from hlox_lowering.native.pool import MAX_THREADS
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

_OPENMP = ("GOMP_parallel", "omp_get_thread_num", "omp_get_max_threads")
#: The user waits for the compilation, and a bound here is near the sizes that were seen.
_MOST_VERSIONS = 8


def runnable(
    computation: Computation,
    aliases: tuple[tuple[int, int], ...],
    origin: Location | None,
    start: float,
) -> Callable[..., Any]:
    """`start` is when the work on it began, by `time.perf_counter`."""
    threads = (
        None if os.environ.get("HLOX_NUM_THREADS") else min(torch.get_num_threads(), MAX_THREADS)
    )
    options = Options(
        host_target(),
        thread_count(threads),
        profile=is_switched_on("HLOX_PROFILE"),
        flush_denormals=flushes_denormals(None),
        contract=contracts(None),
        aliases=aliases,
        most_versions=_MOST_VERSIONS,
    )
    program = build(computation, options, use_cache=not options.profile)
    shapes = computation.parameter_shapes, computation.result_shape
    runner = Runner(
        program, *shapes, parallel=_openmp_parallel() if program.code.uses_pool else None
    )
    if not options.profile:
        return runner.function()
    return _timed(runner, program, computation.name, origin, time.perf_counter() - start)


@cache
def _openmp_parallel() -> int | None:
    """None if PyTorch was built without OpenMP."""
    extension = ctypes.CDLL(torch._C.__file__)  # A search in it goes on in what it depends on.
    if not all(hasattr(extension, name) for name in _OPENMP):
        return None
    symbols = {x: ctypes.cast(extension[x], ctypes.c_void_p).value or 0 for x in _OPENMP}
    return load_once(Path(__file__).with_name("openmp.c"), symbols=symbols).address(
        "hlox_openmp_parallel"
    )


def _timed(
    runner: Runner, program: Program, name: str, origin: Location | None, seconds: float
) -> Callable[..., Any]:
    from hlox._debugging.script_profile import record

    code, call = program.code, runner.function()
    # Nanoseconds and calls of the program, then of each kernel, as the workspace counts them.
    totals = np.zeros((1 + len(code.kernels), 2), np.int64)
    workspace = aligned_zeros((code.workspace_bytes,), np.uint8)
    counters = workspace[: totals[1:].nbytes].view(np.int64).reshape(-1, 2)
    runner.entry.workspaces.append(workspace)
    record(name, origin or Location("<graph>", 0), seconds, [(totals, code.kernels)])
    turn = threading.Lock()  # So that every call has that workspace.

    def timed(*arrays: Any) -> Any:
        with turn:
            start = time.perf_counter_ns()
            made = call(*arrays)
            totals[0] += time.perf_counter_ns() - start, 1
            totals[1:] = counters
        return made

    return timed
