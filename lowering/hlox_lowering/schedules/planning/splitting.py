"""Rewrites that add phases: long reductions in levels, and copies in a better layout."""

from dataclasses import replace
from functools import partial

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.normalize import normalized, spliced
from hlox_lowering.schedules.form.phases import LoopPhase, Part, Phase
from hlox_lowering.schedules.planning.loops import MOST_COPIES, leaves_lanes_idle
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.vectors import (
    full_width,
    plan_vectors,
    wants_relayout,
    weight,
)
from hlox_lowering.target import Target

#: The elements of one partial result, when they lie along the lanes and when they do not. Short
#: runs keep a sum's rounding error small and a walk down the columns within the cache.
_RUN_ALONG_LANES, _RUN_ACROSS_LANES = 16384, 64
#: Rows of at least so many bytes that come from memory are read so many at a time, each to its
#: end and on into the next. A prefetcher follows that, but no walk down the columns.
_SHORTEST_STREAMED_ROW, _STREAMED_ROWS = 2048, 8
#: Results that fill fewer vectors than this need longer runs, to pay for storing them.
_FEW_VECTORS, _RUN_OF_FEW_RESULTS = 4, 1024
#: A small reduction is split only for accuracy, from this many runs.
_MOST_RUNS_UNSPLIT = 32
#: Runs are gathered into shares for threads. Their number follows from the work alone, since it
#: decides the order of the sums.
_FEWEST_SHARES, _MOST_SHARES = 4, 256
#: A sum whose terms take longer than the launch of a thread is shared though it is short.
_SHORTEST_SHARED_RUN = 128
#: The work, in launches, that pays for one more share of it. Each stores only one number.
_LAUNCHES_PER_RUN = 2
#: The deepest matrix product that stays whole, and the terms in each part of a deeper one.
_DEEPEST_PRODUCT, _RUN_OF_PRODUCTS = 12288, 4096
#: A product with up to so many results that sums over rows has runs this short, if it has a few.
#: A run's rows stay in the L1 cache for all the tiles, and only one thread reads them.
_FEW_PRODUCTS, _RUN_OF_ROWS = 128 * 128, 256
#: A map is flattened from so many points, if it has so many instructions for each copy it needs.
_FEWEST_FLATTENED, _WEIGHT_PER_COPY = 4096, 60


def with_better_layouts(phase: Phase, temporaries: Temporaries, target: Target) -> Phase:
    """Copies the much-read arrays that would otherwise be read with a stride."""
    if not isinstance(phase, LoopPhase):
        return phase
    phase = _flattened(phase, temporaries, target)
    cached = (x for x in phase.loads if x.array.nbytes <= target.l2_bytes)
    fixed = {x.array for x in cached if temporaries.hoisting and temporaries.packs_once(x)}
    relayout = partial(wants_relayout, phase, fixed=fixed)
    if not any(relayout(x, var) for x in phase.loads for var in x.vars):
        return phase
    var = plan_vectors(phase, target, relayout=relayout).var
    if var is None:
        return phase
    loops = [*(loop for loop in phase.variables if loop is not var), var]
    strided = [load for load in phase.loads if relayout(load, var)]
    copies = {load: temporaries.precompute(load, loops, phase.source) for load in strided}
    return phase.transformed(lambda roots: index.substitute(roots, copies))


def _flattened(phase: Phase, temporaries: Temporaries, target: Target) -> Phase:
    """A heavy map with a short last axis as one long loop, on copies of what it broadcasts.

    Grouping keeps those copies to a few rows.
    """
    if not phase.is_map or len(phase.parallel) < 2 or phase.points < _FEWEST_FLATTENED:
        return phase
    size, walk = index.extent(phase.parallel[-1]), index.walk(phase.parallel)
    spread = [
        x for x in phase.loads if x.vars and index.terms(x.position)[0] != index.terms(walk)[0]
    ]
    if not spread or weight(phase, target) < _WEIGHT_PER_COPY * len(spread):
        return phase
    if not leaves_lanes_idle(size, MOST_COPIES * full_width(phase, target)):
        return phase
    copies = {x: Array(x.type, (phase.points,)).at(walk) for x in spread}
    if len(normalized(phase.transformed(lambda x: index.substitute(x, copies))).parallel) > 1:
        return phase
    copies = {x: temporaries.new(x.type, phase.points).at(walk) for x in spread}
    part = Part(tuple(copies), tuple(copies.values()))
    temporaries.pending.append(replace(phase, parts=(part,)))
    return normalized(phase.transformed(lambda x: index.substitute(x, copies)))


def in_levels(phase: Phase, temporaries: Temporaries, target: Target) -> list[Phase]:
    """Reduces runs of a long reduction to partial results, which threads share, and then those."""
    reducers = phase.reducers
    if not (isinstance(phase, LoopPhase) and phase.inner and phase.is_reorderable):
        return [phase]
    length, results = index.volume(phase.inner), index.volume(phase.parallel)
    plan = plan_vectors(phase, target)
    run = _RUN_ALONG_LANES if plan.var in phase.inner else _RUN_ACROSS_LANES
    if is_streamed := _sums_far_rows(phase, plan.var, temporaries, target):
        run = _STREAMED_ROWS
    if results < _FEW_VECTORS * plan.width:
        run = max(run, _RUN_OF_FEW_RESULTS)
    launch = cost_model(target).parallel_launch
    if plan.var in phase.inner and results < _FEWEST_SHARES and plan.cycles > launch:
        shares = _shares(plan.cycles / (_LAUNCHES_PER_RUN * launch))
        run = min(run, max(length // shares, _SHORTEST_SHARED_RUN))
    is_large = 4 * phase.points > target.l2_bytes or plan.cycles > launch
    if length < 2 * run or not (is_large or length > _MOST_RUNS_UNSPLIT * run):
        return [phase]
    var, piece = _cut(phase, run)
    if var is not phase.inner[0] and not all(x.identities for x in reducers):
        return [phase]
    size, share_cycles = index.extent(var), cost_model(target).launches_per_share * launch
    shares = _shares(min(plan.cycles / share_cycles, size // (2 * piece)))
    is_shared = len(phase.parallel) > (plan.var in phase.parallel)
    if plan.var in phase.parallel and not is_shared and size >= 2 * shares * piece:
        # The runs within a share then live in per-thread scratch.
        piece, is_streamed = -(-size // shares), False
    piece = _fitted(piece, size, run, plan.width if var is plan.var else 1)
    phases = with_partial_results(phase, var, piece, temporaries, is_spread=is_streamed)
    return [final for new in phases for final in in_levels(normalized(new), temporaries, target)]


def _sums_far_rows(
    phase: Phase, column: Expr | None, temporaries: Temporaries, target: Target
) -> bool:
    """Whether it adds up the long rows of a matrix that is in no near cache."""
    commutes = all(x.is_sum for x in phase.reducers)
    if not (column and column in phase.parallel and len(phase.inner) == 1 and commutes):
        return False
    return any(
        index.stride(x.position, column) == 1
        and index.extent(column) * x.array.itemsize >= _SHORTEST_STREAMED_ROW
        and x.vars == set(phase.variables)
        and not phase.cold_bytes < x.array.nbytes <= cost_model(target).near_bytes
        and x.array not in temporaries.made
        for x in phase.loads
    )


def _shares(most: float) -> int:
    shares = _FEWEST_SHARES
    while 2 * shares <= min(most, _MOST_SHARES):
        shares *= 2
    return shares


def in_runs(product: Phase, temporaries: Temporaries) -> list[Phase]:
    """A deep matrix product as a batch of shallower ones, and the sum of their results."""
    depth, run = index.volume(product.inner), _RUN_OF_PRODUCTS
    if not product.rounds:
        return [product]
    if depth >= _FEWEST_SHARES * _RUN_OF_ROWS and _sums_rows_to_few_results(product):
        run = min(run, max(_RUN_OF_ROWS, depth // _MOST_SHARES))
    elif depth <= _DEEPEST_PRODUCT:
        return [product]
    var, piece = _cut(product, run)
    piece = _fitted(piece, index.extent(var), run, 1)
    *runs, total = map(normalized, with_partial_results(product, var, piece, temporaries))
    return [*(phase for run in runs for phase in in_runs(run, temporaries)), total]


def _sums_rows_to_few_results(product: Phase) -> bool:
    """As the gradient of a small layer's weights does, over a large batch."""
    steps = (index.stride(x.position, product.inner[-1]) for x in product.loads)
    return index.volume(product.parallel) <= _FEW_PRODUCTS and 1 not in steps


def _cut(phase: Phase, run: int) -> tuple[Expr, int]:
    """The inner loop to cut, and the steps of it that make about `run` elements."""
    length, longest = index.volume(phase.inner), max(phase.inner, key=index.extent)
    var = next(v for v in phase.inner if index.extent(v) * run >= length or v is longest)
    return var, max(1, run * index.extent(var) // length)


def _fitted(piece: int, size: int, run: int, unit: int) -> int:
    """A somewhat smaller piece that leaves no remainder, if there is one."""
    nearby = range(piece, piece * 7 // 8 if piece > run else piece // 2, -1)
    return next((n for n in nearby if size % n == 0 and n % unit == 0), piece)


def with_partial_results(
    phase: Phase,
    var: Expr,
    piece: int,
    temporaries: Temporaries,
    depth: int = -1,
    *,
    is_spread: bool = False,
) -> list[Phase]:
    """Phases for the whole pieces of an inner loop, for any rest of it, and for their total.

    The loop over the pieces goes at this depth: by default, inside those that threads already
    share, and outside the last. The steps of a spread piece lie far apart, each just before its
    like in the next piece.
    """
    whole, rest = divmod(index.extent(var), piece)
    count, sizes = whole + bool(rest), [index.extent(loop) for loop in phase.parallel]
    outer, last = phase.parallel[:depth], phase.parallel[depth:]
    reduced = [part for part in phase.parts if part.reducer]
    size = count * index.volume(phase.parallel)
    partials = {part: [temporaries.new(x.type, size) for x in part.values] for part in reduced}

    def partial_at(number: index.Index, part: Part) -> tuple[Load, ...]:
        cell = index.flatten([*outer, number, *last], [*sizes[:depth], count, *sizes[depth:]])
        return tuple(array.at(cell) for array in partials[part])

    def first_level(number: index.Index, length: int) -> Phase:
        parts = (
            Part(p.values, partial_at(number, p), p.reducer) if p.reducer else p
            for p in phase.parts
        )
        step = index.variable(f"{index.name_of(var)}_step", length)
        inner = spliced(phase.inner, var, step)
        bindings = {var: index.scale(number, piece, step)}
        if is_spread and length == piece:
            bindings = {var: index.scale(step, whole, number)}
        loops = [*outer, index.as_index(number), *last]
        return replace(phase, parts=tuple(parts)).with_loops(bindings, loops, inner)

    phases = [first_level(index.variable(f"{index.name_of(var)}_run", whole), piece)]
    if rest:
        phases.append(first_level(whole, rest))
    number = index.variable(f"{index.name_of(var)}_total", count)
    totals = tuple(replace(part, values=partial_at(number, part)) for part in reduced)
    return [*phases, replace(phase, inner=(number,), parts=totals)]
