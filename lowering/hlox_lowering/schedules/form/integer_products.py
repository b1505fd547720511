"""A product of narrow integers, tiled for an instruction that sums several products in a lane."""

from dataclasses import dataclass
from functools import cached_property

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.phases import Phase


@dataclass(frozen=True)
class Dot:
    """An instruction that multiplies *words* of a few fields each, and sums into 32 bits."""

    name: str
    fields: int
    bits: int
    #: Whether the left factor's fields are unsigned. The right one's never are.
    is_mixed: bool = False
    #: The rows of the left factor that it takes at once.
    rows: int = 1

    @property
    def word_type(self) -> str:
        return f"i{self.fields * self.bits}"


PMADDWD = Dot("pmaddwd", 2, 16)
PMADDUBSW = Dot("pmaddubsw", 4, 8, is_mixed=True)
VPDPBUSD = Dot("vpdpbusd", 4, 8, is_mixed=True)
SDOT = Dot("sdot", 4, 8)
SMMLA = Dot("smmla", 8, 8, rows=2)
USMMLA = Dot("usmmla", 8, 8, is_mixed=True, rows=2)


@dataclass(frozen=True, eq=False)
class IntegerProductPhase(Phase):
    """A point of the parallel loops is a block: some tiles of rows by some panels of columns.

    The first part's values are a field of the left factor, a word of the right one, the tiles in
    the block, and the trips of the outermost summed loop. The other parts are the epilogue.
    """

    dot: Dot
    #: The lanes of a vector of sums.
    width: int
    #: These are inner loops, or zero. A link is one of the steps that are summed in 16 bits.
    tile: Expr
    row: Expr
    panel: Expr
    column: Expr
    summed: tuple[Expr, ...]
    link: Expr
    field: Expr
    #: The products in each sum.
    depth: int
    cycles_per_point: float
    #: Whether the tiles of a block fetch the weights of the next.
    looks_ahead: bool

    @property
    def name(self) -> str:
        return "integer_product"

    @property
    def points(self) -> int:
        loops = [*self.parallel, self.tile, self.row, self.panel, self.column]
        return index.volume(loops) * self.depth

    @property
    def padded_columns(self) -> int:
        """Those of a panel, in whole vectors."""
        return index.extent(self.column) + -index.extent(self.column) % self.width

    @cached_property
    def operations(self) -> int:
        return 2

    @property
    def total(self) -> Expr:
        """What stands for the sum in the epilogue."""
        return Expr.make("total", "i32")
