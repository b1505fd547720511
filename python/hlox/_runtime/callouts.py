"""Binds a program's call sites to their targets in this process."""

import ctypes
import itertools
import os
from _ctypes import CFuncPtr
from collections.abc import Callable, Sequence
from ctypes import PYFUNCTYPE, c_char_p, c_int64, c_void_p, py_object, pythonapi
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hlox._runtime import shared
from hlox_dialect import runner
from hlox_dialect.call_sites import CallSite, site_of
from hlox_dialect.errors import Error, InvalidArgument, Unimplemented
from hlox_dialect.graph import Node, located
from hlox_dialect.isolation import interrupts_raise
from hlox_dialect.scipy_lapack import cython_lapack
from hlox_dialect.targets import REGISTERED, Callbacks, CFunction, find_target
from hlox_lowering.native import sites
from hlox_lowering.native.loader import LoadedObject
from hlox_lowering.native.pool import CALL_STRANDS, POLL_STRAND

if TYPE_CHECKING:
    from hlox._computation import Computation

_SOURCE = Path(__file__).with_suffix(".c")


def register_custom_call(name: str, target: Any) -> None:
    """Gives `ops.custom_call(name, ...)` its target, in programs compiled or unpickled from now on.

    A Python function takes an array for each operand, and returns an array or a tuple of them.
    A C function is a ctypes function, a capsule or an address, of the type
    `void (void *out, const void **in, const char *opaque, size_t size, const char **error)`.
    """
    if not isinstance(name, str) or not name:
        raise InvalidArgument(f"a custom call's name must be a non-empty string, got {name!r}")
    if isinstance(target, CFuncPtr | c_void_p):
        address = ctypes.cast(target, c_void_p).value or 0
    elif type(target).__name__ == "PyCapsule":
        address = capsule_address(target)
    elif isinstance(target, int) and not isinstance(target, bool):
        address = target
    elif callable(target):
        REGISTERED[name] = target
        return
    else:
        raise InvalidArgument(
            f"the target of {name!r} must be a Python function or a C function pointer, "
            f"got a {type(target).__name__}"
        )
    if not 0 < address < 1 << 64:
        raise InvalidArgument(f"the target of {name!r} is no function's address: {address}")
    REGISTERED[name] = CFunction(address, target)


def capsule_address(capsule: object) -> int:
    name = PYFUNCTYPE(c_char_p, py_object)(("PyCapsule_GetName", pythonapi))(capsule)
    return PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))(
        capsule, name
    )


def check_targets(computation: "Computation") -> None:
    """Refuses a call that has no target before any compiling, and with its location."""
    for call in _calls_in(computation):
        with located(call.location):
            if call.attrs["kind"] not in ("upstream", "count"):
                BoundSites([site_of(call)], computation._callbacks)


def refuse_ffi(computation: "Computation") -> None:
    """XLA's handlers need a run of XLA's around them, which only the JAX back end has."""
    for call in _calls_in(computation):
        if _is_xlas(site_of(call)):
            raise Unimplemented(
                f"custom-call to {call.attrs['target'][:80]!r} is not supported: a target of "
                "XLA's FFI needs JAX_PLATFORMS=hlox, or a stand-in from hlox.register_custom_call",
                call.location,
            )


def _calls_in(computation: "Computation") -> list[Node]:
    from hlox_dialect.effects import calls_in  # It imports every op, which linking needs none of.

    return calls_in(computation._function)


def _is_xlas(call: CallSite) -> bool:
    return call.kind == "ffi" and call.target not in REGISTERED


class _Site(ctypes.Structure):
    _fields_ = (
        ("run", c_void_p),
        ("target", c_void_p),
        ("data", c_void_p),
        ("size", c_int64),
        ("operands", c_int64),
        ("results", c_int64),
        ("returns_tuple", c_int64),
    )


class BoundSites:
    """The symbols that a program's calls and loops need. They last as long as this object."""

    def __init__(self, calls: Sequence[CallSite], callbacks: Callbacks) -> None:
        self._kept: list[object] = []
        self.symbols = {x: _native().address(x) for x in (sites.POLL, CALL_STRANDS, POLL_STRAND)}
        for number, call in enumerate(calls):
            if call.target == runner.LINK:
                self.symbols |= runner.symbols()
            fields = sites.fields_of(call)
            run, target, data = self._bind(call, fields.data, callbacks)
            site = _Site(run, target, data, len(fields.data), *fields[1:])
            self._kept.append(site)
            self.symbols[sites.symbol_of(number)] = ctypes.addressof(site)

    def _bind(self, call: CallSite, data: bytes, callbacks: Callbacks) -> tuple[int, int, int]:
        """The site's `run`, `target` and `data`."""
        address = _native().address
        if call.kind == "fail":
            return address("hlox_call_raise"), 0, self._keep(data)
        if call.kind == "lapack":
            return _lapack_runner(), _lapack_routine(call.target), self._keep(data)
        if _is_xlas(call):
            from hlox._runtime import ffi

            handler = capsule_address(ffi.find_handler(call))
            self._kept.append(description := ffi.Description(call))
            return (
                shared.load_once(ffi.SOURCE).address("hlox_call_ffi"),
                handler,
                description.address,
            )
        target: Callable[..., Any] | CFunction = find_target(call, callbacks)
        self._kept.append(target)
        if isinstance(target, CFunction):
            text = b"\0".join([data, call.target.encode(errors="replace")])
            return address("hlox_call_c_or_raise"), target.address, self._keep(text)
        sizes = np.array([x.nbytes for x in (*call.operands, *call.results)], np.int64)
        return address("hlox_call_python"), id(target), self._keep(sizes.tobytes())

    def _keep(self, data: bytes) -> int:
        """The address of an aligned copy, with a terminator."""
        words = (c_int64 * (len(data) // 8 + 1))()
        ctypes.memmove(words, data, len(data))
        self._kept.append(words)
        return ctypes.addressof(words)


@cache
def _lapack_runner() -> int:
    """Loads lapack.c, and if SciPy's LAPACK is OpenBLAS, lets it limit the threads."""
    library = ctypes.CDLL(cython_lapack().__file__)
    symbols = {"hlox_parallel": shared.parallel_address()}
    code = shared.load_once(sites.LAPACK_SOURCE, symbols=symbols)
    limit_by = PYFUNCTYPE(c_void_p, c_void_p, c_void_p)(code.address("hlox_lapack_limit_by"))
    for prefix, suffix in itertools.product(("openblas", "scipy_openblas"), ("", "64_")):
        names = (f"{prefix}_{verb}_num_threads{suffix}" for verb in ("get", "set"))
        pair = [getattr(library, name, None) for name in names]
        if all(pair):
            os.register_at_fork(after_in_child=PYFUNCTYPE(None)(limit_by(*pair)))
    return code.address("hlox_call_lapack")


def _lapack_routine(name: str) -> int:
    routines = cython_lapack().__pyx_capi__
    if name not in routines:
        raise InvalidArgument(f"LAPACK has no routine {name!r}")
    return capsule_address(routines[name])


@cache
def _native() -> LoadedObject:
    code = shared.load_once(_SOURCE, sites.CALLS_SOURCE, _SOURCE.with_name("strands.c"))
    initialize = PYFUNCTYPE(None, py_object, py_object)(code.address("hlox_initialize_callouts"))
    initialize(Error, interrupts_raise)
    return code
