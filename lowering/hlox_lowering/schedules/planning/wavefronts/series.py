"""Finds what runs as a wavefront: a chain of stencils, or the time steps of a loop."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, constant
from hlox_lowering.schedules.form.phases import Phase, map_phase
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.schedules.form.statements import phase_of
from hlox_lowering.schedules.form.wavefronts import MOST_STEPS, Wavefront, step_variable
from hlox_lowering.schedules.planning.merging import merge_phases, without_dead_stores
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.wavefronts.rings import with_rings
from hlox_lowering.schedules.planning.wavefronts.rows import (
    as_grid,
    with_edges_apart,
    with_whole_vectors,
)
from hlox_lowering.schedules.planning.wavefronts.skews import skews_of
from hlox_lowering.schedules.planning.wavefronts.tiles import tiles_for
from hlox_lowering.structured.program import Constant, Empty, Nest, While, read, walk

#: Planning compares each phase with each other, and they all become one function.
_MOST_PHASES = 40
#: A smaller grid stays in the L1 cache, and is not worth a thread.
_FEWEST_POINTS = 1024
#: The largest array whose value is kept for each time step of a pass.
_LARGEST_RECORD = 64


class Chain(NamedTuple):
    """The phases from `start` to `stop`, and what runs in their place."""

    start: int
    stop: int
    group: Group


class TimeTiles(NamedTuple):
    """A loop whose trips only note their scalars, until there are enough for a pass."""

    #: Before the loop, and in place of its body.
    reset: Phase
    trip: list[Phase]
    #: An index that is 1 if a pass is due, and that pass. A last one follows the loop.
    is_due: Expr
    group: Group


def chains_in(
    phases: Sequence[Phase], local: set[Array], temporaries: Temporaries, options: Options
) -> Iterator[Chain]:
    start = 0
    while start < len(phases):
        stop = start + 1
        limit = min(len(phases), start + _MOST_PHASES)
        if _may_start(phases[start:limit], options):
            while stop < limit and _continues(phases[start:stop], phases[stop]):
                stop += 1
        members = phases[start:stop]
        if len(members) > 1 and _has_stencil(members):
            others = Counter(x for phase in (*phases[:start], *phases[stop:]) for x in phase.arrays)
            group = _as_wavefront(members, local.difference(others), 1, temporaries, options)
            if group:
                yield Chain(start, stop, group)
        start = stop


def _may_start(phases: Sequence[Phase], options: Options) -> bool:
    """Whether the first writes more than a cache holds, or half as much of a grid in place."""
    first, *later = phases
    caches = max((array.nbytes for array in first.writes), default=0) / options.target.l2_bytes
    return caches > 1 or (caches > 1 / 2 and any(x.writes & first.reads for x in later))


def _continues(members: Sequence[Phase], phase: Phase) -> bool:
    if all(phase.arrays.isdisjoint(x.arrays) for x in members):
        return False
    return as_grid([*members, phase]) is not None


def _has_stencil(phases: Sequence[Phase]) -> bool:
    """Whether one reads a changing array in several cells. Otherwise a group of rows serves."""
    changing = {array for phase in phases for array in phase.writes}
    cells = {(phase, x.array, _cell(x)) for phase in phases for x in phase.loads}
    reads = Counter((phase, array) for phase, array, _ in cells if array in changing)
    return any(count > 1 for count in reads.values())


def _cell(load: Load) -> Expr:
    """The same for fields that lie side by side, as the halves of a random key do."""
    steps, offset = index.terms(load.position)
    return index.add(load.position, -(offset % min(map(abs, steps.values()), default=1)))


def time_tiles(loop: While, temporaries: Temporaries, options: Options) -> TimeTiles | None:
    """For a loop of maps, if its test and its scalars need nothing from the grid."""
    statements = [x for x in loop.body.statements if not isinstance(x, Empty | Constant)]
    nests = [x for x in statements if isinstance(x, Nest) and not x.reduced]
    if len(nests) < len(statements) or len(nests) > _MOST_PHASES:
        return None
    if all(math.prod(x.sizes) < _FEWEST_POINTS for x in nests):
        return None
    if not options.tuned or (loop.trips is not None and loop.trips < 2):
        return None
    phases = [phase_of(x) for x in nests]
    on_grid = _written_on_grid(phases)
    tested = {x for statement in walk(loop.test) for x in read(statement)}
    if not on_grid or not on_grid.isdisjoint(
        tested | {x.array for x in index.loads([loop.condition])}
    ):
        return None
    trip, deferred, count = _deferred(phases, on_grid, temporaries)
    local = {x.result for x in loop.body.statements if isinstance(x, Empty)}
    deferred = without_dead_stores(
        merge_phases(deferred, lambda _: False), lambda x: x not in local
    )
    steps = min(loop.trips or MOST_STEPS, MOST_STEPS)
    group = deferred and _as_wavefront(deferred, local, steps, temporaries, options, count)
    if not group:
        return None
    assert group.wavefront
    steps = group.wavefront.tiles.steps
    steps = -(-loop.trips // -(-loop.trips // steps)) if loop.trips else steps  # Equal passes.
    is_due = index.div(index.clamp(count.at(0), steps), steps)
    return TimeTiles(map_phase((), count.at(0), constant(0, "i64")), trip, is_due, group)


def _written_on_grid(phases: Sequence[Phase]) -> set[Array]:
    """The large arrays that change, and all that follows from them."""
    found = {x for phase in phases for x in phase.writes if x.size > _LARGEST_RECORD}
    while more := {x for p in phases if found & p.arrays for x in p.writes} - found:
        found |= more
    return found


def _deferred(
    phases: Sequence[Phase], on_grid: set[Array], temporaries: Temporaries
) -> tuple[list[Phase], list[Phase], Array]:
    """The phases that stay in the loop, those that run later, and the count of waiting steps."""
    count = temporaries.new("i64", 1)
    now = index.clamp(count.at(0), MOST_STEPS - 1)
    changing = {array for phase in phases for array in phase.writes} - on_grid
    records: dict[Array, Array] = {}
    trip: list[Phase] = []

    def recorded(load: Load) -> Load:
        array = load.array
        if array in changing and array not in records:
            records[array] = temporaries.new(array.type, MOST_STEPS * array.size)
            at = index.variable("d0", array.size)
            place = records[array].at(index.scale(now, array.size, at))
            trip.append(map_phase([at], place, array.at(at)))
        if array not in records:
            return load
        return records[array].at(index.scale(step_variable(), array.size, load.position))

    deferred = []
    for phase in phases:
        if on_grid & phase.writes:
            deferred.append(phase.with_accesses(recorded))
        else:
            trip.append(phase)
            for array in phase.writes:
                records.pop(array, None)
    return [*trip, map_phase((), count.at(0), count.at(0) + 1)], deferred, count


def _as_wavefront(
    phases: Sequence[Phase],
    private: Collection[Array],
    most_steps: int,
    temporaries: Temporaries,
    options: Options,
    count: Array | None = None,
) -> Group | None:
    if not (grid := as_grid(phases)) and count:
        pieces = [piece for phase in phases for piece in with_edges_apart(phase)]
        grid = as_grid(pieces) if len(phases) < len(pieces) <= _MOST_PHASES else None
    if not grid:
        return None
    grid = with_whole_vectors(grid, options.target)
    if not (skews := skews_of(grid, repeats=most_steps > 1)):
        return None
    if not (tiles := tiles_for(grid, skews, most_steps, options)):
        return None
    bands = with_rings(grid, skews, tiles, () if skews.wraps else private, temporaries)
    rows = tuple(band.rows for band in bands)
    length = skews.rows if skews.wraps else tiles.chunks * tiles.chunk
    wavefront = Wavefront(rows, skews.phases, skews.per_step, length, tiles, count)
    return Group(tuple(band.phase for band in bands), wavefront=wavefront)
