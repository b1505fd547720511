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

#: Plain loops add up to so many terms in order. A longer sum goes in blocks, for accuracy.
_LONGEST_PLAIN_SUM = 256

# A body's size is its number of instructions, as `weight` estimates them.
#: A body of up to this size costs little more than the loop's own counting, so it is unrolled.
_TINY_BODY = 4
#: A body of up to this size is cheap to write a second time, for the remainder of its loop.
_SHORT_BODY = 12
#: A body of at least this size is mostly instructions that wait for each other. It is *widened*:
#: it works on several registers of elements at once, so that the waits overlap.
_LONG_BODY = 18
#: The sizes up to which a body is unrolled, and widened. Both keep compilation quick.
_LARGEST_UNROLLED, _LARGEST_WIDENED = 48, 600
#: More copies of a body than this, unrolled or widened, hide no more latency.
_MOST_COPIES = 4
#: Each copy of a widened body is taken to need this many registers.
_REGISTERS_PER_COPY = 8
#: A map of up to this size is about one math function, which needs few registers: all copies fit.
_ONE_FUNCTION = 22
#: A body is not widened if more than one lane in so many would then fall past the loop's end.
_LANES_PER_IDLE = 16
#: Unrolling a short last axis copies the body, which pays only in a stage of so many points.
_FEWEST_INTERLEAVED = 256
#: A reduction gets one more accumulator for every so many steps, since each must be joined at the
#: end: when its loop is the vectorized one, and when a parallel loop is.
_STEPS_ALONG_LANES, _STEPS_ACROSS_LANES = 2, 16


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
    """How many accumulators a reduction should keep, so that no step waits for the last."""
    return max(1, min(cost_model(target).accumulators, _LARGEST_UNROLLED // weight(stage, target)))


def with_short_loop_unrolled(stage: Stage, target: Target) -> Stage:
    """Writes out the short last loop of a map, if the loop around it vectorizes better."""
    short = stage.parallel[-1] if stage.is_map and len(stage.parallel) > 1 else None
    if not short or index.extent(short) > MOST_INTERLEAVED or stage.points < _FEWEST_INTERLEAVED:
        return stage
    if weight(stage, target) * index.extent(short) > _LARGEST_WIDENED:
        return stage
    steps = (index.as_index(step) for step in range(index.extent(short)))
    copies = [stage.with_loops({short: step}, stage.parallel[:-1]) for step in steps]
    unrolled = replace(copies[0], parts=tuple(part for copy in copies for part in copy.parts))
    if any(without_guards(load.position, short)[1] for load in stage.loads):
        return normalized(unrolled)  # A step of a join then reads one operand, with no mask.
    unrolled, plan = normalized(unrolled), plan_vectors(stage, target)
    is_partial = plan.var is short and index.extent(short) < plan.width
    cycles = plan.cycles * (cost_model(target).partial_vector_factor if is_partial else 1)
    return unrolled if plan_vectors(unrolled, target).cycles < cycles else stage


def _widened(
    vectors: VectorPlan, heaviness: int, target: Target, is_map: bool = False
) -> VectorPlan:
    """Makes vectors several registers wide. LLVM then interleaves the registers' instructions."""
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
    unroll = _MOST_COPIES if heaviness <= _TINY_BODY else 2 if is_short and size <= 2 * width else 1
    # Moving the last vector back repeats a few elements, but needs no code for a remainder.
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
    if not stage.inner or not stage.is_reorderable:
        return LoopPlan(vectors, _side_by_side(vectors, copies))
    if var and var in stage.inner:
        swept, steps = var, index.extent(var) // vectors.width
        worthwhile = steps // _STEPS_ALONG_LANES
    else:
        swept, unroll = stage.inner[-1], _side_by_side(vectors, copies)
        # If up to twice the accumulators cover all the results, the input is read only once.
        is_light = weight(stage, target) <= _SHORT_BODY and len(stage.parts) == 1
        if is_light and copies < (needed := _side_by_side(vectors, 2 * copies + 1)) <= 2 * copies:
            unroll = copies = needed
        steps = index.extent(swept)
        worthwhile = steps // _STEPS_ACROSS_LANES
    ways = order.ways if order else max(1, min(copies // unroll, _MOST_COPIES, worthwhile))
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
