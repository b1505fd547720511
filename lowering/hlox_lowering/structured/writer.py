"""Writing MLIR text: names, regions, and scalar expressions."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from hlox_dialect.mlir_text.printer import quoted as quoted
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Call, Compare, Expr, Immediate, bits_of, value_of


def shaped(kind: str, dims: Iterable[int], type: str) -> str:
    return f"{kind}<{''.join(f'{size}x' for size in dims)}{type}>"


def memref_type(array: Array) -> str:
    return shaped("memref", array.dims, array.type)


def literal(constant: Expr) -> str:
    """Floats are written as bits, which is exact for every value."""
    if constant.type == "i1":
        return "true" if bits_of(constant) else "false"
    return f"0x{bits_of(constant):X}" if constant.is_float else str(value_of(constant))


class Writer:
    """The body of one function. Each expression is written once in a scope."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.arrays: dict[Array, str] = {}
        self.values: dict[Expr, str] = {}
        self._numbers = itertools.count()

    def fresh(self) -> str:
        return f"%v{next(self._numbers)}"

    def line(self, text: str) -> None:
        self.lines.append(text)

    def op(self, text: str) -> str:
        name = self.fresh()
        self.lines.append(f"{name} = {text}")
        return name

    def constant(self, text: str) -> str:
        return self.op(f"arith.constant {text}")

    def results(self, count: int) -> tuple[list[str], str]:
        """Names for an op's results, and the text that assigns them."""
        names = [self.fresh() for _ in range(count)]
        return names, f"{', '.join(names)} = " if names else ""

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forgets, at its end, the values written inside: they are out of reach or stale."""
        known = len(self.values)
        yield
        while len(self.values) > known:
            self.values.popitem()

    @contextmanager
    def region(self, head: str, tail: str = "") -> Iterator[None]:
        self.line(head + " {")
        with self.scope():
            yield
        self.line("} " + tail)

    def terminator(self, op: str, names: Sequence[str], types: Sequence[str]) -> None:
        self.line(f"{op} {', '.join(names)} : {', '.join(types)}" if names else op)

    def value(self, root: index.Index) -> str:
        """Writes whatever the expression still needs, and gives its name."""
        root = index.as_index(root)
        if name := self.values.get(root):
            return name
        values, stack = self.values, [root]
        while stack:
            expr = stack[-1]
            if expr in values:
                stack.pop()
            elif waiting := [arg for arg in self.needs(expr) if arg not in values]:
                stack.extend(reversed(waiting))
            else:
                values[expr] = self.write(stack.pop())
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
