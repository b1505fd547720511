"""How many processes can compile for this one without taking a core from anybody else."""

import os
import time
from pathlib import Path
from typing import NamedTuple

from hlox._runtime.environment import compile_workers, thread_count

#: A script makes modules no faster than this many can compile them.
_MOST_WORKERS = 4
#: Linux counts idle time in hundredths of a second.
_SHORTEST_SAMPLE_SECONDS = 0.04


class _Sample(NamedTuple):
    at: float
    #: The seconds that our cores have been idle, or busy with this process.
    available: float


def _sample() -> _Sample | None:
    try:
        names = {f"cpu{number}" for number in os.sched_getaffinity(0)}
        rows = map(str.split, Path("/proc/stat").read_text().splitlines())
        ticks = sum(int(row[4]) + int(row[5]) for row in rows if row and row[0] in names)
    except (AttributeError, OSError):
        return None
    return _Sample(time.monotonic(), ticks / os.sysconf("SC_CLK_TCK") + time.process_time())


_last = _sample()


def worker_count(*, may_wait: bool = False) -> int:
    """HLOX_COMPILE_WORKERS, else what the cores' load since the last question allows."""
    global _last
    if (chosen := compile_workers()) is not None:
        return chosen
    if _last is None or (usable := thread_count(None)) == 1:
        return 0
    if (missing := _last.at + _SHORTEST_SAMPLE_SECONDS - time.monotonic()) > 0:
        if not may_wait:
            return 0
        time.sleep(missing)
    before, _last = _last, _sample() or _last
    available = (_last.available - before.available) / max(_last.at - before.at, 1e-9)
    return workers_for(available - 1, len(os.sched_getaffinity(0)), usable)


def workers_for(idle: float, cores: int, usable: int) -> int:
    """Each busy core may hold a process like this one, with an equal claim to the idle ones.

    One more worker takes the script's own core while the script waits.
    """
    share = round(idle / max(1, cores - idle))
    return min(share + 1, usable, _MOST_WORKERS) if share > 0 else 0
