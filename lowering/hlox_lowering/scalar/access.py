"""Arrays, and the expression that reads one of their elements."""

import math
from dataclasses import dataclass

from hlox_dialect.shape import Dims
from hlox_lowering.scalar.expr import Expr, bit_width, constant


@dataclass(eq=False)
class Array:
    """A tensor or a buffer, of an MLIR storage type."""

    type: str
    dims: Dims

    def __post_init__(self) -> None:
        self.size, self.itemsize = math.prod(self.dims), bit_width(self.type) // 8
        self.nbytes = self.size * self.itemsize

    def at(self, *indices: Expr | int) -> "Load":
        args = tuple([x if isinstance(x, Expr) else constant(x, "index") for x in indices])
        return Load.make("load", self.type, args, self)


class Load(Expr):
    """The element of `array` at the index that the arguments give."""

    __slots__ = ("array",)
    array: Array

    @property
    def position(self) -> Expr:
        """The index into a flat array."""
        return self.args[0]
