"""Compiles programs in other processes, out of the GIL's reach. worker_main.py is their side.

Workers only ever save time: whatever they fail to do, for any reason, is done here after all.
"""

import itertools
import os
import pickle
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hlox._runtime import cache, messages
from hlox._runtime.environment import cache_folder, cache_limit
from hlox._runtime.program import Program, build
from hlox._runtime.spare_cores import worker_count
from hlox_dialect.errors import Error
from hlox_lowering.options import Options

if TYPE_CHECKING:
    from hlox._computation import Computation

#: Workers leave after this long without a job, and others start for the next.
IDLE_SECONDS = 30.0
_PROGRAM = "import gc; gc.disable(); import hlox._runtime.worker_main as m; m.supervise({}, {!r})"


class Job(NamedTuple):
    computation: "Computation"
    options: Options
    #: Called once, on another thread, with the program or the error.
    finish: Callable[[Program | Exception], None]


class _Crew:
    """Some workers, which take jobs from one socket, and the thread that takes their answers."""

    def __init__(self, count: int) -> None:
        self.jobs: dict[int, Job] = {}
        self.socket, theirs = messages.pair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM.format(count, cache.key_of("workers"))],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                # A long compilation shows its stage on a terminal.
                stderr=None if os.isatty(2) else subprocess.DEVNULL,
                env=os.environ | _variables(),
                process_group=0,  # Ctrl-C is for the script.
            )
        self._thread = threading.Thread(target=self._serve, name="hlox-workers", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        for number in list(self.jobs):
            self._finish(number, Error("Python is exiting"))
        self._process.terminate()  # Only this ends its imports, but the script may have blocked it.
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self._thread.join()

    def _serve(self) -> None:
        global _crew, _is_over
        answers = select.poll()
        answers.register(self.socket, select.POLLIN)
        with suppress(Exception):
            while True:
                if answers.poll(IDLE_SECONDS * 1000):
                    number, program = messages.receive(self.socket)
                    self._finish(number, program)
                    continue
                with _lock:
                    if not self.jobs:
                        _crew = None
                        break
        with _lock:
            if _crew is self:
                _crew, _is_over = None, True
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self._process.wait()
        for number in list(self.jobs):
            self._finish(number, None)

    def _finish(self, number: int, outcome: Program | Exception | None) -> None:
        if (job := self.jobs.pop(number, None)) is None:
            return
        if outcome is None:
            try:
                outcome = build(job.computation, job.options, use_cache=True)
            except Exception as error:
                outcome = error
        job.finish(outcome)


_lock = threading.RLock()
_crew: _Crew | None = None
#: Whether to start no more. Whatever killed one worker would probably kill the next.
_is_over = False
_numbers = itertools.count()


def start(*, may_wait: bool = False) -> _Crew | None:
    """The workers, which are started if there are none and a core is free for them."""
    global _crew, _is_over
    with _lock:
        if _crew is None and not _is_over and _is_python():
            try:
                count = worker_count(may_wait=may_wait)
                _crew = _Crew(count) if count else None
            except (OSError, RuntimeError):  # A limit on processes or files, or Python is exiting.
                _is_over = True
        return _crew


def stop() -> None:
    """Fails the jobs that are left, and waits until the workers are gone for good."""
    global _is_over
    with _lock:
        crew, _is_over = _crew, True
    if crew:
        crew.stop()


def submit(job: Job) -> bool:
    """Says whether the workers have taken the job."""
    number = next(_numbers)
    with _lock:
        if (crew := start()) is None:
            return False
        crew.jobs[number] = job
    folder = cache_folder()
    variables = {
        "HLOX_CACHE_DIR": str(folder.absolute()) if folder else "off",
        "HLOX_CACHE_BYTES": str(cache_limit()),
    }
    try:
        computation = job.computation._with_callbacks(())
        messages.send(crew.socket, (number, computation, job.options, variables))
    except (OSError, pickle.PicklingError):
        return crew.jobs.pop(number, None) is None
    except BaseException:
        crew.jobs.pop(number, None)
        raise
    return True


def _variables() -> dict[str, str]:
    """Workers are forked, so NumPy must start no threads in them."""
    path = os.pathsep.join(map(str, sys.path))
    return {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def _is_python() -> bool:
    """Where Python is embedded or frozen, `sys.executable` would start the application again."""
    name = Path(sys.executable or "").name
    return sys.platform == "linux" and name.startswith("python") and not hasattr(sys, "frozen")


def _forget() -> None:
    """The workers are the parent's. A forked child is usually one of many, and gets none."""
    global _crew, _is_over, _lock
    if _crew:
        _crew.socket.close()
    _crew, _is_over, _lock = None, True, threading.RLock()


os.register_at_fork(after_in_child=_forget)
