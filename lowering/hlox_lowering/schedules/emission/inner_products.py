"""Writes a matrix times a few vectors as tiles of inner products, with the lanes along the sum."""

import itertools
from collections.abc import Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.nibbles import looked_up
from hlox_lowering.schedules.emission.streaming import prefetch_ahead, vectors_per_trip
from hlox_lowering.schedules.emission.summation import added, summed_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.lanes import is_below, lane_of, lanes, shuffle, splat
from hlox_lowering.schedules.form.phases import InnerProductPhase
from hlox_lowering.schedules.planning.inner_products import lanes_of_sum
from hlox_lowering.schedules.planning.summation import SUM_BLOCK, blocks_of_sum


def write_inner_products(out: VectorWriter, phase: InnerProductPhase) -> None:
    (part,), (reducer,), (*outer, swept) = phase.parts, phase.reducers, phase.summed
    width, size = lanes_of_sum(phase, out.target), index.extent(swept)
    matrix, vectors = legalize(list(part.values[0].args), out.target)
    unroll = vectors_per_trip(phase.matrix, size, width, out.target)
    trips = [*map(index.extent, outer), max(1, size // (width * unroll))]
    blocks = blocks_of_sum(phase, trips, max(1, SUM_BLOCK // unroll))
    rows, columns = (
        [{var: index.as_index(n)} if var.op == "var" else {} for n in range(index.extent(var))]
        for var in (phase.row, phase.column)
    )
    zeros = [splat(reducer.identities[0], width)] * (len(rows) * len(columns))
    loops = summed_loops(out, len(trips), blocks, zeros, added)

    def step(at: Bindings, totals: State) -> State:
        """For one row."""
        lane = lane_of(at[swept])
        live = is_below(lanes(width), lane.extent) if lane and lane.extent < width else None
        left = looked_up(index.substitute([matrix], at)[0], out.target)
        products = [left * index.substitute([vectors], at | column)[0] for column in columns]
        pairs = zip(totals, products, strict=True)
        new = [(reducer.step([total], [x], out.target)[0], total) for total, x in pairs]
        return [out.pin(select(live, *pair) if live else pair[0]) for pair in new]

    def sweep(at: Bindings, totals: State) -> State:
        def trip(pieces: list[Expr], totals: State) -> State:
            by_row = [totals[n : n + len(columns)] for n in range(0, len(totals), len(columns))]
            for row in () if phase.is_spread else rows:
                point = at | row | {swept: pieces[0]}
                prefetch_ahead(out, phase, phase.matrix, point, phase.row, width * len(pieces))
            turns = list(itertools.product(range(len(pieces)), range(len(rows))))
            if len(columns) == 1:  # Then a row's pieces can share its packed bytes in registers.
                turns.sort(key=lambda turn: turn[1])
            for piece, row_number in turns:
                point = at | rows[row_number] | {swept: pieces[piece]}
                by_row[row_number] = step(point, by_row[row_number])
            return [total for totals in by_row for total in totals]

        return out.sweep(size, width, unroll, trip, totals, narrows=False, loop=loops[-1])

    def tile(at: Bindings, _: State) -> None:
        totals = out.nest(outer, sweep, at, zeros, loops)
        points = [at | row | column for row in rows for column in columns]
        for start in range(0, len(points), width):
            sums = _lane_sums(totals[start : start + width], width)
            sums = reducer.function(*part.inits, sums)[0] if part.inits else sums
            for lane, point in enumerate(points[start : start + width]):
                out.store(index.substitute(part.places, point)[0], shuffle(sums, sums, [lane]))

    out.nest(phase.parallel, tile, {})


def _lane_sums(vectors: Sequence[Expr], width: int) -> Expr:
    """A vector whose lane n is the sum of the lanes of vector n, each added in the same order."""
    level, distance = list(vectors), 1
    while distance < width:
        low = [lane + (width - distance) * bool(lane & distance) for lane in range(width)]
        high = [pick + distance for pick in low]
        pairs = zip(level[::2], [*level[1::2], level[-1]], strict=False)
        level = [shuffle(*pair, low) + shuffle(*pair, high) for pair in pairs]
        distance *= 2
    return level[0]
