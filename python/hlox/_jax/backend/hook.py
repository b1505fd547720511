"""What happens to each module that JAX compiles while the back end is on."""

import os
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache, partial, wraps
from typing import TYPE_CHECKING, Any

import jax

from hlox._jax import private, refusals
from hlox._jax.backend import (
    analyses,
    borrowed,
    handler,
    pending,
    profiler_plugin,
    records,
    split_records,
)
from hlox._jax.interruptions import is_interruption
from hlox._runtime import cache as disk
from hlox._runtime import workers
from hlox._runtime.environment import dump_folder
from hlox._runtime.shared import widen_pool
from hlox_dialect.isolation import imports_uninterrupted
from hlox_lowering import extensions
from hlox_lowering.native.loader import check_executable_memory
from hlox_lowering.options import Options

if TYPE_CHECKING:
    from hlox._computation import Computation


class FallbackWarning(UserWarning):
    """XLA compiles something that hlox could not."""


@dataclass(frozen=True)
class Settings:
    strict: bool
    options: Options


_settings: Settings | None = None
#: The refusals that the user has seen.
_warned: set[str] = set()
#: A client waits for its programs as it is destroyed. Kept here, that comes after all `atexit`
#: handlers, when loops see that Python has ended and stop.
_clients: set[Any] = set()
_is_ahead_of_time = ContextVar("is_ahead_of_time", default=False)


def install(settings: Settings) -> None:
    global _settings
    _intercept()
    _settings = settings
    if settings.options.profile:  # The user's line may lie under many frames of a library's.
        jax.config.update("jax_traceback_in_locations_limit", -1)
    elif _is_a_new_script() and not jax.distributed.is_initialized():
        workers.start(may_wait=True)


def uninstall() -> None:
    global _settings
    _settings = None


@cache
def _intercept() -> None:
    """Once and for good, since others may wrap the same functions after us."""
    private.intercept_serialization(handler.entries_in)
    private.intercept_compilations(_compile)
    jax.stages.Lowered.compile = _ahead_of_time(jax.stages.Lowered.compile)
    borrowed.copy_on_transfer()
    analyses.intercept()
    profiler_plugin.register()


def _ahead_of_time(compile: Callable[..., Any]) -> Callable[..., Any]:
    """Whoever asks for a compilation by itself expects it to be over on return."""

    @wraps(compile)
    def compile_now(*args: Any, **kwargs: Any) -> Any:
        before = _is_ahead_of_time.set(True)
        try:
            return compile(*args, **kwargs)
        finally:
            _is_ahead_of_time.reset(before)

    return compile_now


def _is_a_new_script() -> bool:
    """Such a one will need the compiler, which workers should then import as early as they can."""
    with suppress(OSError, IndexError):
        script = os.stat(sys.argv[0])
        key = disk.key_of("script", script.st_ino, script.st_mtime_ns)
        if disk.load(key) is None:
            disk.store(key, True, 0)
            return True
    return False


def _compile(request: private.Compilation) -> Any:
    settings = _settings
    if settings is None or not request.is_for_this_cpu:
        return request.by_xla(request.module)
    check_executable_memory()  # XLA needs it too.
    _clients.add(request.client)
    start, entries, is_refused = time.perf_counter(), list[handler.Entry](), False
    try:
        executable, entries = _executable(request, settings.options)
    except Exception as error:
        if is_interruption(error):
            raise
        # If XLA objects, the fault may be the program's, and its own error says so best.
        if not settings.strict or isinstance(error, jax.errors.JaxRuntimeError):
            executable = request.by_xla(request.module)
        _refuse(error, request.module, settings)
        is_refused = True
    if request.callbacks:  # Its call must block, as in XLA, so that a callback's error is raised.
        pending.drain()
    profiler_plugin.include(entries)
    if settings.options.profile:
        from hlox._debugging.script_profile import record

        name, seconds = refusals.name_of(request.module), time.perf_counter() - start
        programs = [(entry.totals, entry.program.code.kernels) for entry in entries]
        record(name, refusals.calling_line(), seconds, programs, by_xla=is_refused)
    return executable


def _executable(request: private.Compilation, options: Options) -> tuple[Any, Any]:
    """XLA's executable, and its entries."""
    threads = max(1, options.threads // max(1, request.local_device_count))
    if 1 < threads < options.threads:
        widen_pool(options.threads)
    options = replace(options, threads=threads)
    is_plain = not (options.profile or extensions.RULES or dump_folder())
    text = records.text_of(request.module) if is_plain else None
    raw = None
    if text is not None and split_records.can_be_recorded(text):
        digest = records.digest_of(text, request, options)
        name = refusals.name_of(request.module)
        source = handler.Source(name, partial(_read, text), options, request.callbacks)
        record = disk.load(digest)
        raw = records.Raw(digest, source, record is None and not _is_ahead_of_time.get())
        if isinstance(record, records.Record):
            executable, entries = records.executable_of(record, raw, request)
            for entry in entries if _is_ahead_of_time.get() else ():
                entry.compiled()
            return executable, entries
        if isinstance(record, split_records.Record):
            return split_records.executable_of(record, source, _read, request)
    with imports_uninterrupted():
        from hlox._jax.backend.translation import Translation
    translation = Translation(request, options, raw)
    return translation.executable(), translation.entries


def _read(text: bytes) -> "Computation":
    from hlox._jax.backend.reading import computation_of_text

    return computation_of_text(text)


def _refuse(error: Exception, module: Any, settings: Settings) -> None:
    """Raises if the back end is strict, and otherwise warns, once for each place and cause."""
    if settings.strict:
        remedy = "Without HLOX_STRICT=1 or strict=True, XLA compiles it instead."
        raise refusals.explain(error, module, remedy) from error
    remedy = "XLA compiles it instead; HLOX_STRICT=1 makes this an error."
    refusal = refusals.explain(error, module, remedy)
    if refusal.location and str(refusal) not in _warned:
        warnings.warn_explicit(refusal.message, FallbackWarning, *refusal.location[:2])
        _warned.add(str(refusal))
