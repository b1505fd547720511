"""Merges phases that walk the same elements, so that one pass over memory serves them all."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.interleaving import MOST_INTERLEAVED
from hlox_lowering.schedules.form.phases import (
    LoopPhase,
    Part,
    Phase,
    ScatterPhase,
    SortPhase,
    joined_sources,
)

#: The most expressions in a merged phase. LLVM's time grows faster than the size of a loop body.
_LARGEST_MERGE = 900
#: How far back to look for a phase to merge with.
_WINDOW = 6
#: A scatter evaluates its indices one at a time, so dearer ones are better made as vectors first.
_SCALAR_OPERATIONS = 8


def loops_of(
    position: Expr, loops: Sequence[Expr], size: int, flat: Expr
) -> dict[Expr, Expr] | None:
    """The values of the loops that make `position` equal `flat`, if it visits [0, size) once."""
    order = sorted(loops, key=lambda var: -(index.stride(position, var) or 0))
    sizes = [index.extent(var) for var in order]
    if index.volume(loops) != size or position is not index.flatten(order, sizes):
        return None
    return dict(zip(order, index.unflatten(flat, sizes), strict=True))


def forwarded(phase: Phase, parts: Sequence[Part]) -> Phase:
    """The phase with its loads of what the parts store replaced by the values themselves."""
    stored = {p: v for part in parts for p, v in zip(part.places, part.values, strict=True)}
    new = [replace(x, values=tuple(index.substitute(x.values, stored))) for x in phase.parts]
    return replace(phase, parts=tuple(new))


def _moved(phase: Phase, access: Load, host: Phase, hosts: Load) -> Phase | None:
    """A map over the host's loops, such that its access falls where the host's does."""
    size, at = access.array.size, hosts.position
    bindings = loops_of(access.position, phase.parallel, size, at)
    if bindings is None or loops_of(at, host.variables, size, at) is None:
        return None
    moved = phase.with_loops(bindings, host.parallel, host.inner)
    return None if _divisions(moved) > _divisions(phase) else moved


def as_epilogue(consumer: Phase, results: dict[Load, Expr], place: Load) -> Phase | None:
    """A map with `results` for those loads of one position, over the loops that walk `place`."""
    read = next(iter(results)).position
    bindings = loops_of(read, consumer.parallel, place.array.size, place.position)
    if bindings is None:
        return None
    return consumer.transformed(lambda x: index.substitute(x, results)).with_loops(bindings, ())


def _on_loops_of(first: Phase, second: Phase) -> Phase | None:
    """The first phase, over the loops of the second."""
    for load in second.loads if first.is_map else ():
        for place in first.places:
            if load.array is place.array:
                return _moved(first, place, second, load)
    is_alike = (first.parallel, first.inner) == (second.parallel, second.inner)
    shares_input = any(
        load.vars == set(first.variables) for load in set(first.loads) & set(second.loads)
    )
    return first if is_alike and shares_input else None


def _inside(reduction: Phase, consumer: Phase) -> Phase | None:
    """A map of what a reduction stores on its way, such as a loss's gradient, over its loops."""
    stored = {x.array: x for part in reduction.parts if not part.reducer for x in part.places}
    load = next((x for x in consumer.loads if x.array in stored), None)
    if load is None or not consumer.reads.isdisjoint(consumer.writes):
        return None
    return _moved(consumer, load, reduction, stored[load.array])


def _write_apart(first: Phase, second: Phase) -> bool:
    """Whether the phases fill separate ranges of what they share, as pieces of a join do."""
    shared = first.writes & second.writes
    pairs = itertools.product(first.places, second.places)
    ranges = (
        sorted(index.bounds(x.position) for x in pair)
        for pair in pairs
        if pair[0].array is pair[1].array
    )
    return shared.isdisjoint(first.reads | second.reads) and all(a[1] < b[0] for a, b in ranges)


def _take_turns(first: Phase, second: Phase) -> bool:
    """Whether two maps write what they share in alternation, as the parts of a stack do."""
    if not (first.is_map and second.is_map and first.parallel == second.parallel != ()):
        return False
    shared = first.writes & second.writes
    for array in shared:
        positions = [x.position for x in first.places + second.places if x.array is array]
        step, terms = index.stride(positions[0], first.parallel[-1]), index.terms(positions[0])[0]
        if not step or not 1 < step <= MOST_INTERLEAVED or any(f % step for f in terms.values()):
            return False
        turns = {index.terms(x)[1] % step for x in positions if index.terms(x)[0] == terms}
        if len(turns) < len(positions):
            return False
    return shared.isdisjoint(first.reads | second.reads)


def _divisions(phase: Phase) -> int:
    return sum(expr.op in ("div", "mod") for expr in phase.computed)


def _merge(first: Phase, second: Phase) -> Phase | None:
    if not isinstance(first, LoopPhase) or not isinstance(second, LoopPhase):
        return None
    if first.points != second.points or len(first.computed + second.computed) > _LARGEST_MERGE:
        return None
    moved: Phase | None
    if not _write_apart(first, second):
        moved = first if _take_turns(first, second) else None
    elif second.is_map and not first.is_map and (inside := _inside(first, second)):
        moved, second = first, inside
    else:
        moved = _on_loops_of(first, second)
    if moved is None:
        return None
    maps = [part for part in moved.parts if not part.reducer]
    later = forwarded(second, maps)
    # What the second overwrites, the first may only read at that same point.
    stored = {place for part in second.parts if not part.reducer for place in part.places}
    if not later.reads.isdisjoint(first.writes) or any(
        x.array in second.writes and x not in stored for x in moved.loads
    ):
        return None
    if second.inner and not moved.reads.isdisjoint(first.writes | second.writes):
        return None
    return replace(later, parts=moved.parts + later.parts, source=joined_sources(first, second))


def _absorb(producer: Phase, routine: Phase) -> Phase | None:
    """A routine that computes its input itself."""
    is_overwritten = not producer.reads.isdisjoint(routine.writes | producer.writes)
    if not producer.is_map or len(producer.places) != 1 or is_overwritten:
        return None
    (place,), (part,) = producer.places, routine.parts
    used = next((x for x in part.values if isinstance(x, Load) and x.array is place.array), None)
    is_scalar = isinstance(routine, ScatterPhase) and used and used.vars <= set(routine.inner[:1])
    if not used or (is_scalar and producer.operations > _SCALAR_OPERATIONS):
        return None
    bindings = loops_of(place.position, producer.parallel, place.array.size, used.position)
    if bindings is None:
        return None
    moved = producer.with_loops(bindings, ())
    is_vectorized = not (isinstance(routine, SortPhase) or is_scalar)
    if is_vectorized and _divisions(moved) > _divisions(producer):
        lanes = set(routine.inner[-1:]) | set(routine.parallel[1:])
        if any(e.op in ("div", "mod") and e.vars & lanes for e in moved.computed):
            return None
    return replace(forwarded(routine, moved.parts), source=joined_sources(producer, routine))


def merge_phases(phases: Sequence[Phase], keeps_apart: Callable[[Phase], bool]) -> list[Phase]:
    merged: list[Phase] = []
    for phase in phases:
        position = len(merged)
        merged.append(phase)
        for before in reversed(range(max(0, position - _WINDOW), position)):
            earlier, *between, phase = merged[before : position + 1]
            if keeps_apart(earlier) or keeps_apart(phase):
                continue
            sinks, rises = (not any(map(x.conflicts, between)) for x in (earlier, phase))
            if not isinstance(phase, LoopPhase):
                # The producer stays, and dies if nothing else reads it.
                merged[position] = (_absorb(earlier, phase) if sinks else None) or phase
            elif (sinks or rises) and (joined := _merge(earlier, phase)):
                merged[before : position + 1] = [*between, joined] if sinks else [joined, *between]
                position = position - 1 if sinks else before
    return merged


def without_dead_stores(
    phases: Sequence[Phase], is_read_later: Callable[[Array], bool]
) -> list[Phase]:
    needed: set[Array] = set()

    def is_live(place: Load) -> bool:
        return place.array in needed or is_read_later(place.array)

    kept = []
    for phase in reversed(phases):
        parts = []
        for part in phase.parts:
            live = [is_live(place) for place in part.places]
            places = tuple(itertools.compress(part.places, live))
            if any(live) and isinstance(phase, LoopPhase) and part.reducer:
                left = iter(live)  # Some results may have lost their places already.
                stored = tuple(x and next(left) for x in part.stored) or tuple(live)
                parts.append(replace(part, places=places, stored=() if all(stored) else stored))
            elif any(live) and isinstance(phase, LoopPhase):
                parts.append(Part(tuple(itertools.compress(part.values, live)), places))
            elif any(live):
                parts.append(part)
        if parts:
            phase = phase if tuple(parts) == phase.parts else replace(phase, parts=tuple(parts))
            if phase.is_map and phase.inner:
                phase = replace(phase, parallel=phase.variables, inner=())
            needed |= phase.reads
            kept.append(phase)
    return kept[::-1]
