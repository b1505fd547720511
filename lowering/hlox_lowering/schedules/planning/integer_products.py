"""Plans a product of narrow integers: its instruction, its register tile and its blocks."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form import integer_products as dots
from hlox_lowering.schedules.form.integer_products import Dot, IntegerProductPhase
from hlox_lowering.schedules.form.lanes import power_of_two_above
from hlox_lowering.schedules.form.normalize import overlapping
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    LoopPhase,
    Part,
    Phase,
    real_loops,
    total_of,
)
from hlox_lowering.schedules.planning.integer_factors import Factor, Factors
from hlox_lowering.schedules.planning.panels import Columns, Packing, field_of
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.threads import tasks_for, threads_for
from hlox_lowering.schedules.planning.vectors import step_along
from hlox_lowering.target import Target

#: Each element must be used so many times, to pay for packing it in each run.
_FEWEST_USES = 8
_FEWEST_LANES = 4
#: pmaddwd and its addition fill every vector unit, and so fall short of their peak.
_HALVES_FACTOR = 1.2
#: A long chain has sums of both widths. If they do not all fit, some go to the stack.
_SPILLING_FACTOR = 1.15
#: With more rows, waiting for the weights takes less time than asking for them ahead.
_MOST_ROWS_LOOKING_AHEAD = 96
#: A row of a register tile takes at most one in so many of the registers.
_REGISTERS_PER_VECTOR = 8
#: How many tiles lower than the tallest are tried, in search of one that divides the rows.
_LOWER_TILES_TRIED = 2


class _Way(NamedTuple):
    left: Factor
    right: Factor
    dot: Dot
    factors: Factors
    rows: tuple[Expr, ...]
    columns: Columns
    width: int
    #: The steps that are summed in 16 bits, and the multiplications for each step of a vector.
    links: int = 1
    multiplications: float = 1

    @property
    def packing(self) -> Packing:
        return Packing(self.factors, self.columns, self.dot)


def as_integer_product(phase: Phase, temporaries: Temporaries, options: Options) -> Phase | None:
    """A contraction or a plain sum, if it is one of products of bytes or halves in s32."""
    part, is_fused = phase.parts[0], isinstance(phase, ContractionPhase)
    is_alone = isinstance(phase, LoopPhase) and len(phase.parts) == len(part.values) == 1
    if not ((is_fused or is_alone) and part.reducer and part.reducer.is_sum and phase.inner):
        return None
    product, total = part.values[0], total_of(part)
    if (product.op, product.type) != ("arith.muli", "i32") or phase.reads & phase.writes:
        return None
    if not all(x.vars.issuperset(phase.inner) and index.loads([x]) for x in product.args):
        return None
    target = options.target
    ways = (way for x in _orders(phase) for way in _ways(Factors(x, temporaries), target))
    if not (way := min(ways, key=lambda way: _cycles(way, target), default=None)):
        return None
    exact = _less_zero_points(total, way)
    exact = (
        exact + part.inits[0]
        if part.inits and part.inits[0] not in part.reducer.identities
        else exact
    )
    epilogue = LoopPhase((), (), phase.parts[1:] or (Part((total,), part.places),))
    return _tiled(way, epilogue.with_loops({total: exact}, ()), options)


def _orders(phase: Phase) -> Iterator[Phase]:
    """Also with another summed loop innermost, if windows lie along that one."""
    yield phase
    windows = [x for x in phase.loads if index.volume(x.vars) > x.array.size]
    for var in phase.inner[:-1]:
        if any(index.stride(x.position, var) == 1 for x in windows):
            yield replace(phase, inner=(*(x for x in phase.inner if x is not var), var))


def _ways(factors: Factors, target: Target) -> Iterator[_Way]:
    phase = factors.phase
    for left, right in itertools.permutations(phase.parts[0].values[0].args):
        packed = [left] if factors.weights(right) else [left, right]
        if any(index.volume(x.vars) * _FEWEST_USES > phase.points for x in packed):
            continue
        rows = tuple(x for x in phase.parallel if x not in right.vars)
        for var in phase.parallel:
            if var in right.vars - left.vars and index.extent(var) >= _FEWEST_LANES:
                batch = tuple(x for x in phase.parallel if x is not var and x not in rows)
                for a, b, dot in _instructions(left, right, factors, target):
                    width, columns = _panels(batch, var, dot, target)
                    way = _Way(a, b, dot, factors, rows, columns, width)
                    yield _chained(way) if dot == dots.PMADDUBSW else way


def _instructions(
    left: Expr, right: Expr, factors: Factors, target: Target
) -> Iterator[tuple[Factor, Factor, Dot]]:
    a, b = factors.whole(left), factors.whole(right)
    depth = index.volume(factors.phase.inner)
    halves = [x if x.fits(16) else factors.less_zero_point(x.value) for x in (a, b)]
    if all(x.fits(16) for x in halves):
        yield halves[0], halves[1], dots.PMADDWD
    a, b = factors.less_zero_point(left), factors.less_zero_point(right)
    if target.architecture == "aarch64":
        able = [dots.SDOT] * target.has_dot_product + [
            dots.SMMLA,
            dots.USMMLA,
        ] * target.has_mixed_dot
    elif target.has_mixed_dot:
        able = [dots.VPDPBUSD]
    else:
        able = [dots.PMADDUBSW] if target.has_mixed_pairs and factors.weights(right) else []
    for dot in able:
        first, second = a.as_byte(is_unsigned=dot.is_mixed), b.as_byte()
        if first and second and depth >= dot.fields:
            yield first, second, dot


def _panels(batch: tuple[Expr, ...], var: Expr, dot: Dot, target: Target) -> tuple[int, Columns]:
    """The lanes, and the widest of the panels that repeat the fewest columns."""
    count = index.extent(var)
    width = min(target.vector_bytes // 4, power_of_two_above(count))
    most = target.vector_registers // _REGISTERS_PER_VECTOR // dot.rows
    padded = min(
        range(most * width, min(most, 2) * width - 1, -width), key=lambda size: -count % size
    )
    padded = min(padded, count + -count % width)
    panel = index.variable("panel", -(-count // padded))
    return width, Columns(batch, var, panel, index.variable("column", min(padded, count)), padded)


def _chained(way: _Way) -> _Way:
    chains = way.packing.chains(way.left.value, way.right.value)
    links = chains.steps.shape[1]
    return way._replace(links=links, multiplications=chains.share * (links + 1) / links)


def _step_cycles(way: _Way, rows: int, target: Target) -> float:
    """Those of one word of the sum in a register tile."""
    costs, height = cost_model(target), way.dot.rows
    vectors = way.columns.padded // way.width * height
    arithmetic = -(-rows // height) * vectors * way.multiplications / costs.fmas_per_cycle
    if way.dot == dots.PMADDWD:
        arithmetic *= _HALVES_FACTOR
    if way.links > 2 and 2 * rows > _rows_in_registers(way, target) + 1:
        arithmetic *= _SPILLING_FACTOR
    loads = (rows + vectors) / costs.loads_per_cycle
    return max(arithmetic, loads) + loads * costs.exposed_load


def _rows_in_registers(way: _Way, target: Target) -> int:
    vectors = way.columns.padded // way.width * way.dot.rows
    # Beside the sums are the right factor, the left one, and for x86 a product and the ones.
    spare = {dots.PMADDWD: 2, dots.PMADDUBSW: 3}.get(way.dot, way.dot.rows**2)
    return (target.vector_registers - vectors - spare) // vectors * way.dot.rows


def _tile_rows(way: _Way, target: Target) -> int:
    costs, count, most = cost_model(target), index.volume(way.rows), _rows_in_registers(way, target)
    most = most if way.links == 1 else -(-2 * most // 3)
    most = min(most, count, costs.most_row_pointers if len(way.rows) > 1 else most)
    heights = range(most, max(0, most - _LOWER_TILES_TRIED - 1), -1)
    return min(heights, key=lambda rows: -(-count // rows) * _step_cycles(way, rows, target))


def _arithmetic(way: _Way, target: Target) -> float:
    rows = _tile_rows(way, target)
    tiles = -(-index.volume(way.rows) // rows) * index.volume(
        [*way.columns.batch, way.columns.panel]
    )
    steps = way.packing.steps(way.left.value)
    return tiles * (steps * _step_cycles(way, rows, target) + cost_model(target).tile_entry)


def _cycles(way: _Way, target: Target) -> float:
    factors, phase, costs = way.factors, way.factors.phase, cost_model(target)
    cycles = _arithmetic(way, target)
    for place in phase.places:
        together = way.width if step_along(place, way.columns.var) == 1 else 1
        cycles += costs.result_store * index.volume(phase.parallel) / together
    cycles += way.packing.copying_cycles(way.left.value, target)
    right = index.volume(way.right.value.vars) / way.dot.fields / way.width
    sources = (x.array for x in index.loads([way.right.value]))
    if not all(map(factors.temporaries.is_fixed, sources)):
        cycles += right * (way.dot.fields + costs.pack_transposed_vector)
    return cycles


def _less_zero_points(total: Expr, way: _Way) -> Expr:
    """sum (a - p)(b - q) = sum ab - p sum b - q (sum a - depth p), exactly, as integers wrap."""
    (a, *_, p), (b, *_, q), factors = way.left, way.right, way.factors
    if p:
        total -= factors.sums(b, times=p)
    if q:
        sums = factors.sums(a)
        total -= q * (sums - p * index.volume(factors.phase.inner) if p else sums)
    return total


def _looks_ahead(way: _Way, target: Target) -> bool:
    weights = way.factors.weights(way.right.value)
    is_few = index.volume(way.rows) <= _MOST_ROWS_LOOKING_AHEAD
    return is_few and weights is not None and weights.array.nbytes > 2 * target.l1_bytes


def _blocks(way: _Way, phase: Phase, tile_rows: int, options: Options) -> tuple[int, int]:
    """The tiles and the panels of a block."""
    target, costs, columns = options.target, cost_model(options.target), way.columns
    all_tiles, all_panels = -(-index.volume(way.rows) // tile_rows), index.extent(columns.panel)
    batch, whole = index.volume(columns.batch), _arithmetic(way, target)
    threads, each = threads_for(whole, options), whole / (batch * all_tiles * all_panels)
    row_bytes = index.volume(phase.inner) * way.dot.bits // 8
    stored = min(x.array.itemsize for x in phase.places) * columns.padded
    waiting = _looks_ahead(way, target) / costs.memory_bytes_per_cycle

    def cycles(block: tuple[int, int]) -> float:
        tiles, panels = block
        size = panels * columns.padded * row_bytes
        work = (
            tiles
            * panels
            * each
            * (1 + max(0, size / target.l2_bytes - costs.l2_block_share_prefetching))
        )
        # Each block reads its rows and its weights again, and shares a line at each end of a row.
        lines = row_bytes / costs.line_bytes + (panels * stored % costs.line_bytes > 0) * 2 + 2
        work += tiles * (tile_rows * lines * costs.line_reread + costs.tile_reentry)
        work += size / costs.cached_weight_bytes
        units = batch * -(-all_tiles // tiles) * -(-all_panels // panels)
        # Nothing hides a thread's first block.
        return waiting * size + work * (
            -(-units // threads) + (costs.imbalance if threads > 1 else 0)
        )

    widest = max(1, target.l1_bytes // 2 // (4 * tile_rows * columns.padded))
    widths = {min(widest, -(-all_panels // n)) for n in range(1, all_panels + 1)}
    heights = {-(-all_tiles // n) for n in range(1, tasks_for(threads, target) + 1)}
    return min(itertools.product(sorted(heights), sorted(widths)), key=cycles)


def _tiled(way: _Way, epilogue: Phase, options: Options) -> Phase:
    phase, columns, packing = way.factors.phase, way.columns, way.packing
    laid_out = packing.in_chains if way.dot == dots.PMADDUBSW else packing.in_panels
    left, right, summed, trips, link = laid_out(way.left.value, way.right.value)
    count, all_panels = index.volume(way.rows), index.extent(columns.panel)
    height = _tile_rows(way, options.target)
    all_tiles, (tiles, panels) = -(-count // height), _blocks(way, phase, height, options)
    row_block = index.variable("row_block", -(-all_tiles // tiles))
    column_block = index.variable("column_block", -(-all_panels // panels))
    # Each thread then keeps to its own part of the larger factor.
    order = (row_block, column_block)[:: 1 if count >= index.extent(columns.var) else -1]
    blocks = [*columns.batch, *order]
    unit = index.variable("block", index.volume(blocks))
    tile, row = index.variable("tile", tiles), index.variable("tile_row", height)
    panel = index.variable("block_panel", panels)
    top = overlapping(index.scale(row_block, tiles, tile), height, count)
    within = dict(zip(way.rows, index.digits_for(index.add(top, row), way.rows), strict=True))
    within[columns.var] = columns.position
    remaining = index.clamp(index.scale(row_block, -tiles, all_tiles), tiles)
    values = left, right, remaining if all_tiles % tiles else index.as_index(tiles), trips
    made = IntegerProductPhase(
        (),
        real_loops([tile, row, panel, columns.column, *summed, link, field_of(way.dot)]),
        (Part(values, ()), *epilogue.parts),
        *(way.dot, way.width, tile, row, panel, columns.column, summed, link, field_of(way.dot)),
        depth=index.volume(phase.inner),
        cycles_per_point=_arithmetic(way, options.target) / phase.points,
        looks_ahead=_looks_ahead(way, options.target),
        source=phase.source,
    )
    panel_at = index.add(overlapping(column_block, panels, all_panels), panel)
    unit_at = dict(zip(blocks, index.digits_for(unit, blocks), strict=True))
    for bindings in (within, {columns.panel: panel_at}, unit_at):
        made = made.with_loops({k: v for k, v in bindings.items() if k.op == "var"}, [unit])
    return made
