"""The settings that come from arguments or else from environment variables."""

import os
import sys
from numbers import Integral
from pathlib import Path

from hlox_dialect.cgroups import cpu_quota
from hlox_dialect.errors import InvalidArgument
from hlox_lowering.native.pool import MAX_THREADS


def thread_count(requested: int | None) -> int:
    """What was asked for, else HLOX_NUM_THREADS, else the CPUs that this process may use."""
    source = "threads"
    if requested is None:
        source, requested = "HLOX_NUM_THREADS", _whole_number("HLOX_NUM_THREADS")
    if requested is None:
        if sys.platform != "linux":
            return 1
        return min(len(os.sched_getaffinity(0)), cpu_quota() or MAX_THREADS, MAX_THREADS)
    if not isinstance(requested, Integral) or not 1 <= requested <= MAX_THREADS:
        raise InvalidArgument(f"{source} must be from 1 to {MAX_THREADS}, got {requested!r}")
    return int(requested)


def compile_workers() -> int | None:
    count = _whole_number("HLOX_COMPILE_WORKERS")
    if count is not None and count > MAX_THREADS:
        raise InvalidArgument(f"HLOX_COMPILE_WORKERS must be from 0 to {MAX_THREADS}, got {count}")
    return count


def flushes_denormals(requested: bool | None) -> bool:
    """What was asked for, else HLOX_FLUSH_DENORMALS."""
    return is_switched_on("HLOX_FLUSH_DENORMALS") if requested is None else bool(requested)


def contracts(requested: bool | None) -> bool:
    """What was asked for, else HLOX_CONTRACT."""
    return is_switched_on("HLOX_CONTRACT") if requested is None else bool(requested)


def is_switched_on(variable: str) -> bool:
    text = os.environ.get(variable, "").strip()
    if text not in ("", "0", "1"):
        raise InvalidArgument(f"{variable} must be 0 or 1, got {text!r}")
    return text == "1"


def cache_folder() -> Path | None:
    """None if the cache is switched off, or the user has no home."""
    chosen = os.environ.get("HLOX_CACHE_DIR")
    if chosen is not None:
        return None if chosen in ("", "off") else Path(os.path.expanduser(chosen))
    base = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return base / "hlox" if base.is_absolute() else None


def cache_limit() -> int:
    limit = _whole_number("HLOX_CACHE_BYTES")
    return 1 << 30 if limit is None else limit


def dump_folder() -> Path | None:
    chosen = os.environ.get("HLOX_DUMP_TO")
    return Path(chosen) if chosen else None


def _whole_number(variable: str) -> int | None:
    text = os.environ.get(variable, "").strip()
    if text and not (text.isdecimal() and len(text) < 20):
        raise InvalidArgument(f"{variable} must be a whole number, got {text!r}")
    return int(text) if text else None
