"""Compiled programs as XLA's runtime calls them: through handler.c, each by its key."""

import ctypes
import itertools
import pickle
import re
import threading
import traceback
from collections.abc import Callable, Iterable
from ctypes import PYFUNCTYPE, c_bool, c_char_p, c_int, c_int64, c_void_p
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

import jax
import numpy as np

from hlox._jax.interruptions import is_interruption
from hlox._runtime.environment import contracts
from hlox._runtime.linking import Linked
from hlox._runtime.program import Program, build, program_key
from hlox._runtime.shared import load_once
from hlox_dialect.errors import Unimplemented
from hlox_lowering.native.loader import LoadedObject
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

if TYPE_CHECKING:
    from hlox._computation import Computation

#: The names of the handlers among XLA's FFI targets: the one that runs programs, one that takes any
#: operands and does nothing, and one that waits for `open_gate`.
TARGET, SINK, GATE = "hlox", "hlox_sink", "hlox_gate"
#: Every later release must read every earlier format.
_PICKLE_FORMAT = 1
_BOUND_CALLS = frozenset(("callback", "registered", "ffi"))
KEY = re.compile(rb"hlox-[0-9a-f]{64}-\d+-")

#: XLA's executables own the entries.
_ENTRIES: "WeakValueDictionary[bytes, Entry]" = WeakValueDictionary()
_SERIALS = itertools.count(1)
_LOCK = threading.RLock()
#: Whether any program has called a Python function of the script's.
has_called_back = False


class _Table(ctypes.Structure):
    _fields_ = (
        ("main", c_void_p),
        ("failure", c_char_p),
        ("is_interpreted", c_bool),
        ("workspace_bytes", c_int64),
        ("out_of_memory", c_char_p),
        ("longest_run", c_int64),
        ("traced", c_void_p),
        ("timer", c_void_p),
        ("kernel_count", c_int64),
        ("totals", c_void_p),
        ("flushes_denormals", c_bool),
        ("holds_donated", c_bool),
    )


class Source(NamedTuple):
    """What a program is compiled from."""

    #: That of the user's function.
    name: str
    #: Gives the computation, which a program from the cache seldom needs.
    read: Callable[[], "Computation"]
    #: Without the aliases, which are the computation's to say.
    options: Options
    callbacks: tuple[Any, ...]


class Entry:
    """A program for XLA to call. A call that comes before `load` or `fail` waits for it."""

    def __init__(self, key: str, source: Source) -> None:
        native().release_dropped(None)
        self.key, self.source = key, source
        self.table, self._lock = _Table(), threading.Lock()
        #: How often XLA has loaded a call of it.
        self.instances = 0
        self._interpreter: Callable[[Entry, int], None]
        _ENTRIES[key.encode()] = self

    @property
    def is_loaded(self) -> bool:
        return bool(self.table.main)

    def load(self, program: Program) -> None:
        """Does nothing the second time."""
        code, table = program.code, self.table
        with self._lock:
            if table.main:
                return
            callbacks = [partial(_call_back, function) for function in self.source.callbacks]
            self.program, self._linked = program, Linked(program, callbacks)
            table.workspace_bytes = code.workspace_bytes
            table.flushes_denormals = code.flushes_denormals
            table.holds_donated = bool(code.aliases)
            need = f"`{self.source.name}` needs {code.workspace_bytes:,} bytes for its temporaries"
            table.out_of_memory = f"out of memory: {need}".encode(errors="replace")
            if self.source.options.profile:
                #: Nanoseconds and calls of the program, then of each kernel.
                self.totals = np.zeros((1 + len(code.kernels), 2), np.int64)
                table.totals, table.kernel_count = self.totals.ctypes.data, len(code.kernels)
                table.timer = timers().address("hlox_add_to_totals")
            table.main = self._linked.main
        native().announce()

    def interpret_with(self, interpreter: "Callable[[Entry, int], None]") -> None:
        """Until it is loaded, calls go to this function, with the address of their buffers."""
        if not self.table.is_interpreted:
            self._interpreter, self.table.is_interpreted = interpreter, True

    def compiled(self) -> Program:
        """Its program, which is compiled here and now if need be."""
        if not self.is_loaded:
            computation = self.source.read()
            options = options_for(computation, self.source.options)
            self.load(build(computation, options, use_cache=not options.profile))
        return self.program

    def fail(self, message: str) -> None:
        """Its calls raise this, until it is loaded after all."""
        with self._lock:
            self.table.failure = self.table.failure or message.encode(errors="backslashreplace")
        native().announce()

    def __reduce__(self) -> tuple[Any, ...]:
        computation = self.source.read()._with_callbacks(self.source.callbacks)
        options = options_for(computation, self.source.options)
        code = pickle.dumps(self.compiled().stored(computation), protocol=5)
        built_as = program_key(computation, options)
        state = self.key, computation, options.threads, options.flush_denormals, built_as, code
        return _restore, (_PICKLE_FORMAT, *state)


def _call_back(function: Callable[..., Any], *arguments: Any) -> Any:
    global has_called_back
    has_called_back = True
    return function(*arguments)


def options_for(computation: "Computation", options: Options) -> Options:
    from hlox._aliasing import flat_aliases

    return replace(options, aliases=flat_aliases(computation))


def entry_for(digest: str, source: Source, call_kinds: Iterable[str]) -> Entry:
    """A live entry of the same program, unless it may be bound to other functions or counters."""
    is_own = source.options.profile or not _BOUND_CALLS.isdisjoint(call_kinds)
    return _entry(f"hlox-{digest}-{next(_SERIALS) if is_own else 0}-", source)


def _entry(key: str, source: Source) -> Entry:
    with _LOCK:
        return _ENTRIES.get(key.encode()) or Entry(key, source)


def live_entries() -> list[Entry]:
    return [entry for key, entry in _ENTRIES.items() if KEY.fullmatch(key)]


def entries_in(executable: bytes) -> list[Entry]:
    """Those that an executable of XLA's calls, given its text or its serialized form."""
    return [_ENTRIES[key] for key in dict.fromkeys(KEY.findall(executable)) if key in _ENTRIES]


def _restore(format: int, *state: Any) -> Entry:
    """The code is opaque bytes, which only the same compiler on the same CPU will open."""
    if format > _PICKLE_FORMAT:
        raise Unimplemented(f"a later hlox serialized this executable (format {format})")
    key, computation, threads, flush_denormals, built_as, code = state
    options = Options(
        host_target(), threads, flush_denormals=flush_denormals, contract=contracts(None)
    )
    name = computation.name.removeprefix("jit_")
    entry = _entry(key, Source(name, lambda: computation, options, computation._callbacks))
    options = options_for(computation, options)
    if built_as == program_key(computation, options):
        entry.load(Program.restored(pickle.loads(code), computation))
    entry.compiled()
    return entry


def _find_entry(key: bytes) -> tuple[Entry, int]:
    entry = _ENTRIES[key]
    entry.instances += 1
    return entry, ctypes.addressof(entry.table)


def _interpret(found: tuple[Entry, int], buffers: int) -> None:
    found[0]._interpreter(found[0], buffers)


def _describe_error(error: BaseException) -> bytes:
    """XLA's own words for a failed callback, which libraries look for."""
    text = "".join(traceback.format_exception(error)).rstrip()
    return f"CpuCallback error calling callback: {text}".encode(errors="backslashreplace")


def timers() -> LoadedObject:
    return load_once(Path(__file__).with_name("timers.c"))


class _Native(NamedTuple):
    #: Frees the entries of dead executables.
    release_dropped: Callable[[None], int]
    #: Wakes the calls that wait for an entry.
    announce: Callable[[], None]
    #: Lets one call of `GATE` return.
    open_gate: Callable[[], None]


@cache
def native() -> _Native:
    """Loads handler.c, and registers it with XLA."""
    symbols = {
        "hlox_find_entry": id(_find_entry),
        "hlox_interpret": id(_interpret),
        "hlox_describe_error": id(_describe_error),
        "hlox_is_interruption": id(is_interruption),
    }
    code = load_once(Path(__file__).with_name("handler.c"), symbols=symbols)

    def capsule(symbol: str) -> object:
        return jax.ffi.pycapsule(code.address(symbol))

    state = {"type_id": capsule("hlox_state_id"), "type_info": capsule("hlox_state_info")}
    jax.ffi.register_ffi_type(f"{TARGET}.state", state)
    stages = dict.fromkeys(("instantiate", "execute"), capsule("hlox_handler"))
    jax.ffi.register_ffi_target(TARGET, stages)
    for name in (SINK, GATE):
        jax.ffi.register_ffi_target(name, capsule(name))
    return _Native(
        PYFUNCTYPE(c_int, c_void_p)(code.address("hlox_release_dropped")),
        PYFUNCTYPE(None)(code.address("hlox_announce")),
        PYFUNCTYPE(None)(code.address("hlox_open_gate")),
    )
