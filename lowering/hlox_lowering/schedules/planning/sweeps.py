"""Lets `x @ w`, what follows from it row by row, and `r @ x` share one sweep over a large x.

That is the gradient of any linear model. The phases are cut into the same runs of rows, which
grouping then takes through all of them while they are in the cache.
"""

from collections.abc import Callable

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.normalize import split
from hlox_lowering.schedules.form.phases import LoopPhase, Phase
from hlox_lowering.schedules.planning.splitting import with_partial_results
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.tiling import is_product
from hlox_lowering.target import Target

#: How many phases may lie between the two products.
_WINDOW = 8
#: A run's share of the L2 cache, at most and at least.
_LARGEST_SHARE, _SMALLEST_SHARE = 1 / 4, 1 / 32
#: Each run stores a partial result as long as a row.
_FEWEST_ROWS = 16


def in_shared_sweeps(
    phases: list[Phase], is_free: Callable[[Phase], bool], temporaries: Temporaries, target: Target
) -> list[Phase]:
    later, done = phases[::-1], []
    while later:
        first = later.pop()
        rows = _rows_in_a_run(first, target) if is_free(first) else None
        nearby = later[: -_WINDOW - 1 : -1] if rows else []
        count = next((n for n, x in enumerate(nearby, 1) if _is_transposed(first, x)), 0)
        if rows and count and (swept := _swept(first, nearby[:count], rows, is_free, temporaries)):
            done += swept
            del later[-count:]
        else:
            done.append(first)
    return done


def _is_matrix_vector(phase: Phase) -> bool:
    is_plain = isinstance(phase, LoopPhase) and not is_product(phase)
    return is_plain and len(phase.parallel) == len(phase.inner) == len(phase.parts) == 1


def _rows_in_a_run(phase: Phase, target: Target) -> int | None:
    """A number that divides the rows of the large matrix that the phase reduces along them."""
    if not _is_matrix_vector(phase):
        return None
    position = index.walk(phase.variables)
    size = max((x.array.nbytes for x in phase.loads if x.position is position), default=0)
    if size < cost_model(target).streamed_caches * target.l2_bytes:
        return None
    count = index.extent(phase.parallel[0])
    most, least = (
        int(x * target.l2_bytes * count / size) for x in (_LARGEST_SHARE, _SMALLEST_SHARE)
    )
    return next((n for n in range(most, max(least, _FEWEST_ROWS - 1), -1) if count % n == 0), None)


def _is_transposed(first: Phase, other: Phase) -> bool:
    """Whether the other phase reduces the same matrix down its columns."""
    loops, sizes = (*other.inner, *other.parallel), [*map(index.extent, first.variables)]
    if not _is_matrix_vector(other) or [*map(index.extent, loops)] != sizes:
        return False
    position = index.flatten(loops, sizes)
    return any(x.position is position and x.array in first.reads for x in other.loads)


def _swept(
    first: Phase,
    others: list[Phase],
    rows: int,
    is_free: Callable[[Phase], bool],
    temporaries: Temporaries,
) -> list[Phase] | None:
    """The phases in a new order. Nothing, if the sweep would need a total of its own."""
    count = index.extent(first.parallel[0])
    before: list[Phase] = []
    after: list[Phase] = []
    sweep = [split(first, first.parallel[0], rows)]
    for phase in others:
        is_late = any(map(phase.conflicts, after))
        is_member = phase is others[-1] or [*map(index.extent, phase.variables)] == [count]
        if not (is_member and isinstance(phase, LoopPhase) and is_free(phase)):
            (after if is_late or any(map(phase.conflicts, sweep)) else before).append(phase)
        elif is_late or not phase.is_reorderable:
            after.append(phase)
        elif not phase.inner:
            sweep.append(phase)
        else:
            runs, total = with_partial_results(phase, phase.inner[0], rows, temporaries)
            sweep.append(runs)
            after.append(total)
    return None if others[-1] in after else [*before, *sweep, *after]
