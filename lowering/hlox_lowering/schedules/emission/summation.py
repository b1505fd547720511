"""Writes the loops of a long sum, one of which may go in blocks that each start from zero."""

from collections.abc import Callable

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, value_of
from hlox_lowering.schedules.emission.vector_writer import Loop, State, VectorWriter
from hlox_lowering.schedules.form.plans import Blocks


def summed_loops(
    out: VectorWriter,
    count: int,
    blocks: Blocks | None,
    zeros: State,
    add: Callable[[State, State], State],
) -> list[Loop]:
    """What writes each of `count` nested loops."""
    loops: list[Loop] = [out.repeat] * count
    if blocks is None:
        return loops
    trips = blocks.trips

    def in_blocks(
        size: int, body: Callable[[Expr, State], State], state: State, start: index.Index = 0
    ) -> State:
        def block(number: Expr, totals: State) -> State:
            def step(within: Expr, partial: State) -> State:
                return body(index.scale(number, trips, within), partial)

            first, last = (
                index.clamp(index.scale(number, -trips, x), trips) for x in (start, size)
            )
            if start == 0 and (last.is_constant or size % trips == 0):
                length = value_of(last) if last.is_constant else trips
                return add(totals, out.repeat(length, step, zeros))
            return add(totals, out.repeat(trips, step, zeros, start=first, stop=last))

        count = -(-size // trips)
        return (in_blocks if blocks.is_nested and count > 1 else out.repeat)(count, block, state)

    for level in range(0 if blocks.is_nested else blocks.level, blocks.level + 1):
        loops[level] = in_blocks
    return loops


def added(totals: State, block: State) -> State:
    return [total + partial for total, partial in zip(totals, block, strict=True)]
