"""Decides how threads share a scatter: by pieces of its updates, or by slices of its windows."""

import math
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.phases import ScatterPhase
from hlox_lowering.schedules.form.plans import KernelPlan, RowsPlan, WholePlan
from hlox_lowering.schedules.form.reducers import analyse_reducer
from hlox_lowering.schedules.form.teams import ScatterPlan
from hlox_lowering.schedules.planning.threads import EVEN_PIECES, threads_for

#: The offsets of this many updates are found together, as vectors. Found one by one, each would
#: wait for the store before it.
BATCH = 256
#: A window of so many elements takes longer than a mispredicted branch.
_WIDE_WINDOW = 32
#: Sorting an update into its bucket takes about thrice as long as applying a single element, so
#: fewer threads than this do better without.
_FEWEST_WITH_BUCKETS = 6
#: Up to this size, each element of a target is a bucket. A larger one has enough cache lines.
_MOST_ELEMENT_BUCKETS = 512
#: The runs of the target that a bucket has, far apart, so that a busy region is shared too.
_RUNS_PER_BUCKET = 16
#: Copies of the target may have one element for so many that are updated.
_UPDATES_PER_COPIED = 4
#: A thread's slice of a window is at least a few cache lines.
_SMALLEST_SLICE_BYTES = 256


def plan_scatter(phase: ScatterPhase, options: Options) -> KernelPlan:
    costs, window = cost_model(options.target), index.volume(phase.window)
    bytes = window * sum(place.array.itemsize for place in phase.places)
    cycles = phase.count * (costs.scattered_update + 2 * bytes / costs.bytes_per_cycle)
    threads = threads_for(cycles, options)
    plans: list[KernelPlan | None] = [WholePlan(phase.name, 1, 1, phase)]
    if threads > 1:
        plans += [_in_pieces(phase, threads, cycles, options), _in_slices(phase, threads, bytes)]
    return max(filter(None, plans), key=lambda plan: plan.threads)


def _in_pieces(
    phase: ScatterPhase, threads: int, cycles: float, options: Options
) -> ScatterPlan | None:
    batches, window = phase.count // BATCH, index.volume(phase.window)
    target, threads = phase.places[0].array, min(threads, phase.count // BATCH)
    if threads < 2:
        return None
    costs = cost_model(options.target)
    reducer = analyse_reducer(phase.combiner, (), ())
    copies = phase.count * window // (_UPDATES_PER_COPIED * target.size)
    if reducer.identities and not reducer.rounds and copies >= threads:
        units = threads * min(EVEN_PIECES, min(copies, batches) // threads)
        return ScatterPlan(phase.name, units, threads, phase, has_copies=True)
    offsets = math.prod(greatest + 1 for greatest in phase.greatest)
    if offsets == 1 or any(_may_overlap_in_part(phase, var) for var in phase.window):
        return None
    threads = min(threads, offsets)
    plan = ScatterPlan(phase.name, threads * min(EVEN_PIECES, batches // threads), threads, phase)
    if threads < _FEWEST_WITH_BUCKETS or phase.count >= 2**31 - BATCH:
        plan = replace(plan, readers=threads if window >= _WIDE_WINDOW else 1)
        is_brief = cycles < costs.launches_per_share * costs.parallel_launch
        return replace(plan, units=threads, surveys=False) if is_brief else plan
    # The pieces times the buckets should stay well below the updates.
    plan = replace(plan, units=threads)
    if not phase.window and target.size <= _MOST_ELEMENT_BUCKETS:
        return replace(plan, buckets=target.size)
    wanted, line = EVEN_PIECES * threads, costs.line_bytes // target.itemsize
    bits = (max(line, window, target.size // (wanted * _RUNS_PER_BUCKET)) - 1).bit_length()
    # An odd number, since offsets are often multiples of a power of two.
    buckets = min(wanted, target.size >> bits) + 1 | 1
    return replace(plan, buckets=max(buckets, 3), granule_bits=bits)


def _in_slices(phase: ScatterPhase, threads: int, bytes: int) -> RowsPlan | None:
    """For a few large windows. Each thread applies its part of every one."""
    free = (var for var in phase.window if not _may_overlap_in_part(phase, var))
    var = max(free, key=index.extent, default=None)
    threads = min(threads, bytes // _SMALLEST_SLICE_BYTES, index.extent(var)) if var else 1
    if not var or threads < 2:
        return None
    tile = -(-index.extent(var) // threads)
    units, row = -(-index.extent(var) // tile), index.variable("row", index.extent(var))
    sliced = phase.with_loops({var: row}, [row], [x for x in phase.inner if x is not var])
    return RowsPlan(phase.name, units, units, (sliced,), tile, ())


def _may_overlap_in_part(phase: ScatterPhase, var: Expr) -> bool:
    """Whether a loop of the window runs along an indexed axis."""
    stride = index.stride(phase.places[0].position, var) or 0
    return any(
        greatest and stride <= step < stride * index.extent(var)
        for step, greatest in zip(phase.steps, phase.greatest, strict=True)
    )
