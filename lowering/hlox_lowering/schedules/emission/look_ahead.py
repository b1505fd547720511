"""What each step of a product asks the cache for, so that memory and arithmetic overlap."""

import itertools
from collections.abc import Callable, Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, compare, constant, select
from hlox_lowering.schedules.emission.vector_writer import VectorWriter

#: Takes the number of a trip's first step, counted through all the summed loops of a register tile,
#: and the steps in that trip.
LookAhead = Callable[[Expr, int], None]


def step_distance(position: Expr, summed: Sequence[Expr]) -> int | None:
    """How far each step moves the position, if all the steps of these loops move it alike."""
    distance = index.stride(position, summed[-1]) if summed else None
    if not distance:
        return None
    inside = (index.volume(summed[n + 1 :]) for n in range(len(summed)))
    strides = (index.stride(position, var) for var in summed)
    return (
        distance if all(a == b * distance for a, b in zip(strides, inside, strict=True)) else None
    )


def along_run(out: VectorWriter, first: Load, onward: Expr, pace: int) -> LookAhead:
    """Fetches `pace` elements in each step, from `onward` past `first`."""
    array, per_line = first.array, out.costs.line_bytes // first.array.itemsize
    start = out.pin(index.as_integer(first.position) + onward)

    def fetch(step: Expr, count: int) -> None:
        at = out.as_position(start + index.as_integer(step) * pace, array.size)
        for offset in range(0, pace * count, per_line):
            out.prefetch(array, index.add(at, offset))

    return fetch


def down_rows(out: VectorWriter, first: Load, distance: int, turn: Expr, lines: int) -> LookAhead:
    """Each of the first register tiles fetches one cache line of every row of a block."""
    array, per_line = first.array, out.costs.line_bytes // first.array.itemsize
    line = index.scale(index.clamp(turn, lines - 1), per_line, first.position)
    pace = select(compare("slt", index.as_integer(turn), lines), constant(distance, "i64"), 0)
    start, pace = out.pin(index.as_integer(line)), out.pin(pace)

    def fetch(step: Expr, count: int) -> None:
        at = start + index.as_integer(step) * pace
        for _ in range(count):
            out.prefetch(array, out.as_position(at, array.size))
            at += pace

    return fetch


def fetch_tile(out: VectorWriter, element: Load, row: Expr, column: Expr) -> None:
    """Asks for a register tile's part of an array, all at once."""
    per_line = out.costs.line_bytes // element.array.itemsize
    for point in itertools.product(
        range(index.extent(row)), range(0, index.extent(column), per_line)
    ):
        at = dict(zip((row, column), map(index.as_index, point), strict=True))
        out.prefetch(element.array, index.substitute([element.position], at)[0])
