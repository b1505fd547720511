"""Writes a kernel that launches the pool several times, with serial steps in between."""

from collections.abc import Callable, Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr, compare, constant
from hlox_lowering.schedules.emission.vector_writer import Bindings, VectorWriter
from hlox_lowering.structured.writer import memref_type


class Team:
    """What `out` writes runs on the kernel's caller, unless it is inside a task."""

    def __init__(
        self,
        out: VectorWriter,
        threads: int,
        arrays: list[Array],
        reserve: Callable[[Array], Array],
    ) -> None:
        self.out, self.threads, self.reserve = out, threads, reserve
        #: The kernel's arguments, which each task gets too.
        self.arrays = arrays

    def shared(self, type: str, size: int) -> Array:
        """An array that all tasks see, for as long as the kernel runs."""
        self.arrays.append(self.reserve(Array(type, (size,))))
        return self.arrays[-1]

    def worker(self) -> Expr:
        """Inside a task: which thread runs it."""
        return self.out.variable("%worker", self.threads)

    def launcher(
        self, name: str, loops: Sequence[Expr], body: Callable[..., object], count: int = 0
    ) -> Callable[..., None]:
        """What runs `body(bindings, *values)` at each point of the loops, given `count` i64s."""
        out, tasks = self.out, index.volume(loops)
        passed = self.shared("i64", count) if count else None
        with out.apart({}) as lines:
            digits = index.digits_for(out.variable("%task", tasks), loops)
            at = {var: x for var, x in zip(loops, digits, strict=True) if var.op == "var"}
            body(at, *(out.fetch(passed.at(n)) for n in range(count) if passed))
        arrays = {array: out.arrays[array] for array in self.arrays}
        symbol, types = f"{out.symbol}_{name}", ", ".join(map(memref_type, arrays))
        parameters = [f"{text}: {memref_type(x)} {{llvm.noalias}}" for x, text in arrays.items()]
        out.functions.launch(symbol, arrays, tasks, min(tasks, self.threads))
        out.functions.define(
            f"{symbol}_task", [*parameters, "%task: index", "%worker: index"], lines
        )

        def launch(*values: Expr | int) -> None:
            for number, value in enumerate(values):
                assert passed
                out.store(passed.at(number), _as_i64(value))
            out.line(f"func.call @{symbol}({', '.join(arrays.values())}) : ({types}) -> ()")

        return launch

    def each(
        self, name: str, loops: Sequence[Expr], body: Callable[..., object], *values: Expr
    ) -> None:
        self.launcher(name, loops, body, len(values))(*values)

    def on_piece(
        self, number: Expr, size: int, length: int, write: Callable[[Expr, int], object]
    ) -> None:
        """Writes `write(start, size)` for a piece of [0, length). The last may be shorter."""
        out, (whole, rest) = self.out, divmod(length, size)
        is_whole = compare("slt", index.as_integer(number), whole) if rest else constant(1, "i1")
        if whole:
            with out.when(is_whole):
                write(index.scale(out.variable(out.value(number), whole), size), size)
        if rest:
            with out.when(~is_whole):
                write(index.as_index(length - rest), rest)


def number_of(at: Bindings, loops: Sequence[Expr]) -> Expr:
    """Which of the points of these loops the bindings are at."""
    return index.substitute([index.walk(loops)], at)[0]


def _as_i64(value: Expr | int) -> Expr:
    if isinstance(value, int):
        return constant(value, "i64")
    return index.as_integer(value) if value.type == "index" else value
