"""Plans Fourier transforms: what is fused into them, which loop fills the lanes, and the radices.

Each lane of a vector has a whole transform of its own, so butterflies need no shuffles.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.graph.roots import prime_factors
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.form.lanes import power_of_two_above
from hlox_lowering.schedules.form.normalize import normalized, overlapping
from hlox_lowering.schedules.form.phases import DftPhase, Phase, joined_sources, real_loops
from hlox_lowering.schedules.planning.loops import with_short_loop_unrolled
from hlox_lowering.schedules.planning.merging import (
    as_epilogue,
    forwarded,
    loops_of,
    without_dead_stores,
)
from hlox_lowering.schedules.planning.vectors import step_along, weight
from hlox_lowering.target import Target

#: How many phases away a producer or a consumer may be.
_WINDOW = 8
#: The cache lines in a run of memory that a block of transforms side by side should cover.
_LINES_SIDE_BY_SIDE = 2
#: The share of the lanes that a loop must fill, before its place in memory counts.
_WELL_FILLED = 0.6
#: A wide block may repeat at most one transform in so many.
_LANES_PER_REPEATED = 8


def radices(length: int, target: Target) -> list[int]:
    """In the order of the passes. The last has no twiddles, which suits the largest prime."""
    primes = prime_factors(length)
    # The sixteen rows that a butterfly of radix 8 touches must not share a set of the L1 cache.
    distance = length // 8 * 2 * target.vector_bytes
    twos, most = primes.count(2), 3 if distance % cost_model(target).cache_set_period else 2
    count = -(-twos // most)
    return [1 << (twos + n) // count for n in range(count)] + primes[twos:]


def lane_count(phase: DftPhase, target: Target) -> int:
    widest = target.vector_bytes * 8 // bit_width(phase.table.type)
    return min(widest, power_of_two_above(index.extent(phase.lane))) if phase.lane else 1


def dft_cycles(phase: DftPhase, target: Target) -> float:
    costs, length = cost_model(target), index.extent(phase.inputs)
    butterflies = sum(max(radix, costs.butterfly_pass) for radix in radices(length, target))
    transforms = index.volume([*phase.parallel, *filter(None, [phase.lane])])
    vectors = transforms / lane_count(phase, target)
    return vectors * length * (butterflies + weight(phase, target) / costs.ops_per_cycle)


def goes_by_rows(accesses: Sequence[Load], lane: Expr, along: Expr, width: int) -> bool:
    """Whether memory is better walked along each transform than across them."""

    def strided(var: Expr) -> int:
        return sum(abs(step_along(x, var) or 0) > 2 or step_along(x, var) is None for x in accesses)

    return width > 1 and index.extent(along) >= width and strided(along) < strided(lane)


def fuse_dfts(
    phases: list[Phase], is_shared: Callable[[Array], bool], target: Target
) -> list[Phase]:
    """Gives each transform the map that makes its input, and those that follow it."""
    if not any(isinstance(phase, DftPhase) for phase in phases):
        return phases
    fed = [
        _with_producer(x, phases[max(0, n - _WINDOW) : n], target) if isinstance(x, DftPhase) else x
        for n, x in enumerate(phases)
    ]
    phases = without_dead_stores(fed, is_shared)
    readers = Counter(array for phase in phases for array in phase.reads)
    later, done = phases[::-1], []
    while later:
        phase = later.pop()
        nearby = later[: -_WINDOW - 1 : -1] if isinstance(phase, DftPhase) else []
        distance = next((n for n, other in enumerate(nearby) if phase.conflicts(other)), None)
        if distance is None or not (fused := _with_epilogue(phase, nearby[distance], target)):
            done.append(phase)
            continue
        (first, *epilogue), taken = fused.parts, nearby[distance].reads & phase.writes
        if not any(
            is_shared(x.array) or readers[x.array] > (x.array in taken) for x in first.places
        ):
            fused = replace(fused, parts=(replace(first, places=()), *epilogue))
        if _walks_few_columns(fused, target):
            readers.subtract(taken)
            later[-distance - 1] = fused
        else:
            done.append(phase)
    return done


def _with_producer(dft: DftPhase, earlier: list[Phase], target: Target) -> Phase:
    value = dft.parts[0].values[0]
    if not isinstance(value, Load):
        return dft
    between: list[Phase] = []
    for producer in reversed(earlier):
        place = next((x for x in producer.places if x.array is value.array), None)
        if place is None:
            between.append(producer)
            continue
        overwritten = {array for phase in (producer, dft, *between) for array in phase.writes}
        bindings = loops_of(place.position, producer.parallel, place.array.size, value.position)
        if producer.is_map and bindings is not None and overwritten.isdisjoint(producer.reads):
            fused = forwarded(dft, producer.with_loops(bindings, ()).parts)
            if _walks_few_columns(fused, target):
                return replace(fused, source=joined_sources(producer, dft))
        break
    return dft


def _with_epilogue(dft: Phase, consumer: Phase, target: Target) -> Phase | None:
    assert isinstance(dft, DftPhase)
    consumer = with_short_loop_unrolled(normalized(consumer), target)
    places = dft.parts[0].places
    reads = [load for load in consumer.loads if load.array in dft.writes]
    results = {place.array: bin for place, bin in zip(places, dft.spectrum, strict=False)}
    # Some bins are computed twice, so the epilogue must not change what either phase reads.
    repeats_safely = consumer.writes.isdisjoint(consumer.reads | dft.arrays)
    if not consumer.is_map or not repeats_safely or len({x.position for x in reads}) != 1:
        return None
    if any(load.array not in results for load in reads):
        return None
    moved = as_epilogue(consumer, {load: results[load.array] for load in reads}, places[0])
    if moved is None:
        return None
    return replace(dft, parts=dft.parts + moved.parts, source=joined_sources(dft, consumer))


def _walks_few_columns(dft: Phase, target: Target) -> bool:
    """No prefetcher follows a walk down the columns, so a map of many arrays is faster apart."""
    assert isinstance(dft, DftPhase)
    costs, size = cost_model(target), index.volume([*dft.parallel, dft.inputs])
    walked = {
        x.array
        for x in dft.loads + dft.places
        for var in (dft.inputs, dft.bins)
        if abs(step_along(x, var) or 0) * x.array.itemsize > costs.line_bytes
        and 2 * x.array.size >= size
        and x.array.nbytes > target.l1_bytes
    }
    return len(walked) <= costs.most_column_walks


def with_lanes(phase: DftPhase, target: Target) -> DftPhase:
    """Moves a block of one parallel loop inside, as the transforms that go side by side."""
    phase = normalized(phase)
    if not phase.parallel:
        return phase
    itemsize = phase.table.itemsize
    width, accesses = target.vector_bytes // itemsize, phase.loads + phase.places

    def contiguous(var: Expr) -> int:
        return sum(step_along(x, var) in (-1, 1, 2) for x in accesses)

    def merit(var: Expr) -> tuple[bool, int, float]:
        filled = index.extent(var) / (-(-index.extent(var) // width) * width)
        return (True, contiguous(var), filled) if filled >= _WELL_FILLED else (False, 0, filled)

    var = max(phase.parallel, key=merit)
    size, length = index.extent(var), index.extent(phase.inputs)
    wanted = width
    if contiguous(var):
        wanted = max(width, _LINES_SIDE_BY_SIDE * cost_model(target).line_bytes // itemsize)
    while wanted > width:
        fits_in_cache = 2 * length * wanted * itemsize <= target.l2_bytes // 2
        if fits_in_cache and wanted <= size and -size % wanted <= size // _LANES_PER_REPEATED:
            break
        wanted //= 2
    count = min(size, wanted)
    block, lane = index.variable("dft_block", -(-size // count)), index.variable("dft_lane", count)
    parallel = real_loops(block if loop is var else loop for loop in phase.parallel)
    placed = {var: index.add(overlapping(block, count, size), lane)}
    return replace(phase.with_loops(placed, parallel, (lane, *phase.inner)), lane=lane)
