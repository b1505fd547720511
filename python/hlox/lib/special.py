"""The error, Bessel and zeta functions."""

import math
from fractions import Fraction
from functools import partial

import numpy as np

from hlox import ops
from hlox._builder.builder import Op, Operand, operation
from hlox.lib._chebyshev import PI, Array, approximate
from hlox.lib._iteration import in_f64, iterate
from hlox.lib.constants import zeros_like
from hlox_dialect.ops.checks import check_kind
from hlox_dialect.reference.special import scaled_erfc

__all__ = ["bessel_i0e", "bessel_i1e", "digamma", "erf_inv", "erfc", "lgamma", "polygamma", "zeta"]

digamma, erf_inv, lgamma = ops.digamma, ops.erf_inv, ops.lgamma

#: (x - this) / (x + this) maps the positive numbers to where erfc's series is shortest.
_ERFC_CENTER = 3.75
#: Beyond it, erfc is 0 in every type.
_ERFC_END = 28
#: One series of a Bessel function ends here, and one in 1 / x starts.
_BESSEL_SPLIT = 8
#: Terms of the zeta function are summed at least until their base is this large.
_ZETA_TAIL_START = 12
#: B2, B4 and so on.
_BERNOULLI = "1/6 -1/30 1/42 -1/30 5/66 -691/2730 7/6 -3617/510 43867/798 -174611/330"


def _at_least_f32(x: Op) -> Op:
    check_kind(x.shape, ("float",))
    return x if x.shape.element_type.bits >= 32 else ops.convert_element_type(x, "f32")


def _flattened_erfc(t: Array) -> Array:
    x = _ERFC_CENTER * (1 + t) / (1 - t)
    return (1 + 2 * x) * scaled_erfc(x)


@operation
def erfc(x: Op) -> Op:
    """1 - erf(x), which keeps its digits where erf is near 1."""
    a = ops.min(abs(_at_least_f32(x)), _ERFC_END)
    scaled = approximate(_flattened_erfc, (a - _ERFC_CENTER) / (a + _ERFC_CENTER)) / (1 + 2 * a)
    square = a * a
    tail = (scaled - scaled * ops.fma(a, a, -square)) * ops.exp(-square)
    result = ops.select(a < 0.25, 1 - ops.erf(a), tail)
    return ops.convert_element_type(ops.select(x < 0, 2 - result, result), x.shape.element_type)


def _bessel_integral(order: int, x: Array) -> Array:
    """exp(-x) I(x) / x^order, by the midpoint rule, which is exact enough on a whole period."""
    angles = PI * (np.arange(1024) + np.longdouble(0.5)) / 1024
    decay = np.exp(-2 * x[:, None] * np.sin(angles / 2) ** 2)
    return (decay * np.sin(angles) ** (2 * order)).mean(1)


def _near_bessel(order: int, t: Array) -> Array:
    x = _BESSEL_SPLIT * (1 + t) / 2
    return _bessel_integral(order, x) * (1 + x) ** (order + 0.5)


def _far_bessel(order: int, t: Array) -> Array:
    x = 2 * _BESSEL_SPLIT / (1 + t)
    return _bessel_integral(order, x) * x ** (order + 0.5)


_BESSEL = [(partial(_near_bessel, order), partial(_far_bessel, order)) for order in (0, 1)]


def _scaled_bessel(order: int, x: Op) -> Op:
    signed, (near, far) = _at_least_f32(x), _BESSEL[order]
    a = abs(signed)
    small = approximate(near, a * (2 / _BESSEL_SPLIT) - 1) / ops.sqrt(1 + a)
    large = approximate(far, 2 * _BESSEL_SPLIT / a - 1) / ops.sqrt(a)
    if order:
        small, large = small * signed / (1 + a), large * ops.sign(signed)
    result = ops.select(a <= _BESSEL_SPLIT, small, large)
    return ops.convert_element_type(result, x.shape.element_type)


@operation
def bessel_i0e(x: Op) -> Op:
    """exp(-|x|) times the modified Bessel function of order 0."""
    return _scaled_bessel(0, x)


@operation
def bessel_i1e(x: Op) -> Op:
    """exp(-|x|) times the modified Bessel function of order 1."""
    return _scaled_bessel(1, x)


def _is_whole(x: Op) -> Op:
    return x == ops.floor(x)


def _hurwitz_zeta(s: Op, q: Op) -> Op:
    """The first terms one by one, and the rest by the formula of Euler and Maclaurin."""

    def add_term(n: Op, total: Op, base: Op, s: Op) -> tuple[Op, list[Op]]:
        is_unfinished = (n < _ZETA_TAIL_START) | (base < _ZETA_TAIL_START)
        return is_unfinished, [total + base**-s, base + 1]

    is_pole, is_complex = (q <= 0) & _is_whole(q), (q <= 0) & ~_is_whole(s)
    head, base = iterate(add_term, (s > 1) & ~is_pole & ~is_complex, [zeros_like(q), q], [s])
    rest = zeros_like(q)
    for k, bernoulli in reversed(list(enumerate(_BERNOULLI.split(), 1))):
        growth = (s + (2 * k - 1)) * (s + 2 * k) / (base * base)
        rest = rest * growth + float(Fraction(bernoulli) / math.factorial(2 * k))
    last = base**-s
    tail = base ** (1 - s) / (s - 1) + ops.select(last == 0, 0, last * (0.5 + s / base * rest))
    at_pole = ops.select(s % 2 == 0, math.inf, s + math.nan)
    result = ops.select(is_pole, at_pole, ops.select(is_complex, math.nan, head + tail))
    return ops.select(s == 1, math.inf, ops.select(s > 1, result, math.nan))


@operation
def zeta(x: Operand, q: Operand) -> Op:
    """Hurwitz's zeta function: the sum of (q + k)^-x over k = 0, 1 and so on."""
    type, wide = in_f64("zeta", x, q)
    return ops.convert_element_type(_hurwitz_zeta(*wide), type)


@operation
def polygamma(n: Operand, x: Operand) -> Op:
    """The nth derivative of digamma. n is a float, and must be whole and not negative."""
    type, (order, at) = in_f64("polygamma", n, x)
    factorial = ops.round(ops.exp(ops.lgamma(order + 1)))
    derivative = (2 * (order % 2) - 1) * factorial * _hurwitz_zeta(order + 1, at)
    result = ops.select(order == 0, ops.digamma(at), derivative)
    return ops.convert_element_type(ops.select(_is_whole(order), result, math.nan), type)
