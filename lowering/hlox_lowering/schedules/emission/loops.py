"""Writes a phase as vectorized loops: maps, reductions along either axis, and transposes."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, constant, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.chains import write_side_by_side
from hlox_lowering.schedules.emission.summation import summed_loops
from hlox_lowering.schedules.emission.transposes import write_transposing
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.guards import as_whole_store, without_guard
from hlox_lowering.schedules.form.interleaving import interleaved, woven
from hlox_lowering.schedules.form.lanes import (
    at_lane,
    is_below,
    lane_of,
    lanes,
    shuffle,
    splat,
    width_of,
)
from hlox_lowering.schedules.form.normalize import normalized, overlapping
from hlox_lowering.schedules.form.phases import AnyPhase, Part, Phase
from hlox_lowering.schedules.form.plans import LoopPlan
from hlox_lowering.schedules.planning.loops import plain_loops, plan_loops, without_edges
from hlox_lowering.target import Target


def legalized(phase: AnyPhase, target: Target) -> AnyPhase:
    phase = phase.transformed(lambda roots: legalize(roots, target))
    parts = tuple(
        replace(part, reducer=part.reducer and part.reducer.legalized(target))
        for part in phase.parts
    )
    return replace(phase, parts=parts)


def write_loops(out: VectorWriter, phase: Phase) -> None:
    guard = constant(1, "i1")
    if out.is_plain:
        plan = plain_loops(phase)
    else:
        guard, phase = without_guard(phase)
        phase = normalized(phase)
        plan = plan_loops(phase, out.target, in_registers=out.unrolls)
    with out.scope(), out.when(legalize([guard], out.target)[0]):
        if plan.vectors.across:
            write_transposing(out, phase, plan.vectors, _store_parts)
        elif phase.is_map and not out.unrolls and _write_pieces(out, phase, plan):
            return
        elif phase.is_map:
            _write_map(out, phase, plan)
        else:
            _Reduction(out, phase, plan).write()


def _write_pieces(out: VectorWriter, phase: Phase, plan: LoopPlan) -> bool:
    """Whether the map has edges, and so has been written."""

    def row(at: Bindings, _: State) -> None:
        for piece in pieces:
            with out.scope():
                piece = piece.with_loops(at, piece.parallel)
                _write_map(out, piece, plan_loops(piece, out.target))

    if pieces := without_edges(phase, plan.vectors, out.target):
        out.nest([loop for loop in phase.parallel if loop is not plan.vectors.var], row, {})
    return bool(pieces)


def _store_parts(
    out: VectorWriter, parts: Sequence[Part], points: Sequence[Bindings], chains: int = 0
) -> None:
    """Computes everything before it stores anything, since a phase may update in place."""
    roots = [
        x for part in parts for pair in zip(part.places, part.values, strict=True) for x in pair
    ]
    found: list[Any] = [x for point in points for x in index.substitute(roots, point)]
    if chains:
        write_side_by_side(out, found[1::2], chains)
    for value in found[1::2]:
        out.value(value)
    stores = dict(zip(found[::2], found[1::2], strict=True))
    for places in () if out.unrolls else interleaved(list(stores)):
        stores.update(woven(places, [stores.pop(place) for place in places]))
    costs = cost_model(out.target)
    has_dear_masks = costs.has_masked_loads and not costs.has_free_masks
    for place, value in stores.items():
        is_dear = has_dear_masks and lane_of(place)
        out.store(place, as_whole_store(place, value) if is_dear else value)


def _prefetch(out: VectorWriter, phase: Phase, point: Bindings) -> None:
    for element in index.substitute(phase.prefetches, point):
        out.prefetch(element.array, at_lane(element.position, 0))


def _misalignment(place: Load, var: Expr, target: Target) -> int:
    """By how many elements each row starts past a whole vector, if that is the same for all."""
    (factors, offset), count = (
        index.terms(place.position),
        target.vector_bytes // place.array.itemsize,
    )
    others = (factor for atom, factor in factors.items() if atom is not var)
    return offset % count if factors.get(var) == 1 and all(x % count == 0 for x in others) else 0


def _write_map(out: VectorWriter, phase: Phase, plan: LoopPlan) -> None:
    var, width = plan.vectors.var, plan.vectors.width
    parts = legalized(phase, out.target).parts
    if var is None:
        out.nest(phase.parallel, lambda at, _: _store_parts(out, parts, [at]), {})
        return
    size = index.extent(var)

    def write_rows(rows: list[Bindings]) -> None:
        def body(pieces: list[Expr], _: State = ()) -> None:
            for point in rows:
                _prefetch(out, phase, {**point, var: pieces[0]})
            _store_parts(out, parts, [{**y, var: x} for y in rows for x in pieces], plan.chains)

        if plan.overlaps:
            skew = _misalignment(phase.places[0], var, out.target)

            def vector(trip: Expr, _: State) -> None:
                start = index.clamp(index.scale(trip, width, -skew), size - width)
                body([index.add(start, lanes(width))])

            out.repeat(-(-(size + skew) // width), vector)
        else:
            out.sweep(size, width, plan.unroll, body)

    def row(at: Bindings, _: State) -> None:
        if not (loop := plan.paired):
            return write_rows([at])

        def pair(trip: Expr, _: State) -> None:
            first = overlapping(trip, 2, index.extent(loop))
            write_rows([{**at, loop: first}, {**at, loop: index.add(first, 1)}])

        out.repeat(-(-index.extent(loop) // 2), pair)

    out.nest([loop for loop in phase.parallel if loop not in (var, plan.paired)], row, {})


class _Reduction:
    """Keeps a grid of accumulators: for neighbouring results, and for interleaved elements."""

    def __init__(self, out: VectorWriter, phase: Phase, plan: LoopPlan) -> None:
        self.out, self.plan, self.ways, var = out, plan, plan.ways, plan.vectors.var
        self.phase = phase = legalized(phase, out.target)
        self.maps = [part for part in phase.parts if not part.reducer]
        self.reduced = [(part, part.reducer) for part in phase.parts if part.reducer]
        self.along_lanes = var in phase.inner
        self.swept = var if self.along_lanes else phase.inner[-1] if phase.inner else None
        self.width = plan.vectors.width if self.along_lanes else 1
        self.beside = None if self.along_lanes else var

    def write(self) -> None:
        out, beside = self.out, self.beside

        def row(at: Bindings, _: State) -> None:
            if beside is None:
                self.results([at])
            else:
                out.sweep(
                    index.extent(beside),
                    self.plan.vectors.width,
                    self.plan.unroll,
                    lambda pieces, _: self.results([{**at, beside: p} for p in pieces]),
                )

        out.nest([loop for loop in self.phase.parallel if loop is not beside], row, {})

    def results(self, points: list[Bindings]) -> None:
        """Computes and stores the results at these points of the parallel loops."""
        out, swept = self.out, self.swept
        is_interleaved = self.ways > 1 or self.along_lanes or bool(self.plan.blocks)
        cells = [(point, part, reducer) for point in points for part, reducer in self.reduced]
        starts = []
        for point, part, reducer in cells:
            start = list(part.inits if part.inits and not is_interleaved else reducer.identities)
            if not start:  # To pick the best, seeing the first element twice does no harm.
                first = dict.fromkeys(self.phase.inner, index.as_index(0))
                start = index.substitute(part.values, {**point, **first})
            width = max(self.width, *map(width_of, point.values()), 1)
            starts.append([splat(x, width) for x in index.substitute(start, point)])

        def grid(state: State) -> list[list[list[Expr]]]:
            flat = iter(state)
            return [[[next(flat) for _ in start] for start in starts] for _ in range(self.ways)]

        def step(inner: Bindings, pieces: list[Expr], state: State) -> State:
            totals = grid(state)
            if self.along_lanes and swept:
                _prefetch(out, self.phase, {**points[0], **inner, swept: pieces[0]})
            for way, piece in zip(totals, pieces, strict=False):
                here = {**inner, swept: piece} if swept else inner
                for number, (point, part, reducer) in enumerate(cells):
                    new = reducer.step(
                        way[number], index.substitute(part.values, {**point, **here}), out.target
                    )
                    if (lane := lane_of(piece)) and index.extent(lane) < self.width:
                        live = is_below(lanes(self.width), index.extent(lane))
                        new = [select(live, a, b) for a, b in zip(new, way[number], strict=True)]
                    new = [splat(x, width_of(old)) for x, old in zip(new, way[number], strict=True)]
                    way[number] = [out.pin(x) for x in new]
                _store_parts(out, self.maps, [{**point, **here} for point in points])
            return [x for way in totals for total in way for x in total]

        def sweep(inner: Bindings, state: State) -> State:
            size = index.extent(swept) if swept else 1
            body, loop = partial(step, inner), loops[-1]
            return out.sweep(size, self.width, self.ways, body, state, narrows=False, loop=loop)

        def add(totals: State, block: State) -> State:
            ways = zip(grid(totals), grid(block), strict=True)
            joined = (
                r.function(*a, *b)
                for way in ways
                for (*_, r), a, b in zip(cells, *way, strict=True)
            )
            return [x for total in joined for x in total]

        outer = [loop for loop in self.phase.inner if loop is not swept]
        state = [x for start in starts for x in start] * self.ways
        loops = summed_loops(out, len(outer) + 1, self.plan.blocks, state, add)
        totals = grid(out.nest(outer, sweep, {}, state, loops))
        for number, (point, part, reducer) in enumerate(cells):
            partials = [way[number] for way in totals]
            while len(partials) > 1:
                partials = [*partials[2:], reducer.join(*partials[:2])]
            total = partials[0]
            while self.along_lanes and (half := width_of(total[0]) // 2):
                halves = ([shuffle(x, x, range(at, at + half)) for x in total] for at in (0, half))
                total = reducer.join(*halves)
            if is_interleaved and part.inits:
                total = reducer.function(*part.inits, *total)
            self.store(part, total, point)

    def store(self, part: Part, values: Sequence[Expr], point: Bindings) -> None:
        stored = itertools.compress(values, part.stored) if part.stored else values
        for place, value in zip(index.substitute(part.places, point), stored, strict=True):
            self.out.store(place, value)
