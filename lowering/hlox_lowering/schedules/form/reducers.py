"""What a reducer allows: in which orders it may be applied, and from what start."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import (
    Compare,
    Expr,
    Immediate,
    apply,
    bit_width,
    compare,
    constant,
    post_order,
    select,
)
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.structured.program import ScalarFunction, scalar_arguments
from hlox_lowering.target import Target

_ROUNDING = ("arith.addf", "arith.subf", "arith.mulf", "arith.divf", "math.fma")
#: Those of the two elements that a reducer is tried on, unlike any of their values.
_POSITIONS = (10, 11)


@dataclass(frozen=True)
class Reducer:
    function: ScalarFunction
    #: Present if each result is a commutative op of its own, which allows any order.
    identities: tuple[Expr, ...] = ()
    #: Which result is a position, if the function picks the best element, as argmax does.
    position: int | None = None

    @property
    def is_reorderable(self) -> bool:
        return bool(self.identities) or self.position is not None

    @property
    def is_sum(self) -> bool:
        return bool(self.identities) and all(
            r.op.startswith("arith.add") for r in self.function.results
        )

    @property
    def rounds(self) -> bool:
        return any(x.op in _ROUNDING for x in post_order(self.function.results))

    @property
    def operations(self) -> int:
        return len(post_order(self.function.results)) - len(self.function.arguments)

    def legalized(self, target: Target) -> "Reducer":
        results = tuple(legalize(list(self.function.results), target))
        return replace(self, function=replace(self.function, results=results))

    def step(self, totals: Sequence[Expr], values: Sequence[Expr], target: Target) -> list[Expr]:
        """Takes in values that come after all that `totals` holds."""
        if target.has_fma and self.is_sum and all(value.op == "arith.mulf" for value in values):
            return [
                apply("math.fma", *v.args, total) for v, total in zip(values, totals, strict=True)
            ]
        return self.function(*totals, *values)

    def join(self, first: Sequence[Expr], second: Sequence[Expr]) -> list[Expr]:
        """Combines two partial results whose elements were interleaved."""
        if self.position is not None:
            in_order = compare("ule", first[self.position], second[self.position])
            pairs = list(zip(first, second, strict=True))
            first = [select(in_order, a, b) for a, b in pairs]
            second = [select(in_order, b, a) for a, b in pairs]
        return self.function(*first, *second)


def analyse_reducer(
    function: ScalarFunction, values: Sequence[Expr], loops: Sequence[Expr]
) -> Reducer:
    count = len(function.results)
    pairs = zip(function.results, function.arguments, function.arguments[count:], strict=False)
    identities = [
        _identity(r) if set(r.args) == {a, b} and len(r.args) == 2 else None for r, a, b in pairs
    ]
    if all(identities):
        return Reducer(function, tuple(filter(None, identities)))
    for position, value in enumerate(values if count == 2 and len(loops) == 1 else ()):
        is_counter = value.op == "arith.index_cast" and index.stride(value.args[0], loops[0]) == 1
        if is_counter and _picks_the_best(function, position):
            return Reducer(function, position=position)
    return Reducer(function)


def reducer_of(type: str, *ops: str) -> Reducer:
    """With a result for each of some commutative ops."""
    arguments = scalar_arguments([type] * 2 * len(ops))
    results = tuple(map(apply, ops, arguments, arguments[len(ops) :]))
    return analyse_reducer(ScalarFunction(arguments, results), (), ())


def _identity(result: Expr) -> Expr | None:
    top = 1 << bit_width(result.type) - 1
    identity = {
        "addf": -0.0, "mulf": 1, "maximumf": -math.inf, "minimumf": math.inf, "addi": 0, "muli": 1,
        "andi": -1, "ori": 0, "xori": 0, "maxsi": -top, "minsi": top - 1, "maxui": 0, "minui": -1,
    }.get(result.op.removeprefix("arith."))  # fmt: skip
    return None if identity is None else constant(identity, result.type)


def _picks_the_best(function: ScalarFunction, position: int) -> bool:
    """Whether the reducer keeps whichever pair is better by some order on the values.

    It may only compare and select, so a pair of values from each possible relation tells all.
    """

    def keeps_left(left: float, right: float) -> bool | None:
        first, second = [left, left], [right, right]
        first[position], second[position] = _POSITIONS
        results = _evaluate(function, first + second)
        if results is None or results[position] not in _POSITIONS:
            return None
        kept = left if results[position] == _POSITIONS[0] else right
        is_paired = results[1 - position] == kept or (
            kept != kept and results[1 - position] != results[1 - position]
        )
        return results[position] == _POSITIONS[0] if is_paired else None

    computed = post_order(function.results)
    positions = function.arguments[position::2]
    tests = (x for x in computed if isinstance(x, Compare) and x.op == "arith.cmpi")
    orders = {x.predicate[0] for x in tests if not set(x.args) <= set(positions)}
    if orders >= {"s", "u"}:  # Two values have a relation in each order, and those can differ.
        return False
    relations = [(0.0, 1.0), (1.0, 0.0), (1.0, 1.0)]
    if any(expr.op == "arith.cmpf" for expr in computed):
        relations += [(math.nan, 1.0), (1.0, math.nan), (math.nan, math.nan)]
    found = [keeps_left(*relation) for relation in relations]
    return None not in found and all(found[n] != found[n + 1] for n in range(0, len(found), 3))


_RELATIONS = {name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_LOGIC = {"arith.andi": operator.and_, "arith.ori": operator.or_, "arith.xori": operator.xor}


def _evaluate(function: ScalarFunction, arguments: Sequence[float]) -> list[float] | None:
    """The results, if the function does nothing but compare its arguments and select among them."""
    found: dict[Expr, Any] = dict(zip(function.arguments, arguments, strict=True))
    for expr in post_order(function.results, found.__contains__):
        args = [found[arg] for arg in expr.args]
        if isinstance(expr, Immediate) and expr.type == "i1":
            found[expr] = bool(expr.bits)
        elif expr.op in ("arith.bitcast", "arith.extf") and expr.is_float:
            found[expr] = args[0]
        elif expr.op == "arith.select":
            found[expr] = args[1] if args[0] else args[2]
        elif expr.op in _LOGIC and expr.type == "i1":
            found[expr] = _LOGIC[expr.op](*args)
        elif isinstance(expr, Compare) and (relation := _RELATIONS.get(expr.predicate[-2:])):
            if (args[0] in _POSITIONS) != (args[1] in _POSITIONS):
                return None  # A value against a position, which no few samples settle.
            is_unordered = any(arg != arg for arg in args)
            found[expr] = expr.predicate[0] == "u" if is_unordered else relation(*args)
        else:
            return None
    return [found[result] for result in function.results]
