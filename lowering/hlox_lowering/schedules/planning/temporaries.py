"""The copies that schedules ask for, each made as early as it can be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from hlox_dialect.aligned import aligned_empty
from hlox_lowering.report import Sources
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, post_order, value_of
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import Phase, map_phase

Made = TypeVar("Made")

#: A larger operand is not worth a second, packed copy that lasts.
_LARGEST_LASTING_COPY = 64 << 20


@dataclass
class Hoisting:
    """Work that is taken out of a loop, and runs before it."""

    written: set[Array]
    outer: "Hoisting | None" = None
    phases: list[Phase] = field(default_factory=list)

    def note_written(self, array: Array) -> None:
        self.written.add(array)
        if self.outer:
            self.outer.note_written(array)

    def outermost(self, sources: set[Array]) -> "Hoisting":
        """The farthest loop out in which these arrays do not change."""
        is_fixed = self.outer and self.outer.written.isdisjoint(sources)
        return self.outer.outermost(sources) if self.outer and is_fixed else self


@dataclass
class Temporaries:
    """The new arrays of one run of phases."""

    constants: dict[Array, NDArray[Any]]
    hoisting: Hoisting | None
    #: What has been made of the program's constants, for all their uses to share.
    shared: dict[object, Any]
    made: list[Array] = field(default_factory=list)
    #: Copies that must run before the phase that is being planned.
    pending: list[Phase] = field(default_factory=list)

    def new(self, type: str, size: int) -> Array:
        self.made.append(Array(type, (size,)))
        if self.hoisting:
            self.hoisting.note_written(self.made[-1])
        return self.made[-1]

    def is_fixed(self, array: Array) -> bool:
        """Whether a copy of the array can be made at compile time, or ahead of the loop."""
        return array in self.constants or bool(self.hoisting and array not in self.hoisting.written)

    def packs_once(self, factor: Expr) -> bool:
        """Whether a product's factor is packed at compile time, or ahead of the loop."""
        sources = {load.array for load in index.loads([factor])}
        return (
            (isinstance(factor, Load) or self.hoisting is not None)
            and index.volume(factor.vars) <= sum(array.size for array in sources)
            and sum(array.nbytes for array in sources) <= _LARGEST_LASTING_COPY
            and all(map(self.is_fixed, sources))
        )

    def once(self, key: object, make: Callable[[], Made]) -> Made:
        if key not in self.shared:
            self.shared[key] = make()
        return self.shared[key]

    def key_of(self, load: Load, loops: list[Expr]) -> tuple[object, ...]:
        """Equal for phases that read a constant alike, as the versions of a program do."""
        numbered = {x: index.variable(f"loop{n}", index.extent(x)) for n, x in enumerate(loops)}
        (position,), value = index.substitute([load.position], numbered), self.constants[load.array]
        return value.ctypes.data, value.dtype, position, *numbered.values()

    def take_pending(self) -> list[Phase]:
        pending, self.pending = self.pending, []
        return pending

    def panel_columns(self, factor: Expr, column: Expr, wanted: int) -> int:
        """A constant is packed alike for all its products, so that they share one copy."""
        if not isinstance(factor, Load) or factor.array not in self.constants:
            return wanted
        address = self.constants[factor.array].ctypes.data
        key = address, index.stride(factor.position, column), index.extent(column)
        return self.once(key, lambda: wanted)

    def precompute(
        self, value: Expr, loops: list[Expr], source: Sources, order: Sequence[Expr] = ()
    ) -> Load:
        """A load of `value` from a copy, which is laid out with the last loop contiguous.

        It leaves out the loops along which the value stays the same, unless an order is given for
        them all to run in.
        """
        loops = [var for var in loops if order or var in value.vars]
        sources = {load.array for load in index.loads([value])}
        is_fixed = all(map(self.is_fixed, sources))
        only_moves = all(x.type == "index" for x in post_order(value.args))
        is_folded = isinstance(value, Load) and only_moves and value.array in self.constants
        hoisting = self.hoisting.outermost(sources) if self.hoisting and is_fixed else None
        size = index.volume(loops)
        array = Array(value.type, (size,)) if is_folded or hoisting else self.new(value.type, size)
        place = array.at(index.walk(loops))
        if is_folded:
            assert isinstance(value, Load)
            whole, key = self.constants[value.array], self.key_of(value, loops)
            self.constants[array] = self.once(key, lambda: rearranged(whole, value.position, loops))
        else:
            if hoisting and hoisting.outer:
                hoisting.outer.note_written(array)
            phases = hoisting.phases if hoisting else self.pending
            phases.append(normalized(map_phase(order or loops, place, value, source)))
        return place


def rearranged(constant: NDArray[Any], position: Expr, loops: list[Expr]) -> NDArray[Any]:
    """The constant's element at `position`, for each point of the loops."""
    sizes = [index.extent(var) for var in loops]
    found: dict[Expr, Any] = dict(zip(loops, np.indices(sizes, sparse=True), strict=True))
    for expr in post_order([position], found.__contains__):
        args = [found[arg] for arg in expr.args]
        match expr:
            case index.Sum():
                terms = sorted(map(np.multiply, args, expr.factors), key=np.size)
                found[expr] = sum(terms, expr.offset)
            case index.Division():
                found[expr] = divmod(args[0], expr.divisor)[expr.op == "mod"]
            case index.Clamp():
                found[expr] = np.clip(args[0], 0, expr.greatest)
            case _:
                found[expr] = value_of(expr)
    result = aligned_empty((index.volume(loops),), constant.dtype)
    positions = np.broadcast_to(found[position], sizes)
    np.take(constant, positions, out=result.reshape(sizes), mode="clip")
    result.flags.writeable = False
    return result
