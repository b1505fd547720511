"""Lets sums along the rows of a large matrix, and sums down its columns, share one sweep over it.

That is the gradient of a linear model, `r @ x` after `x @ w`, and of a sum over all pairs, whose
matrix then never exists whole. The phases are cut into the same runs of rows, which grouping then
takes through all of them while they are in the cache. Any rows that are left follow apart.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.normalize import normalized, split
from hlox_lowering.schedules.form.phases import LoopPhase, Phase, map_phase
from hlox_lowering.schedules.planning.grouping import by_rows, row_variable, stays_in_row
from hlox_lowering.schedules.planning.splitting import with_partial_results
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.tiling import is_product
from hlox_lowering.target import Target

#: How many phases may lie between the first and the last of a sweep.
_WINDOW = 12
#: A run's share of the L2 cache, at most and at least.
_LARGEST_SHARE, _SMALLEST_SHARE = 1 / 4, 1 / 32
#: Each run stores a partial result as long as a row.
_FEWEST_ROWS = 16
#: Longer rows leave the L2 cache. A run of them takes at most one part in so many of the last one.
_RUNS_IN_LAST_CACHE = 4
#: Threads share out the runs.
_FEWEST_RUNS = 8


def in_shared_sweeps(
    phases: list[Phase], is_free: Callable[[Phase], bool], temporaries: Temporaries, target: Target
) -> list[Phase]:
    later, done = phases[::-1], []
    while later:
        first = later.pop(-_leader(later[: -_WINDOW - 1 : -1], target))
        nearby = later[: -_WINDOW - 1 : -1]
        found = _sweep_from(first, nearby, target) if is_free(first) else None
        if found and (swept := _swept(first, nearby[: found[0]], *found[1:], is_free, temporaries)):
            done += swept
            del later[-found[0] :]
        else:
            done.append(first)
    return done


def _leader(phases: Sequence[Phase], target: Target) -> int:
    """Which to take next, from 1: a sweep starts along the rows, even if the columns come first."""
    first = phases[0]
    is_large = first.points >= target.l1_bytes and _is_matrix_vector(first)
    for number, phase in enumerate(phases[1:] if is_large else (), 1):
        if _sweep_from(phase, [first], target) and not any(map(phase.conflicts, phases[:number])):
            return number + 1
    return 1


def _is_plain(phase: Phase) -> bool:
    return isinstance(phase, LoopPhase) and bool(phase.parallel) and not is_product(phase)


def _is_matrix_vector(phase: Phase) -> bool:
    return _is_plain(phase) and len(phase.parallel) == len(phase.inner) == len(phase.parts) == 1


def _sweep_from(
    first: Phase, nearby: Sequence[Phase], target: Target
) -> tuple[int, int, set[Array]] | None:
    """How many of the nearby phases to go through, the rows in a run, and the matrices."""
    costs = cost_model(target)
    if len(first.variables) < 2 or first.points < target.l1_bytes or not _is_plain(first):
        return None
    count, walk = index.extent(first.parallel[0]), index.walk(first.variables)
    made = {x.array for x in first.places if x.position is walk}
    if matrices := {x for x in made if x.nbytes >= costs.last_cache_bytes}:
        for phase in nearby:
            if _is_along_rows(phase, matrices, count):
                matrices |= {x for x in phase.writes if x.size >= first.points}
        crossing = [n for n, x in enumerate(nearby, 1) if _down_columns(x, matrices, count)]
        # This makes the runs of all threads about as large as the partial results.
        sizes = range(math.isqrt(count) // 2, count // _FEWEST_RUNS + 1)
        rows = _best_run(count, sizes[: 3 * sizes.start])
        return (crossing[-1], rows, matrices) if crossing and rows else None
    least = costs.streamed_caches * target.l2_bytes
    matrices = {x.array for x in first.loads if x.position is walk and x.array.nbytes >= least}
    if not matrices or not _is_matrix_vector(first):
        return None
    crossing = [
        number
        for number, phase in enumerate(nearby, 1)
        if _is_matrix_vector(phase) and _down_columns(phase, matrices, count)
    ]
    rows = _rows_in_a_run(count, max(x.nbytes for x in matrices), target)
    return (crossing[0], rows, matrices) if crossing and rows else None


def _rows_in_a_run(count: int, size: int, target: Target) -> int | None:
    """For a matrix of so many rows and bytes."""
    most, least = (
        int(x * target.l2_bytes * count / size) for x in (_LARGEST_SHARE, _SMALLEST_SHARE)
    )
    last_cache = cost_model(target).last_cache_bytes
    longer = min(last_cache * count // (size * _RUNS_IN_LAST_CACHE), count // _FEWEST_RUNS)
    cached = range(most, max(least, _FEWEST_ROWS - 1), -1)
    return _best_run(count, [*cached, *range(_FEWEST_ROWS, longer + 1 if size > last_cache else 0)])


def _best_run(count: int, candidates: Sequence[int]) -> int | None:
    """The first that leaves no rest, or else the first."""
    return min((n for n in candidates if n > 1), key=lambda n: count % n > 0, default=None)


def _steps_by_rows(phase: Phase, var: Expr, matrices: set[Array], count: int) -> bool:
    accesses = [x for x in phase.loads + phase.places if x.array in matrices]
    steps = (index.stride(x.position, var) == x.array.size // count for x in accesses)
    return bool(accesses) and index.extent(var) == count and all(steps)


def _is_along_rows(phase: Phase, matrices: set[Array], count: int) -> bool:
    if not _is_plain(phase):
        return False
    is_flat = len(phase.variables) == 1 and any(x.size == phase.points for x in matrices)
    return is_flat or _steps_by_rows(phase, phase.parallel[0], matrices, count)


def _down_columns(phase: Phase, matrices: set[Array], count: int) -> bool:
    is_sum = _is_plain(phase) and len(phase.inner) == 1 and phase.is_reorderable
    return is_sum and _steps_by_rows(phase, phase.inner[0], matrices, count)


def _swept(
    first: Phase,
    others: list[Phase],
    rows: int,
    matrices: set[Array],
    is_free: Callable[[Phase], bool],
    temporaries: Temporaries,
) -> list[Phase] | None:
    """The phases in a new order. Nothing, if the sweep would need a total of its own."""
    count = index.extent(first.parallel[0])
    before: list[Phase] = []
    after: list[Phase] = []
    sweep = [split(first, first.parallel[0], rows) if count % rows == 0 else first]
    #: For each sum down the columns, by its runs: the phase that it was, and that for its rest.
    sums: dict[Phase, tuple[Phase, list[Phase]]] = {}
    for phase in others:
        is_late = any(map(phase.conflicts, after))
        follows = any(map(phase.conflicts, sweep))
        is_vector = isinstance(phase, LoopPhase) and [*map(index.extent, phase.variables)] == [
            count
        ]
        is_crossing = _down_columns(phase, matrices, count)
        is_along = _is_along_rows(phase, matrices, count)
        if not (is_free(phase) and (is_crossing or is_along or (is_vector and follows))):
            (after if is_late or follows else before).append(phase)
        elif is_late or not phase.is_reorderable:
            after.append(phase)
        elif is_along or not phase.inner:
            sweep.append(phase)
        else:
            phase = phase.with_loops({}, sorted(phase.parallel, key=index.extent))
            runs, *rest, total = with_partial_results(phase, phase.inner[0], rows, temporaries, 0)
            sums[runs] = phase, rest
            sweep.append(runs)
            after.append(total)
    if others[-1] in after:
        return None
    cut = _with_rest_apart(sweep, sums, rows, temporaries) if count % rows else sweep
    return cut and [*before, *cut, *after]


def _with_rest_apart(
    sweep: list[Phase],
    sums: dict[Phase, tuple[Phase, list[Phase]]],
    rows: int,
    temporaries: Temporaries,
) -> list[Phase] | None:
    """The phases for the whole runs, and for the rest. Each series passes on arrays of its own.

    Copies fill the old arrays, and are dead unless something else reads those.
    """
    count = index.extent(sweep[0].parallel[0])
    row, whole = row_variable(count), count - count % rows
    members: list[Phase] = []
    for phase in sweep:
        old = sums[phase][0] if phase in sums else None
        member = old.with_loops({old.inner[0]: row}, old.parallel, [row]) if old else None
        if not (member := member or by_rows(phase, count)):
            return None
        members.append(member)
    users = Counter(array for member in members for array in member.arrays)
    passed = {x.array: member for member in members[::-1] for x in member.places}
    passed = {array: writer for array, writer in passed.items() if users[array] > 1}
    accesses = [x for member in members for x in member.loads + member.places]
    for array, writer in passed.items():
        is_new = not any(array in x.reads for x in members[: members.index(writer) + 1])
        is_filled = any(
            index.volume(x.vars) == array.size for x in writer.places if x.array is array
        )
        own = (x.position for x in accesses if x.array is array)
        if not (is_new and is_filled and all(stays_in_row(x, array.size, count) for x in own)):
            return None

    def series(start: int, length: int) -> list[Phase]:
        own, found = index.variable("piece", length), list[Phase]()
        pieces = {x: temporaries.new(x.type, x.size // count * length) for x in passed}

        def moved(x: Load) -> Load:
            shift = -start * (x.array.size // count)
            return pieces[x.array].at(index.add(x.position, shift)) if x.array in pieces else x

        for phase, member in zip(sweep, members, strict=True):
            if phase in sums:
                phase = sums[phase][1][0] if start else phase
            else:
                phase = member.with_loops({row: index.add(own, start)}, [own, *member.parallel[1:]])
            phase = phase.with_accesses(moved)
            found.append(normalized(phase) if found or start else split(phase, own, rows))
        for array, piece in pieces.items():
            at = index.variable("d0", piece.size)
            place = array.at(index.add(at, start * (array.size // count)))
            found.append(map_phase([at], place, piece.at(at), passed[array].source))
        return found

    return series(0, whole) + series(whole, count - whole)
