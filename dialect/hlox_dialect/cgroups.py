"""The quotas that a container or a service manager has put on this process."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

_PROCESS = Path("/proc/self")


@cache
def cpu_quota(process: Path = _PROCESS) -> int | None:
    """In whole CPUs, rounded up."""
    quotas = []
    for group in _groups(process, "cpu"):
        numbers = _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(numbers) == 2 and min(numbers) > 0:
            quotas.append(math.ceil(numbers[0] / numbers[1]))
    return min(quotas, default=None)


@cache
def memory_quota(process: Path = _PROCESS) -> int | None:
    """In bytes."""
    files = ("memory.max", "memory.limit_in_bytes")
    quotas = (quota for group in _groups(process, "memory") for quota in _numbers(group, *files))
    return min(quotas, default=None)


def _groups(process: Path, controller: str) -> Iterator[Path]:
    """The folders of the process's group and of those above it, whose quotas bind it too."""
    paths = {}
    for line in _lines(process / "cgroup"):
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            paths["cgroup" if controllers else "cgroup2"] = Path(path)
    for line in _lines(process / "mountinfo"):
        fields = line.split(" ")
        kind, options = fields[-3], fields[-1].split(",")
        if kind in paths and (kind == "cgroup2" or controller in options):
            root, mount = (Path(_unescaped(field)) for field in fields[3:5])
            if paths[kind].is_relative_to(root):
                inner = paths[kind].relative_to(root)
                yield from (mount / group for group in (inner, *inner.parents))


def _numbers(group: Path, *files: str) -> list[int]:
    """The whole numbers in those of the files that exist. No quota is spelled `max` or -1."""
    words = (word for file in files for line in _lines(group / file) for word in line.split())
    return [int(word) for word in words if word.isdecimal()]


def _lines(file: Path) -> list[str]:
    with suppress(OSError):
        return file.read_text(errors="surrogateescape").split("\n")[:-1]
    return []


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field)
