"""lgamma and digamma. MLIR has no op for them, so linalg holds them written out, in f64.

Each is a ratio of polynomials that has the function's zeros as factors, or else Stirling's series,
and is reflected for a negative x.
"""

import math
from fractions import Fraction

from hlox_lowering.scalar.expr import Expr, apply, compare, select
from hlox_lowering.scalar.functions.coefficients import (
    DIGAMMA_P,
    DIGAMMA_Q,
    DIGAMMA_TAIL,
    LGAMMA_P,
    LGAMMA_Q,
    LGAMMA_TAIL,
    SIN_PI,
)
from hlox_lowering.scalar.functions.toolkit import absolute, narrow, pieces, polynomial, widen

#: The ratios are fitted up to here, and the series from here on.
_SERIES_START = 6
_STIRLING_CONSTANT = 0.4189385332046727  # (log(2π) - 1) / 2
_DIGAMMA_ROOT = pieces(Fraction("1.4616321449683623412626595423257213284681962"), 53, 53)


def _log(x: Expr) -> Expr:
    return apply("math.log", x)


def _from_nearest_integer(x: Expr) -> Expr:
    return x - apply("math.roundeven", x)


def _sin_pi_over_pi(r: Expr, type: str) -> Expr:
    """For |r| <= 1/2."""
    z = r * r
    return r * z * polynomial(z, SIN_PI[type]) + r


def lgamma(argument: Expr) -> Expr:
    x, type = widen(argument), argument.type
    a = absolute(x)
    log, inverse = _log(a), 1 / a
    tail = inverse * polynomial(inverse * inverse, LGAMMA_TAIL[type]) + _STIRLING_CONSTANT
    series = (a - 0.5) * (log - 1) + tail
    # A small a takes one step up, by Γ(a + 1) = a Γ(a). Adding 0 makes lgamma(1) a positive zero.
    is_small = compare("olt", a, 0.5)
    t, zeros = select(is_small, a + 1, a), (a - 1) * select(is_small, a, a - 2)
    ratio = zeros * polynomial(t, LGAMMA_P[type]) / polynomial(t, LGAMMA_Q[type]) + 0
    stepped = select(compare("olt", a, _SERIES_START), ratio, series)
    # |Γ(-a)| = π / |a sin(πa) Γ(a)|, and the poles are where the sine is 0.
    r = absolute(_from_nearest_integer(a))
    reflected = -_log(_sin_pi_over_pi(r, type) * select(is_small, 1, a)) - stepped
    negative = select(compare("ogt", r, 0), reflected, math.inf)
    return narrow(select(compare("olt", x, 0), negative, stepped - select(is_small, log, 0)), type)


def digamma(argument: Expr) -> Expr:
    x, type = widen(argument), argument.type
    is_negative = compare("olt", x, 0)
    a = select(is_negative, 1 - x, x)
    inverse = 1 / a
    tail = inverse * (inverse * polynomial(inverse * inverse, DIGAMMA_TAIL[type]) + 0.5)
    from_root = a - _DIGAMMA_ROOT[0] - _DIGAMMA_ROOT[1]
    ratio = from_root * polynomial(a, DIGAMMA_P[type]) / (a * polynomial(a, DIGAMMA_Q[type]))
    positive = select(compare("olt", a, _SERIES_START), ratio, _log(a) - tail)
    # ψ(x) = ψ(1 - x) - π cot(πx).
    r = _from_nearest_integer(x)
    cotangent = _sin_pi_over_pi(0.5 - absolute(r), type) / _sin_pi_over_pi(r, type)
    reflected = positive - math.pi * cotangent
    return narrow(
        select(is_negative, select(compare("one", r, 0), reflected, math.nan), positive), type
    )
