"""Tables of kernels' times that fit on one screen."""

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from hlox._runtime.executable import KernelTime
from hlox_dialect.traits import RESIZES
from hlox_lowering.report import KernelInfo

SCREEN_WIDTH = 100
_MOST_LINES = 4
_HEADER = f"{'time':>10} {'share':>6} {'calls':>8} {'GFLOP/s':>8} {'GB/s':>7}  kernel"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "us")
    return f"{seconds * scale:.2f} {unit}"


def main_ops(kernel: KernelInfo) -> list[str]:
    """The labels of the kernel's source ops, without those that only change a shape."""
    labels = list(dict.fromkeys(source.label for source in kernel.sources))
    return [x for x in labels if not x.startswith(tuple(RESIZES.ops))] or labels


def source_lines(kernel: KernelInfo) -> str:
    """Such as "model.py:7,9 layers.py:31", with the first few lines that the kernel computes."""
    places = list(dict.fromkeys((Path(at.file).name, at.line) for at in kernel.locations))
    lines: dict[str, list[str]] = {}
    for file, line in places[:_MOST_LINES]:
        lines.setdefault(file, []).append(str(line))
    text = " ".join(f"{file}:{','.join(numbers)}" for file, numbers in lines.items())
    return f"{text},..." if len(places) > _MOST_LINES else text


def kernel_table(labelled: Iterable[tuple[str, KernelTime]], *, limit: int) -> Iterator[str]:
    """A line for each of the slowest labels, which sums the kernels that have it."""
    groups: dict[str, list[KernelTime]] = {}
    for label, time in labelled:
        if time.calls:
            groups.setdefault(label, []).append(time)
    rows = sorted(groups.items(), key=lambda group: -_seconds(group[1]))
    if len(rows) > limit:
        rest = [time for _, times in rows[limit - 1 :] for time in times]
        rows[limit - 1 :] = [(f"{len(rest)} other kernels", rest)]
    total = sum(_seconds(times) for _, times in rows)
    yield _HEADER
    for label, times in rows:
        seconds = _seconds(times)
        flops = sum(time.kernel.flops * time.calls for time in times)
        moved = sum(time.kernel.bytes * time.calls for time in times)
        rates = [f"{x / seconds / 1e9:.1f}" if x and seconds else "-" for x in (flops, moved)]
        figures = (
            f"{duration(seconds):>10} {seconds / (total or 1):>6.0%} "
            f"{sum(time.calls for time in times):>8} {rates[0]:>8} {rates[1]:>7}  "
        )
        yield figures + textwrap.shorten(label, SCREEN_WIDTH - len(figures), placeholder=" ...")


def _seconds(times: list[KernelTime]) -> float:
    return sum(time.seconds for time in times)
