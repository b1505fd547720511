"""The processes that compile for workers.py: one imports the compiler, and forks the workers.

It then only watches. If a worker ends, or the script does, it ends them all.
"""

import ctypes
import gc
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from hlox._computation import Computation
from hlox._runtime import cache, messages
from hlox._runtime.program import build
from hlox_dialect import ops
from hlox_dialect.graph import Function
from hlox_dialect.shape import Shape
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

_PR_SET_PDEATHSIG = 1
#: A child of the script's may hold its end of the socket, so the script itself is looked for too.
_WATCH_MILLISECONDS = 500
#: The script needs its core until it waits for code. At this, it gets six parts of a shared one.
_NICENESS = 8
#: The thread that runs LLVM needs the GIL a dozen times for a batch, and waits this long for it.
_SWITCH_SECONDS = 2e-4


def supervise(count: int, scripts_build: str) -> NoReturn:
    script, jobs = os.getppid(), socket.socket(fileno=0)
    workers = []
    os.nice(_NICENESS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        if cache.key_of("workers") == scripts_build:  # Else hlox was changed since it was imported.
            _warm_up()
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            gc.freeze()
            endings = select.poll()
            endings.register(jobs, select.POLLRDHUP)
            for _ in range(count):
                ending, life = os.pipe()
                workers.append(_fork(jobs))
                os.close(life)
                endings.register(ending, select.POLLHUP)
            while os.getppid() == script and not endings.poll(_WATCH_MILLISECONDS):
                pass
    finally:
        for worker in workers:
            os.kill(worker, signal.SIGKILL)
            with suppress(ChildProcessError):
                os.waitpid(worker, 0)
        os._exit(0)


def _warm_up() -> None:
    """Imports and starts the whole compiler, once for all workers. It starts no thread."""
    x = ops.parameter(number=0, shape=Shape.parse("f32[3]"))
    build(Computation(Function("main", (x,), ops.add(x, x))), Options(host_target()), False)


def _fork(jobs: socket.socket) -> int:
    supervisor = os.getpid()
    if worker := os.fork():
        return worker
    try:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        while os.getppid() == supervisor:
            _do_a_job(jobs)
            gc.collect()  # Only here, where nobody waits for it.
    finally:
        os._exit(0)


def _do_a_job(jobs: socket.socket) -> None:
    number, computation, options, variables = messages.receive(jobs)
    os.environ.update(variables)
    try:
        program = build(computation, options, use_cache=True)
    except Exception:
        program = None  # The script's process meets the error itself, if the program is at fault.
    messages.send(jobs, (number, program))
