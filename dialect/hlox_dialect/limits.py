"""Every stated limit. Each lies far above real use, and docs/limits.md lists them."""

import os
import resource
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from hlox_dialect.cgroups import memory_quota
from hlox_dialect.errors import ResourceExhausted

MAX_RANK = 32
MAX_TUPLE_DEPTH = 64
#: Counted through all levels, since sharing lets a few ops describe an exponential tuple.
MAX_TUPLE_PARTS = 1_000_000
MAX_COMPUTATION_NESTING = 64
#: Leaves room to add offsets and padding in signed 64-bit arithmetic.
MAX_ARRAY_BYTES = 1 << 60
#: Run-time sizes are s32.
MAX_DYNAMIC_BOUND = (1 << 31) - 1
#: Protocol Buffers' own limit on a message.
MAX_PROTO_BYTES = (1 << 31) - 1
#: The zeros that a proto without values may stand for.
MAX_EMPTY_PROTO_BYTES = 1 << 30
#: Once calls are inlined: a few nested ones can stand for exponentially many ops.
MAX_INLINED_OPS = 4_000_000


_spare_depth = ContextVar("spare_depth", default=0)


@contextmanager
def room_for_wrappers() -> Iterator[None]:
    """Passes put an array in a tuple with its run-time sizes, and make a pair of a complex one."""
    outer = _spare_depth.set(2)
    try:
        yield
    finally:
        _spare_depth.reset(outer)


def check_tuple_depth(depth: int) -> None:
    if depth > MAX_TUPLE_DEPTH + _spare_depth.get():
        raise ResourceExhausted(f"tuples nest deeper than the limit of {MAX_TUPLE_DEPTH}")


def check_computation_nesting(depth: int) -> None:
    if depth > MAX_COMPUTATION_NESTING:
        raise ResourceExhausted(
            f"computations nest past the limit of {MAX_COMPUTATION_NESTING} levels"
        )


def memory_bytes() -> int:
    """The machine's memory, or the cap of this process or of its cgroup if that is lower."""
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(
        [
            installed,
            memory_quota() or installed,
            *(cap for cap in caps if cap != resource.RLIM_INFINITY),
        ]
    )


def check_allocation(size: int, what: str) -> None:
    """Refuses `size` bytes that cannot fit in memory. Call it before allocating them.

    Making a node does not call it, because a fused value takes no memory however large it is.
    """
    if size > 1 << 20 and size > (available := memory_bytes()):
        raise ResourceExhausted(
            f"{what} needs {size:,} bytes, past the limit of {available:,} bytes of memory"
        )
