"""A factorization or a solve as its kernel sees it, and the two ways to plan one."""

from dataclasses import dataclass
from typing import NamedTuple

from hlox_lowering.structured.program import MatrixRoutine


class Extent(NamedTuple):
    """An operand or a result, for one matrix of the batch. A vector is a column."""

    rows: int
    columns: int
    #: How many arrays hold it: two, if it is complex.
    parts: int


@dataclass(frozen=True)
class MatrixProblem:
    """The settings of a `MatrixRoutine`. Equal problems share a kernel."""

    op: str
    type: str
    batch: int
    #: The operands, and then the results.
    extents: tuple[Extent, ...]
    lower: bool
    left_side: bool
    unit_diagonal: bool
    transpose_a: str

    @staticmethod
    def of(routine: MatrixRoutine) -> "MatrixProblem":
        numbers = routine.extents
        extents = tuple(Extent(*numbers[at : at + 3]) for at in range(0, len(numbers), 3))
        flags = routine.lower, routine.left_side, routine.unit_diagonal, routine.transpose_a
        return MatrixProblem(routine.op, routine.inputs[0].type, routine.batch, extents, *flags)

    @property
    def a(self) -> Extent:
        return self.extents[0]

    @property
    def has_right_sides(self) -> bool:
        """Whether the result's columns are independent, once a is known."""
        return self.op.endswith(("solve", "reflectors", "product"))

    @property
    def columns(self) -> int:
        """Those of the matrix that is transformed, as a problem from the left has them."""
        if not self.has_right_sides:
            return self.a.columns
        return self.extents[-1].columns if self.left_side else self.extents[-1].rows

    @property
    def steps(self) -> int:
        """The pivots or the reflectors of one matrix."""
        if self.op in ("apply_reflectors", "householder_product"):
            return self.extents[1].rows
        return self.a.rows if self.op == "tridiagonal_solve" else min(self.a.rows, self.a.columns)


@dataclass(frozen=True)
class MatrixPlan:
    problem: MatrixProblem
    threads: int
    flops: int


@dataclass(frozen=True)
class BatchPlan(MatrixPlan):
    """Plain loops, in which each lane of a vector belongs to another matrix."""

    lanes: int
    is_unrolled: bool


@dataclass(frozen=True)
class BlockedPlan(MatrixPlan):
    """Blocks of columns, each of which takes the updates of those before it as products."""

    width: int
    tile_rows: int
    #: The columns of a register tile, which are also those that are factored together.
    panel: int
    #: The columns of a block of a, and so the depth of the products.
    block: int
    #: Into how many strips the right sides are cut.
    strips: int
    #: Whether a is copied into blocks, rather than read where it is.
    packs: bool
    #: Whether the threads work on each matrix together, rather than on matrices of their own.
    is_shared: bool
    #: Whether the columns are too few for blocks, so vectors lie down each of them.
    goes_by_columns: bool
    #: Whether a unit of work is a part of a block of columns, rather than all of it: a square of
    #: a Cholesky factor, or a panel of the others.
    in_tiles: bool
    #: The rows in a unit of work, if threads share a solve by its rows.
    band: int = 0
