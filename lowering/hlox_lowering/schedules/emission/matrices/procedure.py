"""Writing kernels as procedures: loops with run-time bounds, variables, and shared functions."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr, apply, compare, constant
from hlox_lowering.scalar.index import Index
from hlox_lowering.schedules.emission.functions import Functions
from hlox_lowering.schedules.emission.matrices.numbers import Number
from hlox_lowering.schedules.emission.vector_writer import Named, State, VectorWriter
from hlox_lowering.schedules.form.lanes import splat, type_of
from hlox_lowering.structured.writer import memref_type

_UNBOUNDED = 1 << 62
#: A waiting thread offers its core to others, one of which it may be waiting for, this often.
_TURNS_PER_YIELD = 256


def least(a: Index, b: Index) -> Index:
    if isinstance(a, int) and isinstance(b, int):
        return min(a, b)
    return apply("arith.minsi", a, b)


def quotient(number: Index, divisor: int) -> Index:
    return number // divisor if isinstance(number, int) else apply("arith.divui", number, divisor)


def rounded_up(size: int, unit: int) -> int:
    return size + -size % unit


def is_less(a: Index, b: Index) -> Expr:
    if isinstance(a, int) and isinstance(b, int):
        return constant(a < b, "i1")
    return compare("slt", a, b)


def as_integer(position: Index, type: str) -> Expr:
    return index.as_integer(index.as_index(position), type)


def _is_address(expr: Expr) -> bool:
    return expr.is_constant or (expr.op == "sum" and all(x.op == "var" for x in expr.args))


class Cell:
    """A variable of the kernel. LLVM keeps it in registers."""

    def __init__(self, out: "ProcedureWriter", start: Number, width: int) -> None:
        self.out, self.width = out, width
        self.likes = [splat(constant(0, part.type), width) for part in start.parts]
        self.places = []
        for like in self.likes:
            name, type = out.fresh(), f"memref<{type_of(like)}>"
            out.prologue.append(f"{name} = memref.alloca() : {type}")
            self.places.append(f"{name}[] : {type}")
        self.set(start)

    def get(self) -> Number:
        names = [self.out.op(f"memref.load {place}") for place in self.places]
        return Number(*map(self.out.named, names, self.likes))

    def set(self, value: Number) -> None:
        for place, part in zip(self.places, value.parts, strict=True):
            self.out.line(f"memref.store {self.out.value(splat(part, self.width))}, {place}")

    @property
    def value(self) -> Expr:
        """For a variable of one part."""
        return self.get().re

    @value.setter
    def value(self, value: Expr) -> None:
        self.set(Number(value))


class ProcedureWriter(VectorWriter):
    """Loads happen where they are made, and arithmetic where it is first needed."""

    def __init__(self, options: Options, symbol: str, functions: Functions) -> None:
        super().__init__(options, symbol, functions)
        #: Whether loops with known bounds are written out in full.
        self.is_straight = False
        self._shared: dict[Hashable, str] = {}

    def fetch(self, expr: Expr) -> Expr:
        """Keeps the constants and addresses that it writes, which no store can make stale."""
        known = len(self.values)
        pinned = self.pin(expr)
        new = [self.values.popitem() for _ in range(len(self.values) - known)]
        self.values.update(pair for pair in reversed(new) if _is_address(pair[0]))
        return pinned

    def loop(self, start: Index, stop: Index, step: int = 1) -> Iterator[Index]:
        """The body of a Python `for` over this is the body of a loop."""
        if isinstance(start, int) and isinstance(stop, int):
            trips = range(start, stop, step)
            if self.is_straight or len(trips) <= 1:
                yield from trips
                return
        counter, (first, last, by) = self.fresh(), map(self.value, (start, stop, step))
        with self.region(f"scf.for {counter} = {first} to {last} step {by}"):
            yield self.variable(counter, _UNBOUNDED)

    def backwards(self, start: Index, stop: Index) -> Iterator[Index]:
        for trip in self.loop(0, stop - start):
            yield stop - 1 - trip

    def pieces(self, count: Index, step: int, whole: int) -> Iterator[tuple[Index, int]]:
        """The starts and sizes that cover `count`, which is whole steps or ends as `whole` does."""
        rest = whole % step
        for start in self.loop(0, count - rest, step):
            yield start, step
        if rest and isinstance(count, int):
            yield from [(count - rest, rest)] if count % step else []
        elif rest:
            with self.when(compare("ne", apply("arith.remui", count, step), 0)):
                yield count - rest, rest

    def when_less(self, a: Index, b: Index) -> AbstractContextManager[None]:
        return self.when(is_less(a, b))

    def cell(self, start: Number | Expr, width: int = 1) -> Cell:
        return Cell(self, start if isinstance(start, Number) else Number(start), width)

    def position(self, integer: Expr) -> Expr:
        return self.as_position(integer, _UNBOUNDED)

    def define(self, name: str, parameters: Sequence[str], body: Callable[[], None]) -> None:
        """Writes another function, which knows none of this one's values."""
        with self.apart({}) as lines:
            body()
        self.functions.define(name, parameters, lines)

    def parameters(self, arrays: Sequence[Array]) -> list[str]:
        return [f"{self.arrays[array]}: {memref_type(array)}" for array in arrays]

    def call(self, name: str, arrays: Sequence[Array], numbers: Sequence[Index] = ()) -> None:
        names = [*(self.arrays[array] for array in arrays), *map(self.value, numbers)]
        types = [*map(memref_type, arrays), *["index"] * len(numbers)]
        self.line(f"func.call @{name}({', '.join(names)}) : ({', '.join(types)}) -> ()")

    def call_shared(
        self,
        key: Hashable,
        body: Callable[..., None],
        arrays: Sequence[Array],
        numbers: Sequence[Index],
    ) -> None:
        """Runs `body(*numbers)` in a function, which is written once for each key."""
        arrays = list(dict.fromkeys(arrays))
        if key not in self._shared:
            name = self._shared[key] = f"{self.symbol}_{body.__name__}_{len(self._shared)}"
            names = [self.fresh() for _ in numbers]
            self.define(
                name,
                [*self.parameters(arrays), *(f"{x}: index" for x in names)],
                lambda: body(*(self.variable(x, _UNBOUNDED) for x in names)),
            )
        self.call(self._shared[key], arrays, numbers)

    def add_atomically(self, counters: Array, at: Index, gain: int) -> Expr:
        """The counter's value before. What a thread wrote before this, later adders see."""
        address = f"{self.arrays[counters]}[{self.value(at)}]"
        operands = f"{self.value(constant(gain, 'i64'))}, {address}"
        text = f"memref.atomic_rmw addi {operands} : (i64, {memref_type(counters)}) -> i64"
        return Named.make("named", "i64", (), self.op(text))

    def wait_for(self, counters: Array, at: Index) -> None:
        """Spins until another thread has added to the counter."""
        self.functions.declare("sched_yield", "() -> i32")

        def turn(state: State) -> State:
            with self.when(compare("eq", state[0] & _TURNS_PER_YIELD - 1, 0)):
                self.op("func.call @sched_yield() : () -> i32")
            return [state[0] + 1]

        self.repeat_while(
            lambda _: compare("eq", self.add_atomically(counters, at, 0), 0),
            turn,
            [constant(1, "i64")],
        )
