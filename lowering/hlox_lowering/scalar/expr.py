"""Scalar expressions over MLIR's `arith` and `math` ops.

Equal expressions are one object, so sharing is found for free. An expression says nothing about
vectors: a schedule emits it at whatever width it chooses.
"""

import functools
import struct
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, ClassVar, Self, Union

from hlox_lowering.scalar.pool import current

Operand = Union["Expr", int, float]

_NO_VARS: "frozenset[Variable]" = frozenset()
_FLOAT_FORMATS = {"f32": ("f", "I"), "f64": ("d", "Q")}


def _operator(
    name: str, on_floats: str = "", *, reflected: bool = False
) -> Callable[["Expr", Operand], "Expr"]:
    op, float_op = f"arith.{name}", f"arith.{on_floats or name}"

    def method(self: "Expr", other: Operand) -> "Expr":
        operands = (other, self) if reflected else (self, other)
        return apply(float_op if self.is_float else op, *operands)

    return method


class Expr:
    """An op, its result type and its arguments. Integers are signless, as in MLIR.

    What needs more than that is a subclass, whose `__slots__` are its fields.
    """

    __slots__ = ("_fields", "args", "op", "serial", "type", "vars")
    op: str
    type: str
    args: "tuple[Expr, ...]"
    #: Its place in the order of creation, which orders the terms of a sum.
    serial: int
    #: The loop variables that it depends on.
    vars: "frozenset[Variable]"
    _fields: tuple[Hashable, ...]
    _field_names: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._field_names += cls.__slots__

    @classmethod
    def make(cls, op: str, type: str, args: "tuple[Expr, ...]" = (), *fields: Hashable) -> Self:
        """The one expression with these parts, exactly as given."""
        pool, key = current.expressions, (op, type, args, fields)
        expr = pool.get(key)
        if expr is None:
            expr = pool[key] = cls()
            expr.op, expr.type, expr.args, expr._fields = key
            expr.serial = len(pool)
            if fields:
                for name, value in zip(cls._field_names, fields, strict=True):
                    setattr(expr, name, value)
            expr.vars = expr._find_vars()
        return expr

    def _find_vars(self) -> "frozenset[Variable]":
        found = _NO_VARS
        for arg in self.args:
            if not found:
                found = arg.vars
            elif arg.vars is not found and not arg.vars <= found:
                found = found | arg.vars
        return found

    def with_args(self, args: "Sequence[Expr]") -> "Expr":
        """The same op on other arguments, simplified where that has become possible."""
        if self.op == "arith.select":
            return select(*args)
        if self.op == "arith.index_cast" and args[0].is_constant:
            return constant(value_of(args[0]), self.type)
        return self.make(self.op, self.type, tuple(args), *self._fields)

    @property
    def is_float(self) -> bool:
        return self.type[0] != "i"

    @property
    def is_constant(self) -> bool:
        return self.op == "constant"

    __add__, __radd__ = _operator("addi", "addf"), _operator("addi", "addf", reflected=True)
    __sub__, __rsub__ = _operator("subi", "subf"), _operator("subi", "subf", reflected=True)
    __mul__, __rmul__ = _operator("muli", "mulf"), _operator("muli", "mulf", reflected=True)
    __truediv__, __rtruediv__ = _operator("divf"), _operator("divf", reflected=True)
    __and__, __or__, __xor__ = _operator("andi"), _operator("ori"), _operator("xori")
    #: The right shift is a logical one.
    __lshift__, __rshift__ = _operator("shli"), _operator("shrui")

    def __neg__(self) -> "Expr":
        return apply("arith.negf", self) if self.is_float else 0 - self

    def __invert__(self) -> "Expr":
        return self ^ -1

    def __repr__(self) -> str:
        return f"<{' '.join(map(str, (self.op, *self._fields)))} : {self.type}>"


class Immediate(Expr):
    """A constant."""

    __slots__ = ("bits",)
    #: Its bit pattern, unsigned.
    bits: int


class Variable(Expr):
    """A loop variable, in [0, extent)."""

    __slots__ = ("name", "extent")  # noqa: RUF023
    name: str
    extent: int

    def _find_vars(self) -> "frozenset[Variable]":
        return frozenset((self,))


class Compare(Expr):
    __slots__ = ("predicate",)
    predicate: str

    def with_args(self, args: Sequence[Expr]) -> Expr:
        if self.op == "arith.cmpi" and self.predicate == "ult" and all(x.is_constant for x in args):
            return from_bits(bits_of(args[0]) < bits_of(args[1]), "i1")  # A test of an index.
        return super().with_args(args)


class Call(Expr):
    """A call of the C library (the op "libm") or of LLVM ("llvm.call_intrinsic")."""

    __slots__ = ("callee",)
    callee: str


@functools.cache
def bit_width(type: str) -> int:
    return {"index": 64, "bf16": 16}.get(type) or int(type[1:].partition("E")[0])


def from_bits(bits: int, type: str) -> Expr:
    """The constant with this bit pattern."""
    return Immediate.make("constant", type, (), bits & ((1 << bit_width(type)) - 1))


def bits_of(expr: Expr) -> int:
    """The bit pattern of a constant, unsigned."""
    assert isinstance(expr, Immediate)
    return expr.bits


def constant(value: float, type: str) -> Expr:
    """An integer constant, which wraps, or the nearest f32 or f64."""
    if type not in _FLOAT_FORMATS:
        return from_bits(int(value), type)
    real, bits = _FLOAT_FORMATS[type]
    return from_bits(struct.unpack(bits, struct.pack(real, value))[0], type)


def value_of(expr: Expr) -> Any:
    """The value of a constant: a float, or a signed integer (but 0 or 1 for i1)."""
    if expr.type in _FLOAT_FORMATS:
        real, bits = _FLOAT_FORMATS[expr.type]
        return struct.unpack(real, struct.pack(bits, bits_of(expr)))[0]
    width, pattern = bit_width(expr.type), bits_of(expr)
    return pattern - (pattern >> (width - 1) << width) if width > 1 else pattern


def _same_type(operands: Sequence[Operand]) -> tuple[Expr, ...]:
    for typed in operands:
        if isinstance(typed, Expr):
            return tuple([x if isinstance(x, Expr) else constant(x, typed.type) for x in operands])
    raise TypeError("an operand must be an expression")


def apply(op: str, *operands: Operand) -> Expr:
    """An op whose operands and result have one type, such as `arith.maxsi` or `math.fma`."""
    args = _same_type(operands)
    return Expr.make(op, args[0].type, args)


def compare(predicate: str, left: Operand, right: Operand) -> Expr:
    """`arith.cmpf` or `arith.cmpi`, with one of its predicates, such as "olt" or "uge"."""
    args = _same_type((left, right))
    if predicate == "eq" and args[0].is_constant and args[1].is_constant:
        return from_bits(args[0] is args[1], "i1")
    return Compare.make("arith.cmpf" if args[0].is_float else "arith.cmpi", "i1", args, predicate)


def select(condition: Expr, if_true: Operand, if_false: Operand) -> Expr:
    args = _same_type((if_true, if_false))
    if args[0] is args[1]:
        return args[0]
    if isinstance(condition, Immediate):
        return args[0] if condition.bits else args[1]
    return Expr.make("arith.select", args[0].type, (condition, *args))


def cast(op: str, value: Expr, type: str) -> Expr:
    """A conversion such as `arith.extf`, `arith.trunci` or `arith.bitcast`."""
    if value.type == type:
        return value
    if op == "arith.bitcast" and value.op == op:
        return cast(op, value.args[0], type)
    if op == "arith.bitcast" and value.is_constant:
        return from_bits(bits_of(value), type)
    return Expr.make(op, type, (value,))


def libm(name: str, *args: Expr) -> Expr:
    """A call to the C library, lane by lane."""
    return Call.make("libm", args[0].type, args, name)


def intrinsic(name: str, type: str, *args: Expr) -> Expr:
    return Call.make("llvm.call_intrinsic", type, args, name)


def rarely(condition: Expr, slow: Expr, fast: Expr, *shared: Expr) -> Expr:
    """A select that computes `slow` behind a branch, only when some lane needs it.

    The `shared` parts of `slow` are computed before the branch, for their other users.
    """
    return Expr.make("rarely", fast.type, (condition, slow, fast, *shared))


def post_order(roots: Iterable[Expr], stop: Callable[[Expr], bool] | None = None) -> list[Expr]:
    """Every expression under `roots`, arguments first, leaving out those that `stop` accepts."""
    found: list[Expr] = []
    seen: set[Expr] = set()
    stack: list[Any] = []
    args = iter(roots)
    while True:
        for expr in args:
            if expr not in seen:
                seen.add(expr)
                if stop and stop(expr):
                    continue
                if expr.args:
                    stack += args, expr
                    args = iter(expr.args)
                    break
                found.append(expr)
        else:
            if not stack:
                return found
            found.append(stack.pop())
            args = stack.pop()
