"""The decisions that planning makes and emission carries out."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.wavefronts import Wavefront
from hlox_lowering.structured.program import CallOut, MatrixRoutine, Switch, While

#: The name of the column loop of a factor that has been packed beforehand.
PACKED_COLUMN = "packed_column"


@dataclass(frozen=True)
class VectorPlan:
    #: The loop whose steps become lanes, or None for scalar code.
    var: Expr | None
    width: int
    cycles: float
    #: The loop along which the loads in `transposed` are contiguous.
    across: Expr | None = None
    transposed: tuple[Load, ...] = ()
    #: The steps of `across` and of `var` that are transposed together.
    block: tuple[int, int] = (1, 1)


@dataclass(frozen=True)
class Blocks:
    """Every `trips` trips of the summed loop at this level start again from zero."""

    level: int
    trips: int
    #: Whether the blocks, and the loops around them, go in blocks too.
    is_nested: bool = False


@dataclass(frozen=True)
class ScanPlan:
    #: The loop whose steps become lanes: the scanned one, a parallel one, or None.
    var: Expr | None
    width: int
    unroll: int = 1
    #: The steps in a block, and the levels of the cascade that totals them, if any.
    block: int = 0
    levels: int = 0


@dataclass(frozen=True)
class LoopPlan:
    """How the loops of a phase are vectorized and unrolled."""

    vectors: VectorPlan
    #: Vectors of neighbouring results in one trip.
    unroll: int = 1
    #: Accumulators that take turns at the elements of one result.
    ways: int = 1
    #: Whether the last vector moves back to end with the loop, instead of being a partial one.
    overlaps: bool = False
    blocks: Blocks | None = None
    #: How many of a map's chains of arithmetic take turns, if it is made of long ones.
    chains: int = 0
    #: An outer loop whose steps go in pairs, since neighbours have values in common.
    paired: Expr | None = None


@dataclass(frozen=True)
class Roles:
    """A product's two factors, and what each of its parallel loops is to them."""

    scalars: Expr
    vectors: Expr
    rows: tuple[Expr, ...]
    column: Expr
    batch: tuple[Expr, ...]


@dataclass(frozen=True)
class Tiling:
    """The register tile of a product."""

    roles: Roles
    width: int
    tile_rows: int
    tile_columns: int
    cycles: float
    #: Whether the vectors are copied into panels, rather than read where they are.
    packs: bool
    #: Whether the scalars are first copied into rows that run along the sum.
    copies: bool


@dataclass(frozen=True)
class Blocking:
    """The cache blocks of a product."""

    #: Panels that are packed together and share each tile of rows.
    panels: int
    #: Register tiles, down the rows, that one unit of work computes.
    tiles: int
    #: Steps of the outermost summed loop that a packed block covers.
    depth: int


@dataclass(frozen=True)
class Group:
    """The phases of one kernel."""

    phases: tuple[Phase, ...]
    #: How many independent rows the phases have in common, if there are several phases.
    rows: int = 0
    #: Small phases that every task runs for itself first.
    preludes: tuple[Phase, ...] = ()
    #: The temporaries that nothing else uses, which therefore shrink to per-thread scratch.
    private: tuple[Array, ...] = ()
    #: Whether it runs in a loop whose trips the threads already share.
    is_serial: bool = False
    #: How the phases follow each other, if their rows are not independent.
    wavefront: Wavefront | None = None

    @property
    def arguments(self) -> set[Array]:
        arrays = {array for phase in self.preludes + self.phases for array in phase.arrays}
        if self.wavefront and self.wavefront.steps:
            arrays.add(self.wavefront.steps)
        return arrays.difference(self.private)

    @property
    def tables(self) -> list[Array]:
        """The private arrays that the preludes fill."""
        return [x for x in self.private if any(x in phase.writes for phase in self.preludes)]


@dataclass(frozen=True)
class KernelPlan:
    """Work in independent units. A task is a run of units, and threads share out the tasks."""

    name: str
    units: int
    threads: int


@dataclass(frozen=True)
class WholePlan(KernelPlan):
    """One unit, which is all of a phase."""

    phase: Phase


@dataclass(frozen=True)
class RowsPlan(KernelPlan):
    """A unit takes `tile` rows through the phases, whose first parallel loop is the row."""

    phases: tuple[Phase, ...]
    tile: int
    #: The arrays of which each thread keeps only its tile.
    private: tuple[Array, ...]


@dataclass(frozen=True)
class WavefrontPlan(KernelPlan):
    """A unit is a chunk of the front's way."""

    phases: tuple[Phase, ...]
    wavefront: Wavefront


@dataclass(frozen=True)
class ContractionPlan(KernelPlan):
    """A unit is a block of rows by a block of columns, of one product of the batch."""

    phase: Phase
    tiling: Tiling
    blocking: Blocking
    #: Within one pass.
    blocks: Blocks | None


@dataclass
class BlockPlan:
    """A block's temporaries and its steps: kernels, phases in line, calls and control flow."""

    temporaries: list[Array] = field(default_factory=list)
    steps: "list[Step]" = field(default_factory=list)
    #: How many steps come before each fence.
    fences: list[int] = field(default_factory=list)

    def walk(self) -> "Iterator[BlockPlan]":
        """Itself and all the blocks inside it."""
        yield self
        for step in self.steps:
            for block in step.blocks if isinstance(step, ControlPlan | SideBySide) else ():
                yield from block.walk()


@dataclass(frozen=True)
class Sharing:
    """How threads share the trips of a loop, a batch of them in each launch."""

    #: What a trip adds to each counter. Every task has counters of its own.
    counters: dict[Array, int]
    #: The trips of the next launch, as an i64, and the most that those can be.
    count: Expr
    batch: int
    threads: int
    #: The arrays from outside the loop that a launch needs.
    arguments: tuple[Array, ...]
    trip_cycles: float


@dataclass
class ControlPlan:
    statement: While | Switch
    blocks: list[BlockPlan]
    sharing: Sharing | None = None


@dataclass(kw_only=True)
class Strand(BlockPlan):
    """Steps that one thread runs, and the temporaries that only they use."""

    #: All that the steps touch, and what they write of that.
    arrays: set[Array]
    writes: set[Array]


@dataclass
class SideBySide:
    """Strands that run at once. None touches what another writes."""

    blocks: list[Strand]
    threads: int


Step = Group | Phase | ControlPlan | CallOut | MatrixRoutine | SideBySide


@dataclass
class ProgramPlan:
    body: BlockPlan
    #: The program's constants, and the packed copies of them that planning has made.
    constants: dict[Array, NDArray[Any]]
    #: The arrays that any step touches, and those of them that kernels receive.
    used: set[Array]
    passed: set[Array]
    #: The kernels that take so little of the time that LLVM need not optimize them.
    negligible: set[Group | MatrixRoutine]
