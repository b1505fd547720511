"""Chooses how far to widen and unroll the vectorized loops of a stage."""

from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.interleaving import MOST_INTERLEAVED
from hlox_lowering.schedules.form.lanes import without_guards
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.plans import Blocks, LoopPlan, VectorPlan
from hlox_lowering.schedules.form.stage import Order, Stage
from hlox_lowering.schedules.planning.summation import SUM_BLOCK, blocks_of_sum, may_go_in_blocks
from hlox_lowering.schedules.planning.vectors import plan_vectors, weight
from hlox_lowering.target import Target

#: Plain loops add up to so many terms in order.
_LONGEST_PLAIN_SUM = 256

# The sizes of loop bodies, in instructions.
_TINY_BODY = 4
_SHORT_BODY = 12
#: From here on a body is a chain of dependent ops, which needs others beside it.
_LONG_BODY = 18
#: Unrolling and widening stop at these.
_LARGEST_UNROLLED = 48
_LARGEST_WIDENED = 600

_MOST_UNROLLED = 4
#: A smaller stage is not worth the copies of its body that interleaved stores take.
_FEWEST_INTERLEAVED = 256
#: The registers that one interleaved copy of a long body takes.
_REGISTERS_PER_COPY = 8
#: A map of up to this size is little more than one math function, and needs half as many.
_ONE_FUNCTION = 22
_MOST_COPIES = 4
#: Widening may leave at most one lane in so many idle.
_LANES_PER_IDLE = 16
#: The steps that pay for one more accumulator, when the sum runs along the lanes and across them.
_STEPS_ALONG_LANES = 2
_STEPS_ACROSS_LANES = 16


def plain_loops(stage: Stage) -> LoopPlan:
    """Scalar code. Nothing has split a long sum into levels, so its blocks nest."""
    is_long = index.volume(stage.inner) > _LONGEST_PLAIN_SUM
    is_blocked = is_long and may_go_in_blocks(stage)
    blocks = Blocks(len(stage.inner) - 1, SUM_BLOCK, is_nested=True) if is_blocked else None
    return LoopPlan(VectorPlan(None, 1, 0), blocks=blocks)


def plan_loops(stage: Stage, target: Target, *, in_registers: bool = False) -> LoopPlan:
    """With `in_registers`, the loops will be written out in full."""
    vectors = plan_vectors(stage, target, in_registers=in_registers)
    if vectors.across:
        return LoopPlan(vectors)
    return (_plan_map if stage.is_map else _plan_reduction)(stage, vectors, target, in_registers)


def independent_copies(stage: Stage, target: Target) -> int:
    """How many chains of a reduction are worth keeping going at once."""
    return max(1, min(cost_model(target).accumulators, _LARGEST_UNROLLED // weight(stage, target)))


def with_short_loop_unrolled(stage: Stage, target: Target) -> Stage:
    """A map with a part for each step of a short last axis, if the next makes better vectors."""
    short = stage.parallel[-1] if stage.is_map and len(stage.parallel) > 1 else None
    if not short or index.extent(short) > MOST_INTERLEAVED or stage.points < _FEWEST_INTERLEAVED:
        return stage
    if weight(stage, target) * index.extent(short) > _LARGEST_WIDENED:
        return stage
    steps = (index.as_index(step) for step in range(index.extent(short)))
    copies = [stage.with_loops({short: step}, stage.parallel[:-1]) for step in steps]
    unrolled = replace(copies[0], parts=tuple(part for copy in copies for part in copy.parts))
    if any(without_guards(load.position, short)[1] for load in stage.loads):
        return normalized(unrolled)  # Each step knows which piece it takes, and needs no mask.
    unrolled, plan = normalized(unrolled), plan_vectors(stage, target)
    is_partial = plan.var is short and index.extent(short) < plan.width
    cycles = plan.cycles * (cost_model(target).partial_vector_factor if is_partial else 1)
    return unrolled if plan_vectors(unrolled, target).cycles < cycles else stage


def _widened(
    vectors: VectorPlan, heaviness: int, target: Target, is_map: bool = False
) -> VectorPlan:
    """LLVM splits vectors that are wider than a register into interleaved ones."""
    assert vectors.var
    natural, width, size = vectors.width, vectors.width, index.extent(vectors.var)
    is_lean = is_map and heaviness <= _ONE_FUNCTION
    widest = natural * (_MOST_COPIES if is_lean else target.vector_registers // _REGISTERS_PER_COPY)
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
    vectors = _widened(vectors, heaviness, target, is_map=True)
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
    copies, order = independent_copies(stage, target), stage.order
    if vectors.var and not in_registers and not (order and order.var):
        natural, vectors = vectors.width, _widened(vectors, weight(stage, target), target)
        copies = max(1, copies * natural // vectors.width)
    var, unroll = vectors.var, 1
    if not stage.inner or not all(reducer.is_reorderable for reducer in stage.reducers):
        return LoopPlan(vectors, _side_by_side(vectors, copies))
    if var and var in stage.inner:
        swept, steps = var, index.extent(var) // vectors.width
        worthwhile = steps // _STEPS_ALONG_LANES
    else:
        swept, unroll = stage.inner[-1], _side_by_side(vectors, copies)
        # One pass with a few more accumulators beats a second pass for the rest.
        is_light = weight(stage, target) <= _SHORT_BODY and len(stage.parts) == 1
        if is_light and copies < (needed := _side_by_side(vectors, 2 * copies + 1)) <= 2 * copies:
            unroll = copies = needed
        steps = index.extent(swept)
        worthwhile = steps // _STEPS_ACROSS_LANES
    ways = order.ways if order else max(1, min(copies // unroll, _MOST_UNROLLED, worthwhile))
    trips = [*(index.extent(x) for x in stage.inner if x is not swept), max(1, steps // ways)]
    blocks = blocks_of_sum(stage, trips, SUM_BLOCK)
    return LoopPlan(vectors, min(unroll, max(1, copies // ways)), ways, blocks=blocks)


def _side_by_side(vectors: VectorPlan, copies: int) -> int:
    return min(copies, -(-index.extent(vectors.var) // vectors.width)) if vectors.var else 1


def order_of_loops(stage: Stage, target: Target) -> Order:
    plan = plan_loops(stage, target)
    if plan.vectors.var in stage.inner:
        return Order(plan.vectors.var, plan.vectors.width, plan.ways)
    return Order(ways=plan.ways)
