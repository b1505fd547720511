"""Recognizes matrix products and convolutions, and chooses their tiles from the target.

One factor is read as scalars and its loops are the *rows*. The other is read as vectors along one
loop, the *columns*, from a packed panel. A register tile of rows by vectors holds the sums.
"""

import enum
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, bit_width, post_order
from hlox_lowering.schedules.form.lanes import power_of_two_above
from hlox_lowering.schedules.form.phases import ContractionPhase, LoopPhase, Order, Phase
from hlox_lowering.schedules.form.plans import (
    PACKED_COLUMN,
    Blocking,
    ContractionPlan,
    Roles,
    Tiling,
)
from hlox_lowering.schedules.planning.summation import PRODUCT_BLOCK, blocks_of_sum
from hlox_lowering.schedules.planning.threads import tasks_for
from hlox_lowering.schedules.planning.vectors import step_along
from hlox_lowering.target import Target

#: With fewer columns most lanes would be idle, so the sum is better as the lanes.
_FEWEST_COLUMNS = 4
#: A shorter row of narrow scalars fills too few vectors to be widened tile by tile.
_SHORTEST_WIDENED_ROW = 16
#: Scalars that are each read at more places than this are the windows of a convolution.
_WINDOW_OVERLAP = 2
#: These cost nothing, or are settled when a short loop is written out.
_FREE_OPS = ("arith.bitcast", "arith.index_cast", "arith.cmpi", "arith.select")
#: The depth of a pass is chosen for this many threads, however many there are.
_REFERENCE_THREADS = 2
#: How many tiles lower than the tallest are tried, in search of one that divides the rows.
_LOWER_TILES_TRIED = 4
#: The depths of a pass that are tried, beside the whole sum and one that the prefetcher follows.
_DEPTHS_TRIED = (64, 128, 256, 512, 1024, 2048)
#: So many multiplications in a product pay for compiling one more step in each trip.
_POINTS_PER_UNROLLED_STEP = 1 << 20
_MOST_UNROLLED_STEPS = 4


class _Layout(enum.Enum):
    """How the vector factor lies in memory."""

    PANELS = enum.auto()
    ROWS = enum.auto()
    #: In rows, but with arithmetic to do on them.
    COMPUTED = enum.auto()
    TRANSPOSED = enum.auto()
    #: Along the sum, with arithmetic that has to come before the transposition.
    WIDENED = enum.auto()
    #: Along some summed loops but not the last, as a convolution's taps are in PyTorch's weights.
    WOVEN = enum.auto()
    SCATTERED = enum.auto()


def _assignments(phase: Phase) -> Iterator[Roles]:
    part = phase.parts[0]
    is_sum = part.reducer and part.reducer.is_sum and phase.inner
    if not is_sum or not isinstance(phase, LoopPhase | ContractionPhase):
        return
    product = part.values[0]
    if len(part.values) > 1 or product.op not in ("arith.mulf", "arith.muli"):
        return
    for scalars, vectors in itertools.permutations(product.args):
        rows = tuple(var for var in phase.parallel if var not in vectors.vars)
        for column in phase.parallel if rows else ():
            if column in vectors.vars - scalars.vars and index.extent(column) >= _FEWEST_COLUMNS:
                batch = tuple(x for x in phase.parallel if x is not column and x not in rows)
                yield Roles(scalars, vectors, rows, column, batch)


def is_product(phase: Phase) -> bool:
    """Whether the phase is a matrix product in some of its loops."""
    is_alone = len(phase.parts) == 1 or isinstance(phase, ContractionPhase)
    return is_alone and next(_assignments(phase), None) is not None


class _Problem(NamedTuple):
    """One product of the batch."""

    rows: int
    columns: int
    depth: int
    itemsize: int
    #: Whether the rows are several loops, so that each row of a tile needs its own pointer.
    has_scattered_rows: bool
    layout: _Layout
    #: The cycles of the arithmetic that makes one of its vectors.
    widening: float


def _layout(phase: Phase, roles: Roles) -> _Layout:
    loads = index.loads([roles.vectors])
    if all(step_along(load, roles.column) in (0, 1) for load in loads):
        if not isinstance(roles.vectors, Load):
            return _Layout.COMPUTED
        return _Layout.PANELS if index.name_of(roles.column) == PACKED_COLUMN else _Layout.ROWS
    is_transposed = all(index.stride(load.position, phase.inner[-1]) == 1 for load in loads)
    if is_transposed:
        return _Layout.TRANSPOSED
    if isinstance(roles.vectors, Load) and len(phase.inner) > 1:
        steps = (index.stride(roles.vectors.position, var) for var in phase.inner[:-1])
        if any(step in (1, -1) for step in steps):
            return _Layout.WOVEN
    return _Layout.WIDENED if _is_widened_by_tile(phase, roles.vectors) else _Layout.SCATTERED


def in_memory_order(loops: Sequence[Expr], load: Expr) -> list[Expr]:
    """From the loop that moves the load farthest."""
    assert isinstance(load, Load)
    return sorted(loops, key=lambda var: -abs(index.stride(load.position, var) or 0))


def is_woven(phase: Phase, roles: Roles) -> bool:
    return _layout(phase, roles) is _Layout.WOVEN


def is_widened_for_packing(phase: Phase, roles: Roles) -> bool:
    return _layout(phase, roles) is _Layout.WIDENED


@lru_cache(maxsize=256)
def _register_tile(problem: _Problem, target: Target) -> tuple[float, int, int, int, bool]:
    """The cycles, vector width, rows and columns of the best tile, and whether to pack."""
    rows, columns, depth, itemsize, has_scattered_rows, layout, widening = problem
    costs = cost_model(target)
    width = min(target.vector_bytes // itemsize, power_of_two_above(columns))
    pack_cycles = costs.pack_element * width
    if layout in (_Layout.ROWS, _Layout.COMPUTED):
        pack_cycles = costs.pack_vector
    elif layout in (_Layout.TRANSPOSED, _Layout.WIDENED, _Layout.WOVEN) and columns >= width:
        pack_cycles = costs.pack_transposed_vector + (layout is _Layout.WIDENED)
    columns_in_l1 = int(target.l1_bytes * costs.l1_panel_share) // (depth * itemsize)
    in_l1 = columns <= columns_in_l1
    most_unpacked = costs.most_tiles_unpacked_in_l1 if in_l1 else costs.most_tiles_unpacked
    choices = []
    for vectors, most_rows in costs.register_tiles[: -(-columns // width)]:
        most = min(rows, most_rows, costs.most_row_pointers if has_scattered_rows else rows)
        most = max(1, most)
        tile_columns = min(columns, vectors * width)
        vector_loads = vectors * (1 if tile_columns <= columns_in_l1 else 2)
        for tile_rows in range(max(1, most - _LOWER_TILES_TRIED), most + 1):
            tiles, registers = -(-rows // tile_rows), tile_rows * vectors
            loads = (tile_rows + vector_loads) / costs.loads_per_cycle
            step = max(registers / costs.fmas_per_cycle, loads, costs.fma_latency)
            step += loads * costs.exposed_load
            is_read_in_place = layout is _Layout.ROWS and tiles <= most_unpacked
            is_read_in_place |= layout is _Layout.COMPUTED and tiles == 1
            packs = layout is not _Layout.PANELS and not is_read_in_place
            cycles = tiles * (step * depth + registers + costs.tile_entry)
            cycles += depth * vectors * (packs * pack_cycles + widening)
            panels = -(-columns // tile_columns)
            choices.append((panels * cycles, width, tile_rows, tile_columns, packs))
    return min(choices)


def _scalar_cycles(phase: Phase, roles: Roles, target: Target) -> float:
    """What a step loses if each reads its scalars from another cache line."""
    scalars, costs = roles.scalars, cost_model(target)
    if not isinstance(scalars, Load):
        return math.inf
    distance = abs(index.stride(scalars.position, phase.inner[-1]) or 0) * scalars.array.itemsize
    if distance < costs.line_bytes:
        return 0
    # Lines a multiple of a power of two apart compete for a few of the cache's sets.
    spacing = max(4 * costs.line_bytes, math.gcd(distance, costs.cache_set_period))
    # Windows overlap, so the rows of one pass find most of their lines in the cache.
    is_window = index.volume(scalars.vars) > _WINDOW_OVERLAP * scalars.array.size
    steps = index.volume(phase.inner[1:] if is_window else phase.inner)
    is_kept = steps <= target.l2_bytes // spacing
    return costs.l2_scalar_step if is_kept else costs.memory_scalar_step


def widening_cycles(factor: Expr, target: Target) -> float:
    """Those of the arithmetic between memory and a vector of the factor."""
    work = post_order([factor], lambda expr: isinstance(expr, Load) or not expr.vars)
    return (
        sum(expr.op not in _FREE_OPS and expr.type != "index" for expr in work)
        / cost_model(target).mixed_ops_per_cycle
    )


def _is_widened_by_tile(phase: Phase, scalars: Expr) -> bool:
    """Whether each tile of rows can compute its own scalars, as vectors along the sum."""
    summed = phase.inner[-1]
    steps = {step_along(load, summed) for load in index.loads([scalars])}
    is_long = index.extent(summed) >= _SHORTEST_WIDENED_ROW
    return not isinstance(scalars, Load) and is_long and 1 in steps and steps <= {0, 1}


def _tiling(phase: Phase, roles: Roles, target: Target, may_copy: bool, is_packed: bool) -> Tiling:
    rows, columns, depth = map(index.volume, (roles.rows, [roles.column], phase.inner))
    itemsize = bit_width(roles.vectors.type) // 8
    layout = _Layout.PANELS if is_packed else _layout(phase, roles)
    widening = 0 if is_packed else widening_cycles(roles.vectors, target)
    problem = _Problem(rows, columns, depth, itemsize, len(roles.rows) > 1, layout, widening)
    cycles, width, tile_rows, tile_columns, packs = _register_tile(problem, target)
    costs = cost_model(target)
    for place in phase.places:
        stored_together = width if step_along(place, roles.column) == 1 else 1
        cycles += costs.result_store * rows * columns / stored_together
    steps = rows / tile_rows * columns / tile_columns * depth
    in_place = steps * _scalar_cycles(phase, roles, target)
    each_vector = widening_cycles(roles.scalars, target)
    if _is_widened_by_tile(phase, roles.scalars):
        in_place = (each_vector + 1) * rows * depth / width
    copied = (each_vector + costs.copy_vector) * rows * depth / width if may_copy else math.inf
    cycles = index.volume(roles.batch) * (cycles + min(in_place, copied))
    return Tiling(roles, width, tile_rows, tile_columns, cycles, packs, copied < in_place)


def choose_tiling(
    phase: Phase,
    target: Target,
    *,
    may_copy: bool = False,
    is_packed_once: Callable[[Expr], bool] = lambda _: False,
) -> Tiling | None:
    """Unless it may be copied first, the scalar factor has to lie in memory in a usable way."""
    allowed = (
        roles
        for roles in _assignments(phase)
        if may_copy or roles.scalars.op == "load" or _is_widened_by_tile(phase, roles.scalars)
    )
    tilings = (
        _tiling(phase, roles, target, may_copy, is_packed_once(roles.vectors)) for roles in allowed
    )
    return min(tilings, key=lambda tiling: tiling.cycles, default=None)


def plan_contraction(phase: Phase, target: Target, threads: int) -> ContractionPlan:
    tiling = choose_tiling(phase, target)
    assert tiling
    blocking, roles = _choose_blocking(phase, tiling, target, threads), tiling.roles
    column_blocks = -(-index.extent(roles.column) // (blocking.panels * tiling.tile_columns))
    row_blocks = -(-index.volume(roles.rows) // (blocking.tiles * tiling.tile_rows))
    units = index.volume(roles.batch) * column_blocks * row_blocks
    trips = [blocking.depth, *map(index.extent, phase.inner[1:])]
    blocks = blocks_of_sum(phase, trips, PRODUCT_BLOCK)
    return ContractionPlan(phase.name, units, min(threads, units), phase, tiling, blocking, blocks)


def steps_per_trip(plan: ContractionPlan, target: Target) -> int:
    """Those of the innermost summed loop that are written out. They leave no remainder."""
    phase, tiling, innermost = plan.phase, plan.tiling, len(plan.phase.inner) - 1
    registers = tiling.tile_rows * -(-tiling.tile_columns // tiling.width)
    most = cost_model(target).unrolled_products // registers
    most = min(most, phase.points // _POINTS_PER_UNROLLED_STEP, _MOST_UNROLLED_STEPS)
    if not (tiling.packs or isinstance(tiling.roles.vectors, Load)):
        return 1
    # A scalar that one row's window shares with the next would be kept, and push a sum out.
    for load in index.loads([tiling.roles.scalars]):
        step = index.stride(load.position, phase.inner[-1])
        rows = (index.stride(load.position, row) for row in tiling.roles.rows)
        most = min([most, *(abs(row // step) for row in rows if row and step and not row % step)])
    whole = math.gcd(
        index.extent(phase.inner[-1]),
        0 if innermost else plan.blocking.depth,
        plan.blocks.trips if plan.blocks and plan.blocks.level == innermost else 0,
    )
    return next((n for n in range(most, 1, -1) if whole % n == 0), 1)


def order_of_contraction(phase: Phase, target: Target) -> Order:
    return Order(depth=plan_contraction(phase, target, _REFERENCE_THREADS).blocking.depth)


def _choose_blocking(phase: Phase, tiling: Tiling, target: Target, threads: int) -> Blocking:
    roles, costs, l2 = tiling.roles, cost_model(target), target.l2_bytes
    columns, outermost = index.extent(roles.column), index.extent(phase.inner[0])
    depth, itemsize = index.volume(phase.inner), bit_width(roles.vectors.type) // 8
    all_panels = -(-columns // tiling.tile_columns)
    all_tiles = -(-index.volume(roles.rows) // tiling.tile_rows)
    vectors = -(-tiling.tile_columns // tiling.width)
    registers, row_bytes = tiling.tile_rows * vectors, tiling.tile_columns * itemsize
    layout = _layout(phase, roles)
    is_read_in_place = not tiling.packs and layout is not _Layout.PANELS
    is_far = all_panels * row_bytes * depth > l2
    is_streamed = is_read_in_place and is_far

    widening = 0 if isinstance(roles.scalars, Load) else widening_cycles(roles.scalars, target) + 1
    batch = index.volume(roles.batch)
    is_prepacked = layout is _Layout.PANELS
    packed_bytes = batch * all_panels * row_bytes * depth
    is_cold = is_prepacked and (phase.cold_bytes or packed_bytes > _REFERENCE_THREADS * l2)
    is_in_rows = layout in (_Layout.ROWS, _Layout.COMPUTED)
    packing = costs.pack_vector if is_in_rows else costs.pack_transposed_vector

    def cycles(choice: tuple[int, int, int]) -> float:
        """Those of the slowest thread."""
        panels, tiles, passes = choice
        steps = -(-outermost // passes) * depth // outermost
        block, sums = steps * panels * row_bytes, tiles * tiling.tile_rows * panels * row_bytes
        prefetches = tiles <= costs.most_tiles_prefetching
        share = costs.l2_block_share_prefetching if prefetches else costs.l2_block_share
        work = tiles * panels * depth * registers / costs.fmas_per_cycle
        work *= 1 + max(0, block / l2 - share)
        # Each block of columns reads the scalars again, and each pass the sums.
        work += tiles * tiling.tile_rows * depth * itemsize / costs.line_bytes * costs.line_reread
        work += tiles * tiling.tile_rows * depth / tiling.width * widening
        reload = costs.l2_reload if block + sums < l2 / 2 else costs.memory_reload
        work += (passes - 1) * tiles * panels * (registers * reload + costs.tile_reentry)
        if tiling.packs or is_streamed:
            work += depth * (panels * vectors * packing + costs.run_start)
        if is_long:
            runs = panels if is_streamed and steps > costs.streams else 1
            work += depth * runs * costs.unfollowed_run
        if is_prepacked and passes > 1:
            # The next unit starts at the first block again, which may have left the cache.
            work += max(0, depth * row_bytes / l2 - share) * l2 / costs.memory_bytes_per_cycle
        row_blocks = -(-all_tiles // tiles)
        units, waiting = batch * -(-all_panels // panels) * row_blocks, 0.0
        if is_cold:
            # Nothing hides a thread's first block. Any other arrives while the one before is used.
            arrival = depth * row_bytes / costs.memory_bytes_per_cycle
            late = max(0, arrival - work * (row_blocks if passes == 1 else 1))
            waiting = arrival / passes + late * batch * all_panels / threads
        return waiting + work * (-(-units // threads) + costs.late_units(threads))

    # Long runs of a large matrix are worth a last block that repeats some columns.
    is_long = is_far and is_in_rows
    widths = [
        n
        for n in sorted({-(-all_panels // blocks) for blocks in range(1, all_panels + 1)})
        if (is_long or all_panels % n == 0) and n * tiling.tile_columns <= columns
    ]
    most_blocks = min(all_tiles, tasks_for(threads, target))
    heights = {-(-all_tiles // blocks) for blocks in range(1, most_blocks + 1)}
    depths = (costs.streams, *_DEPTHS_TRIED, depth)
    passes = {min(outermost, -(-depth // steps)) for steps in depths}
    farthest = in_memory_order(phase.inner, roles.vectors)[0] if layout is _Layout.WOVEN else None
    if farthest and farthest is not phase.inner[0]:
        passes = {1}  # A part of the taps could not be transposed in whole vectors.
    if phase.order:
        passes = {-(-outermost // phase.order.depth)}
    panels, tiles, count = min(
        itertools.product(widths, sorted(heights), sorted(passes)), key=cycles
    )
    return Blocking(panels, tiles, -(-outermost // count))
