"""Plans the product of a matrix with a few vectors, all of which lie along the sum.

The lanes then run along the sum too, and nothing is packed. A register tile holds a vector of
partial sums for each of some rows and some of the vectors, so a narrow weight is widened once.
"""

import itertools
from dataclasses import dataclass, replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.form.normalize import overlapping
from hlox_lowering.schedules.form.phases import InnerProductPhase, LoopPhase, Phase, real_loops
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.tiling import choose_tiling, is_product, widening_cycles
from hlox_lowering.schedules.planning.vectors import step_along
from hlox_lowering.target import Target

#: A longer sum needs partial results, and a smaller product gains too little for its code.
_LONGEST_SUM, _FEWEST_POINTS = 16384, 8192
#: The windows that slide along a row are better as lanes if they fill so many vectors.
_FEWEST_SLIDING = 4
#: Enough vectors to fill so many registers' lanes are better as the lanes of an ordinary product.
_MOST_VECTOR_REGISTERS = 2
#: Each row and column of a tile is a stream of loads, with a pointer in a general register.
_MOST_TILE_ROWS, _MOST_TILE_COLUMNS = 8, 4
#: Those that hold the constants which widen a narrow weight.
_WIDENING_REGISTERS = 2


@dataclass(frozen=True)
class _Choice:
    matrix: Expr
    vectors: Expr
    row: Expr
    #: The loop over the vectors, or zero.
    column: Expr
    tile: tuple[int, int]
    cycles: float


def lanes_of_sum(phase: Phase, target: Target) -> int:
    return target.vector_bytes * 8 // bit_width(phase.parts[0].values[0].type)


def largest_load(matrix: Expr) -> Load:
    """That of the weights, rather than of their scales."""
    return max(index.loads([matrix]), key=lambda load: load.array.nbytes)


def inner_product_cycles(phase: InnerProductPhase, target: Target) -> float:
    tile = index.extent(phase.row), index.extent(phase.column)
    return index.volume(phase.parallel) * _tile_cycles(phase, phase.matrix, *tile, target)


def _tile_cycles(phase: Phase, matrix: Expr, rows: int, columns: int, target: Target) -> float:
    costs, width = cost_model(target), lanes_of_sum(phase, target)
    summed = phase.summed if isinstance(phase, InnerProductPhase) else phase.inner
    steps = index.volume(summed[:-1]) * -(-index.extent(summed[-1]) // width)
    arithmetic = rows * (columns / costs.fmas_per_cycle + widening_cycles(matrix, target))
    loads = (rows + columns) / costs.loads_per_cycle
    step = max(arithmetic, loads, costs.fma_latency) + loads * costs.exposed_load
    return steps * step + rows * columns * costs.lane_sum


def _choices(phase: Phase, target: Target) -> list[_Choice]:
    (part,), width, choices = phase.parts, lanes_of_sum(phase, target), []
    for matrix, vectors in itertools.permutations(part.values[0].args):
        rows = [var for var in phase.parallel if var not in vectors.vars and var in matrix.vars]
        columns = [var for var in phase.parallel if var not in matrix.vars]
        if not rows or not _lies_along(matrix, phase.inner[-1]):
            continue
        if index.volume(columns) > min(_MOST_VECTOR_REGISTERS * width - 1, index.volume(rows)):
            continue
        row, column = rows[-1], columns[-1] if columns else index.as_index(0)
        if _lies_along(matrix, row) and index.extent(row) >= _FEWEST_SLIDING * width:
            continue  # A sliding window: neighbouring results are better lanes, with no sum across.
        # Widening takes registers for its constants, and for each row's scale and packed bytes.
        kept = len(index.loads([matrix])) - 1
        free = target.vector_registers - 1 - _WIDENING_REGISTERS * (matrix.op != "load")
        for across in range(1, min(index.extent(column), _MOST_TILE_COLUMNS) + 1):
            most = (free - across) // (across + kept)
            down = min(max(most, 1), _MOST_TILE_ROWS, index.extent(row))
            tiles = -(-index.extent(row) // down) * -(-index.extent(column) // across)
            tiles *= index.volume(phase.parallel) // index.volume([row, column])
            cycles = tiles * _tile_cycles(phase, matrix, down, across, target)
            choices.append(_Choice(matrix, vectors, row, column, (down, across), cycles))
    return choices


def _lies_along(factor: Expr, var: Expr) -> bool:
    steps = {step_along(load, var) for load in index.loads([factor])}
    return 1 in steps and steps <= {0, 1}


def as_inner_product(phase: Phase, temporaries: Temporaries, target: Target) -> Phase:
    """The phase as it is, unless this schedule suits it best."""
    part = phase.parts[0]
    if not (isinstance(phase, LoopPhase) and len(phase.parts) == len(part.values) == 1):
        return phase
    is_sum = part.reducer and part.reducer.is_sum and phase.inner
    if not is_sum or part.values[0].op != "arith.mulf":
        return phase
    depth, width = index.volume(phase.inner), lanes_of_sum(phase, target)
    fills_lanes = index.extent(phase.inner[-1]) >= width
    if not fills_lanes or depth > _LONGEST_SUM or phase.points < _FEWEST_POINTS:
        return phase
    best = min(_choices(phase, target), key=lambda choice: choice.cycles, default=None)
    # Some results are computed twice.
    if best is None or not phase.reads.isdisjoint(phase.writes):
        return phase
    if is_product(phase):
        rival = choose_tiling(phase, target, may_copy=True, is_packed_once=temporaries.packs_once)
        if rival and rival.cycles < best.cycles:
            return phase
    vectors = best.vectors
    if vectors.op != "load" or not _lies_along(vectors, phase.inner[-1]):
        vectors = temporaries.precompute(vectors, list(phase.variables), phase.source)
    phase = replace(phase, parts=(replace(part, values=(best.matrix * vectors,)),))
    return _tiled(phase, best, target)


def _tiled(phase: Phase, choice: _Choice, target: Target) -> InnerProductPhase:
    """Spreading its rows has a large matrix read in a few long runs, which prefetchers follow."""
    load = largest_load(choice.matrix)
    is_spread = index.volume([choice.row, *phase.inner]) * load.array.itemsize > target.l1_bytes
    placed, outer, inner = {}, [], []
    for name, var, size in zip(
        ("row", "column"), (choice.row, choice.column), choice.tile, strict=True
    ):
        outer.append(index.variable(f"{name}_tile", -(-index.extent(var) // size)))
        inner.append(index.variable(f"tile_{name}", size))
        if var is choice.row and is_spread:
            run = overlapping(inner[-1], index.extent(outer[-1]), index.extent(var))
            placed[var] = index.add(run, outer[-1])
        elif var.op == "var":
            placed[var] = index.add(overlapping(outer[-1], size, index.extent(var)), inner[-1])
    moving = [x for x in phase.parallel if x not in placed and x in choice.matrix.vars]
    still = [x for x in phase.parallel if x not in placed and x not in moving]
    tiled = phase.with_loops(placed, [*moving, outer[0], *still, outer[1]])
    loops = real_loops([*inner, *phase.inner])
    return InnerProductPhase(
        tiled.parallel, loops, tiled.parts, inner[0], inner[1], is_spread, source=phase.source
    )
