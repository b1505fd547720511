"""Makes contractions of sums of products: fuses their consumers, readies their operands."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.normalize import normalized, overlapping, spliced, split
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    LoopPhase,
    Part,
    Phase,
    joined_sources,
    total_of,
)
from hlox_lowering.schedules.form.plans import PACKED_COLUMN
from hlox_lowering.schedules.planning.merging import as_epilogue
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.tiling import choose_tiling, is_product, is_woven
from hlox_lowering.schedules.planning.vectors import plan_vectors, step_along
from hlox_lowering.target import Target

#: How many phases a product may be moved down to meet its consumer.
_EPILOGUE_WINDOW = 8
#: About so many features, with all their taps, are packed together.
_WOVEN_FEATURES = 64


def _contraction(product: Phase, epilogue: tuple[Part, ...], *, keeps_sum: bool) -> Phase:
    (part,) = product.parts
    kept = (Part((total_of(part),), part.places),) if keeps_sum else ()
    parts = (replace(part, places=()), *kept, *epilogue)
    return normalized(
        ContractionPhase(product.parallel, product.inner, parts, source=product.source)
    )


def _with_epilogue(product: Phase, consumer: Phase, *, keeps_sum: bool) -> Phase | None:
    (place,) = product.places
    reads = [load for load in consumer.loads if load.array is place.array]
    # Some results are computed twice, so the epilogue must not change what either phase reads.
    repeats_safely = consumer.writes.isdisjoint(consumer.reads | product.arrays)
    if not consumer.is_map or len(reads) != 1 or not repeats_safely:
        return None
    epilogue = as_epilogue(consumer, {reads[0]: total_of(product.parts[0])}, place)
    if epilogue is None or index.volume(product.parallel) != place.array.size:
        return None
    fused = _contraction(product, epilogue.parts, keeps_sum=keeps_sum)
    return replace(fused, source=joined_sources(product, consumer)) if is_product(fused) else None


def as_contractions(
    phases: list[Phase], is_free: Callable[[Phase], bool], is_shared: Callable[[Array], bool]
) -> list[Phase]:
    """`is_free` accepts the phases that may change, and `is_shared` the arrays used elsewhere."""
    readers = Counter(array for phase in phases for array in phase.reads)
    later, done = phases[::-1], []
    while later:
        phase = later.pop()
        if not isinstance(phase, LoopPhase) or not is_free(phase) or not is_product(phase):
            done.append(phase)
            continue
        nearby, result = later[: -_EPILOGUE_WINDOW - 1 : -1], phase.places[0].array
        distance = next((n for n, other in enumerate(nearby) if phase.conflicts(other)), None)
        if distance is not None and is_free(consumer := nearby[distance]):
            is_taken = any(is_product(x) and x.conflicts(consumer) for x in nearby[:distance])
            keeps_sum = is_shared(result) or readers[result] > 1
            if not is_taken and (fused := _with_epilogue(phase, consumer, keeps_sum=keeps_sum)):
                later[-distance - 1] = fused
                continue
        done.append(_contraction(phase, (), keeps_sum=True))
    return done


def with_transposing_apart(phase: Phase, temporaries: Temporaries, target: Target) -> list[Phase]:
    """Moves an epilogue that would store lane by lane to a map, which transposes in registers."""
    if sum(array.nbytes for array in phase.writes) <= target.l2_bytes:
        return [phase]
    tiling = choose_tiling(phase, target, may_copy=True, is_packed_once=temporaries.packs_once)
    assert tiling
    roles, total = tiling.roles, total_of(phase.parts[0])
    is_along = any(step_along(place, roles.column) == 1 for place in phase.places)
    if is_along or tiling.tile_rows >= tiling.width:
        return [phase]
    size, walk = index.volume(phase.parallel), index.walk([*roles.batch, *roles.rows, roles.column])

    def epilogue(sums: Array) -> Phase:
        stores = LoopPhase(phase.parallel, (), phase.parts[1:], source=phase.source)
        return normalized(stores.with_loops({total: sums.at(walk)}, phase.parallel))

    if not plan_vectors(epilogue(Array(total.type, (size,))), target).across:
        return [phase]
    sums = temporaries.new(total.type, size)
    parts = phase.parts[0], Part((total,), (sums.at(walk),))
    return [normalized(replace(phase, parts=parts)), epilogue(sums)]


def with_operands_ready(phase: Phase, temporaries: Temporaries, target: Target) -> Phase:
    """Computes the scalar factor beforehand, and packs a vector factor that does not change."""
    tiling = choose_tiling(phase, target, may_copy=True, is_packed_once=temporaries.packs_once)
    assert tiling
    roles, columns = tiling.roles, tiling.tile_columns
    scalars, vectors = roles.scalars, roles.vectors
    if tiling.copies:
        scalars = temporaries.precompute(scalars, list(phase.variables), phase.source)
    if temporaries.packs_once(vectors):
        columns = temporaries.panel_columns(vectors, roles.column, columns)
        panel = index.variable("packed_panel", -(-index.extent(roles.column) // columns))
        column = index.variable(PACKED_COLUMN, columns)
        first = overlapping(panel, columns, index.extent(roles.column))
        placed = {roles.column: index.add(first, column)}
        loops = [*roles.batch, panel, *phase.inner, column]
        (vectors,) = index.substitute([vectors], placed)
        vectors = temporaries.precompute(vectors, loops, phase.source)
        phase = phase.with_loops(placed, spliced(phase.parallel, roles.column, panel, column))
    product = phase.parts[0].values[0].with_args((scalars, vectors))
    phase = replace(phase, parts=(replace(phase.parts[0], values=(product,)), *phase.parts[1:]))
    is_packed_in_blocks = vectors is roles.vectors
    return _by_features(phase) if is_packed_in_blocks and is_woven(phase, roles) else phase


def _by_features(phase: Phase) -> Phase:
    """A convolution whose passes each take some features, which lie together with their taps."""
    *taps, feature = phase.inner
    size = index.extent(feature)
    wanted = range(_WOVEN_FEATURES, _WOVEN_FEATURES // 4, -1)
    count = next((n for n in wanted if size % n == 0), size)
    if count == size:
        return phase
    phase = split(phase, feature, count)
    return replace(phase, inner=(phase.inner[-2], *taps, phase.inner[-1]))
