"""Keeps the compiler apart from the state of the thread that calls it."""

import _thread
import contextvars
import ctypes
import gc
import inspect
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial, wraps
from types import FrameType
from typing import ParamSpec, TypeVar

from hlox_dialect.float_mode import ieee_mode

P = ParamSpec("P")
R = TypeVar("R")

#: MLIR and LLVM recurse, and are written for the 8 MiB that a main thread has.
_ENOUGH_STACK_BYTES = 4 << 20
_OWN_STACK_BYTES = 16 << 20
_INTERRUPT_RETRY_SECONDS = 0.02


class _ThreadState(threading.local):
    is_isolated = False
    stack_bytes = 0


_state = _ThreadState()
_stack_size_lock = threading.Lock()
os.register_at_fork(
    before=_stack_size_lock.acquire,
    after_in_parent=_stack_size_lock.release,
    after_in_child=_stack_size_lock.release,
)


def isolated(function: Callable[P, R]) -> Callable[P, R]:
    """Marks a way in to MLIR or LLVM.

    It runs in IEEE mode, on a large enough stack, and Ctrl-C does not cut its imports short.
    """

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if _state.is_isolated:
            return function(*args, **kwargs)
        _state.stack_bytes = _state.stack_bytes or _stack_bytes()
        if _state.stack_bytes < _ENOUGH_STACK_BYTES:
            return _on_a_large_stack(partial(call, *args, **kwargs))
        try:
            _state.is_isolated = True
            with ieee_mode(), imports_uninterrupted():
                return function(*args, **kwargs)
        finally:
            _state.is_isolated = False

    return call


@contextmanager
def imports_uninterrupted() -> Iterator[None]:
    """Puts Ctrl-C off while a module is being imported.

    An extension that is stopped while it registers its types aborts, or cannot be imported again.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    callers_imports = _imports_under_way(sys._getframe())
    retries: list[threading.Timer] = []

    def stop_retrying() -> bool:
        was_retrying = bool(retries)
        while retries:
            retries.pop().cancel()
        return was_retrying

    @wraps(handler)
    def handle(number: int, frame: FrameType | None) -> None:
        stop_retrying()
        if _imports_under_way(frame) <= callers_imports:
            handler(number, frame)
        else:
            retries.append(threading.Timer(_INTERRUPT_RETRY_SECONDS, _thread.interrupt_main))
            retries[-1].start()

    try:
        signal.signal(signal.SIGINT, handle)
        yield
    finally:
        is_owed = stop_retrying()
        signal.signal(signal.SIGINT, handler)
        if is_owed:
            handler(signal.SIGINT, sys._getframe())


def interrupts_raise() -> bool:
    """Whether Ctrl-C raises KeyboardInterrupt, even if `imports_uninterrupted` puts that off."""
    handler = signal.getsignal(signal.SIGINT)
    return callable(handler) and inspect.unwrap(handler) is signal.default_int_handler


@contextmanager
def garbage_put_off() -> Iterator[None]:
    """Collecting among the compiler's many small objects makes large programs superlinear."""
    if not gc.isenabled():  # Whoever turned it off turns it on.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _imports_under_way(frame: FrameType | None) -> int:
    count = 0
    while frame:
        count += frame.f_code.co_filename.startswith("<frozen importlib.")
        frame = frame.f_back
    return count


def _stack_bytes() -> int:
    libc = ctypes.CDLL(None)
    libc.pthread_self.restype = ctypes.c_void_p
    thread = ctypes.c_void_p(libc.pthread_self())
    if sys.platform == "darwin":
        return libc.pthread_get_stacksize_np(thread)
    attributes, size = (ctypes.c_uint64 * 16)(), ctypes.c_size_t()
    if libc.pthread_getattr_np(thread, attributes) == 0:
        libc.pthread_attr_getstacksize(attributes, ctypes.byref(size))
        libc.pthread_attr_destroy(attributes)
    return size.value


def _on_a_large_stack(action: Callable[[], R]) -> R:
    outcome: Future[R] = Future()

    def run() -> None:
        _state.stack_bytes = _OWN_STACK_BYTES
        try:
            outcome.set_result(action())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[run], name="hlox")
    with _stack_size_lock:  # Python has one setting for the whole process.
        users_choice = threading.stack_size(_OWN_STACK_BYTES)
        try:
            thread.start()
        finally:
            threading.stack_size(users_choice)
    thread.join()
    return outcome.result()
