"""The special functions that NumPy lacks, in long double, and fma.

lgamma and digamma are computed as the difference from their value at a zero, so that they keep
their digits beside it.
"""

from fractions import Fraction

import numpy as np

from hlox_dialect.reference.numerics import Array

#: The recurrence takes an argument this far up, where the asymptotic series is exact enough.
_STEPS = 24
#: B2, B4 and so on.
_BERNOULLI = [(1, 6), (-1, 30), (1, 42), (-1, 30), (5, 66), (-691, 2730), (7, 6)]
_DIGAMMA_ROOT, _DIGAMMA_ROOT_REST = np.longdouble(1.4616321449683622), 9.549995429965697e-17
_PI = 4 * np.arctan(np.longdouble(1))


def _series(growth: Array, start: Array, offset: int) -> Array:
    """How the sum of B(2k) / (2k x^(2k - offset)) changes as log(x) grows from log(start).

    With an offset of 1, the terms are integrated.
    """
    total = np.zeros_like(growth)
    for k, (numerator, denominator) in enumerate(_BERNOULLI, 1):
        power = 2 * k - offset
        term = np.longdouble(numerator) / (denominator * 2 * k * power**offset) / start**power
        total = total + term * np.expm1(-power * growth)
    return total


def lgamma(argument: Array) -> Array:
    x = argument.astype(np.longdouble)
    a = np.abs(x)
    root = np.where(a < 1.5, 1, 2).astype(np.longdouble)
    distance, far = a - root, root + _STEPS
    growth = np.log1p(distance / far)
    value = (far - 0.5) * growth + distance * (np.log(a + _STEPS) - 1) + _series(growth, far, 1)
    value -= np.log(a / root) + sum(np.log1p(distance / (root + k)) for k in range(1, _STEPS))
    reflected = np.log(_PI / np.abs(np.sin(_PI * (a - np.rint(a))))) - np.log(a) - value
    is_pole = (x <= 0) & (x == np.rint(x))
    return np.where(is_pole | np.isinf(x), np.inf, np.where(x < 0, reflected, value))


def digamma(argument: Array) -> Array:
    x = argument.astype(np.longdouble)
    a = np.where(x < 0, 1 - x, x)
    distance, far = a - _DIGAMMA_ROOT - _DIGAMMA_ROOT_REST, _DIGAMMA_ROOT + _STEPS
    growth = np.log1p(distance / far)
    value = growth - np.expm1(-growth) / (2 * far) - _series(growth, np.asarray(far), 0)
    value += distance / a / (_DIGAMMA_ROOT + _DIGAMMA_ROOT_REST)
    value += sum(distance / (a + k) / (_DIGAMMA_ROOT + k) for k in range(1, _STEPS))
    fraction = x - np.rint(x)
    reflected = np.where(fraction == 0, np.nan, value - _PI / np.tan(_PI * fraction))
    return np.where(x == np.inf, x, np.where(x < 0, reflected, value))


def _scaled_erf(x: Array) -> Array:
    """exp(x²) erf(x) for x in [0, 2], by the series whose terms are all positive."""
    series, ratio = np.ones_like(x), 2 * x * x
    for n in range(40, 0, -1):
        series = 1 + series * ratio / (2 * n + 1)
    return 2 * x * series / np.sqrt(_PI)


def scaled_erfc(x: Array) -> Array:
    """exp(x²) erfc(x) for x >= 0. From 2 on it is Laplace's continued fraction."""
    near = np.minimum(x, 2)
    fraction = far = np.maximum(x, 2)
    for n in range(80, 0, -1):
        fraction = far + n / 2 / fraction
    return np.where(x < 2, np.exp(near * near) - _scaled_erf(near), 1 / (fraction * np.sqrt(_PI)))


def erf_inv(argument: Array) -> Array:
    """By Newton's method: on erf near 0, and on the logarithm of erfc elsewhere."""
    a = np.abs(argument).astype(np.longdouble).reshape(-1)
    result, step = np.where(a == 1, np.inf, a + np.nan), np.sqrt(_PI) / 2
    is_near, is_far = a < 0.5, (a >= 0.5) & (a < 1)
    near, far = a[is_near] * step, np.sqrt(-0.85 * np.log1p(-(a[is_far] ** 2)))
    for _ in range(5):
        near = near - (_scaled_erf(near) - a[is_near] * np.exp(near * near)) * step
        scaled = scaled_erfc(far)
        far = far + (np.log(scaled / (1 - a[is_far])) - far * far) * scaled * step
    result[is_near], result[is_far] = near, far
    return np.copysign(result.reshape(argument.shape), argument)


def fma(a: Array, b: Array, c: Array) -> Array:
    """The nearest f64 for f64s; for narrower types, an f64 that rounds as the exact value would."""
    if a.dtype == np.float64:
        return np.vectorize(_rational_fma, [np.float64])(a, b, c)
    product, addend = a.astype(np.float64) * b.astype(np.float64), c.astype(np.float64)
    total = product + addend
    taken = total - product
    lost = (product - (total - taken)) + (addend - taken)
    could_be_a_tie = (np.abs(lost) > 0) & (np.asarray(total).view(np.int64) % 2 == 0)
    return np.where(could_be_a_tie, np.nextafter(total, lost * np.inf), total)


def _rational_fma(a: float, b: float, c: float) -> float:
    if not (np.isfinite(a) and np.isfinite(b) and a and b):
        return a * b + c
    if not np.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return np.inf if exact > 0 else -np.inf
