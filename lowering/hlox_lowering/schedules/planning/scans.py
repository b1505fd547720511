"""Chooses how a running reduction is vectorized and cut into blocks."""

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.form.phases import ScanPhase
from hlox_lowering.schedules.form.plans import ScanPlan
from hlox_lowering.schedules.planning.loops import independent_copies
from hlox_lowering.schedules.planning.vectors import plan_vectors, step_along

#: The steps in a block, and the totals that each level of the cascade takes from the one below.
_BLOCK_STEPS = 16
CASCADE_RADIX = 16
#: Fewer blocks than this gain too little accuracy to pay for the cascade.
_FEWEST_BLOCKS = 2


def plan_scan(phase: ScanPhase, options: Options) -> ScanPlan:
    """The order of the operations depends on one row alone, and so not on threads."""
    (part,), (step,), (reducer,) = phase.parts, phase.inner, phase.reducers
    may_regroup = phase.is_associative or bool(reducer.identities)
    var: Expr | None = None
    target, width, unroll, steps = options.target, 1, 1, index.extent(step)
    if options.tuned and may_regroup and step_along(part.places[0], step) in (1, -1):
        width = target.vector_bytes * 8 // max(bit_width(x.type) for x in part.values)
        var, steps = step, steps // width
    elif options.tuned:
        vectors = plan_vectors(phase, target)
        var, width = vectors.var, vectors.width
        unroll = (
            min(independent_copies(phase, target), -(-index.extent(var) // width)) if var else 1
        )
    blocks, levels = steps // _BLOCK_STEPS, 0
    if may_regroup and reducer.rounds and steps > _FEWEST_BLOCKS * _BLOCK_STEPS:
        levels = next(n for n in range(1, blocks + 1) if 2 * CASCADE_RADIX**n >= blocks)
    return ScanPlan(var, width, unroll, _BLOCK_STEPS, levels)
