"""Replaces the ops that the machine lacks, or that LLVM does slowly, with ones that it has."""

import math
from collections.abc import Callable
from functools import partial

from hlox_lowering.scalar import narrow_floats
from hlox_lowering.scalar.branches import with_branches
from hlox_lowering.scalar.expr import (
    Expr,
    apply,
    bit_width,
    bits_of,
    cast,
    compare,
    select,
    value_of,
)
from hlox_lowering.scalar.functions import exact, exponential, logarithm, power, trigonometric
from hlox_lowering.scalar.functions.toolkit import Toolkit
from hlox_lowering.scalar.index import rewrite
from hlox_lowering.scalar.promotion import promoted_conversion
from hlox_lowering.scalar.values import as_bits, as_float
from hlox_lowering.target import Target

_FUNCTIONS: dict[str, Callable[..., Expr]] = {
    "math.exp": exponential.exp,
    "math.exp2": exponential.exp2,
    "math.expm1": exponential.expm1,
    "math.sinh": exponential.sinh,
    "math.cosh": exponential.cosh,
    "math.tanh": exponential.tanh,
    "math.erf": exponential.erf,
    "math.log": logarithm.log,
    "math.log2": logarithm.log2,
    "math.log1p": logarithm.log1p,
    "math.asinh": logarithm.asinh,
    "math.acosh": logarithm.acosh,
    "math.atanh": logarithm.atanh,
    "math.powf": power.power,
    "math.cbrt": power.cbrt,
    "math.rsqrt": power.rsqrt,
    "math.sin": partial(trigonometric.sinusoid, name="sin"),
    "math.cos": partial(trigonometric.sinusoid, name="cos"),
    "reduced.sin": partial(trigonometric.reduced_sinusoid, name="sin"),
    "reduced.cos": partial(trigonometric.reduced_sinusoid, name="cos"),
    "math.tan": trigonometric.tan,
    "math.asin": trigonometric.asin,
    "math.acos": trigonometric.acos,
    "math.atan": trigonometric.atan,
    "math.atan2": trigonometric.atan2,
    "arith.remf": exact.remainder,
}
_ROUNDINGS = {
    "math.floor": exact.floor,
    "math.ceil": exact.ceil,
    "math.trunc": exact.trunc,
    "math.round": exact.round_away,
    "math.roundeven": exact.round_even,
}


def legalize(roots: list[Expr], target: Target) -> list[Expr]:
    roots = trigonometric.with_shared_reductions(with_branches(roots))
    roots = rewrite(roots, partial(_legalize, Toolkit(target)))
    # Last, since other functions are made of these.
    return roots if target.has_rounding else rewrite(roots, _without_rounding_instruction)


def _without_rounding_instruction(expr: Expr) -> Expr:
    return _ROUNDINGS[expr.op](*expr.args) if expr.op in _ROUNDINGS else expr


def _legalize(kit: Toolkit, expr: Expr) -> Expr:
    if expr.op in _FUNCTIONS:
        return _FUNCTIONS[expr.op](kit, *expr.args)
    match expr.op:
        case "arith.extf" | "arith.bitcast":
            return _narrow_conversion(expr, kit.target)
        case "arith.maximumf" | "arith.minimumf" if kit.target.triple.startswith("x86"):
            return _extremum(*expr.args, largest=expr.op == "arith.maximumf")
        case "arith.divsi" | "arith.divui" | "arith.remsi" | "arith.remui":
            return _integer_division(expr)
        case "math.fma" if not kit.target.has_fma:
            return exact.fma(*expr.args)
        case "arith.sitofp" | "arith.uitofp":
            return promoted_conversion(expr)
        case "arith.ori":
            return _rotation(*expr.args) or _rotation(*reversed(expr.args)) or expr
    return expr


def _narrow_conversion(expr: Expr, target: Target) -> Expr:
    """A narrow float is made by a bitcast or truncf and used by a bitcast or extf: do both."""
    narrow = expr.args[0]
    if not narrow.is_float or bit_width(narrow.type) >= 32:
        return expr
    origin = as_bits(narrow) if narrow.is_constant else narrow.args[0]
    if narrow.type == "f16" and target.has_f16_conversion and origin.type != "f64":
        return expr
    if expr.op == "arith.bitcast":
        return narrow_floats.encode(origin, narrow.type)
    to_f32 = narrow_floats.round_to if origin.is_float else narrow_floats.decode
    return cast("arith.extf", to_f32(origin, narrow.type), expr.type)


def _extremum(a: Expr, b: Expr, *, largest: bool) -> Expr:
    """From x86's max and min, which give their second operand on a tie or a NaN."""
    beats = "gt" if largest else "lt"

    def better(x: Expr, y: Expr) -> Expr:
        return select(compare("o" + beats, x, y), x, y)

    if a.is_constant:
        a, b = b, a
    if b.is_constant and not math.isnan(bound := value_of(b)):
        wins_ties = bound == 0 and (math.copysign(1, bound) > 0) == largest
        return select(compare("u" + beats, a, b), a, b) if wins_ties else better(b, a)
    # The two orders differ only for zeros, whose signs then combine.
    one, other = as_bits(better(a, b)), as_bits(better(b, a))
    return select(compare("uno", a, b), a + b, as_float(one & other if largest else one | other))


def _integer_division(expr: Expr) -> Expr:
    """Vectors cannot divide integers, but a float of twice the width gives the exact quotient."""
    x, y = expr.args
    if y.is_constant or bit_width(x.type) > 32:
        return expr
    sign, real = expr.op[-2:], "f64" if x.type == "i32" else "f32"
    ratio = cast(f"arith.{sign}tofp", x, real) / cast(f"arith.{sign}tofp", y, real)
    quotient = cast(f"arith.fpto{sign}", ratio, x.type)
    return quotient if expr.op.startswith("arith.div") else x - quotient * y


def _unguarded(shift: Expr) -> Expr:
    """The shift inside the select that makes an oversized count give zero."""
    if shift.op == "arith.select" and len(shift.args[1].args) == 2:
        inner, count = shift.args[1], shift.args[1].args[1]
        if not count.is_float and shift is select(
            compare("ult", count, bit_width(shift.type)), inner, 0
        ):
            return inner
    return shift


def _rotation(high: Expr, low: Expr) -> Expr | None:
    """x << n | x >> (width - n), as one instruction."""
    left, right = _unguarded(high), _unguarded(low)
    if (left.op, right.op) != ("arith.shli", "arith.shrui") or left.args[0] is not right.args[0]:
        return None
    (x, n), m, width = left.args, right.args[1], bit_width(left.type)
    rotated = apply("llvm.intr.fshl", x, x, n)
    if n.is_constant and m.is_constant:
        return rotated if bits_of(n) + bits_of(m) == width else None
    if m is width - n or n is width - m:
        return select(compare("ule", n, width), rotated, 0)
    return None
