"""exp and the functions built on it. All reduce x to n ln 2 + r, with |r| <= ln 2 / 2."""

from hlox_lowering.scalar.expr import Expr, compare, select
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.functions.coefficients import ERF, EXP, EXP2, EXPM1, SINH
from hlox_lowering.scalar.functions.toolkit import (
    LN2,
    Toolkit,
    absolute,
    at_least,
    at_most,
    copysign,
    pieces,
    power_of_two,
)

LOG2_E = float(1 / LN2)
#: The first piece is short, so that its product with any exponent is exact.
LN2_PIECES = {"f32": pieces(LN2, 15, 53), "f64": pieces(LN2, 42, 53)}
#: Past these, exp(x) is zero and exp(x) / 2 is infinite.
LOWEST = {"f32": -105, "f64": -746}
HIGHEST = {"f32": 90, "f64": 711}


def _reduce(kit: Toolkit, x: Expr, offset: int) -> tuple[Expr, Expr]:
    """r, and the bits of n + offset."""
    n, exponent = kit.nearest_integer(x, LOG2_E, offset)
    high, low = LN2_PIECES[x.type]
    return kit.mad(n, -low, kit.mad(n, -high, x)), exponent


def _exp_near_zero(kit: Toolkit, r: Expr) -> Expr:
    if r.type == "f32":
        return kit.horner(r, (1, 1, *EXP["f32"]))
    return kit.mad(r * r, kit.estrin(r, EXP["f64"]), r) + 1


def _exp_in_range(kit: Toolkit, x: Expr, offset: int = 0, *, may_underflow: bool = False) -> Expr:
    """exp(x) * 2^offset."""
    r, exponent = _reduce(kit, x, offset)
    return kit.scale(_exp_near_zero(kit, r), exponent, is_exact=not may_underflow)


def exp(kit: Toolkit, x: Expr) -> Expr:
    never_positive = x.op == "arith.negf" and x.args[0].op == "math.absf"
    capped = x if never_positive else at_most(x, HIGHEST[x.type])
    return _exp_in_range(kit, at_least(capped, LOWEST[x.type]), may_underflow=True)


def exp2(kit: Toolkit, x: Expr) -> Expr:
    clamped = at_least(at_most(x, HIGHEST[x.type] * LOG2_E), LOWEST[x.type] * LOG2_E)
    n, exponent = kit.nearest_integer(clamped, 1)
    r, (first, *rest) = clamped - n, EXP2[x.type]
    evaluate = kit.horner if x.type == "f32" else kit.estrin
    return kit.scale(kit.mad(r, kit.mad(r, evaluate(r, rest), first), 1), exponent)


def _expm1_near_zero(kit: Toolkit, r: Expr) -> Expr:
    return kit.mad(r * r, kit.estrin(r, EXPM1[r.type]), r)


def expm1(kit: Toolkit, x: Expr) -> Expr:
    # Half of the result is computed, as 2^n can overflow when the result does not.
    clamped = at_least(at_most(x, HIGHEST[x.type] - 1), -40)
    r, exponent = _reduce(kit, clamped, FORMATS[x.type].bias - 1)
    half_scale = power_of_two(exponent)
    half = kit.mad(half_scale, _expm1_near_zero(kit, r), half_scale - 0.5)
    return select(compare("olt", absolute(x), 2**-60), x, half + half)


def _rough_expm1(kit: Toolkit, x: Expr, factor: int) -> Expr:
    """expm1(factor * x), for a factor of 1 or 2. The error grows with n, so callers damp it."""
    n, exponent = kit.nearest_integer(x, factor * LOG2_E, FORMATS[x.type].bias)
    r = kit.mad(n, -float(LN2), x + x if factor == 2 else x)
    scale = power_of_two(exponent)
    return kit.mad(scale, _expm1_near_zero(kit, r), scale - 1)


def tanh(kit: Toolkit, x: Expr) -> Expr:
    e = _rough_expm1(kit, at_most(absolute(x), 20), 2)
    return copysign(e / (e + 2), x)


def erf(kit: Toolkit, x: Expr) -> Expr:
    a = at_least(-absolute(x), -4 if x.type == "f32" else -6)
    mirrored = [c * (-1) ** i for i, c in enumerate(ERF[x.type])]
    return copysign(_rough_expm1(kit, kit.mad(a, kit.horner(a, mirrored), a), 1), x)


def _half_exp(kit: Toolkit, x: Expr) -> Expr:
    return _exp_in_range(kit, at_most(absolute(x), HIGHEST[x.type]), offset=-1)


def cosh(kit: Toolkit, x: Expr) -> Expr:
    half = _half_exp(kit, x)
    return half + 0.25 / half


def sinh(kit: Toolkit, x: Expr) -> Expr:
    half, z = _half_exp(kit, x), x * x
    small = kit.mad(x * z, kit.horner(z, SINH[x.type]), x)
    return select(compare("olt", z, 1), small, copysign(half - 0.25 / half, x))
