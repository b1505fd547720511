"""A kernel as a value: equal work on other arrays, or in another program, has an equal key."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from typing import Any

from hlox_lowering.report import Sources
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr, post_order
from hlox_lowering.schedules.form.matrices import MatrixProblem
from hlox_lowering.schedules.form.phases import joined_sources
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.structured.program import MatrixRoutine

_PLAIN = (int, bool, float, str, type(None))


@dataclass(frozen=True)
class Kernel:
    work: Group | MatrixProblem = field(compare=False)
    #: All that its plan and its code depend on, apart from the options.
    key: Hashable
    #: What this use of it takes as arguments, and computes.
    arrays: tuple[Array, ...] = field(compare=False)
    sources: Sources = field(compare=False)

    @staticmethod
    def of(step: Group | MatrixRoutine) -> "Kernel":
        if isinstance(step, MatrixRoutine):
            problem = MatrixProblem.of(step)
            return Kernel(problem, problem, step.inputs + step.results, step.source)
        spelling = _Spelling()
        key = spelling.of(step), tuple(spelling.expressions)
        arrays = tuple(array for array in spelling.arrays if array not in step.private)
        return Kernel(step, key, arrays, joined_sources(*step.preludes, *step.phases))

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(repr(self.key).encode()).hexdigest()


class _Spelling:
    """Turns a value into plain tuples, with arrays and expressions numbered as they come."""

    def __init__(self) -> None:
        self.arrays: dict[Array, int] = {}
        self.expressions: list[Hashable] = []
        self._numbers: dict[Expr, int] = {}

    def of(self, value: Any) -> Hashable:
        kind: type = type(value)
        if kind in _PLAIN:
            return value
        if kind is tuple:
            return tuple(map(self.of, value))
        if isinstance(value, Expr):
            return "expression", self._number(value)
        if kind is Array:
            return self.arrays.setdefault(value, len(self.arrays)), value.type, value.dims
        return kind.__name__, *[self.of(getattr(value, name)) for name in _keyed_fields(kind)]

    def _number(self, root: Expr) -> int:
        numbers = self._numbers
        for x in () if root in numbers else post_order([root], numbers.__contains__):
            numbers[x] = len(numbers)
            own = x._fields and self.of(x._fields)
            self.expressions.append((x.op, x.type, own, *map(numbers.__getitem__, x.args)))
        return numbers[root]


@cache
def _keyed_fields(kind: type) -> list[str]:
    """All of a dataclass's, so that a new one cannot be forgotten. Sources change no code."""
    return [x.name for x in fields(kind) if x.name != "source"]
