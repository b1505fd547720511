"""The regularized incomplete gamma and beta functions."""

import math
from typing import NamedTuple

from hlox import ops
from hlox._builder.builder import Op, Operand, operation
from hlox.lib._iteration import away_from_zero, in_f64, iterate, tolerance
from hlox.lib.constants import full_like, zeros_like
from hlox.lib.math import evaluate_polynomial

__all__ = ["igamma", "igamma_grad_a", "igammac", "random_gamma_grad", "regularized_incomplete_beta"]

#: From here on, these terms of Stirling's series are enough for f64.
_STIRLING_START = 10
_STIRLING_SERIES = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)


class _Gamma(NamedTuple):
    """The smaller tail of the gamma distribution, as `weight * ratio`."""

    #: Whether that is the part above x.
    is_upper: Op
    #: x^a exp(-x) / Γ(a)
    weight: Op
    ratio: Op
    #: The derivative of the lower tail by a, over the weight.
    slope: Op
    is_invalid: Op


def _gamma(a: Op, x: Op, epsilon: float) -> _Gamma:
    def add_term(n: Op, *values: Op) -> tuple[Op, list[Op]]:
        total, total_slope, term, log_slope, a, x = values
        inverse = 1 / (a + n)
        term, log_slope = term * x * inverse, log_slope - inverse
        new = [total + term, total_slope + term * log_slope, term, log_slope]
        return term > total * epsilon, new

    def extend_fraction(n: Op, *values: Op) -> tuple[Op, list[Op]]:
        """A step of Lentz's method. Each `_slope` is the derivative of its namesake's logarithm."""
        value, value_slope, c, c_slope, d, d_slope, a, x = values
        top, bottom = n * (a - n), x - a + (2 * n + 1)
        new_c, new_d = away_from_zero(bottom + top / c), 1 / away_from_zero(bottom + top * d)
        c_slope = ((n - top * c_slope) / c - 1) / new_c
        d_slope = (1 - (n + top * d_slope) * d) * new_d
        factor, change = new_c * new_d, c_slope + d_slope
        # For a whole a the fraction ends early, but its derivative does not.
        is_unfinished = (abs(factor - 1) > 2 * epsilon) | (abs(change) > 4 * epsilon)
        return is_unfinished, [value * factor, value_slope + change, new_c, c_slope, new_d, d_slope]

    is_invalid = ~((a > 0) & (x >= 0)) | ((a == math.inf) & (x == math.inf))
    log_weight = ops.select(ops.is_finite(a + x), a * ops.log(x) - x - ops.lgamma(a), -math.inf)
    is_upper, is_wanted = (x > 1) & (x > a), ~is_invalid & (log_weight > -math.inf)
    zero, one, first = zeros_like(x), full_like(x, 1), 1 / (x - a + 1)
    total, total_slope, *_ = iterate(add_term, is_wanted & ~is_upper, [one, zero] * 2, [a, x])
    start = [first, first, full_like(x, math.inf), zero, first, first]
    fraction, fraction_slope, *_ = iterate(extend_fraction, is_wanted & is_upper, start, [a, x])
    lower_slope = (total * (ops.log(x) - ops.digamma(a + 1)) + total_slope) / a
    upper_slope = fraction * (ops.digamma(a) - ops.log(x) - fraction_slope)
    return _Gamma(
        is_upper,
        ops.exp(log_weight),
        ops.select(is_wanted, ops.select(is_upper, fraction, total / a), 0),
        ops.select(is_wanted, ops.select(is_upper, upper_slope, lower_slope), 0),
        is_invalid,
    )


def _tail(name: str, a: Operand, x: Operand, *, upper: bool) -> Op:
    type, (shape, at) = in_f64(name, a, x)
    gamma = _gamma(shape, at, tolerance(type))
    small = ops.min(gamma.weight * gamma.ratio, 1)
    result = ops.select(gamma.is_upper == upper, small, 1 - small)
    return ops.convert_element_type(ops.select(gamma.is_invalid, math.nan, result), type)


@operation
def igamma(a: Operand, x: Operand) -> Op:
    """P(a, x): the part of the gamma distribution of shape a that lies below x."""
    return _tail("igamma", a, x, upper=False)


@operation
def igammac(a: Operand, x: Operand) -> Op:
    """Q(a, x) = 1 - P(a, x)."""
    return _tail("igammac", a, x, upper=True)


@operation
def igamma_grad_a(a: Operand, x: Operand) -> Op:
    """The derivative of igamma by a."""
    type, (shape, at) = in_f64("igamma_grad_a", a, x)
    gamma = _gamma(shape, at, tolerance(type))
    result = ops.select(gamma.is_invalid, math.nan, gamma.weight * gamma.slope)
    return ops.convert_element_type(result, type)


@operation
def random_gamma_grad(a: Operand, x: Operand) -> Op:
    """The derivative by a of a sample x of the gamma distribution, at a fixed quantile."""
    type, (shape, at) = in_f64("random_gamma_grad", a, x)
    gamma = _gamma(shape, at, tolerance(type))
    return ops.convert_element_type(ops.select(gamma.is_invalid, math.nan, -at * gamma.slope), type)


def _log_beta(a: Op, b: Op) -> Op:
    """With a large shape, two of the lgammas nearly cancel, so their series are subtracted."""

    def series(x: Op) -> Op:
        return evaluate_polynomial(1 / (x * x), _STIRLING_SERIES) / x

    small, large, total = ops.min(a, b), ops.max(a, b), a + b
    leading = small * (1 - ops.log(total)) - (large - 0.5) * ops.log1p(small / large)
    direct = ops.lgamma(large) - ops.lgamma(total)
    difference = ops.select(
        large < _STIRLING_START, direct, leading + series(large) - series(total)
    )
    return ops.lgamma(small) + difference


@operation
def regularized_incomplete_beta(a: Operand, b: Operand, x: Operand) -> Op:
    """The part of the beta distribution of shapes a and b that lies below x."""
    type, (left, right, at) = in_f64("regularized_incomplete_beta", a, b, x)

    def extend_fraction(n: Op, *values: Op) -> tuple[Op, list[Op]]:
        value, c, d, p, q, y = values
        middle = p + 2 * n
        for top in n * (q - n) / (middle - 1), -(p + n) * (p + q + n) / (middle + 1):
            term = top * y / middle
            c, d = away_from_zero(1 + term / c), 1 / away_from_zero(1 + term * d)
            value = value * c * d
        return abs(c * d - 1) > 2 * tolerance(type), [value, c, d]

    is_valid = (left > 0) & (right > 0) & ops.is_finite(left + right) & (at >= 0) & (at <= 1)
    # The fraction converges quickly below the mean, and the distribution can be mirrored.
    is_mirrored = at > (left + 1) / (left + right + 2)
    p, q, y = (
        ops.select(is_mirrored, mirrored, plain)
        for mirrored, plain in ((right, left), (left, right), (1 - at, at))
    )
    first = 1 / away_from_zero(1 - (p + q) * y / (p + 1))
    fraction, *_ = iterate(extend_fraction, is_valid, [first, full_like(y, 1), first], [p, q, y])
    tail = ops.exp(left * ops.log(at) + right * ops.log1p(-at) - _log_beta(p, q)) * fraction / p
    result = ops.select(is_valid, ops.select(is_mirrored, 1 - tail, tail), math.nan)
    return ops.convert_element_type(result, type)
