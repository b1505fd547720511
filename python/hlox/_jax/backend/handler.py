"""Compiled programs as XLA's runtime calls them: through handler.c, each by its key."""

import ctypes
import itertools
import pickle
import re
import signal
import threading
import traceback
from collections.abc import Callable
from ctypes import PYFUNCTYPE, c_bool, c_char_p, c_int, c_int64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import jax
import numpy as np

from hlox._aliasing import flat_aliases
from hlox._computation import Computation
from hlox._runtime.program import Program, build, program_key
from hlox._runtime.runner import Runner
from hlox._runtime.shared import load_once
from hlox_dialect.errors import Unimplemented
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

#: The name of the handler among XLA's FFI targets.
TARGET = "hlox"
#: That of a handler which takes any operands, and does nothing.
SINK = "hlox_sink"
#: Every later release must read every earlier format.
_PICKLE_FORMAT = 1
_KEY = re.compile(rb"hlox-[0-9a-f]{64}-\d+-")

#: XLA's executables own the entries.
_ENTRIES: "WeakValueDictionary[bytes, Entry]" = WeakValueDictionary()
_SERIALS = itertools.count(1)
_LOCK = threading.RLock()


class _Table(ctypes.Structure):
    _fields_ = (
        ("main", c_void_p),
        ("workspace_bytes", c_int64),
        ("totals", c_void_p),
        ("kernel_count", c_int64),
        ("out_of_memory", c_char_p),
        ("longest_run", c_int64),
        ("flushes_denormals", c_bool),
        ("holds_donated", c_bool),
    )


class Entry:
    """A program for XLA to call. Its key stays valid in JAX's persistent cache.

    XLA can load calls of it at once, but must not run them before `load`.
    """

    def __init__(self, key: str, computation: Computation, options: Options) -> None:
        _release_dropped()(None)
        self.key, self._computation, self._options = key, computation, options
        self._table, self._lock = _Table(), threading.Lock()
        _ENTRIES[key.encode()] = self

    def load(self, program: Program | None = None) -> None:
        """Compiles the computation, unless it is given the program or already has one."""
        computation, options, table = self._computation, self._options, self._table
        with self._lock:
            if table.main:
                return
            self.program = program or build(computation, options, use_cache=not options.profile)
            code = self.program.code
            signature = computation.parameter_shapes, computation.result_shape
            self._runner = Runner(self.program, *signature, computation._callbacks)
            table.workspace_bytes = code.workspace_bytes
            table.flushes_denormals = code.flushes_denormals
            table.holds_donated = bool(code.aliases)
            name = computation.name.removeprefix("jit_")
            table.out_of_memory = (
                f"out of memory: `{name}` needs {code.workspace_bytes:,} bytes for its temporaries"
            ).encode(errors="replace")
            if options.profile:
                #: Nanoseconds and calls of the program, then of each kernel.
                self.totals = np.zeros((1 + len(code.kernels), 2), np.int64)
                table.totals, table.kernel_count = self.totals.ctypes.data, len(code.kernels)
            table.main = self._runner.main

    def __reduce__(self) -> tuple[Any, ...]:
        computation, options = self._computation, self._options
        code = pickle.dumps(self.program.stored(computation), protocol=5)
        built_as = program_key(computation, options)
        state = self.key, computation, options.threads, options.flush_denormals, built_as, code
        return _restore, (_PICKLE_FORMAT, *state)


def entry_for(computation: Computation, options: Options, *, is_shared: bool) -> Entry:
    """A new entry, unless it `is_shared` with an equal one that is still alive."""
    serial = 0 if is_shared else next(_SERIALS)
    return _entry(f"hlox-{program_key(computation, options)}-{serial}-", computation, options)


def _entry(key: str, computation: Computation, options: Options) -> Entry:
    with _LOCK:
        return _ENTRIES.get(key.encode()) or Entry(key, computation, options)


def entries_in(executable: bytes) -> list[Entry]:
    """Those that a serialized executable of XLA's calls."""
    return [_ENTRIES[key] for key in set(_KEY.findall(executable)) if key in _ENTRIES]


def _restore(format: int, *state: Any) -> Entry:
    """The code is opaque bytes, which only the same compiler on the same CPU will open."""
    if format > _PICKLE_FORMAT:
        raise Unimplemented(f"a later hlox serialized this executable (format {format})")
    key, computation, threads, flush_denormals, built_as, code = state
    options = Options(
        host_target(), threads, flush_denormals=flush_denormals, aliases=flat_aliases(computation)
    )
    entry, fits = _entry(key, computation, options), built_as == program_key(computation, options)
    entry.load(Program.restored(pickle.loads(code), computation) if fits else None)
    return entry


def _find_entry(key: bytes) -> tuple[Entry, int]:
    entry = _ENTRIES[key]
    return entry, ctypes.addressof(entry._table)


def _describe_error(error: BaseException) -> bytes:
    """XLA's own words for a failed callback, which libraries look for."""
    text = "".join(traceback.format_exception(error)).rstrip()
    return f"CpuCallback error calling callback: {text}".encode(errors="backslashreplace")


def _is_interruption(error: BaseException) -> bool:
    """Whether a callback ended because the program is to stop, or a signal's handler raised."""
    handlers = [getattr(signal.getsignal(x), "__code__", None) for x in signal.valid_signals()]
    frames = traceback.walk_tb(error.__traceback__)
    return not isinstance(error, Exception) or any(x.f_code in handlers for x, _ in frames)


@cache
def _release_dropped() -> Callable[[None], int]:
    """Loads and registers the handler, and gives its function that frees dead executables."""
    symbols = {f"hlox{x.__name__}": id(x) for x in (_find_entry, _describe_error, _is_interruption)}
    code = load_once(Path(__file__).with_name("handler.c"), symbols=symbols)

    def capsule(symbol: str) -> object:
        return jax.ffi.pycapsule(code.address(symbol))

    state = {"type_id": capsule("hlox_state_id"), "type_info": capsule("hlox_state_info")}
    jax.ffi.register_ffi_type(f"{TARGET}.state", state)
    stages = dict.fromkeys(("instantiate", "execute"), capsule("hlox_handler"))
    jax.ffi.register_ffi_target(TARGET, stages)
    jax.ffi.register_ffi_target(SINK, capsule("hlox_sink"))
    return PYFUNCTYPE(c_int, c_void_p)(code.address("hlox_release_dropped"))
