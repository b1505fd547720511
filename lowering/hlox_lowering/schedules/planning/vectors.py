"""Chooses how to vectorize a phase, by estimating the cycles of each way."""

import math
from collections.abc import Callable, Collection

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, bit_width, post_order
from hlox_lowering.scalar.pool import memoized
from hlox_lowering.schedules.form.integer_products import IntegerProductPhase
from hlox_lowering.schedules.form.interleaving import interleaved
from hlox_lowering.schedules.form.lanes import power_of_two_above, without_guards
from hlox_lowering.schedules.form.phases import (
    DftPhase,
    InnerProductPhase,
    LoopPhase,
    Phase,
    ScanPhase,
)
from hlox_lowering.schedules.form.plans import VectorPlan
from hlox_lowering.target import Target

#: An array that is read this many times over is worth copying into a better layout.
_REUSE_FOR_RELAYOUT = 8
#: The sides of a square that is transposed in registers. A smaller one saves too few loads, and
#: a larger one does not fit.
_SMALLEST_TRANSPOSITION, _LARGEST_TRANSPOSITION = 4, 16
#: The longest side of a block of squares, and the most such blocks, that stay in the L1 cache.
_LONGEST_SIDE, _MOST_LARGE_BLOCKS = 64, 2
#: The last block along a loop repeats some work, which is small beside that of so many blocks.
_BLOCKS_PER_OVERLAP = 6
#: Up to this length, a loop that is written out in full is better left as scalars.
_LONGEST_SCALAR_LOOP = 3
_CHEAP_MATH = ("math.fma", "math.absf", "math.absi", "math.copysign", "math.floor", "math.ceil")

Relayout = Callable[[Load, Expr], bool]


@memoized
def step_along(access: Load, var: Expr) -> int | None:
    return index.stride(without_guards(access.position, var)[0], var)


@memoized
def full_width(phase: Phase, target: Target) -> int:
    """The lanes in a register, for the element size that most of the phase's work is in."""
    values = [value for part in phase.parts for value in part.values]
    work = post_order(values, lambda expr: expr.type == "index" or expr.is_constant)
    sizes = sorted(bit_width(e.type) for e in (*work, *phase.places) if e.type != "i1")
    return max(2, target.vector_bytes * 8 // max(8, sizes[len(sizes) * 3 // 4]))


@memoized
def weight(phase: Phase, target: Target) -> int:
    """About how many instructions a point takes."""
    heavy = sum(
        e.op.startswith("math.") and e.op not in _CHEAP_MATH for e in phase.computed if e.vars
    )
    expanded = cost_model(target).math_instructions * heavy
    return phase.operations + expanded + len(phase.loads) + len(phase.places)


def wants_relayout(phase: Phase, load: Load, var: Expr, fixed: Collection[Array] = ()) -> bool:
    """The copy of a `fixed` array is made once for many runs of the phase."""
    if step_along(load, var) in (0, 1, -1) or load.array in phase.writes:
        return False
    own = load.vars.intersection(phase.variables)
    is_reused = load.array in fixed or index.volume(own) * _REUSE_FOR_RELAYOUT <= phase.points
    return is_reused and own == load.vars and index.volume(own) <= 2 * load.array.size


def transposition_size(width: int) -> int:
    return min(width, _LARGEST_TRANSPOSITION)


def plan_vectors(
    phase: Phase, target: Target, *, relayout: Relayout | None = None, in_registers: bool = False
) -> VectorPlan:
    """`relayout` tells which loads will be made contiguous along a loop, if it is chosen."""
    return _best_plan(phase, target, relayout, in_registers)


@memoized
def _best_plan(
    phase: Phase, target: Target, relayout: Relayout | None, in_registers: bool
) -> VectorPlan:
    best = VectorPlan(
        None, 1, phase.points * weight(phase, target) / cost_model(target).ops_per_cycle
    )
    inner = phase.inner if isinstance(phase, LoopPhase) and phase.is_reorderable else ()
    if not all(reducer.identities for reducer in phase.reducers):
        inner = inner[-1:]  # Each lane must still see its elements in order.
    if isinstance(phase, DftPhase | InnerProductPhase | IntegerProductPhase):
        return best  # Its lanes are among its inner loops.
    if order := phase.order:
        if order.var:
            return _plan(phase, order.var, order.width, target, relayout, in_registers)
        inner = ()
    widest = full_width(phase, target)
    for var in reversed(phase.parallel + inner):
        if index.extent(var) > (_LONGEST_SCALAR_LOOP if in_registers else 1):
            width = min(widest, power_of_two_above(index.extent(var)))
            plan = _plan(phase, var, width, target, relayout, in_registers)
            # Scalar code would wait for another cache line at each step across a large array.
            spares_misses = not best.var and any(
                x.array.nbytes > target.l1_bytes for x in plan.transposed
            )
            best = plan if plan.cycles < best.cycles or spares_misses else best
    return best


def _plan(
    phase: Phase,
    var: Expr,
    width: int,
    target: Target,
    relayout: Relayout | None,
    in_registers: bool,
) -> VectorPlan:
    costs = cost_model(target)
    has_masks = costs.has_free_masks and not in_registers
    sets = [] if in_registers or not phase.is_map else interleaved(phase.places, var)
    woven = {place: len(places) for places in sets for place in places}

    def penalty(access: Load) -> float:
        step = step_along(access, var)
        if step in (0, 1):
            return 0
        if access in woven:
            return math.log2(woven[access])
        longest = costs.longest_shuffled_stride if has_masks or access not in phase.places else 1
        if step is not None and -1 <= step <= longest:
            return abs(step) * (costs.strided_store_factor if access in phase.places else 1)
        return min(width, index.extent(var))

    loads = [load for load in phase.loads if not (relayout and relayout(load, var))]
    strided = [x for x in loads if not in_registers and penalty(x) > costs.transposed_load]
    across, transposed = _transposition(phase, var, width, strided)
    per_vector = weight(phase, target) / costs.ops_per_cycle + sum(
        costs.transposed_load if x in transposed else penalty(x) for x in loads
    )
    per_result = 0.0
    for part in phase.parts:
        stores = sum(map(penalty, part.places))
        if not part.reducer or isinstance(phase, ScanPhase):
            per_vector += stores
        elif var in phase.inner:
            per_result += math.log2(width) * (
                part.reducer.operations + costs.lane_shuffle * len(part.values)
            )
        else:
            per_result += stores / width
    vectors = phase.points // index.extent(var) * -(-index.extent(var) // width)
    cycles = vectors * per_vector + index.volume(phase.parallel) * per_result
    if not across:
        return VectorPlan(var, width, cycles)
    size = transposition_size(width)
    block = _block(phase, var, across, transposed, size, target)
    return VectorPlan(var, size, cycles, across, transposed, block)


def _block(
    phase: Phase, var: Expr, across: Expr, loads: tuple[Load, ...], size: int, target: Target
) -> tuple[int, int]:
    """How many steps of each loop to transpose together, in squares of this size."""
    walks = (loads[0], var), (phase.places[0], across)
    distances = [(step_along(x, loop) or 1) * x.array.itemsize for x, loop in walks]
    costs, nbytes = cost_model(target), loads[0].array.nbytes
    competes = any(distance % costs.competing_bytes == 0 for distance in distances)
    read = written = 0
    if nbytes > target.l2_bytes and len(loads) <= _MOST_LARGE_BLOCKS:
        read = written = costs.streamed_run_bytes
        if nbytes <= costs.near_bytes and not competes:
            reads_rows = any(across in x.vars and var in x.vars for x in {*phase.loads} - {*loads})
            read, written = costs.line_bytes, costs.streamed_run_bytes if reads_rows else 0
    elif competes:
        read = written = costs.line_bytes  # It would not stay in the cache for a second visit.

    def side(loop: Expr, access: Load, run: int) -> int:
        steps, extent = min(run // access.array.itemsize, _LONGEST_SIDE), index.extent(loop)
        while steps > size and extent % steps and extent < _BLOCKS_PER_OVERLAP * steps:
            steps //= 2
        return max(steps, size)

    return side(across, loads[0], read), side(var, phase.places[0], written)


def _transposition(
    phase: Phase, var: Expr, width: int, strided: list[Load]
) -> tuple[Expr | None, tuple[Load, ...]]:
    """A second loop, along which strided loads can be made in square tiles and then transposed."""
    size = transposition_size(width)
    is_large = index.extent(var) >= size >= _SMALLEST_TRANSPOSITION
    if strided and is_large and phase.is_map and phase.reads.isdisjoint(phase.writes):
        for other in phase.parallel:
            found = tuple(x for x in strided if index.stride(x.position, other) in (1, -1))
            if other is not var and index.extent(other) >= size and found:
                return other, found
    return None, ()
