"""The native code that all executables share. Each piece is loaded once, when first needed."""

import ctypes
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from hlox._runtime import cache
from hlox._runtime.environment import thread_count
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.isolation import isolated
from hlox_lowering.native.generated_ir import ir_of
from hlox_lowering.native.loader import LoadedObject
from hlox_lowering.native.pool import POOL_SOURCE
from hlox_lowering.target import host_target

#: Never emptied: threads and results outlive the executables that made them.
_LOADED: dict[str, LoadedObject] = {}
#: What `widen_pool` was given, for a pool that is loaded later.
_pool_widths: set[int] = set()


@isolated
def load_once(*sources: Path, symbols: Mapping[str, int] | None = None) -> LoadedObject:
    """Links these C files of ours into the process, under the name of the first.

    Threads may race to load them, and all get the winner's; a lock would not survive a fork.
    """
    name, target = sources[0].stem, host_target()
    if name in _LOADED:
        return _LOADED[name]
    key = cache.key_of(name, target)
    code = cache.load(key)
    if code is None:
        from hlox_lowering.native import llvm

        code = llvm.linked_object_code([ir_of(source, target) for source in sources], target)
        cache.store(key, code, len(code))
    return _LOADED.setdefault(name, LoadedObject(code, symbols))


def widen_pool(threads: int) -> None:
    """Lets the jobs that run at once have so many threads between them."""
    _pool_widths.add(threads)
    if pool := _LOADED.get("pool"):
        ctypes.PYFUNCTYPE(None, ctypes.c_int64)(pool.address("hlox_pool_widen"))(threads)


def parallel_address() -> int:
    """The address of `hlox_parallel`."""
    pool = _LOADED.get("pool")
    if pool is None:
        pool = load_once(POOL_SOURCE)
        if sys.platform != "linux":  # It was compiled with Linux's headers, so it starts no thread.
            ctypes.PYFUNCTYPE(None, ctypes.c_int64)(pool.address("hlox_pool_set_limit"))(1)
        with suppress(InvalidArgument):  # A bad default is reported to those who rely on it.
            widen_pool(thread_count(None))
        widen_pool(max(_pool_widths, default=1))
        os.register_at_fork(
            after_in_child=ctypes.PYFUNCTYPE(None)(pool.address("hlox_pool_forget"))
        )
    return pool.address("hlox_parallel")
