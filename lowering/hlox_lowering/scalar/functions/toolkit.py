"""What the math functions are built from, for f32 and f64 alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from hlox_lowering.scalar.expr import (
    Expr,
    Operand,
    apply,
    bits_of,
    cast,
    compare,
    constant,
    intrinsic,
    select,
)
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.values import as_bits, as_float
from hlox_lowering.target import Target

LN2 = Fraction("0.693147180559945309417232121458176568075500134360255254")
PI = Fraction("3.141592653589793238462643383279502884197169399375105821")


@dataclass(frozen=True)
class Toolkit:
    """The building blocks whose best form depends on the machine."""

    target: Target

    def mad(self, a: Operand, b: Operand, c: Operand) -> Expr:
        """a * b + c, fused where the machine can."""
        if self.target.has_fma:
            return apply("math.fma", a, b, c)
        return apply("arith.mulf", a, b) + c

    def horner(self, x: Expr, coefficients: Sequence[float]) -> Expr:
        """A polynomial, with the fewest operations and roundings."""
        result = constant(coefficients[-1], x.type)
        for coefficient in reversed(coefficients[:-1]):
            result = self.mad(result, x, coefficient)
        return result

    def estrin(self, x: Expr, coefficients: Sequence[float]) -> Expr:
        """A polynomial, with the shortest chain of operations."""
        terms = [constant(coefficient, x.type) for coefficient in coefficients]
        while len(terms) > 1:
            pairs = zip(terms[::2], terms[1::2], strict=False)
            terms = [self.mad(high, x, low) for low, high in pairs] + terms[len(terms) & -2 :]
            x = x * x
        return terms[0]

    def nearest_integer(self, x: Expr, factor: float, offset: int = 0) -> tuple[Expr, Expr]:
        """n = round(x * factor) as a float, and an integer whose low bits hold n + offset."""
        shift = 1.5 * 2 ** FORMATS[x.type].mantissa_bits + offset
        shifted = self.mad(x, factor, shift)
        return shifted - shift, as_bits(shifted)

    def scale(self, x: Expr, exponent: Expr, *, is_exact: bool = True) -> Expr:
        """x * 2^n, for an x near 1 and the bits that `nearest_integer` gives for n.

        If not `is_exact`, a result near the denormals may be off by a unit in its last place.
        """
        format = FORMATS[x.type]
        if self.target.vector_bytes == 64:  # AVX-512 has an instruction for this.
            zero = bits_of(as_bits(constant(1.5 * 2**format.mantissa_bits, x.type)))
            n = cast("arith.trunci", exponent, "i32") - zero
            return intrinsic("llvm.ldexp", x.type, x, n)
        # In two steps, as 2^n itself may be out of range.
        biased = exponent + 2 * format.bias
        half = biased >> 1
        factors = x * power_of_two(half), power_of_two(biased - half)
        if is_exact or not self.target.has_fma:
            return factors[0] * factors[1]
        # A product that underflows, even to 0, takes many cycles. A difference does not.
        smallest_normal = 2.0 ** (1 - format.bias)
        return self.mad(*factors, smallest_normal) - smallest_normal

    def exact_product(self, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        """a * b, and its rounding error."""
        product = a * b
        if self.target.has_fma:
            return product, self.mad(a, b, -product)
        (a1, a2), (b1, b2) = halves(a), halves(b)
        return product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2


def polynomial(x: Expr, coefficients: Sequence[float]) -> Expr:
    """For functions that linalg holds written out, so without the FMA that a target may lack.

    The odd and the even terms make two chains, which halves both the latency and the error.
    """
    square = x * x

    def chain(terms: Sequence[float]) -> Expr:
        result = constant(terms[-1], x.type)
        for coefficient in reversed(terms[:-1]):
            result = result * square + coefficient
        return result

    higher = chain(coefficients[1::2]) * x
    return (
        higher + chain(coefficients[2::2]) * square if coefficients[2:] else higher
    ) + coefficients[0]


def exact_sum(large: Operand, small: Expr) -> tuple[Expr, Expr]:
    """The sum, and its rounding error. `large` is zero or has the greater exponent."""
    total = large + small
    return total, (large - total) + small


def two_sum(a: Expr, b: Expr) -> tuple[Expr, Expr]:
    """`exact_sum`, for operands of any sizes."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def halves(x: Expr) -> tuple[Expr, Expr]:
    """x as the sum of its high and its low bits."""
    high = as_float(as_bits(x) & -(2 ** (FORMATS[x.type].mantissa_bits // 2 + 1)))
    return high, x - high


def power_of_two(biased_exponent: Expr) -> Expr:
    return as_float(biased_exponent << FORMATS["f" + biased_exponent.type[1:]].mantissa_bits)


def pieces(value: Fraction, *widths: int) -> list[float]:
    """Positive floats, with this many significant bits each, that add up to nearly `value`."""
    parts = []
    for width in widths:
        unit = Fraction(2) ** (math.frexp(value)[1] - width)
        parts.append(float(value // unit * unit))
        value %= unit
    return parts


def absolute(x: Expr) -> Expr:
    return apply("math.absf", x)


def sqrt(x: Expr) -> Expr:
    return apply("math.sqrt", x)


def copysign(magnitude: Operand, sign: Expr) -> Expr:
    return apply("math.copysign", magnitude, sign)


def at_most(x: Expr, limit: float) -> Expr:
    """NaN passes through. On x86 this is one instruction."""
    return select(compare("ogt", x, limit), limit, x)


def at_least(x: Expr, limit: float) -> Expr:
    return select(compare("olt", x, limit), limit, x)


def widen(x: Expr) -> Expr:
    return cast("arith.extf", x, "f64")


def narrow(x: Expr, type: str) -> Expr:
    return cast("arith.truncf", x, type)
