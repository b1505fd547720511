"""Divides a group of phases into units of work. For one phase, rows are what threads share out."""

from collections.abc import Sequence
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.normalize import split
from hlox_lowering.schedules.form.phases import ContractionPhase, LoopPhase, Phase, ScatterPhase
from hlox_lowering.schedules.form.plans import (
    Group,
    KernelPlan,
    RowsPlan,
    VectorPlan,
    WavefrontPlan,
    WholePlan,
)
from hlox_lowering.schedules.planning.estimates import cycles_of
from hlox_lowering.schedules.planning.grouping import by_rows, row_variable
from hlox_lowering.schedules.planning.scatters import plan_scatter
from hlox_lowering.schedules.planning.teams import in_pieces
from hlox_lowering.schedules.planning.threads import (
    EVEN_PIECES,
    shares_evenly,
    tasks_for,
    threads_for,
)
from hlox_lowering.schedules.planning.tiling import plan_contraction
from hlox_lowering.schedules.planning.vectors import plan_vectors, weight

#: How many tile sizes are tried in search of one that leaves no remainder.
_SIZES_TRIED = 2048
#: A phase that takes less than one part in so many of a kernel's time has no say in its tile.
_NEGLIGIBLE_RATIO = 8
#: The vectors of results that a reduction across the lanes likes to keep going at once.
_VECTORS_SIDE_BY_SIDE = 4
#: The trips that each phase should make on a tile, if the series leaves the instruction cache.
_TRIPS_OF_LONG_CODE = 16


def plan_kernel(group: Group, options: Options) -> KernelPlan:
    options = replace(options, threads=1) if group.is_serial else options
    if front := group.wavefront:
        threads = min(front.tiles.threads, options.threads)
        return WavefrontPlan("wavefront", front.tiles.chunks, threads, group.phases, front)
    if isinstance(group.phases[0], ScatterPhase):
        return plan_scatter(group.phases[0], options)
    return in_pieces(group, _in_rows(group, options), options)


def _in_rows(group: Group, options: Options) -> KernelPlan:
    phases, rows, first = group.phases, group.rows, group.phases[0]
    cycles = [cycles_of(phase, options.target) for phase in phases] if options.tuned else [0]
    waiting = sum(x.cold_bytes for x in phases) / cost_model(options.target).memory_bytes_per_cycle
    threads = threads_for(max(sum(cycles), waiting), options) if first.parallel else 1
    if not rows and isinstance(first, ContractionPhase):
        return plan_contraction(first, options.target, threads)
    if not rows and threads == 1:
        return WholePlan(first.name, 1, 1, first)
    private = tuple(array for array in group.private if array not in group.tables)
    if rows:
        tiled = [x for phase in phases if (x := by_rows(phase, rows))]
    else:
        tiled = [_shared_out(first, threads, options)]
    tile = _tile_rows(tiled, cycles, threads, options)
    units = -(-index.extent(tiled[0].parallel[0]) // tile)
    if rows:
        tiled = _prefetching(tiled, cycles, tile, private, options)
    name = "rows" if rows else first.name
    return RowsPlan(name, units, min(threads, units), tuple(tiled), tile, private)


def _prefetching(
    phases: list[Phase],
    cycles: Sequence[float],
    tile: int,
    private: Sequence[Array],
    options: Options,
) -> list[Phase]:
    """Has the phase with the most arithmetic fetch the next rows of what the others stream.

    Memory and arithmetic would otherwise take turns.
    """
    busiest = max(zip(cycles, range(len(phases)), strict=True))[1]
    phase = phases[busiest]
    walk = index.walk(phase.variables)
    streamed = dict.fromkeys(
        x.array
        for other in phases
        for x in other.loads + other.places
        if x.array not in private and x.array.size == phase.points
    )
    cached_bytes = cost_model(options.target).prefetched_caches * options.target.l2_bytes
    if not isinstance(phase, LoopPhase) or sum(x.nbytes for x in streamed) <= cached_bytes:
        return phases
    ahead = index.add(walk, phase.points // index.extent(phase.parallel[0]) * tile)
    fetching = replace(phase, prefetches=tuple(array.at(ahead) for array in streamed))
    return [*phases[:busiest], fetching, *phases[busiest + 1 :]]


def _shared_out(phase: Phase, threads: int, options: Options) -> Phase:
    """The phase with the loop that is best to share between threads as its rows."""
    plan = plan_vectors(phase, options.target)

    def pieces(var: Expr) -> int:
        return index.extent(var) // (plan.width if var in (plan.var, plan.across) else 1)

    even = (v for v in phase.parallel if shares_evenly(pieces(v) or 1, threads))
    var = next(even, None) or max(phase.parallel, key=pieces)
    joined = _joined(phase, plan) if pieces(var) < threads and not plan.across else None
    if joined and index.extent(joined.parallel[0]) >= 2 * pieces(var):
        return joined
    row = row_variable(index.extent(var))
    return phase.with_loops({var: row}, (row, *(x for x in phase.parallel if x is not var)))


def _joined(phase: Phase, plan: VectorPlan) -> Phase | None:
    """The phase with all its parallel loops as the rows, but for one vector of the lanes."""
    lanes = [var for var in phase.parallel if var is plan.var]
    if lanes and index.extent(lanes[0]) > plan.width and index.extent(lanes[0]) % plan.width == 0:
        position = phase.parallel.index(lanes[0])
        phase = split(phase, lanes[0], plan.width)
        lanes = [phase.parallel[position + 1]]
    loops = [var for var in phase.parallel if var not in lanes]
    if len(loops) < 2:
        return None
    row = row_variable(index.volume(loops))
    bindings = dict(zip(loops, index.digits_for(row, loops), strict=True))
    return phase.with_loops(bindings, (row, *lanes))


def _tile_rows(
    phases: Sequence[Phase], cycles: Sequence[float], threads: int, options: Options
) -> int:
    """How many rows go through the phases together."""
    if any(isinstance(phase, ContractionPhase) for phase in phases):
        return 1
    row = phases[0].parallel[0]
    count, unit = index.extent(row), 1
    for phase, own in zip(phases, cycles, strict=True):
        plan = plan_vectors(phase, options.target)
        if row in (plan.var, plan.across) and _NEGLIGIBLE_RATIO * own >= sum(cycles):
            is_wide = phase.inner and count >= EVEN_PIECES * threads * plan.width
            vectors = _VECTORS_SIDE_BY_SIDE if is_wide else 1
            side = plan.block[row is plan.var]
            while side > plan.width and side * threads > count:  # Too few blocks to go round.
                side //= 2
            unit = max(unit, side, plan.width * vectors)
    wanted = count // tasks_for(threads, options.target)
    if len(phases) > 1:
        moving = {x.array for phase in phases for x in phase.loads + phase.places if row in x.vars}
        largest = max(phase.points for phase in phases)
        traffic = sum(min(array.size, largest) * array.itemsize for array in moving)
        most = options.target.l1_bytes // 2 * count // max(traffic, 1)
        instructions = sum(weight(x, options.target) for x in phases)
        if unit > 1 and instructions > cost_model(options.target).cached_instructions:
            most = max(most, _TRIPS_OF_LONG_CODE * unit)
        wanted = min(wanted, most)
    wanted = max(1, wanted // unit)
    least = max(1, wanted // 3, wanted - _SIZES_TRIED)
    nearby = range(least, min(2 * wanted, wanted + _SIZES_TRIED) + 1)
    exact = [size for size in nearby if count % (size * unit) == 0]
    return min(count, unit * min(exact, key=lambda size: abs(size - wanted), default=wanted))
