"""HLOX_PROFILE=1: what a whole script compiled and ran, on one screen when it exits."""

import atexit
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

from hlox._debugging.profiles import SCREEN_WIDTH, duration, kernel_table, main_ops
from hlox._runtime.executable import KernelTime
from hlox_dialect.errors import IndirectLocation, Location
from hlox_lowering.report import KernelInfo

_FUNCTION_ROWS, _KERNEL_ROWS = 8, 10


@dataclass
class _Function:
    """All the compilations of one function from one line. It keeps no executable alive."""

    label: str
    compilations: int = 0
    compile_seconds: float = 0
    #: For each compilation, the counters of the program that runs last in it.
    last: list[Any] = field(default_factory=list)
    #: For each program, its counters and its kernels.
    programs: list[tuple[Any, list[KernelInfo]]] = field(default_factory=list)

    @property
    def calls(self) -> int:
        return sum(int(totals[0, 1]) for totals in self.last)

    @property
    def seconds(self) -> float:
        return sum(int(totals[0, 0]) for totals, _ in self.programs) * 1e-9


_FUNCTIONS: dict[str, _Function] = {}


def record(
    name: str,
    origin: Location,
    seconds: float,
    programs: Sequence[tuple[Any, list[KernelInfo]]],
    *,
    by_xla: bool = False,
) -> None:
    """Each program has nanoseconds and calls for itself and for each kernel, and its kernels."""
    if not _FUNCTIONS:
        atexit.register(lambda: print(*report(), sep="\n", file=sys.stderr))
    label = f"{name} {_line(origin)}{' (by XLA, not timed)' * by_xla}"
    function = _FUNCTIONS.setdefault(label, _Function(label))
    function.compilations += 1
    function.compile_seconds += seconds
    function.last += [totals for totals, _ in programs[-1:]]
    function.programs += programs


def report() -> Iterator[str]:
    functions = sorted(_FUNCTIONS.values(), key=lambda f: -f.seconds - f.compile_seconds)
    whole = _together("", functions)
    yield (
        f"hlox: {whole.compilations} compilations took {duration(whole.compile_seconds)}, "
        f"and {whole.calls} calls took {duration(whole.seconds)}"
    )
    if len(functions) > _FUNCTION_ROWS:
        rest = functions[_FUNCTION_ROWS - 1 :]
        functions[_FUNCTION_ROWS - 1 :] = [_together(f"{len(rest)} other functions", rest)]
    yield f"{'time':>10} {'calls':>8} {'compile':>10} {'compilations':>13}  function"
    for function in functions:
        yield (
            f"{duration(function.seconds):>10} {function.calls:>8} "
            f"{duration(function.compile_seconds):>10} {function.compilations:>13}  "
            f"{function.label}"
        )[:SCREEN_WIDTH]
    yield ""
    times = (
        (label_of(kernel), KernelTime(kernel, nanoseconds * 1e-9, calls))
        for totals, kernels in whole.programs
        for kernel, (nanoseconds, calls) in zip(kernels, totals[1:].tolist(), strict=True)
    )
    yield from kernel_table(times, limit=_KERNEL_ROWS)


def _together(label: str, functions: list[_Function]) -> _Function:
    return _Function(
        label,
        sum(function.compilations for function in functions),
        sum(function.compile_seconds for function in functions),
        [totals for function in functions for totals in function.last],
        [program for function in functions for program in function.programs],
    )


def label_of(kernel: KernelInfo) -> str:
    """The user's lines, then the kinds of op."""
    lines = [at for at in kernel.locations if not isinstance(at, IndirectLocation)]
    files: dict[str, dict[str, None]] = {}
    for at in sorted(lines or kernel.locations):
        files.setdefault(PurePath(at.file).name, {})[str(at.line)] = None
    places = [f"{file}:{','.join(numbers)}" for file, numbers in files.items()]
    ops = dict.fromkeys(label.partition(" ")[0] for label in main_ops(kernel))
    return " ".join([*places, *["while"] * (kernel.kind == "while"), *ops])


def _line(location: Location) -> str:
    return f"{PurePath(location.file).name}:{location.line}"
