"""Index arithmetic, loads, and the rewriting of expressions.

An index is kept as a sum of multiples of atoms: loop variables, quotients, remainders and clamped
run-time values. Every atom has known bounds, which is what lets chains of reshapes cancel and lets
a schedule read strides off an access.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeGuard, TypeVar

from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import (
    Compare,
    Expr,
    Variable,
    bit_width,
    constant,
    post_order,
    value_of,
)
from hlox_lowering.scalar.pool import memoized

Index = Expr | int
Terms = dict[Expr, int]
#: Rewriting an index leaves a load a load.
Kept = TypeVar("Kept", Load, Expr)


class Sum(Expr):
    """Each argument times its factor, plus an offset."""

    __slots__ = ("factors", "offset")
    factors: tuple[int, ...]
    offset: int

    def with_args(self, args: Sequence[Expr]) -> Expr:
        return _linear(tuple(zip(args, self.factors, strict=True)), self.offset)


class Division(Expr):
    """The quotient (the op "div") or the remainder ("mod") of an index that is not negative."""

    __slots__ = ("divisor",)
    divisor: int

    def with_args(self, args: Sequence[Expr]) -> Expr:
        return divide(args[0], self.divisor)[self.op == "mod"]


class Clamp(Expr):
    """A value in [0, greatest]: see `clamp`, `within` and `proven`, which are the three ops."""

    __slots__ = ("greatest",)
    greatest: int

    def with_args(self, args: Sequence[Expr]) -> Expr:
        return clamp(args[0], self.greatest, self.op)


def as_index(value: Index) -> Expr:
    return value if isinstance(value, Expr) else _constant_index(value)


@memoized
def _constant_index(value: int) -> Expr:
    return constant(value, "index")


def as_integer(index: Expr, type: str = "i64") -> Expr:
    if index.is_constant:
        return constant(value_of(index), type)
    return Expr.make("arith.index_cast", type, (index,))


def variable(name: str, size: int) -> Expr:
    """A loop variable in [0, size). With a single value it is just zero."""
    return Variable.make("var", "index", (), name, size) if size != 1 else as_index(0)


def name_of(var: Expr) -> str:
    assert isinstance(var, Variable)
    return var.name


def loop_variables(sizes: Iterable[int]) -> tuple[Expr, ...]:
    return tuple(variable(f"d{axis}", size) for axis, size in enumerate(sizes))


def extent(var: Expr) -> int:
    return var.extent if isinstance(var, Variable) else 1


def volume(variables: Iterable[Expr]) -> int:
    return math.prod(map(extent, variables))


@memoized
def terms(index: Index) -> tuple[Terms, int]:
    """The coefficient of each atom, and the constant offset."""
    if isinstance(index, int):
        return {}, index
    if isinstance(index, Sum):
        return dict(zip(index.args, index.factors, strict=True)), index.offset
    return ({}, value_of(index)) if index.is_constant else ({index: 1}, 0)


@memoized
def bounds(index: Expr) -> tuple[int, int]:
    """The least and the greatest value."""
    match index:
        case Variable():
            return 0, index.extent - 1
        case Division(op="div"):
            low, high = bounds(index.args[0])
            return low // index.divisor, high // index.divisor
        case Division():
            return 0, index.divisor - 1
        case Clamp():
            return 0, index.greatest
    return _sum_bounds(*terms(index))


def _sum_bounds(parts: Terms, offset: int) -> tuple[int, int]:
    low = high = offset
    for atom, factor in parts.items():
        least, greatest = bounds(atom)
        low += factor * (least if factor > 0 else greatest)
        high += factor * (greatest if factor > 0 else least)
    return low, high


def linear(pairs: Iterable[tuple[Index, int]], offset: int = 0) -> Expr:
    """The sum of `index * factor` over the pairs, plus `offset`."""
    return _linear(tuple(pairs), offset)


@memoized
def _linear(pairs: tuple[tuple[Index, int], ...], offset: int) -> Expr:
    total: Terms = {}
    for index, factor in pairs:
        parts, shift = terms(index)
        offset += shift * factor
        for atom, coefficient in parts.items():
            total[atom] = total.get(atom, 0) + coefficient * factor
    if 0 in total.values():
        total = {atom: factor for atom, factor in total.items() if factor}
    for atom, factor in total.items():
        if _is_remainder(atom) and (joined := _join_digits(atom, total)):
            rest = [pair for pair in total.items() if pair[0] not in (atom, joined[0])]
            return linear([*rest, (joined[1], factor)], offset)
    if not total:
        return as_index(offset)
    atoms = list(total)
    if len(atoms) > 1:
        atoms.sort(key=lambda atom: (-abs(total[atom]), atom.serial))
    factors = tuple(map(total.__getitem__, atoms))
    if factors == (1,) and not offset:
        return atoms[0]
    return Sum.make("sum", "index", tuple(atoms), factors, offset)


def _is_remainder(index: Expr) -> TypeGuard[Division]:
    return index.op == "mod"


def _join_digits(low: Division, total: Terms) -> tuple[Expr, Expr] | None:
    """Finds the term that is the next digit above `low`, and what the two make together."""
    number, base = low.args[0], low.divisor
    quotient = div(number, base)
    for atom, factor in total.items():
        if factor == total[low] * base:
            if atom is quotient:
                return atom, number
            if _is_remainder(atom) and atom.args[0] is quotient:
                return atom, mod(number, base * atom.divisor)
    return None


def add(*indices: Index) -> Expr:
    return _linear(tuple([(index, 1) for index in indices]), 0)


def scale(index: Index, factor: int, plus: Index = 0) -> Expr:
    return _linear(((index, factor), (plus, 1)), 0)


@memoized
def divide(index: Expr, base: int) -> tuple[Expr, Expr]:
    """The quotient and remainder, with as little left to compute as the bounds allow."""
    parts, offset = terms(index)
    rest = {atom: factor for atom, factor in parts.items() if factor % base}
    low, high = _sum_bounds(rest, offset)
    carry = low // base
    offset -= carry * base
    whole = linear(((a, f // base) for a, f in parts.items() if a not in rest), carry)
    if high - carry * base < base:
        return whole, linear(rest.items(), offset)
    for step in sorted({math.gcd(factor, base) for factor in rest.values()} - {1}, reverse=True):
        small = linear(((a, f) for a, f in rest.items() if f % step), offset % step)
        least, greatest = bounds(small)
        if least >= 0 and greatest < step:
            large = linear(
                ((a, f // step) for a, f in rest.items() if not f % step), offset // step
            )
            quotient, remainder = divide(large, base // step)
            return add(whole, quotient), scale(remainder, step, small)
    number = linear(rest.items(), offset)
    if _is_remainder(number) and number.divisor % base == 0:
        quotient, remainder = divide(number.args[0], base)
        return add(whole, mod(quotient, number.divisor // base)), remainder
    if isinstance(number, Division) and number.op == "div":
        quotient = div(number.args[0], number.divisor * base)
    else:
        quotient = Division.make("div", "index", (number,), base)
    return add(whole, quotient), Division.make("mod", "index", (number,), base)


def div(index: Expr, base: int) -> Expr:
    return divide(index, base)[0]


def mod(index: Expr, base: int) -> Expr:
    return divide(index, base)[1]


def clamp(value: Expr, greatest: int, op: str = "clamp") -> Expr:
    """An index, or a signed integer of any width, brought into [0, greatest]."""
    if value.is_constant or not greatest:
        return as_index(min(max(value_of(value), 0), greatest) if greatest else 0)
    if value.type == "index":
        low, high = bounds(value)
        if low >= 0 and high <= greatest:
            return value
    elif value.op == "arith.extsi" and value.args[0].type == "i32" and greatest < 2**31:
        value = value.args[0]
    if op == "proven" and value.vars and any(x.op == "within" for x in post_order([value])):
        op = "clamp"  # A masked load gives zeros, of which the proof knows nothing.
    return Clamp.make(op, "index", (value,), greatest)


def within(index: Expr, size: int) -> Expr:
    """An index that may leave [0, size), on the promise that what it then loads is discarded."""
    return clamp(index, size - 1, "within")


def proven(integer: Expr, greatest: int) -> Expr:
    """An integer that is known to lie in [0, greatest], as an index."""
    return clamp(integer, greatest, "proven")


@memoized
def row_major_strides(dims: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(dims[axis + 1 :]) for axis in range(len(dims)))


def flatten(indices: Sequence[Index], dims: Sequence[int]) -> Expr:
    return linear(zip(indices, row_major_strides(tuple(dims)), strict=True))


def unflatten(index: Expr, dims: Sequence[int]) -> tuple[Expr, ...]:
    digits = []
    for size in reversed(dims[1:]):
        index, digit = divide(index, size)
        digits.append(digit)
    if dims:
        digits.append(index if dims[0] > 1 else as_index(0))
    return tuple(reversed(digits))


def walk(loops: Sequence[Expr]) -> Expr:
    """The index that counts the points of these loops."""
    return flatten(loops, [*map(extent, loops)])


def digits_for(index: Expr, loops: Sequence[Expr]) -> tuple[Expr, ...]:
    """The value of each loop at the point that `walk` gives this number."""
    return unflatten(index, [*map(extent, loops)])


@memoized
def stride(index: Expr, var: Expr) -> int | None:
    """How far `index` moves with each step of `var`, or None where that is not constant."""
    if var not in index.vars:
        return 0
    parts = terms(index)[0]
    return None if any(a is not var and var in a.vars for a in parts) else parts[var]


def loads(roots: Iterable[Expr]) -> list[Load]:
    return list(_loads(tuple(roots)))


@memoized
def _loads(roots: tuple[Expr, ...]) -> list[Load]:
    return [expr for expr in post_order(roots) if isinstance(expr, Load)]


def rebuild(expr: Expr, args: Sequence[Expr]) -> Expr:
    return expr if tuple(args) == expr.args else _rebuilt(expr, args)


def _rebuilt(expr: Expr, args: Sequence[Expr]) -> Expr:
    if isinstance(expr, Compare) and expr.predicate == "ult" and args[1].is_constant:
        return _known_range_test(*args) or expr.with_args(args)
    return expr.with_args(args)


def _known_range_test(integer: Expr, limit: Expr) -> Expr | None:
    """Whether an index is in [0, limit), if its bounds settle that."""
    if integer.op != "arith.index_cast" or integer.args[0].type != "index":
        return None
    (low, high), size = bounds(integer.args[0]), value_of(limit)
    if size < 0 or max(-low, high) >= 1 << bit_width(integer.type) - 1:
        return None
    is_inside, is_outside = low >= 0 and high < size, high < 0 or low >= size
    return constant(is_inside, "i1") if is_inside or is_outside else None


def rewrite(roots: Iterable[Expr], rule: Callable[[Expr], Expr]) -> list[Expr]:
    """Rebuilds the expressions from the leaves up, replacing each one by `rule(expr)`."""
    roots = list(roots)
    new: dict[Expr, Expr] = {}
    for expr in post_order(roots):
        args = tuple(map(new.__getitem__, expr.args))
        built = expr if args == expr.args else _rebuilt(expr, args)
        new[expr] = built if built in args else rule(built)  # The rule has seen the arguments.
    return [new[root] for root in roots]


def rewrite_loads(roots: Iterable[Expr], rule: Callable[[Load], Expr]) -> list[Expr]:
    return rewrite(roots, lambda expr: rule(expr) if isinstance(expr, Load) else expr)


def substitute(roots: Iterable[Kept], replacements: Mapping[Any, Expr]) -> list[Kept]:
    """Replaces the given expressions, all at once."""
    roots = list(roots)
    new: dict[Expr, Any] = dict(replacements)
    is_settled: Callable[[Expr], bool] = replacements.__contains__
    if all(key.op == "var" for key in replacements):
        moving = {var for var, value in replacements.items() if value is not var}

        def is_settled(expr: Expr) -> bool:
            return moving.isdisjoint(expr.vars) or expr in moving

    for expr in post_order(roots, is_settled):
        args = tuple(map(new.get, expr.args, expr.args))
        new[expr] = expr if args == expr.args else _rebuilt(expr, args)
    return list(map(new.get, roots, roots))
