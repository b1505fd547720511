"""Chooses how a running reduction is vectorized, and cut into blocks and pieces."""

from dataclasses import replace

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import ScanPhase
from hlox_lowering.schedules.form.plans import ScanPlan
from hlox_lowering.schedules.form.teams import SharedScanPlan
from hlox_lowering.schedules.planning.loops import independent_copies
from hlox_lowering.schedules.planning.threads import EVEN_PIECES, threads_for
from hlox_lowering.schedules.planning.vectors import plan_vectors, step_along

#: The steps in a block, and the totals that each level of the cascade takes from the one below.
_BLOCK_STEPS = 16
CASCADE_RADIX = 16
#: Fewer blocks than this gain too little accuracy to pay for the cascade.
_FEWEST_BLOCKS = 2
#: A shared row takes two launches and one more pass, which a thread must be worth.
_LAUNCHES = 3


def plan_scan(phase: ScanPhase, options: Options) -> ScanPlan:
    """The order of the operations depends on one row alone, and so not on threads."""
    (part,), (step,), (reducer,) = phase.parts, phase.inner, phase.reducers
    may_regroup = _may_regroup(phase)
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
    levels = _levels(steps) if may_regroup and reducer.rounds else 0
    return ScanPlan(var, width, unroll, _BLOCK_STEPS, levels)


def _may_regroup(phase: ScanPhase) -> bool:
    return phase.is_associative or bool(phase.reducers[0].identities)


def _levels(steps: int) -> int:
    blocks = steps // _BLOCK_STEPS
    if steps <= _FEWEST_BLOCKS * _BLOCK_STEPS:
        return 0
    return next(n for n in range(1, blocks + 1) if 2 * CASCADE_RADIX**n >= blocks)


def plan_shared_scan(phase: ScanPhase, cycles: float, options: Options) -> SharedScanPlan | None:
    threads = threads_for(cycles / _LAUNCHES, options)
    if threads == 1 or not _may_regroup(phase):
        return None
    phase = normalized(phase)
    scan, (step,) = plan_scan(phase, options), phase.inner
    width = scan.width if scan.var is step else 1
    scan = replace(scan, levels=_levels(index.extent(step) // width))
    rows = index.volume(loop for loop in phase.parallel if loop is not scan.var)
    for depth in reversed(range(1, scan.levels)):
        units = rows * -(-index.extent(step) // (width * scan.block * CASCADE_RADIX**depth))
        if depth == 1 or units >= EVEN_PIECES * threads:
            return SharedScanPlan(phase.name, units, min(threads, units), phase, scan, depth)
    return None
