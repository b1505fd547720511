"""log and the functions built on it. All write x as 2^k (1 + f), with 1 + f within √2 of 1."""

import math
from collections.abc import Sequence

from hlox_lowering.scalar.expr import Expr, bits_of, cast, compare, constant, rarely, select
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.functions.coefficients import LOG
from hlox_lowering.scalar.functions.toolkit import (
    LN2,
    Toolkit,
    absolute,
    copysign,
    narrow,
    pieces,
    sqrt,
    widen,
)
from hlox_lowering.scalar.values import as_bits, as_float

#: An exponent stays where it lies in the top 32 bits of a float, so it counts in these units.
EXPONENT_UNIT = {"f32": 2.0**-23, "f64": 2.0**-20}
_DENORMAL_SHIFT = 64


def _bits_of(value: float, type: str) -> int:
    return bits_of(constant(value, type))


def _normalizer(x: Expr) -> tuple[Expr, Expr]:
    """What to add to a float's bits to divide it by 2^k, and -k in exponent units."""
    format = FORMATS[x.type]
    step = (_bits_of(math.sqrt(2), x.type) - as_bits(x)) & -(2**format.mantissa_bits)
    top = step if x.type == "f32" else cast("arith.trunci", step >> 32, "i32")
    return step, cast("arith.sitofp", top, x.type)


def split(x: Expr) -> tuple[Expr, Expr]:
    """f, and -k in exponent units, for a positive normal x."""
    step, minus_k = _normalizer(x)
    return as_float(as_bits(x) + step) - 1, minus_k


def split_any(x: Expr) -> tuple[Expr, Expr]:
    """`split`, for denormals too."""
    tiny = compare("olt", x, 2.0 ** (1 - FORMATS[x.type].bias))
    f, minus_k = split(select(tiny, x * 2.0**_DENORMAL_SHIFT, x))
    return f, select(tiny, minus_k + _DENORMAL_SHIFT / EXPONENT_UNIT[x.type], minus_k)


def _correction(kit: Toolkit, f: Expr, series: Sequence[float]) -> tuple[Expr, Expr]:
    """Two factors of log(1 + f) - f."""
    s = f / (f + 2)
    z = s * s
    evaluate = kit.horner if f.type == "f32" else kit.estrin
    return -s, kit.mad(z, evaluate(z, [-c for c in series]), f)


def combine(kit: Toolkit, f: Expr, minus_k: Expr, series: Sequence[float] = ()) -> Expr:
    """k ln 2 + log(1 + f). The signs are arranged so that -0 stays -0."""
    near_one = kit.mad(*_correction(kit, f, series or LOG[f.type]), f)
    return kit.mad(minus_k, -float(LN2) * EXPONENT_UNIT[f.type], near_one)


def with_special_values(x: Expr, logarithm: Expr) -> Expr:
    """Completes a logarithm that is right for every finite positive x."""
    not_positive = select(compare("oeq", x, 0), constant(-math.inf, x.type), math.nan)
    positive = select(compare("olt", x, math.inf), logarithm, x)
    return select(compare("ole", x, 0), not_positive, positive)


def _outside(x: Expr, limit: float) -> Expr:
    """Whether x is anything but a positive normal number below the limit."""
    smallest = 2 ** FORMATS[x.type].mantissa_bits
    return compare("uge", as_bits(x) - smallest, _bits_of(limit, x.type) - smallest)


def _log_of_any(kit: Toolkit, x: Expr) -> Expr:
    return with_special_values(x, combine(kit, *split_any(x)))


def log(kit: Toolkit, x: Expr) -> Expr:
    return rarely(_outside(x, math.inf), _log_of_any(kit, x), combine(kit, *split(x)))


def _combine_in_base_two(kit: Toolkit, f: Expr, minus_k: Expr) -> Expr:
    high, low = pieces(1 / LN2, FORMATS[f.type].mantissa_bits + 1, 53)
    minus_s, rest = _correction(kit, f, LOG[f.type])
    near_one = kit.mad(f, high, kit.mad(minus_s * high, rest, f * low))
    return kit.mad(minus_k, -EXPONENT_UNIT[f.type], near_one)


def log2(kit: Toolkit, x: Expr) -> Expr:
    of_any = with_special_values(x, _combine_in_base_two(kit, *split_any(x)))
    return rarely(_outside(x, math.inf), of_any, _combine_in_base_two(kit, *split(x)))


def log1p(kit: Toolkit, x: Expr) -> Expr:
    u = x + 1
    step, minus_k = _normalizer(u)
    scale = as_float(step + _bits_of(1, x.type))
    # f comes from x itself, so the rounding of u does not reach it.
    usual = combine(kit, kit.mad(x, scale, -(1 - scale)), minus_k)
    return rarely(_outside(u, 2.0**100), _log_of_any(kit, u), usual)


# The inverse hyperbolic functions. For an f32, the textbook formulas are exact enough in f64.


def _short_log(kit: Toolkit, x: Expr) -> Expr:
    """The logarithm of a positive normal f64, as an f32."""
    return narrow(combine(kit, *split(x), LOG["f32"]), "f32")


def _odd_from(x: Expr, magnitude: Expr) -> Expr:
    """An odd function of an f32 that starts as x does."""
    return select(compare("oge", absolute(x), 2.0**-13), copysign(magnitude, x), x)


def _log1p_or_of_twice(kit: Toolkit, excess: Expr, a: Expr) -> Expr:
    """log(1 + excess), or log(2a) for an a so large that the excess may have overflowed."""
    is_huge = compare("ogt", a, 2.0**60)
    doubling = select(is_huge, constant(float(LN2), "f64"), 0)
    return log1p(kit, select(is_huge, a, excess)) + doubling


def asinh(kit: Toolkit, x: Expr) -> Expr:
    a = widen(absolute(x))
    root = sqrt(kit.mad(a, a, 1))
    if x.type == "f32":
        is_finite = compare("olt", absolute(x), math.inf)
        return _odd_from(x, select(is_finite, _short_log(kit, a + root), x))
    return copysign(_log1p_or_of_twice(kit, a + a * a / (root + 1), a), x)


def acosh(kit: Toolkit, x: Expr) -> Expr:
    a = widen(x)
    if x.type == "f32":
        result = select(
            compare("olt", x, math.inf), _short_log(kit, a + sqrt(kit.mad(a, a, -1))), x
        )
    else:
        t = a - 1
        result = _log1p_or_of_twice(kit, t + sqrt(kit.mad(t, t, t + t)), a)
    return select(compare("olt", x, 1), math.nan, result)


def atanh(kit: Toolkit, x: Expr) -> Expr:
    size, a = absolute(x), widen(absolute(x))
    outside = select(compare("oeq", size, 1), constant(math.inf, x.type), math.nan)
    is_inside = compare("olt", size, 1)
    if x.type == "f32":
        return _odd_from(x, select(is_inside, _short_log(kit, (1 + a) / (1 - a)) * 0.5, outside))
    # 2a / (1 - a), arranged so that a small a meets one rounding.
    excess = kit.mad(a + a, a / (1 - a), a + a)
    return copysign(select(is_inside, log1p(kit, excess) * 0.5, outside), x)
