"""What work costs on a target. Schedules compare their choices by these figures.

A limit on what a rewrite attempts is no cost: it is a named constant beside that rewrite.

Times are in cycles. A figure marked "hardware" is a round value for current x86-64 and AArch64
cores. One marked "tuned" was chosen by timing benchmarks/workloads.py on two cores.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from hlox_lowering.target import Target


class RegisterTile(NamedTuple):
    """The most rows of sums that fit in the registers, when each row is so many vectors."""

    vectors: int
    most_rows: int


@dataclass(frozen=True, eq=False, repr=False)
class CostModel:
    # Arithmetic: hardware.
    ops_per_cycle: int = 2
    fmas_per_cycle: int = 2
    loads_per_cycle: int = 2
    fma_latency: int = 4
    #: Independent accumulators that keep the arithmetic units busy despite their latency.
    accumulators: int = 8

    # Memory: hardware.
    line_bytes: int = 64
    #: Addresses this far apart fall into the same set of a cache.
    cache_set_period: int = 4096
    #: What the largest cache keeps for one program, and what one core gets from memory.
    last_cache_bytes: int = 16 << 20
    memory_bytes_per_cycle: int = 4
    #: An array up to this size is so near that a prefetch, or a long run, gains nothing.
    near_bytes: int = 0
    #: Rows a multiple of this apart fall into only a few sets of the L1 cache.
    competing_bytes: int = 512
    #: The instructions that a core keeps decoded.
    cached_instructions: int = 1500
    #: How many rows of memory the prefetcher can follow at once.
    streams: int = 16
    #: Whether there are loads of only some lanes, and whether they cost no more than whole ones.
    has_masked_loads: bool = False
    has_free_masks: bool = False
    #: Whether a gather instruction takes longer than a load for each lane.
    has_slow_gathers: bool = False
    #: Whether a product takes some 150 cycles when an operand or the result is denormal.
    has_slow_denormals: bool = False

    # Memory: tuned.
    #: Arrays that fill the L2 cache so many times gain from a prefetch; and one array that does
    #: is read from memory at each use.
    prefetched_caches: int = 2
    streamed_caches: int = 3
    #: How far ahead a walk down the columns of such an array asks for its rows.
    prefetched_rows: int = 8
    #: The runs in which to read and write a transposed array that is not in the cache.
    streamed_run_bytes: int = 256

    # Loops: tuned.
    bytes_per_cycle: int = 24
    #: The instructions that a `math` op comes to once it is expanded.
    math_instructions: int = 16
    #: Up to this stride, one wide access and a shuffle beat a gather or a scatter.
    longest_shuffled_stride: int = 4
    #: What a store with a stride costs over a load with it.
    strided_store_factor: int = 2
    #: What a loop of only partial vectors costs over one of whole ones.
    partial_vector_factor: float = 1.5
    #: A vector's share of the shuffles that transpose a square tile.
    transposed_load: int = 3
    #: One shuffle of a reduction across lanes.
    lane_shuffle: float = 1.5
    #: Finding one update of a scatter, and combining it with memory.
    scattered_update: int = 3
    #: Stores to computed places whose addresses are read before any of them is made. Many virtual
    #: machines hold each load back until the addresses of all earlier stores are known.
    batched_stores: int = 8
    #: What quickselect spends on each element, over all its rounds.
    selected_element: int = 4
    #: Elements that a sorting network passes through one of its layers in a cycle.
    exchanges_per_cycle: int = 8
    #: An element in one pass of a radix sort, and the row from which that beats a network.
    radix_element: int = 5
    shortest_radix_sort: int = 160
    #: A vector of elements in one pass of a Fourier transform, unless the radix is greater.
    butterfly_pass: int = 5
    #: The arrays that a transform down the columns may touch, with the maps that are fused to it.
    most_column_walks: int = 4

    # Threads: tuned.
    #: Handing work to another thread pays from about here.
    parallel_launch: int = 24_000
    #: What each doubling of a launch's threads adds beyond two: half a level of the pool's tree,
    #: down and up, and data that lies farther away. An estimate, which two cores cannot time.
    launch_doubling: int = 4000
    #: More tasks than threads even out the threads' speeds.
    tasks_per_thread: int = 8
    #: The work, in launches, that pays for one more share of a long sum, and for one more thread
    #: on a single matrix.
    launches_per_share: int = 8
    launches_per_team: int = 6
    #: The share of one unit of work for which two threads wait on each other.
    imbalance: float = 0.1

    # Stencils: tuned on benchmarks/stencils.py.
    #: The work that hides the cost of finding a phase's next rows in a wavefront.
    band_cycles: int = 1000
    #: The share of a cache that the rows behind a wavefront may take.
    wavefront_share: float = 0.75
    #: The cheap ops that take as long as to store an element beyond the L2 cache and load it.
    stored_element_ops: int = 20

    # Versions by size: tuned on benchmarks/bounded.py.
    #: What the smallest program takes.
    program_call: int = 2000
    #: The bytes of weights that a product reads in a cycle, from the L2 cache and from beyond it.
    cached_weight_bytes: int = 32
    streamed_weight_bytes: int = 12
    #: Starting a kernel again for another chunk of a batch, with its threads.
    kernel_restart: int = 16_000

    # Factorizations: tuned.
    #: Moving an element in or out, and waiting for a pivot.
    matrix_element: int = 1
    pivot_wait: int = 40
    #: The sweeps of Jacobi rotations that a small matrix usually takes.
    jacobi_sweeps: int = 6
    #: What a tile loses whose sums only just cover the latency of the arithmetic.
    latency_margin: float = 1.1

    # Matrix products: tuned.
    register_tiles: tuple[RegisterTile, ...] = ()
    #: The most rows of a tile when each needs a pointer of its own, in a general register.
    most_row_pointers: int = 8
    #: The part of a load's time that does not hide behind the arithmetic.
    exposed_load: float = 0.25
    #: Entering a register tile, and entering it again for another pass.
    tile_entry: int = 20
    tile_reentry: int = 120
    #: Loading and storing a vector of sums between passes.
    l2_reload: int = 2
    memory_reload: int = 6
    #: Adding up the lanes of one of several vectors of sums, and storing the total.
    lane_sum: int = 3
    #: The vector instructions that run in a cycle, when they are of several kinds.
    mixed_ops_per_cycle: int = 3
    #: How far ahead memory is asked for, when a matrix is read once.
    prefetch_bytes: int = 4096
    #: With more panels than this, reading the scalar factor is too small a part of the time.
    most_panels_prefetching: int = 4
    #: The prefetcher has barely found a row of this length when it ends.
    short_row_bytes: int = 2048
    #: A trip of a long product takes up to so many multiplications of vectors. Counting each step
    #: costs a tenth of the time where two threads share a core's decoder.
    unrolled_products: int = 48
    #: Storing a vector of results.
    result_store: float = 1.5
    #: Packing a vector that lies along a row, one that must be transposed, and a single element.
    pack_vector: int = 2
    pack_transposed_vector: int = 5
    pack_element: int = 2
    #: Starting on another run of memory.
    run_start: int = 16
    #: Waiting for the start of a run beyond the caches, which no prefetcher has followed there.
    unfollowed_run: int = 60
    #: Copying a vector of the scalar factor into rows.
    copy_vector: int = 16
    #: A step whose scalars are in another line, which is in the L2 cache or is not.
    l2_scalar_step: float = 0.5
    memory_scalar_step: int = 12
    #: Reading a line of the scalar factor again, for another block of columns.
    line_reread: int = 3
    #: Up to so many tiles of rows, reading vectors in place beats packing them, if they fit in
    #: the L1 cache or if they do not.
    most_tiles_unpacked_in_l1: int = 16
    most_tiles_unpacked: int = 2
    #: With more tiles than this, packing is too small a part of the time to be worth hiding.
    most_tiles_prefetching: int = 64
    #: The share of the L1 cache that a panel may take, and of the L2 cache that a packed block
    #: may, with and without the next one arriving beside it.
    l1_panel_share: float = 2 / 3
    l2_block_share_prefetching: float = 0.35
    l2_block_share: float = 0.55

    def launch_cycles(self, threads: int) -> float:
        """What work on so many threads takes beyond its even share, when they are awake."""
        if threads < 2:
            return 0
        return self.parallel_launch / 2 + self.launch_doubling * math.log2(threads / 2)

    def shared_cycles(self, cycles: float, threads: int) -> float:
        """The time of work that divides evenly."""
        return cycles / threads + self.launch_cycles(threads)

    def late_units(self, threads: int) -> float:
        """How long after the others the slowest thread ends. Among many, some core is slow."""
        return 1 - (1 - self.imbalance) ** (threads - 1)


#: AMD's gathers are microcoded, and these of Intel's have been since the fix for Downfall.
_SLOW_GATHERS = ("znver", "skylake", "cascadelake", "cooperlake", "icelake", "tigerlake")
#: AMD's L3 cache is almost as fast as the L2, and holds a few arrays of this size.
_ZEN_NEAR_BYTES = 8 << 20
_MOST_TILE_ROWS = 12
_MOST_TILE_VECTORS = 8


@cache
def cost_model(target: Target) -> CostModel:
    # One register holds the broadcast scalar, and without FMA another holds the product.
    registers = target.vector_registers - (1 if target.has_fma else 2)
    return CostModel(
        accumulators=min(CostModel.accumulators, target.vector_registers // 4),
        has_masked_loads=target.vector_bytes >= 32,
        has_free_masks=target.vector_bytes == 64,
        # AVX-512 has a minimum of 64-bit lanes, which is all that a network's exchange takes.
        shortest_radix_sort=4096 if target.vector_bytes == 64 else CostModel.shortest_radix_sort,
        near_bytes=_ZEN_NEAR_BYTES if target.cpu.startswith("znver") else target.l2_bytes,
        has_slow_gathers=target.cpu.startswith(_SLOW_GATHERS),
        has_slow_denormals=target.architecture == "x86_64" and not target.cpu.startswith("znver"),
        register_tiles=tuple(
            RegisterTile(vectors, min(_MOST_TILE_ROWS, registers // vectors - 1))
            for vectors in range(1, _MOST_TILE_VECTORS + 1)
        ),
    )
