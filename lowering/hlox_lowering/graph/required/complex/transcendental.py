"""Complex roots, exponentials, logarithms and their relatives, on f64 parts.

Nothing overflows or underflows unless the result does. Branch cuts follow the signs of zeros.
"""

import math
from collections.abc import Callable

from hlox_lowering.graph import tensor
from hlox_lowering.graph.required.complex.pairs import (
    Complex,
    choose,
    copy_sign,
    divide,
    is_finite,
    is_infinite,
    is_negative,
    is_widened,
    is_zero,
    largest_part,
    magnitude,
    plain_magnitude,
    rescaled,
    sign,
)
from hlox_lowering.graph.tensor import Tensor, function, minimum, where

_exp, _expm1 = function("exponential"), function("exponential_minus_one")
_log, _log1p, _pow = function("log"), function("log_plus_one"), function("power")
_sin, _cos, _atan2 = function("sine"), function("cosine"), function("atan2")
_sinh, _cosh, _asinh = function("sinh"), function("cosh"), function("asinh")

#: exp(x) is finite up to here.
_LARGEST_EXPONENT = 709.0
#: Beyond this magnitude, adding 1 changes nothing.
_HUGE = 2.0**100

FUNCTIONS: dict[str, Callable[..., Complex]] = {"divide": divide, "sign": sign}


def _op(rule: Callable[..., Complex]) -> Callable[..., Complex]:
    FUNCTIONS[rule.__name__] = rule
    return rule


@_op
def sqrt(z: Complex) -> Complex:
    scaled, scale = rescaled(z)
    large = tensor.sqrt((abs(scaled.re) + plain_magnitude(scaled)) * 0.5) / tensor.sqrt(scale)
    small = where(is_zero(z), 0, abs(z.im) / (2 * large))
    root = choose(z.re < 0, Complex(small, large), Complex(large, small))
    root = root.map(lambda part: where(abs(z.im) == math.inf, math.inf, part))
    return Complex(root.re, copy_sign(root.im, z.im))


@_op
def rsqrt(z: Complex) -> Complex:
    scaled, scale = rescaled(z)
    size = plain_magnitude(scaled)
    root = tensor.sqrt((abs(scaled.re) + size) * 0.5)
    large, small = root / size, abs(scaled.im) / (2 * root * size)
    value = choose(z.re < 0, Complex(small, large), Complex(large, small))
    value = Complex(value.re, -copy_sign(value.im, z.im)).map(lambda x: x * tensor.sqrt(scale))
    value = choose(is_infinite(z), Complex(size.splat(0), -copy_sign(0, z.im)), value)
    return choose(is_zero(z), Complex(size.splat(math.inf), size.splat(math.nan)), value)


def _polar(radius: Tensor, angle: Tensor) -> Complex:
    turned = Complex(radius * _cos(angle), where(angle == 0, angle, radius * _sin(angle)))
    return choose(radius == 0, Complex(radius, radius), turned)


@_op
def cbrt(z: Complex) -> Complex:
    scaled, scale = rescaled(z)
    back = where(scale > 1, 2.0**-200, where(scale < 1, 2.0**200, scale))
    return _polar(function("cbrt")(plain_magnitude(scaled)) * back, _atan2(z.im, z.re) / 3)


def _grown(factor: Tensor, plain: Tensor, exponent: Tensor, multiple: float) -> Tensor:
    """factor * plain, where plain is multiple * exp(exponent) if that is large and may overflow."""
    excess = minimum(exponent - _LARGEST_EXPONENT, 2 * _LARGEST_EXPONENT)
    root, top = _exp(excess * 0.5), multiple * math.exp(_LARGEST_EXPONENT)
    grown = where(exponent > _LARGEST_EXPONENT, factor * top * root * root, factor * plain)
    return where(factor == 0, factor, grown)


@_op
def exponential(z: Complex) -> Complex:
    size, turn = _exp(z.re), Complex(_cos(z.im), _sin(z.im))
    if is_widened(z):
        value = turn.map(lambda part: where(part == 0, part, part * size))
    else:
        value = turn.map(lambda part: _grown(part, size, z.re, 1))
    no_angle = Complex(size, where(z.re < 0, size, math.nan))
    return choose((abs(z.re) == math.inf) & ~is_finite(z.im), no_angle, value)


@_op
def exp2(z: Complex) -> Complex:
    size, angle = function("exp2")(z.re), z.im * math.log(2)
    value = exponential(Complex(z.re * math.log(2), angle))
    return choose(is_finite(size) & is_finite(angle), _polar(size, angle), value)


@_op
def exponential_minus_one(z: Complex) -> Complex:
    whole, half_sine = exponential(z), _sin(z.im * 0.5)
    near_one = _expm1(z.re) * _cos(z.im) - 2 * half_sine * half_sine
    return Complex(where(abs(z.re) < 1, near_one, whole.re - 1), whole.im)


def _exact_square(x: Tensor) -> list[Tensor]:
    """x * x as the sum of two floats, by Dekker's splitting."""
    spread = x * (2.0**27 + 1)
    high = spread - (spread - x)
    low, rounded = x - high, x * x
    return [rounded, high * high - rounded + 2 * high * low + low * low]


def _careful_sum(*terms: Tensor) -> Tensor:
    """As if in twice the precision, by Knuth's exact addition."""
    total, lost = terms[0], terms[0].splat(0)
    for term in terms[1:]:
        previous, total = total, total + term
        taken = total - previous
        lost = lost + ((previous - (total - taken)) + (term - taken))
    return total + lost


def _log_magnitude(z: Complex) -> Tensor:
    """Accurate unless the magnitude is near 1."""
    scaled, scale = rescaled(z)
    shift = 600 * math.log(2)
    correction = where(scale > 1, -shift, where(scale < 1, shift, scale.splat(0)))
    return _log(plain_magnitude(scaled)) + correction


def _log_near_one(z: Complex, linear: Tensor, squared: Complex) -> Complex:
    """log(z), where |z|² - 1 = linear + |squared|²."""
    (xx, xx_error), (yy, yy_error) = _exact_square(squared.re), _exact_square(squared.im)
    excess = _careful_sum(linear, xx, yy, xx_error, yy_error)
    is_near = (excess > -0.75) & (excess < 1000)
    return Complex(where(is_near, 0.5 * _log1p(excess), _log_magnitude(z)), _atan2(z.im, z.re))


@_op
def log(z: Complex) -> Complex:
    return _log_near_one(z, z.re.splat(-1), z)


@_op
def log2(z: Complex) -> Complex:
    value = log(z).map(lambda part: part / math.log(2))
    return Complex(where(z.im == 0, function("log2")(abs(z.re)), value.re), value.im)


@_op
def log_plus_one(z: Complex) -> Complex:
    return _log_near_one(z.plus(1), 2 * z.re, z)


@_op
def power(base: Complex, exponent: Complex) -> Complex:
    logarithm, size = log(base), magnitude(base)
    value = exponential(exponent * logarithm)
    # A real power of the magnitude keeps the digits that exp(log(x)) loses.
    radius = _pow(size, exponent.re)
    is_plain = (exponent.im == 0) & ((is_finite(radius) & is_finite(size)) | (logarithm.im == 0))
    value = choose(is_plain, _polar(radius, exponent.re * logarithm.im), value)
    zero = size.splat(0)
    value = choose(is_zero(base) & (exponent.re > 0), Complex(zero, zero), value)
    is_one = is_zero(exponent) | is_zero(base.plus(-1))
    return choose(is_one, Complex(zero + 1, zero), value)


@_op
def logistic(z: Complex) -> Complex:
    is_left = z.re < 0
    small = exponential(choose(is_left, z, -z))
    return divide(choose(is_left, small, Complex.from_real(z.re.splat(1))), small.plus(1))


def _hyperbolic(x: Tensor, with_sinh: Tensor, with_cosh: Tensor) -> tuple[Tensor, Tensor]:
    """sinh(x) * with_sinh and cosh(x) * with_cosh."""
    size = abs(x)
    odd = _grown(where(is_negative(x), -with_sinh, with_sinh), _sinh(size), size, 0.5)
    return where(x == 0, where(with_sinh < 0, -x, x), odd), _grown(with_cosh, _cosh(x), size, 0.5)


@_op
def sinh(z: Complex) -> Complex:
    re, im = _hyperbolic(z.re, _cos(z.im), _sin(z.im))
    return Complex(where((abs(z.re) == math.inf) & ~is_finite(z.im), z.re, re), im)


@_op
def cosh(z: Complex) -> Complex:
    im, re = _hyperbolic(z.re, _sin(z.im), _cos(z.im))
    return Complex(where((abs(z.re) == math.inf) & ~is_finite(z.im), math.inf, re), im)


def _tanh_of_c64(z: Complex) -> Complex:
    """In f64 one formula serves, as far out as an f32 can tell."""
    sine, cosine, excess = _sin(z.im), _cos(z.im), _expm1(2 * minimum(abs(z.re), 100))
    weight = 4 * (excess + 1) * cosine
    inverse = 1 / (excess * excess + weight * cosine)
    re = where(z.re == 0, z.re, copy_sign(excess * (excess + 2) * inverse, z.re))
    value = Complex(re, where(z.im == 0, z.im, weight * sine * inverse))
    has_no_angle = (abs(z.re) == math.inf) & ~is_finite(z.im)
    return choose(has_no_angle, Complex(copy_sign(1, z.re), z.re.splat(0)), value)


@_op
def tanh(z: Complex) -> Complex:
    if is_widened(z):
        return _tanh_of_c64(z)
    sine, cosine, size, stretch = _sin(z.im), _cos(z.im), abs(z.re), _sinh(z.re)
    denominator = stretch * stretch + cosine * cosine
    re = where(z.re == 0, z.re, stretch * _cosh(z.re) / denominator)
    near = Complex(re, where(z.im == 0, z.im, sine * cosine / denominator))
    faded = where((size == math.inf) & ~is_finite(z.im), 0, 4 * sine * cosine * _exp(-2 * size))
    far = Complex(where(is_finite(z.im) | (size == math.inf), copy_sign(1, z.re), math.nan), faded)
    return choose(size > 20, far, near)


@_op
def sine(z: Complex) -> Complex:
    return sinh(z.swapped()).swapped()


@_op
def cosine(z: Complex) -> Complex:
    return cosh(Complex(-z.im, z.re))


@_op
def tan(z: Complex) -> Complex:
    return tanh(z.swapped()).swapped()


def _inverse_sine(z: Complex) -> tuple[Tensor, Tensor, Tensor]:
    """The real parts of asin(z) and acos(z), and the imaginary part of asin(z), after Kahan."""
    below, above = sqrt((-z).plus(1)), sqrt(z.plus(1))
    is_huge, height = (largest_part(z) > _HUGE) | is_infinite(z), abs(z.im)
    width = where(is_huge, height, below.re * above.re - below.im * above.im)
    near = _asinh(below.re * above.im - below.im * above.re)
    angle = _atan2(where(is_huge, height, below.re), where(is_huge, z.re, above.re))
    return (
        where(z.re == 0, z.re, _atan2(z.re, width)),
        where(z.re == 0, math.pi / 2, where(is_huge, angle, 2 * angle)),
        copy_sign(where(is_huge, _log_magnitude(z) + math.log(2), near), z.im),
    )


@_op
def asin(z: Complex) -> Complex:
    re, _, im = _inverse_sine(z)
    return Complex(re, im)


@_op
def acos(z: Complex) -> Complex:
    _, re, im = _inverse_sine(z)
    return Complex(re, -im)


@_op
def asinh(z: Complex) -> Complex:
    return asin(z.swapped()).swapped()


@_op
def acosh(z: Complex) -> Complex:
    angle = acos(z)
    return Complex(abs(angle.im), copy_sign(angle.re, z.im))


@_op
def atanh(z: Complex) -> Complex:
    x, y = abs(z.re), z.im
    gap = 1 - x
    re = 0.25 * _log1p(4 * x / (gap * gap + y * y))
    re = where((x == 1) & (abs(y) < 1 / _HUGE), 0.5 * (math.log(2) - _log(abs(y))), re)
    (xx, xx_error), (yy, yy_error) = _exact_square(x), _exact_square(y)
    im = 0.5 * _atan2(2 * y, -_careful_sum(x.splat(-1), xx, yy, xx_error, yy_error))
    im = where((x == 1) & (y != 0) & (abs(y) < 1 / _HUGE), copy_sign(math.pi / 4, y), im)
    im = where((y == 0) & (x <= 1), y, im)
    scaled, scale = rescaled(z)
    inverse = abs(scaled.re) / (scaled.re * scaled.re + scaled.im * scaled.im) * scale
    far = Complex(where(is_infinite(z), 0, inverse), where(y == y, copy_sign(math.pi / 2, y), y))
    value = choose((largest_part(z) > _HUGE) | is_infinite(z), far, Complex(re, im))
    return Complex(copy_sign(where(x == 0, x, value.re), z.re), value.im)


@_op
def atan(z: Complex) -> Complex:
    return atanh(z.swapped()).swapped()


@_op
def atan2(y: Complex, x: Complex) -> Complex:
    """-i log((x + iy) / sqrt(x² + y²))."""
    angle = log(divide(x + Complex(-y.im, y.re), sqrt(x * x + y * y)))
    return Complex(angle.im, -angle.re)
