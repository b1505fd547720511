"""Chooses how far to widen and unroll the vectorized loops of a stage."""

from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.plans import LoopPlan, VectorPlan
from hlox_lowering.schedules.form.stage import ScanStage, Stage
from hlox_lowering.schedules.planning.vectors import plan_vectors, step_along, weight
from hlox_lowering.target import Target

PLAIN_LOOPS = LoopPlan(VectorPlan(None, 1, 0))

# The sizes of loop bodies, in instructions.
_TINY_BODY = 4
_SHORT_BODY = 12
#: From here on a body is a chain of dependent ops, which needs others beside it.
_LONG_BODY = 20
#: Unrolling and widening stop at these.
_LARGEST_UNROLLED = 48
_LARGEST_WIDENED = 600

_MOST_UNROLLED = 4
#: The registers that one interleaved copy of a long body takes.
_REGISTERS_PER_COPY = 8
#: Widening may leave at most one lane in so many idle.
_LANES_PER_IDLE = 16
#: The steps that pay for one more accumulator, when the sum runs along the lanes and across them.
_STEPS_ALONG_LANES = 2
_STEPS_ACROSS_LANES = 16


def plan_loops(stage: Stage, target: Target, *, in_registers: bool = False) -> LoopPlan:
    """With `in_registers`, the loops will be written out in full."""
    vectors = plan_vectors(stage, target, in_registers=in_registers)
    if vectors.across:
        return LoopPlan(vectors)
    return (_plan_map if stage.is_map else _plan_reduction)(stage, vectors, target, in_registers)


def scans_along_lanes(stage: ScanStage) -> bool:
    """Whether each vector is scanned by shifts, rather than holding several rows' totals."""
    (part,) = stage.parts
    is_contiguous = step_along(part.places[0], stage.inner[0]) in (1, -1)
    return bool(part.reducer and part.reducer.identities) and is_contiguous


def _widened(vectors: VectorPlan, heaviness: int, target: Target) -> VectorPlan:
    """LLVM splits vectors that are wider than a register into interleaved ones."""
    assert vectors.var
    natural, width, size = vectors.width, vectors.width, index.extent(vectors.var)
    widest = natural * target.vector_registers // _REGISTERS_PER_COPY
    while heaviness >= _LONG_BODY and width < widest:
        is_wasteful = -size % (2 * width) > size // _LANES_PER_IDLE
        if is_wasteful or heaviness * width > _LARGEST_WIDENED * natural:
            break
        width *= 2
    return replace(vectors, width=width)


def _plan_map(stage: Stage, vectors: VectorPlan, target: Target, in_registers: bool) -> LoopPlan:
    if vectors.var is None:
        return LoopPlan(vectors)
    size, heaviness = index.extent(vectors.var), weight(stage, target)
    vectors = _widened(vectors, heaviness, target)
    is_short, width = heaviness <= _SHORT_BODY, vectors.width
    unroll = (
        _MOST_UNROLLED if heaviness <= _TINY_BODY else 2 if is_short and size <= 2 * width else 1
    )
    # Doing a few elements twice spares LLVM a second copy of a long body.
    may_repeat = stage.reads.isdisjoint(stage.writes) and not in_registers
    overlaps = size > width and size % width > 0 and not is_short and may_repeat
    return LoopPlan(vectors, unroll, overlaps=overlaps)


def _plan_reduction(
    stage: Stage, vectors: VectorPlan, target: Target, in_registers: bool
) -> LoopPlan:
    is_running, heaviness = isinstance(stage, ScanStage), weight(stage, target)
    copies = max(1, min(cost_model(target).accumulators, _LARGEST_UNROLLED // heaviness))
    if vectors.var and not is_running and not in_registers:
        natural, vectors = vectors.width, _widened(vectors, heaviness, target)
        copies = max(1, copies * natural // vectors.width)
    var, unroll, steps = vectors.var, 1, 0
    if var and var in stage.inner:
        steps = index.extent(var) // vectors.width // _STEPS_ALONG_LANES
    else:
        unroll = min(copies, -(-index.extent(var) // vectors.width)) if var else 1
        steps = index.extent(stage.inner[-1]) // _STEPS_ACROSS_LANES if stage.inner else 0
    if is_running or not all(reducer.is_reorderable for reducer in stage.reducers):
        return LoopPlan(vectors, unroll)
    return LoopPlan(vectors, unroll, max(1, min(copies // unroll, _MOST_UNROLLED, steps)))
