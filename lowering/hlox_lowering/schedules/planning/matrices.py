"""Chooses between vectors across the batch and blocks, and sizes the tiles of a factorization."""

import math

from hlox_lowering.cost_model import CostModel, cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar.expr import bit_width
from hlox_lowering.schedules.form.matrices import BatchPlan, BlockedPlan, MatrixPlan, MatrixProblem
from hlox_lowering.schedules.planning.threads import EVEN_PIECES, shares_evenly, threads_for
from hlox_lowering.target import Target

#: These have no blocked form.
_UNBLOCKED = ("eigh", "svd", "tridiagonal_solve")
#: Vectors across the batch beat blocks up to this many steps, if the matrices fill the lanes.
_MOST_STEPS_ACROSS_BATCH = 24
#: A solve has no pivots to wait for, so blocks win sooner if its right sides fill the lanes.
_MOST_STEPS_OF_WIDE_SOLVE = 10
#: A vector for each element of a larger matrix would not stay in the L1 cache.
_MOST_ELEMENTS_ACROSS_BATCH = 1024
#: With a single lane, plain loops beat blocks up to this many multiplications.
_MOST_SCALAR_PRODUCTS = 120
#: Loops are written out in full up to this many multiplications.
_MOST_UNROLLED_PRODUCTS = 80
#: Up to this width, a tall QR's blocks save less than their copies cost.
_MOST_COLUMNS_OF_NARROW_QR = 28
#: The depth of the blocks of a solve that walks down the columns of a, in place.
_STREAMED_COLUMNS = 8
#: From so many threads, the last columns of a Cholesky factor would keep the others waiting. Its
#: tiles employ one thread for every so many that the whole square has.
_FEWEST_THREADS_ON_TILES, _TILES_PER_THREAD = 4, 4
#: The rows of a solve's bands are a multiple of this, and so of every tile, vector and depth.
_BAND_ROWS = 32


def plan_matrices(problem: MatrixProblem, options: Options) -> MatrixPlan:
    target, batch, costs = options.target, problem.batch, cost_model(options.target)
    width = target.vector_bytes * 8 // bit_width(problem.type)
    products = _products(problem) * problem.a.parts**2
    elements = [x.rows * x.columns * x.parts for x in problem.extents]
    overhead = costs.matrix_element * sum(elements) + costs.pivot_wait * problem.steps
    flops = 2 * products * batch
    lanes = min(width, 1 << batch.bit_length() - 1) if options.tuned else 1
    if problem.op in _UNBLOCKED or not options.tuned or _suits_plain_loops(problem, lanes, width):
        rounds = -(-batch // lanes)
        threads = min(rounds, threads_for(rounds * (products + overhead), options))
        is_unrolled = options.tuned and max(products, *elements) <= _MOST_UNROLLED_PRODUCTS
        return BatchPlan(problem, threads, flops, lanes, is_unrolled)

    cycles = products / (width * costs.fmas_per_cycle) + overhead
    rows, panel = _tile(problem, width, target)
    panels = -(-problem.columns // panel)
    is_worth_packing = panels > 2 and _bytes_of_a(problem) > target.l1_bytes
    packs = problem.op != "triangular_solve" or is_worth_packing
    block = (
        _block(problem, math.lcm(rows, panel), target) if packs else _depth_in_place(problem, rows)
    )
    team = threads_for(cycles / costs.launches_per_team, options)
    vectors = -(-problem.columns // width)
    band = _band(problem, team, target) if not packs and team > panels * batch else 0
    if problem.op == "triangular_solve" and not band and 2 * panels <= vectors <= team // batch:
        # Narrow strips are slower, but each has a thread. The sums stay as they are.
        panel, panels = width, vectors
    most, in_tiles = _most_threads(problem, team, -(-problem.columns // block), panels)
    team = min(team, -(-problem.steps // band) if band else most)
    by_columns = _goes_by_columns(problem, width)
    is_shared = team > 1 and not by_columns and not shares_evenly(batch, options.threads)
    is_shared &= batch < team * -(-batch // options.threads)
    worthwhile = threads_for(batch * cycles, options)
    # Threads that a batch leaves over each take some of a solve's right sides.
    parts = min(panels, max(worthwhile // batch, 1)) if problem.op == "triangular_solve" else 1
    parts = parts if batch > 1 else 1
    threads = team if is_shared else min(batch * parts, worthwhile)
    strips = -(-panels // max(_square_in_l1(problem, target) // panel, 1))
    strips = min(panels, strips + -strips % (threads if is_shared else parts))
    sizes = width, rows, panel, block, strips
    ways = packs, is_shared, by_columns, in_tiles and is_shared
    return BlockedPlan(problem, threads, flops, *sizes, *ways, band * is_shared)


def _most_threads(
    problem: MatrixProblem, wanted: int, blocks: int, panels: int
) -> tuple[int, bool]:
    """How many one matrix employs, and whether its blocks are cut into parts for that."""
    if problem.has_right_sides:
        return panels, False
    if problem.op == "cholesky":
        is_cut = min(wanted, blocks) >= _FEWEST_THREADS_ON_TILES
        return blocks * blocks // _TILES_PER_THREAD if is_cut else blocks, is_cut
    is_cut = min(wanted, panels) >= max(blocks + 1, _FEWEST_THREADS_ON_TILES)
    return panels if is_cut else blocks, is_cut


def _band(problem: MatrixProblem, threads: int, target: Target) -> int:
    """The rows in a unit of a solve with too few right sides to go round. 0 if a is cached."""
    if _bytes_of_a(problem) <= 2 * cost_model(target).streamed_caches * target.l2_bytes:
        return 0
    return _BAND_ROWS * -(-problem.steps // (_BAND_ROWS * EVEN_PIECES * threads))


def _goes_by_columns(problem: MatrixProblem, width: int) -> bool:
    if problem.op == "qr":
        return problem.columns <= min(_MOST_COLUMNS_OF_NARROW_QR, problem.a.rows // 4)
    return problem.op == "apply_reflectors" and problem.columns < width


def _suits_plain_loops(problem: MatrixProblem, lanes: int, width: int) -> bool:
    is_wide_solve = problem.op == "triangular_solve" and problem.columns >= width
    most_steps = _MOST_STEPS_OF_WIDE_SOLVE if is_wide_solve else _MOST_STEPS_ACROSS_BATCH
    return _products(problem) <= _MOST_SCALAR_PRODUCTS or (
        lanes > 1
        and problem.steps * width <= most_steps * lanes
        and all(x.rows * x.columns <= _MOST_ELEMENTS_ACROSS_BATCH for x in problem.extents)
    )


def _products(problem: MatrixProblem) -> int:
    """The multiplications that one matrix needs."""
    m, n, k = problem.a.rows, problem.columns, problem.steps
    shrinking = m * n * k - (m + n) * k * k // 2 + k**3 // 3
    match problem.op:
        case "cholesky":
            return shrinking // 2
        case "lu":
            return shrinking
        case "qr" | "householder_product":
            return 2 * shrinking
        case "triangular_solve":
            return m * m * n // 2
        case "apply_reflectors":
            return (2 * m - k) * k * n
        case "tridiagonal_solve":
            return 4 * m * (n + 1)
    return CostModel.jacobi_sweeps * 2 * k * k * (m + n)


def _tile(problem: MatrixProblem, width: int, target: Target) -> tuple[int, int]:
    """The rows and columns of the register tile that covers the matrix in the fewest cycles."""
    costs, parts = cost_model(target), problem.a.parts

    def cycles(tile: tuple[int, int]) -> float:
        rows, vectors = tile
        step = max(
            parts * parts * rows * vectors / costs.fmas_per_cycle,
            parts * (rows + vectors) / costs.loads_per_cycle,
            parts * costs.fma_latency * costs.latency_margin,
        )
        loads = costs.exposed_load * parts * (rows + vectors) / costs.loads_per_cycle
        return (step + loads) / rows * -(-problem.columns // (vectors * width))

    tiles = [
        (rows, vectors)
        for rows in (8, 4, 2, 1)
        for vectors in (1, 2, 3, 4)
        if parts * (rows * vectors + vectors + 1) + (not target.has_fma) <= target.vector_registers
        # A panel must end where a tile of rows does.
        and (problem.op == "triangular_solve" or vectors * width % rows == 0)
    ]
    rows, vectors = min(tiles, key=cycles)
    return rows, vectors * width


def _square_in_l1(problem: MatrixProblem, target: Target) -> int:
    """The side of the square block of vectors that stays in the L1 cache."""
    itemsize = problem.a.parts * bit_width(problem.type) // 8
    return math.isqrt(int(cost_model(target).l1_panel_share * target.l1_bytes) // itemsize)


def _block(problem: MatrixProblem, unit: int, target: Target) -> int:
    size = _square_in_l1(problem, target)
    if problem.op in ("qr", "apply_reflectors", "householder_product"):
        # The overlaps of a block's reflectors cost as much as a quarter as many more columns.
        size = min(size, problem.columns // 8)
    needed = problem.steps if problem.has_right_sides else problem.columns
    return unit * min(max(size // unit, 1), -(-needed // unit))


def _bytes_of_a(problem: MatrixProblem) -> int:
    return problem.a.rows**2 * problem.a.parts * bit_width(problem.type) // 8


def _depth_in_place(problem: MatrixProblem, rows: int) -> int:
    """Whichever way a lies, it is read in a few long runs."""
    is_transposed = (problem.transpose_a == "NO_TRANSPOSE") != problem.left_side
    return math.lcm(rows, _STREAMED_COLUMNS) if is_transposed else problem.steps
