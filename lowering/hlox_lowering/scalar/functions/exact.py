"""The functions that have one right answer, where the machine has no instruction for them."""

import math

from hlox_lowering.scalar.expr import Expr, apply, cast, compare, libm, rarely, select
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.functions.toolkit import (
    Toolkit,
    absolute,
    copysign,
    halves,
    narrow,
    two_sum,
    widen,
)
from hlox_lowering.scalar.values import as_bits, as_float

#: Between 1 / this and this, an f64 product and its rounding error neither overflow nor underflow.
_SAFE_PRODUCT = 2.0**900


def round_even(x: Expr) -> Expr:
    a, whole = absolute(x), 2.0 ** FORMATS[x.type].mantissa_bits
    return select(compare("olt", a, whole), copysign(a + whole - whole, x), x)


def floor(x: Expr) -> Expr:
    nearest = round_even(x)
    return select(compare("ogt", nearest, x), nearest - 1, nearest)


def ceil(x: Expr) -> Expr:
    return -floor(-x)


def trunc(x: Expr) -> Expr:
    return copysign(floor(absolute(x)), x)


def round_away(x: Expr) -> Expr:
    almost_half = 0.5 - 2.0 ** -(FORMATS[x.type].mantissa_bits + 2)
    return copysign(floor(absolute(x) + almost_half), x)


def _is_finite_nonzero(x: Expr) -> Expr:
    return compare("one", x, 0) & compare("olt", absolute(x), math.inf)


def _sum_to_odd(a: Expr, b: Expr) -> Expr:
    """An inexact sum goes to the neighbour with its last bit set, which never looks like a tie."""
    total, error = two_sum(a, b)
    is_too_large = compare("slt", as_bits(total) ^ as_bits(error), 0)
    odd = (as_bits(total) - cast("arith.extui", is_too_large, "i64")) | 1
    return select(_is_finite_nonzero(error), as_float(odd), total)


def fma_to_odd(a: Expr, b: Expr, c: Expr) -> Expr:
    """a * b + c of f32s, as an f64 that rounds to any narrower type as the exact value would."""
    return _sum_to_odd(widen(a) * widen(b), widen(c))


def fma(a: Expr, b: Expr, c: Expr) -> Expr:
    """By Boldo and Melquiond's method of rounding to odd on the way."""
    if a.type == "f32":
        return narrow(fma_to_odd(a, b, c), "f32")
    product, (a1, a2), (b1, b2) = a * b, _rounded_halves(a), _rounded_halves(b)
    total, error = two_sum(product, c)
    rest = _sum_to_odd(error, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2)
    usual = select(compare("oeq", rest, 0), total, total + rest)
    is_tiny = compare("olt", absolute(product), 1 / _SAFE_PRODUCT)
    underflows = is_tiny & compare("one", a, 0) & compare("one", b, 0)
    largest = absolute(a) + absolute(b) + absolute(c) + absolute(product)
    return rarely(underflows | compare("ugt", largest, _SAFE_PRODUCT), libm("fma", a, b, c), usual)


def _rounded_halves(x: Expr) -> tuple[Expr, Expr]:
    """Veltkamp's parts of an f64. Each has 26 bits, so that all their products are exact."""
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    return high, x - high


def remainder(kit: Toolkit, x: Expr, y: Expr) -> Expr:
    """C's fmod."""
    return copysign(_positive_remainder(kit, absolute(x), absolute(y)), x)


def _positive_remainder(kit: Toolkit, a: Expr, b: Expr) -> Expr:
    """One step of division is exact, as long as the quotient is a short enough integer."""
    ratio, bits = a / b, FORMATS[a.type].mantissa_bits + 1
    quotient = apply("math.trunc", ratio)
    if kit.target.has_fma:
        rest = kit.mad(-quotient, b, a)
    else:
        (high, low), bits = halves(b), bits // 2
        rest = a - quotient * high - quotient * low
    # The ratio may have been rounded up to the next integer.
    usual = select(compare("olt", a, b), a, select(compare("olt", rest, 0), rest + b, rest))
    if a.type == "f32":
        slow = narrow(_positive_remainder(kit, widen(a), widen(b)), "f32")
    else:
        slow = libm("fmod", a, b)
    return rarely(compare("oge", ratio, 2.0**bits), slow, usual)
