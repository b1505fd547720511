"""Stores that choose between a new value and the one that is already there."""

from dataclasses import replace

from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, bit_width, cast, constant, intrinsic
from hlox_lowering.schedules.form.phases import Phase

#: A smaller array may live in registers, where a choice costs less than a branch.
_SMALLEST_GUARDED_BYTES = 1025
#: Fewer stores than this take less time than a mispredicted branch.
_FEWEST_GUARDED_POINTS = 8


def without_guard(phase: Phase) -> tuple[Expr, Phase]:
    """The condition on which a map changes anything at all, and the map for when it holds."""
    guard = constant(1, "i1")
    if not phase.is_map or phase.points < _FEWEST_GUARDED_POINTS:
        return guard, phase
    if any(place.array.nbytes < _SMALLEST_GUARDED_BYTES for place in phase.places):
        return guard, phase
    while True:
        pairs = [
            pair for part in phase.parts for pair in zip(part.places, part.values, strict=True)
        ]
        choices = [_choice(*pair) for pair in pairs]
        condition = choices[0][0]
        if not condition or any(other is not condition for other, _ in choices):
            return guard, phase
        if not condition.vars.isdisjoint(phase.variables):
            return guard, phase
        new = (value for _, value in choices)
        parts = [replace(p, values=tuple(next(new) for _ in p.values)) for p in phase.parts]
        guard, phase = guard & condition, replace(phase, parts=tuple(parts))


def _choice(place: Load, value: Expr) -> tuple[Expr | None, Expr]:
    """When the value is not just the old one, and what it is then."""
    if value.op != "arith.select" or place not in value.args[1:]:
        return None, value
    condition, if_true, if_false = value.args
    return (condition, if_true) if if_false is place else (~condition, if_false)


def as_whole_store(place: Load, value: Expr) -> Expr:
    """Keeps LLVM from making a masked store of a choice, which takes AMD's cores a dozen cycles."""
    if bit_width(value.type) < 32 or not _choice(place, value)[0]:
        return value
    type = f"f{bit_width(value.type)}"
    fenced = intrinsic("llvm.arithmetic.fence", type, cast("arith.bitcast", value, type))
    return cast("arith.bitcast", fenced, value.type)
