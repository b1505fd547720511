"""Chooses a wavefront's threads, chunks, tile and time steps, or finds that it would not pay."""

import math

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.wavefronts import Tiles
from hlox_lowering.schedules.planning.estimates import cycles_of
from hlox_lowering.schedules.planning.threads import threads_for
from hlox_lowering.schedules.planning.wavefronts.rows import Grid, within_row
from hlox_lowering.schedules.planning.wavefronts.skews import Skews

#: How much slower the arithmetic may get for being done a row at a time.
_ACCEPTED_SLOWDOWN = 1.25
#: The time steps that the rows in the L1 cache, the L2 cache and the last one must allow.
_FEWEST_STEPS = 16, 3, 2
#: With more chunks than threads, a chunk is at least so many of its widest gaps.
_GAPS_PER_CHUNK = 8
#: A pass has two stages, and each costs about as much again in rows that move between threads.
_LAUNCHES_PER_PASS = 4


def tiles_for(grid: Grid, skews: Skews, most_steps: int, options: Options) -> Tiles | None:
    target, costs = options.target, cost_model(options.target)
    each = [band.rows * cycles_of(normalized(band.one_row), target) for band in grid.bands]
    whole = [cycles_of(normalized(band.phase), target) for band in grid.bands]
    if sum(each) > _ACCEPTED_SLOWDOWN * sum(whole):
        return None
    cycles, row_bytes = sum(each), _row_bytes(grid)
    tile = math.ceil(costs.band_cycles * sum(x.rows for x in grid.bands) / cycles)
    caches = target.l1_bytes, target.l2_bytes, costs.last_cache_bytes // (2 * options.threads)
    for cache, fewest in zip(caches, _FEWEST_STEPS, strict=True):
        spare = int(costs.wavefront_share * cache) // row_bytes - tile - skews.depth - 1
        steps = min(most_steps, _steps_within(spare, skews.per_step.lag))
        if steps >= min(fewest, most_steps):
            break
    steps = max(steps, 1)  # A single pass loses nothing where its rows fit in no cache.
    for threads in range(options.threads, threads_for(max(whole), options) - 1, -1):
        spare = skews.shortest_chunk(threads) - skews.gap(1)
        fitting = min(steps, _steps_within(spare, skews.per_step.gap))
        is_worthwhile = threads_for(cycles * fitting / _LAUNCHES_PER_PASS, options) >= threads
        if fitting >= min(2, most_steps) and is_worthwhile:
            break
    else:
        return None
    # A stencil that ends where it began is spared a whole array, which counts in any cache.
    is_in_place = most_steps == 1 and _copies_back(grid)
    held = max(cache * threads, target.l2_bytes * threads if is_in_place else costs.near_bytes)
    spares_memory = row_bytes * skews.rows > held
    is_brief = cycles < costs.launches_per_share * costs.parallel_launch * len(grid.bands)
    spares_launches = most_steps > 1 and threads > 1 and is_brief and not _copies_back(grid)
    if not (spares_memory or spares_launches):
        return None
    extent = _GAPS_PER_CHUNK * max(skews.gap(fitting), tile)
    shares = min(skews.rows // extent, int(cycles * fitting // costs.parallel_launch)) // threads
    chunks = threads * max(1, min(shares, costs.tasks_per_thread)) if threads > 1 else 1
    chunks = chunks if skews.shortest_chunk(chunks) >= skews.gap(fitting) else threads
    return Tiles(threads, chunks, -(-skews.rows // chunks), tile, fitting)


def _steps_within(spare_rows: int, rows_per_step: int) -> int:
    if spare_rows < 0:
        return 0
    return 1 + spare_rows // rows_per_step if rows_per_step else 1 << 30


def _copies_back(grid: Grid) -> bool:
    """Whether a step ends with a whole copy, which buffers that trade places would spare."""
    last = next((band for band in reversed(grid.bands) if band.rows > 1), grid.bands[-1])
    pairs = (x for part in last.phase.parts for x in zip(part.values, part.places, strict=True))
    return all(
        isinstance(x, Load) and x.position is to.position and to.array.size == last.phase.points
        for x, to in pairs
    )


def _row_bytes(grid: Grid) -> int:
    """What one row of every phase touches, beyond what all rows do."""
    sizes: dict[Array, int] = {}
    for band in (x for x in grid.bands if x.rows > 1):
        for access in (x for x in band.phase.loads + band.phase.places if band.row in x.vars):
            pitch = abs(index.stride(within_row(access, band.row, 0), band.row) or 0)
            size = min(pitch, band.phase.points // band.rows) * access.array.itemsize
            sizes[access.array] = max(size, sizes.get(access.array, 0))
    return max(1, sum(sizes.values()))
