"""Complex numbers as pairs of real arrays, and their arithmetic."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hlox_dialect.element_types import F32, S64, ElementType
from hlox_lowering.graph.tensor import Tensor, function, maximum, sqrt, where

is_finite = function("is_finite")


@dataclass(frozen=True, eq=False)
class Complex:
    re: Tensor
    im: Tensor

    @staticmethod
    def from_real(x: Tensor) -> "Complex":
        return Complex(x, x.splat(0))

    def map(self, change: Callable[[Tensor], Tensor]) -> "Complex":
        return Complex(change(self.re), change(self.im))

    def astype(self, type: ElementType) -> "Complex":
        return self.map(lambda part: part.astype(type))

    def swapped(self) -> "Complex":
        """i times the conjugate, which turns a hyperbolic function into a circular one."""
        return Complex(self.im, self.re)

    def plus(self, real: float) -> "Complex":
        """Adding a real number keeps the sign of an imaginary zero."""
        return Complex(self.re + real, self.im)

    def __neg__(self) -> "Complex":
        return Complex(-self.re, -self.im)

    def __add__(self, other: "Complex") -> "Complex":
        return Complex(self.re + other.re, self.im + other.im)

    def __sub__(self, other: "Complex") -> "Complex":
        return Complex(self.re - other.re, self.im - other.im)

    def __mul__(self, other: "Complex") -> "Complex":
        (a, b), (c, d) = (self.re, self.im), (other.re, other.im)
        return Complex(a * c - b * d, a * d + b * c)


def choose(condition: Tensor, if_true: Complex, if_false: Complex) -> Complex:
    return Complex(
        where(condition, if_true.re, if_false.re), where(condition, if_true.im, if_false.im)
    )


def compare(a: Complex, b: Complex, direction: str) -> Tensor:
    """The order is that of the real parts, and then of the imaginary ones. NaN has no place."""
    if direction in ("GT", "GE"):
        return compare(b, a, direction.replace("G", "L"))
    if direction in ("EQ", "NE"):
        equal = (a.re == b.re) & (a.im == b.im)
        return equal if direction == "EQ" else ~equal
    tie_break = a.im < b.im if direction == "LT" else a.im <= b.im
    return where(a.re == b.re, tie_break, (a.re < b.re) & (a.im == a.im) & (b.im == b.im))


def extreme(a: Complex, b: Complex, direction: str) -> Complex:
    return choose((a.re != a.re) | (a.im != a.im) | compare(a, b, direction), a, b)


# The rest needs f64 parts.


def is_widened(z: Complex) -> bool:
    """Whether the parts were f32s, so that their products can neither overflow nor underflow."""
    return all(
        part.node.op == "convert" and part.node.operands[0].shape.element_type is F32
        for part in (z.re, z.im)
    )


def is_infinite(z: Complex) -> Tensor:
    return (abs(z.re) == math.inf) | (abs(z.im) == math.inf)


def is_zero(z: Complex) -> Tensor:
    return (z.re == 0) & (z.im == 0)


def is_negative(x: Tensor) -> Tensor:
    """The sign bit."""
    return x.bitcast(S64) < 0


def copy_sign(magnitude: Tensor | float, x: Tensor) -> Tensor:
    positive = magnitude if isinstance(magnitude, Tensor) else x.splat(abs(magnitude))
    return where(is_negative(x), -abs(positive), abs(positive))


def largest_part(z: Complex) -> Tensor:
    return maximum(abs(z.re), abs(z.im))


def rescaled(z: Complex) -> tuple[Complex, Tensor]:
    """z times a power of 64 after which its parts can be squared, and that power."""
    if is_widened(z):
        return z, z.re.splat(1)
    size = largest_part(z)
    scale = where(size > 2.0**500, 2.0**-600, where(size < 2.0**-450, 2.0**600, size.splat(1)))
    return z.map(lambda part: part * scale), scale


def plain_magnitude(z: Complex) -> Tensor:
    """For a rescaled z."""
    return where(is_infinite(z), math.inf, sqrt(z.re * z.re + z.im * z.im))


def magnitude(z: Complex) -> Tensor:
    scaled, scale = rescaled(z)
    inverse = where(scale < 1, 2.0**600, where(scale > 1, 2.0**-600, scale))
    return plain_magnitude(scaled) * inverse


def sign(z: Complex) -> Complex:
    scaled, _ = rescaled(z)
    size = plain_magnitude(scaled)
    return choose(is_zero(z), z, scaled.map(lambda part: part / size))


def _plain_quotient(a: Complex, b: Complex) -> Complex:
    inverse = 1 / (b.re * b.re + b.im * b.im)
    return (a * Complex(b.re, -b.im)).map(lambda part: part * inverse)


def _smith_quotient(a: Complex, b: Complex) -> Complex:
    """Smith's method, away from the ends of the range."""

    def inward(z: Complex) -> tuple[Complex, Tensor]:
        size = largest_part(z)
        scale = where(size > 2.0**1022, 0.25, where(size < 2.0**-960, 2.0**110, size.splat(1)))
        return z.map(lambda part: part * scale), scale

    (top, top_scale), (bottom, bottom_scale) = inward(a), inward(b)
    is_wide = abs(b.re) >= abs(b.im)
    top, bottom = (choose(is_wide, z, Complex(z.im, -z.re)) for z in (top, bottom))
    ratio = bottom.im / bottom.re
    denominator, scale = bottom.re + bottom.im * ratio, bottom_scale / top_scale
    quotient = Complex(top.re + top.im * ratio, top.im - top.re * ratio)
    return quotient.map(lambda part: part / denominator * scale)


def divide(a: Complex, b: Complex) -> Complex:
    """With infinities and zeros as C has them."""
    quotient = (_plain_quotient if is_widened(a) and is_widened(b) else _smith_quotient)(a, b)

    def direction(z: Complex) -> Complex:
        unit = z.map(lambda x: copy_sign((abs(x) == math.inf).astype(x.type), x))
        return choose(is_infinite(z), unit, z)

    over, under = direction(a), direction(b)
    limit = where(is_infinite(a), math.inf, where(is_infinite(b), 0, a.re.splat(math.nan)))
    limit = where(is_infinite(a) & is_infinite(b), math.nan, limit)
    at_infinity = (over * Complex(under.re, -under.im)).map(lambda part: part * limit)
    special = choose(is_zero(b), a.map(lambda part: part * copy_sign(math.inf, b.re)), at_infinity)
    return choose((quotient.re != quotient.re) & (quotient.im != quotient.im), special, quotient)
