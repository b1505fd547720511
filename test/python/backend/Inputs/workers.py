"""Compiling in other processes, from a script with no `__main__` guard. It ends by being killed."""

import itertools
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from contextlib import contextmanager
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

import hlox
from hlox._runtime import workers

signal.signal(signal.SIGINT, signal.default_int_handler)
warnings.filterwarnings("ignore", "os.fork")
X = np.float32([1, 2, 3])
amounts = itertools.count(2)


def case(function):
    function()
    print("passed", function.__name__, flush=True)


def until(condition):
    while not condition():
        time.sleep(0.01)


def descendants(process="self"):
    files = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(x) for file in files for x in file.read_text().split()]
    return children + [x for child in children for x in descendants(child)]


def new_function():
    """One that nothing has compiled yet, and what it adds."""
    amount = next(amounts)

    def add(x):
        return x + amount

    return jax.jit(add), amount


def signal_workers(number):
    for worker in descendants()[1:]:
        os.kill(worker, number)


@contextmanager
def workers_stopped(seconds=None):
    new_function()[0](X).block_until_ready()
    until(lambda: len(descendants()) == 3)
    signal_workers(signal.SIGSTOP)
    if seconds:
        threading.Timer(seconds, signal_workers, [signal.SIGCONT]).start()
    yield
    signal_workers(signal.SIGCONT)


def raises(kind, action):
    try:
        action()
    except kind as error:
        return str(error)
    raise AssertionError(f"no {kind.__name__}")


@case
def calls_return_before_their_code_is_compiled():
    (first, a), (second, b) = new_function(), new_function()
    with workers_stopped():
        y = second(first(first(X)))
        assert not y.is_ready()
    assert y.tolist() == (X + 2 * a + b).tolist()
    assert len(os.listdir(f"/proc/{descendants()[0]}/task")) == 1, "a fork beside threads is unsafe"
    assert "mlir" not in sys.modules and "hlox_lowering.pipeline" not in sys.modules


@case
def every_way_to_read_an_array_lets_the_code_arrive():
    for read in [
        np.asarray,
        lambda y: np.asarray(memoryview(y)),
        np.from_dlpack,
        lambda y: pickle.loads(pickle.dumps(y)),
        lambda y: y.unsafe_buffer_pointer() and y,
        lambda y: jax.device_put(y, may_alias=False),
        lambda y: y._value,
        lambda y: y.copy_to_host_async() or y.addressable_shards[0].data,
        lambda y: y.on_device_size_in_bytes() and jax.profiler.device_memory_profile() and y,
    ]:
        function, amount = new_function()
        with workers_stopped(0.03):
            assert read(function(X)).tolist() == (X + amount).tolist()
    with workers_stopped(0.03):
        new_function()[0](X).delete()


@case
def a_numpy_array_may_be_refilled_once_a_call_returns():
    block = np.zeros(32, "f4")
    aligned = block[-block.ctypes.data % 64 // 4 :][:3]
    old, _ = new_function()
    old(X).block_until_ready()
    for convert in lambda x: x, jnp.asarray, jnp.array, jax.device_put:
        new, _ = new_function()
        aligned[:] = 0
        moved = convert(aligned)
        with workers_stopped(0.05):
            results = [new(moved)]
            for function in new, old:
                aligned[:] += 100
                results.append(function(convert(aligned)))
            aligned[:] = 900
        assert [int(y[0]) // 100 for y in map(np.asarray, results)] == [0, 1, 2]


@case
def compiling_ahead_of_time_waits():
    function, _ = new_function()
    with workers_stopped(0.05):
        compiled = function.lower(X).compile()
        signal_workers(signal.SIGSTOP)
        compiled(X).block_until_ready()


@case
def an_unusual_module_is_refused_at_its_line():
    huge = jax.jit(lambda x: jnp.sort((x[:, None] * x).ravel())[7])
    assert "bytes" in raises(hlox.ResourceExhausted, lambda: huge(np.ones(2_000_000, "f4")))


@case
def ctrl_c_ends_the_wait_and_not_the_workers():
    function, amount = new_function()
    with workers_stopped():
        y, before = function(X), descendants()
        assert os.getpgid(before[0]) != os.getpgid(0)
        threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
        raises(KeyboardInterrupt, y.block_until_ready)
    assert y[0] == 1 + amount and descendants() == before


@case
def a_forked_child_can_read_what_was_pending():
    function, amount = new_function()
    with workers_stopped(0.05):
        y = function(X)
        if not (child := os.fork()):
            os._exit(int(np.asarray(y)[0] != 1 + amount))
    assert os.waitpid(child, 0)[1] == 0


@case
def idle_workers_leave_and_others_come():
    workers.IDLE_SECONDS = 0.05
    new_function()[0](X).block_until_ready()
    until(lambda: not descendants())
    workers.IDLE_SECONDS = 30
    function, amount = new_function()
    assert np.asarray(function(X))[0] == 1 + amount and descendants()


@case
def a_failure_names_the_function_and_is_not_met_again():
    """A worker is killed, so its job comes back to this process, whose compiler is broken."""
    (good, amount), (bad, _) = new_function(), new_function()
    build = workers.build

    def failing(computation, *rest, **more):
        if computation.parameter_shapes[0].dims == (2,):
            raise hlox.Unimplemented("two is too few")
        return build(computation, *rest, **more)

    workers.build = sys.modules["hlox._jax.backend.translation"].build = failing
    with workers_stopped():
        right, wrong = good(X), bad(X[:2])
        os.kill(descendants()[-1], signal.SIGKILL)
        until(lambda: not descendants())
    assert np.asarray(right)[0] == 1 + amount
    message = raises(jax.errors.JaxRuntimeError, wrong.block_until_ready)
    assert "workers.py:" in message and "`add`" in message and "two is too few" in message
    del wrong
    jax.clear_caches()
    workers._is_over = False
    with workers_stopped(0.05):
        assert bad(X[:2]).is_ready()  # So a refusal would have come at this line.


@case
def a_callback_that_uses_jax_does_not_wait_behind_a_full_queue():
    report = jax.jit(lambda x: jax.pure_callback(lambda v: lax.neg(v), x, x))
    function, amount = new_function()
    y = report(X)
    with workers_stopped(0.1):
        y = function(y)
        for _ in range(50):
            y = report(y)
    assert y.tolist() == (amount - X).tolist()


print("workers", *descendants(), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
