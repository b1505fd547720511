"""What happens to each module that JAX compiles while the back end is on."""

import time
import warnings
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import jax

from hlox._aliasing import flat_aliases
from hlox._importers.stablehlo.reader import read_module
from hlox._jax import private, refusals
from hlox._jax.backend import handler, profile, stubs
from hlox._jax.backend.packing import on_packed_arrays
from hlox._jax.backend.placement import communicates
from hlox._jax.backend.stretches import Splitter
from hlox._jax.backend.survey import is_brief
from hlox._jax.modules import body, functions, operations
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.isolation import isolated
from hlox_dialect.targets import REGISTERED
from hlox_lowering.native.loader import check_executable_memory
from hlox_lowering.options import Options
from hlox_lowering.target import host_target

_AUTOMATIC = "it is sharded automatically, and hlox runs only what shard_map or pmap has split"


class FallbackWarning(UserWarning):
    """XLA compiles something that hlox could not."""


@dataclass(frozen=True)
class Settings:
    strict: bool
    threads: int
    flush_denormals: bool
    profile: bool


_settings: Settings | None = None
#: The refusals that the user has seen.
_warned: set[str] = set()
#: A client waits for its programs as it is destroyed. Kept here, that comes after all `atexit`
#: handlers, when loops see that Python has ended and stop.
_clients: set[Any] = set()


def install(settings: Settings) -> None:
    global _settings
    _intercept()
    _settings = settings
    if settings.profile:  # The user's line may lie under many frames of a library's.
        jax.config.update("jax_traceback_in_locations_limit", -1)


def uninstall() -> None:
    global _settings
    _settings = None


@cache
def _intercept() -> None:
    """Once and for good, since others may wrap the same functions after us."""
    private.intercept_serialization(handler.entries_in)
    private.intercept_compilations(_compile)


def _compile(request: private.Compilation) -> Any:
    settings = _settings
    if settings is None or not request.is_for_this_cpu:
        return request.by_xla(request.module)
    check_executable_memory()  # XLA needs it too.
    _clients.add(request.client)
    start, origin = time.perf_counter(), refusals.calling_line()
    translation = _Translation(request, settings, origin)
    try:
        executable = translation.executable()
    except Exception as error:
        # If XLA objects, the fault may be the program's, and its own error says so best.
        if not settings.strict or isinstance(error, jax.errors.JaxRuntimeError):
            executable = request.by_xla(request.module)
        _refuse(error, request.module, None, settings)
        translation.entries, is_refused = [], True
    else:
        if is_refused := translation.automatic is not None:
            _refuse(Unimplemented(_AUTOMATIC), translation.module, translation.automatic, settings)
    if settings.profile:
        name, seconds = refusals.name_of(request.module), time.perf_counter() - start
        profile.record(name, origin, seconds, translation.entries, by_xla=is_refused)
    return executable


def _refuse(error: Exception, module: Any, culprit: Any, settings: Settings) -> None:
    """Raises if the back end is strict, and otherwise warns, once for each place and cause."""
    if settings.strict:
        remedy = "Without HLOX_STRICT=1 or strict=True, XLA compiles it instead."
        raise refusals.explain(error, module, remedy, culprit) from error
    remedy = "XLA compiles it instead; HLOX_STRICT=1 makes this an error."
    refusal = refusals.explain(error, module, remedy, culprit)
    if refusal.location and str(refusal) not in _warned:
        warnings.warn_explicit(refusal.message, FallbackWarning, *refusal.location[:2])
        _warned.add(str(refusal))


class _Translation:
    """Makes the `module` that XLA gets, with calls of hlox in place of the computation."""

    def __init__(self, request: private.Compilation, settings: Settings, origin: Location) -> None:
        self._request, self._settings, self._origin = request, settings, origin
        #: Kept alive here until XLA's executable owns them.
        self.entries: list[handler.Entry] = []
        #: The first op that is left for XLA to split and compute, if any.
        self.automatic: Any = None

    def executable(self) -> Any:
        """XLA compiles the calls while hlox compiles what they call."""
        request, self.module = self._request, self._with_calls()
        with ThreadPoolExecutor(1, "hlox") as helper:
            early: Future[Any] | None = None
            # JAX's cache has settings for each thread, and no thread starts once Python is exiting.
            if self.entries and not jax.config.jax_compilation_cache_dir:
                with suppress(RuntimeError):
                    early = helper.submit(request.by_xla, self.module)
            for entry in self.entries:
                entry.load()
        return early.result() if early else request.by_xla(self.module)

    @isolated
    def _with_calls(self) -> Any:
        module, device_count = self._request.module, len(self._request.devices)
        main = functions(module)["main"]
        if len(body(main).operations) == 1:
            return module  # It only hands its arguments on.
        with module.context, module.operation.location:
            if device_count == 1 and not any(map(communicates, operations(module))):
                aliases = stubs.donations(main)
                key = self._compile(module, aliases)
                is_long = not is_brief(self.entries[-1]._computation)
                return stubs.whole_module(module, key, aliases, is_asynchronous=is_long)
            splitter = Splitter(module, device_count)
            self.automatic = next(iter(splitter.placement.automatic), None)
            splitter.split(self._compile)
            return splitter.module

    def _compile(self, module: Any, aliases: stubs.Aliases) -> str:
        request, settings = self._request, self._settings
        computation = on_packed_arrays(read_module(module, self._origin, return_tuple=True))
        computation = computation._with_callbacks(request.callbacks)
        type = functions(module)["main"].attributes["function_type"].value
        arguments, results = _array_numbers(type.inputs), _array_numbers(type.results)
        computation = computation._with_aliases(
            tuple((results[r], arguments[a]) for r, a in aliases)
        )
        options = Options(
            host_target(),
            max(1, settings.threads // max(1, request.local_device_count)),
            profile=settings.profile,
            aliases=flat_aliases(computation),
            flush_denormals=settings.flush_denormals,
        )
        is_shared = not (request.callbacks or REGISTERED or settings.profile)
        self.entries.append(handler.entry_for(computation, options, is_shared=is_shared))
        return self.entries[-1].key


def _array_numbers(types: Any) -> dict[int, int]:
    """From a place in a signature to its number among the arrays, which tokens are not."""
    places = (place for place, type in enumerate(types) if stubs.is_array(type))
    return {place: number for number, place in enumerate(places)}
