"""Lets the script go on while workers compile what it has called.

XLA runs a brief program on the caller's thread, unless an earlier call is unfinished. So a gate is
called first, which occupies XLA's thread until the code has come, and later calls queue behind it.
"""

import atexit
import concurrent.futures.thread  # noqa: F401 (the compiler could not import it as Python exits)
import os
import threading
import time
from concurrent import futures
from functools import cache
from typing import TYPE_CHECKING, Any

import jax

from hlox._jax import private
from hlox._jax.backend import borrowed, handler, stubs
from hlox._runtime import workers
from hlox._runtime.program import Program
from hlox_dialect.errors import Error, Location
from hlox_lowering.options import Options

if TYPE_CHECKING:
    from hlox._computation import Computation

Job = futures.Future[None]

#: Brief calls that had queued for code have run this long after it came.
_DRAIN_SECONDS = 0.1

_jobs: dict[handler.Entry, Job] = {}
_last_arrival = 0.0
#: For each device, its gate.
_gates: dict[Any, Any] = {}
#: `gate` is the last that this thread has called.
_thread = threading.local()


def start(
    entry: handler.Entry, computation: "Computation", options: Options, origin: Location
) -> Job | None:
    """Has a worker compile the entry's program, if there is one. The job ends once it is loaded."""
    if known := _jobs.get(entry):
        return known
    if jax.distributed.is_initialized():  # A core may be idle only until a peer has caught up.
        return None
    job = Job()

    def finish(outcome: Program | Exception) -> None:
        global _last_arrival
        try:
            if isinstance(outcome, Exception):
                raise outcome
            entry.load(outcome)
        except Exception as error:
            entry.fail(_failure(entry.source.name, origin, error))
            job.set_exception(error)
        else:
            _last_arrival = time.monotonic()
            job.set_result(None)

    if not workers.submit(workers.Job(computation, options, finish)):
        return None
    _jobs[entry] = job
    job.add_done_callback(lambda _: _jobs.pop(entry, None))
    return job


def _failure(name: str, origin: Location, error: Exception) -> str:
    cause = error.message if isinstance(error, Error) else f"an internal error, {error!r:.300}"
    return (
        f"{origin}: hlox could not compile `{name}` while the script went on: {cause}. "
        "The next run decides at that line, where XLA can take over; so does any with "
        "HLOX_COMPILE_WORKERS=0."
    )


def may_queue() -> bool:
    """XLA lets 32 calls queue, so a callback that uses JAX behind a gate could wait for ever."""
    return not handler.has_called_back and jax.config.read("jax_cpu_enable_async_dispatch")


def queue_behind(job: Job, request: private.Compilation) -> None:
    """Calls that this thread makes from now on return at once, and run after the job."""
    (device,) = request.devices
    if device not in _gates:
        _wait_without_the_gil()
        with request.module.context, request.module.operation.location:
            _gates[device] = request.beside(stubs.gate_module())
    borrowed.protect(while_=_is_queueing)
    job.add_done_callback(lambda _: handler.native().open_gate())
    _thread.gate = _gates[device]
    _thread.gate.execute_sharded([])


@cache
def _wait_without_the_gil() -> None:
    """Loading the code takes the GIL, which this one method of JAX's keeps while it waits."""
    pointer = private.ArrayImpl.unsafe_buffer_pointer
    private.ArrayImpl.unsafe_buffer_pointer = lambda array: pointer(array.block_until_ready())


def _is_queueing(result: Any = None) -> bool:
    """`result` is that of the latest call."""
    if _jobs:
        return True
    is_ready = result is not None and result.is_ready()
    return not is_ready and time.monotonic() < _last_arrival + _DRAIN_SECONDS


def wait_for(entry: handler.Entry) -> None:
    if job := _jobs.get(entry):
        futures.wait([job])


def drain() -> None:
    """Waits for all code, and for the calls of this thread's that were held up by it."""
    if _is_queueing():
        futures.wait(list(_jobs.values()))
        if gate := getattr(_thread, "gate", None):
            handler.native().open_gate()
            jax.block_until_ready(gate.execute_sharded([]).disassemble_into_single_device_arrays())


def _finish() -> None:
    try:
        futures.wait(list(_jobs.values()))  # The next run should find their code in the cache.
    finally:
        workers.stop()


atexit.register(_finish)
# A child has no thread to finish the arrays that it inherits.
os.register_at_fork(before=drain, after_in_child=_jobs.clear)
