"""Writing MLIR text: names, regions, and scalar expressions."""

import itertools
from collections.abc import Sequence
from functools import lru_cache

from hlox_dialect.mlir_text.printer import quoted as quoted
from hlox_dialect.shape import Dims
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Call, Compare, Expr, Immediate, bits_of, value_of


@lru_cache(maxsize=4096)
def shaped(kind: str, dims: Dims, type: str) -> str:
    return f"{kind}<{''.join(f'{size}x' for size in dims)}{type}>"


def memref_type(array: Array) -> str:
    return shaped("memref", array.dims, array.type)


def literal(constant: Expr) -> str:
    """Floats are written as bits, which is exact for every value."""
    if constant.type == "i1":
        return "true" if bits_of(constant) else "false"
    return f"0x{bits_of(constant):X}" if constant.is_float else str(value_of(constant))


class Scope:
    """Forgets, at its end, the values written inside: they are out of reach or stale."""

    __slots__ = ("_known", "_last_line", "_writer")

    def __init__(self, writer: "Writer", last_line: str = "") -> None:
        self._writer, self._last_line = writer, last_line

    def __enter__(self) -> None:
        self._known = len(self._writer.values)

    def __exit__(self, *exception: object) -> None:
        values = self._writer.values
        for _ in range(len(values) - self._known):
            values.popitem()
        if self._last_line:
            self._writer.line(self._last_line)


class Writer:
    """The body of one function. Each expression is written once in a scope."""

    def __init__(self) -> None:
        #: What comes before the lines, and the name of each constant there by its text.
        self.prologue: list[str] = []
        self.constants: dict[str, str] = {}
        self.lines: list[str] = []
        self.arrays: dict[Array, str] = {}
        self.values: dict[Expr, str] = {}
        self._numbers = itertools.count()

    def fresh(self) -> str:
        return f"%v{next(self._numbers)}"

    def line(self, text: str) -> None:
        self.lines.append(text)

    def op(self, text: str) -> str:
        name = f"%v{next(self._numbers)}"
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, text: str) -> str:
        """Each is written once, at the start of the function."""
        if text not in self.constants:
            name = self.constants[text] = self.fresh()
            self.prologue.append(f"{name} = arith.constant {text}")
        return self.constants[text]

    def results(self, count: int) -> tuple[list[str], str]:
        """Names for an op's results, and the text that assigns them."""
        names = [self.fresh() for _ in range(count)]
        return names, f"{', '.join(names)} = " if names else ""

    def scope(self) -> Scope:
        return Scope(self)

    def region(self, head: str, tail: str = "") -> Scope:
        self.line(head + " {")
        return Scope(self, "} " + tail)

    def terminator(self, op: str, names: Sequence[str], types: Sequence[str]) -> None:
        self.line(f"{op} {', '.join(names)} : {', '.join(types)}" if names else op)

    def value(self, root: index.Index) -> str:
        """Writes whatever the expression still needs, and gives its name."""
        if not isinstance(root, Expr):
            root = index.as_index(root)
        values = self.values
        if root in values:
            return values[root]
        stack = [(root, iter(self.needs(root)))]
        while stack:
            for arg in stack[-1][1]:
                if arg not in values:
                    stack.append((arg, iter(self.needs(arg))))
                    break
            else:
                if (expr := stack.pop()[0]) not in values:
                    values[expr] = self.write(expr)
        return values[root]

    def needs(self, expr: Expr) -> Sequence[Expr]:
        """The expressions to write before this one."""
        return expr.args

    def array_type(self, array: Array) -> str:
        return memref_type(array)

    def write(self, expr: Expr) -> str:
        match expr:
            case Immediate():
                suffix = "" if expr.type == "i1" else f" : {expr.type}"
                return self.constant(f"{literal(expr)}{suffix}")
            case Load():
                type = self.array_type(expr.array)
                op = "tensor.extract" if type.startswith("tensor") else "memref.load"
                indices = ", ".join(map(self.value, expr.args))
                return self.op(f"{op} {self.arrays[expr.array]}[{indices}] : {type}")
            case index.Sum():
                return self._sum(expr)
            case index.Division():
                op = "arith.divui" if expr.op == "div" else "arith.remui"
                number, divisor = self.value(expr.args[0]), self.value(expr.divisor)
                return self.op(f"{op} {number}, {divisor} : index")
            case index.Clamp():
                return self._clamp(expr)
        names = [self.value(arg) for arg in expr.args]
        return self.generic(expr, names, [arg.type for arg in expr.args], expr.type)

    def generic(self, expr: Expr, names: Sequence[str], types: Sequence[str], result: str) -> str:
        operands = ", ".join(names)
        if isinstance(expr, Compare):
            return self.op(f"{expr.op} {expr.predicate}, {operands} : {types[0]}")
        head = f'{expr.op} "{expr.callee}"' if isinstance(expr, Call) else f'"{expr.op}"'
        return self.op(f"{head}({operands}) : ({', '.join(types)}) -> {result}")

    def _sum(self, expr: Expr) -> str:
        parts, offset = index.terms(expr)
        if offset:  # Last, so that neighbouring accesses share the rest.
            rest = self.value(index.add(expr, -offset))
            return self.op(f"arith.addi {rest}, {self.value(offset)} : index")
        *others, (atom, factor) = parts.items()
        if not others:
            return self.op(f"arith.muli {self.value(atom)}, {self.value(factor)} : index")
        left, right = self.value(index.linear(others)), self.value(index.scale(atom, factor))
        return self.op(f"arith.addi {left}, {right} : index")

    def _clamp(self, expr: index.Clamp) -> str:
        name, type = self.value(expr.args[0]), expr.args[0].type
        if expr.op == "proven":
            mark = f"{{hlox.greatest = {expr.greatest}}}"
            return self.op(f"arith.index_castui {name} {mark} : {type} to index")
        if type != "index":
            name = self.op(f"arith.index_cast {name} : {type} to index")
        name = self.op(f"arith.maxsi {name}, {self.value(0)} : index")
        mark = " {hlox.within}" if expr.op == "within" else ""
        return self.op(f"arith.minsi {name}, {self.value(expr.greatest)}{mark} : index")
