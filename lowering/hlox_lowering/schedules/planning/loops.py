"""Chooses how far to widen and unroll the vectorized loops of a phase."""

import itertools
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, post_order
from hlox_lowering.schedules.form.interleaving import MOST_INTERLEAVED
from hlox_lowering.schedules.form.lanes import without_guards
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import Order, Phase
from hlox_lowering.schedules.form.plans import Blocks, LoopPlan, VectorPlan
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
MOST_COPIES = 4
#: Each copy of a widened body is taken to need this many registers.
_REGISTERS_PER_COPY = 8
#: A map of up to this size is about one math function, which needs few registers: all copies fit.
_ONE_FUNCTION = 22
#: A body is not widened if more than one lane in so many would then fall past the loop's end.
_LANES_PER_IDLE = 16
#: Unrolling a short last axis copies the body, which pays only in a phase of so many points.
_FEWEST_INTERLEAVED = 256
#: The ends of a loop get their own code if it has so many vectors, and a body of up to this size.
_FEWEST_INNER_VECTORS, _LARGEST_PEELED = 8, 200
#: A body of so many ops, in chains of this length on average, has the order of its ops chosen.
_FEWEST_CHAINED, _SHORTEST_CHAIN = 24, 6
#: The registers of results that such a body has under way. More would not leave room for operands.
_IN_FLIGHT = 8
#: A body of so many ops is written for two rows at once, if that leaves this share of the ops.
_FEWEST_PAIRED, _PAIRED_SHARE = 16, 0.9
#: A reduction gets one more accumulator for every so many steps, since each must be joined at the
#: end: when its loop is the vectorized one, and when a parallel loop is.
_STEPS_ALONG_LANES, _STEPS_ACROSS_LANES = 2, 16


def plain_loops(phase: Phase) -> LoopPlan:
    """Scalar code. Nothing has split a long sum into levels, so its blocks nest."""
    is_long = index.volume(phase.inner) > _LONGEST_PLAIN_SUM
    is_blocked = is_long and may_go_in_blocks(phase)
    blocks = Blocks(len(phase.inner) - 1, SUM_BLOCK, is_nested=True) if is_blocked else None
    return LoopPlan(VectorPlan(None, 1, 0), blocks=blocks)


def plan_loops(phase: Phase, target: Target, *, in_registers: bool = False) -> LoopPlan:
    """With `in_registers`, the loops will be written out in full."""
    vectors = plan_vectors(phase, target, in_registers=in_registers)
    if vectors.across:
        return LoopPlan(vectors)
    return (_plan_map if phase.is_map else _plan_reduction)(phase, vectors, target, in_registers)


def independent_copies(phase: Phase, target: Target) -> int:
    """How many accumulators a reduction should keep, so that no step waits for the last."""
    return max(1, min(cost_model(target).accumulators, _LARGEST_UNROLLED // weight(phase, target)))


def with_short_loop_unrolled(phase: Phase, target: Target) -> Phase:
    """Writes out the short last loop of a map, if the loop around it vectorizes better."""
    short = phase.parallel[-1] if phase.is_map and len(phase.parallel) > 1 else None
    if not short or index.extent(short) > MOST_INTERLEAVED or phase.points < _FEWEST_INTERLEAVED:
        return phase
    if weight(phase, target) * index.extent(short) > _LARGEST_WIDENED:
        return phase
    steps = (index.as_index(step) for step in range(index.extent(short)))
    copies = [phase.with_loops({short: step}, phase.parallel[:-1]) for step in steps]
    unrolled = replace(copies[0], parts=tuple(part for copy in copies for part in copy.parts))
    if any(without_guards(load.position, short)[1] for load in phase.loads):
        return normalized(unrolled)  # A step of a join then reads one operand, with no mask.
    unrolled, plan = normalized(unrolled), plan_vectors(phase, target)
    is_partial = plan.var is short and index.extent(short) < plan.width
    cycles = plan.cycles * (cost_model(target).partial_vector_factor if is_partial else 1)
    return unrolled if plan_vectors(unrolled, target).cycles < cycles else phase


def leaves_lanes_idle(size: int, width: int) -> bool:
    return -size % width > size // _LANES_PER_IDLE


def unguarded_range(phase: Phase, var: Expr, edge: int) -> tuple[int, int]:
    """The steps of a loop without its ends, where a guard turns at most so far from them."""
    size, cuts = index.extent(var), set()
    for guard in (x for x in phase.computed if isinstance(x, index.Clamp) and x.op == "within"):
        moving, offset = index.terms(guard.args[0])
        if moving == {var: 1}:
            cuts |= {-offset, guard.greatest + 1 - offset}
    start = max((x for x in cuts if 0 < x <= edge), default=0)
    return start, min((x for x in cuts if max(start, size - edge) <= x < size), default=size)


def without_edges(phase: Phase, vectors: VectorPlan, target: Target) -> list[Phase]:
    """A map's vector loop in pieces, if a pad or a roll has guards that fail only near its ends.

    The middle piece then needs no masks.
    """
    var = vectors.var
    if var is None or index.extent(var) < _FEWEST_INNER_VECTORS * vectors.width:
        return []
    size, (start, stop) = index.extent(var), unguarded_range(phase, var, vectors.width)
    if stop - start == size or weight(phase, target) > _LARGEST_PEELED:
        return []
    pieces = []
    for low, high in itertools.pairwise(sorted({0, start, stop, size})):
        own = index.variable("edge" if high - low <= vectors.width else "middle", high - low)
        pieces.append(phase.with_loops({var: index.add(own, low)}, [own]))
    return pieces


def _widened(
    vectors: VectorPlan, heaviness: int, target: Target, is_lean: bool = False
) -> VectorPlan:
    """Makes vectors several registers wide. LLVM then interleaves the registers' instructions."""
    assert vectors.var
    natural, width, size = vectors.width, vectors.width, index.extent(vectors.var)
    widest = natural * (MOST_COPIES if is_lean else target.vector_registers // _REGISTERS_PER_COPY)
    largest = _LARGEST_WIDENED * (2 if is_lean else 1)
    while heaviness >= _LONG_BODY and width < widest:
        if leaves_lanes_idle(size, 2 * width) or heaviness * width > largest * natural:
            break
        width *= 2
    return replace(vectors, width=width)


def _plan_map(phase: Phase, vectors: VectorPlan, target: Target, in_registers: bool) -> LoopPlan:
    if vectors.var is None:
        return LoopPlan(vectors)
    size, heaviness = index.extent(vectors.var), weight(phase, target)
    natural, is_chained = vectors.width, not in_registers and _is_long_chains(phase)
    may_repeat = phase.reads.isdisjoint(phase.writes) and not in_registers
    may_pair = may_repeat and size > natural and heaviness <= _LARGEST_WIDENED
    if may_pair and (paired := _paired(phase, vectors.var)):
        return LoopPlan(vectors, overlaps=size % natural > 0, paired=paired)
    vectors = _widened(vectors, heaviness, target, is_lean=is_chained or heaviness <= _ONE_FUNCTION)
    chains = max(1, _IN_FLIGHT * natural // vectors.width) if is_chained else 0
    is_short, width = heaviness <= _SHORT_BODY, vectors.width
    unroll = MOST_COPIES if heaviness <= _TINY_BODY else 2 if is_short and size <= 2 * width else 1
    # Moving the last vector back repeats a few elements, but needs no code for a remainder.
    overlaps = size > width and size % width > 0 and not is_short and may_repeat
    return LoopPlan(vectors, unroll, overlaps=overlaps, chains=chains)


def _paired(phase: Phase, lanes: Expr) -> Expr | None:
    """Where a stencil computes its neighbours' values again, two rows together share them."""
    if phase.operations < _FEWEST_PAIRED or len(phase.loads) <= 2 * len(phase.reads):
        return None
    values = [x for part in phase.parts for x in part.values]

    def operations(roots: list[Expr]) -> int:
        return sum("." in x.op and lanes in x.vars for x in post_order(roots))

    for var in phase.parallel:
        if var is not lanes and not leaves_lanes_idle(index.extent(var), 2):
            following = index.substitute(values, {var: index.add(var, 1)})
            if operations(values + following) <= 2 * _PAIRED_SHARE * operations(values):
                return var
    return None


def _is_long_chains(phase: Phase) -> bool:
    """Whether, as they are written, nearly all ops are cheap and wait for the one just before."""
    if phase.operations < _FEWEST_CHAINED:
        return False
    ops = [x for x in phase.computed if "." in x.op and x.vars]
    starts = sum(before not in op.args for before, op in itertools.pairwise(ops))
    is_cheap = all(op.op.startswith("arith.") or op.op == "math.fma" for op in ops)
    return is_cheap and _SHORTEST_CHAIN * max(starts, len(phase.loads)) <= len(ops)


def _plan_reduction(
    phase: Phase, vectors: VectorPlan, target: Target, in_registers: bool
) -> LoopPlan:
    copies, order = independent_copies(phase, target), phase.order
    if vectors.var and not in_registers and not (order and order.var):
        natural, vectors = vectors.width, _widened(vectors, weight(phase, target), target)
        copies = max(1, copies * natural // vectors.width)
    var, unroll = vectors.var, 1
    if not phase.inner or not phase.is_reorderable:
        return LoopPlan(vectors, _side_by_side(vectors, copies))
    if var and var in phase.inner:
        swept, steps = var, index.extent(var) // vectors.width
        worthwhile = steps // _STEPS_ALONG_LANES
    else:
        swept, unroll = phase.inner[-1], _side_by_side(vectors, copies)
        # If up to twice the accumulators cover all the results, the input is read only once.
        is_light = weight(phase, target) <= _SHORT_BODY and len(phase.parts) == 1
        if is_light and copies < (needed := _side_by_side(vectors, 2 * copies + 1)) <= 2 * copies:
            unroll = copies = needed
        steps = index.extent(swept)
        worthwhile = steps // _STEPS_ACROSS_LANES
    ways = order.ways if order else max(1, min(copies // unroll, MOST_COPIES, worthwhile))
    trips = [*(index.extent(x) for x in phase.inner if x is not swept), max(1, steps // ways)]
    blocks = blocks_of_sum(phase, trips, SUM_BLOCK)
    return LoopPlan(vectors, min(unroll, max(1, copies // ways)), ways, blocks=blocks)


def _side_by_side(vectors: VectorPlan, copies: int) -> int:
    return min(copies, -(-index.extent(vectors.var) // vectors.width)) if vectors.var else 1


def order_of_loops(phase: Phase, target: Target) -> Order:
    plan = plan_loops(phase, target)
    if plan.vectors.var in phase.inner:
        return Order(plan.vectors.var, plan.vectors.width, plan.ways)
    return Order(ways=plan.ways)
