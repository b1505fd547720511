"""Joins `jax.profiler` as a plugin of PJRT's C API. The work is in traces.py."""

import ctypes
import logging
from collections.abc import Callable, Iterable
from ctypes import CFUNCTYPE, PYFUNCTYPE, c_char_p, c_int, c_size_t, c_void_p, py_object
from typing import Any

from hlox._jax import private
from hlox._jax.backend import handler

_PROFILER_EXTENSION = 1
#: Each function takes a structure of arguments, and gives an error or null.
_Function = CFUNCTYPE(c_void_p, c_void_p)
_FUNCTIONS = (
    "error_destroy", "error_message", "error_get_code",
    "create", "destroy", "start", "stop", "collect_data",
)  # fmt: skip


class _Profiler(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("private", c_void_p), *((x, _Function) for x in _FUNCTIONS))


class _Extension(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("type", c_int),
        ("next", c_void_p),
        ("profiler", ctypes.POINTER(_Profiler)),
        ("context", ctypes.c_int64),
    )


class _Api(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("extension", ctypes.POINTER(_Extension)))


class _Data(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("profiler", c_void_p),
        ("buffer", c_char_p),
        ("bytes", c_size_t),
    )


_is_tracing = False
_data = b""


def register() -> None:
    # Plugins are created before any starts, so the trace does not show our compiler at work.
    actions = {"create": _start, "stop": _stop, "collect_data": _collect}
    functions = [_Function(_never_failing(actions.get(name, id))) for name in _FUNCTIONS]
    profiler = _Profiler(ctypes.sizeof(_Profiler), None, *functions)
    size, pointer = ctypes.sizeof(_Extension), ctypes.pointer(profiler)
    extension = _Extension(size, _PROFILER_EXTENSION, None, pointer)
    api = _Api(ctypes.sizeof(_Api), ctypes.pointer(extension))
    ctypes.pythonapi.Py_IncRef(py_object(api))  # The profiler never lets go.
    new = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
    capsule = new(ctypes.addressof(api), b"pjrt_c_api", None)
    private.find("jaxlib._profiler", "register_plugin_profiler")(capsule)


def include(entries: Iterable[handler.Entry]) -> None:
    """If the profiler is tracing, it sees their calls too."""
    if _is_tracing:
        from hlox._jax.backend import traces

        for entry in entries:
            traces.include(entry)


def _never_failing(action: Callable[[int], Any]) -> Callable[[int], None]:
    """After an exception, ctypes would return whatever lay in the register."""

    def call(arguments: int) -> None:
        try:
            action(arguments)
        except BaseException as error:
            logging.getLogger("hlox").error("hlox cannot trace its kernels: %r", error)

    return call


def _start(_: int) -> None:
    global _is_tracing
    _is_tracing = True
    include(handler.live_entries())


def _stop(_: int) -> None:
    global _is_tracing, _data
    from hlox._jax.backend import traces

    _is_tracing, _data = False, traces.stop()


def _collect(arguments: int) -> None:
    wanted = _Data.from_address(arguments)
    wanted.buffer, wanted.bytes = _data, len(_data)
