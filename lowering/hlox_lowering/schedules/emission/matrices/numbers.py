"""Real and complex numbers, alone or in vectors, so that each algorithm is written once."""

import math
from collections.abc import Callable

import numpy as np

from hlox_lowering.scalar.expr import Expr, apply, bit_width, cast, compare, constant, select


class Number:
    """One part, or the real and the imaginary part. Real and complex numbers mix."""

    def __init__(self, *parts: Expr) -> None:
        self.parts = parts
        self.re, self.im = parts[0], parts[-1]
        self.is_complex = len(parts) == 2

    def map(self, change: Callable[[Expr], Expr]) -> "Number":
        return Number(*map(change, self.parts))

    def like(self, value: float) -> "Number":
        """A real constant, with this number's type and parts."""
        return Number(constant(value, self.re.type)).with_parts(len(self.parts))

    def with_parts(self, count: int) -> "Number":
        return Number(*(*self.parts, constant(0, self.re.type))[:count])

    def conj(self) -> "Number":
        return Number(self.re, -self.im) if self.is_complex else self

    def __neg__(self) -> "Number":
        return self.map(Expr.__neg__)

    def __add__(self, other: "Number") -> "Number":
        return Number(*(x + y for x, y in zip(self.parts, other.parts, strict=True)))

    def __sub__(self, other: "Number") -> "Number":
        return Number(*(x - y for x, y in zip(self.parts, other.parts, strict=True)))

    def __mul__(self, other: "Number | Expr") -> "Number":
        if isinstance(other, Expr):
            return self.map(lambda part: part * other)
        if not self.is_complex:
            return other * self.re
        if not other.is_complex:
            return self * other.re
        return Number(
            multiply_add(-self.im, other.im, self.re * other.re),
            multiply_add(self.im, other.re, self.re * other.im),
        )

    def plus_product(self, a: "Number", b: "Number") -> "Number":
        """For three numbers with as many parts."""
        first = [multiply_add(a.re, x, y) for x, y in zip(b.parts, self.parts, strict=True)]
        if not self.is_complex:
            return Number(*first)
        return Number(multiply_add(-a.im, b.im, first[0]), multiply_add(a.im, b.re, first[1]))

    def minus_product(self, a: "Number", b: "Number") -> "Number":
        return self.plus_product(-a, b)

    def squared(self) -> Expr:
        """The square of the magnitude."""
        square = self.re * self.re
        return multiply_add(self.im, self.im, square) if self.is_complex else square

    def is_zero(self) -> Expr:
        return compare("eq", self.largest_part(), 0)

    def magnitude(self) -> Expr:
        """|re| + |im|, by which LAPACK picks pivots."""
        return absolute(self.re) + absolute(self.im) if self.is_complex else absolute(self.re)

    def size(self) -> Expr:
        """The magnitude as an integer with the same order, in which NaN is greatest."""
        return _ordered(self.magnitude())

    def largest_part(self) -> Expr:
        """The magnitude of the larger part, as such an integer."""
        return larger(*map(_ordered, self.parts)) if self.is_complex else _ordered(self.re)


def multiply_add(a: Expr, b: Expr, c: Expr) -> Expr:
    """Fused wherever the machine can."""
    return apply("llvm.intr.fmuladd", a, b, c)


def absolute(x: Expr) -> Expr:
    return apply("math.absf", x)


def square_root(x: Expr) -> Expr:
    return apply("math.sqrt", x)


def with_sign(magnitude: Expr, of: Expr) -> Expr:
    return apply("math.copysign", magnitude, of)


def larger(a: Expr, b: Expr | int) -> Expr:
    return apply("arith.maxsi", a, b)


def choose(condition: Expr, if_true: Number, if_false: Number) -> Number:
    pairs = zip(if_true.parts, if_false.parts, strict=True)
    return Number(*(select(condition, x, y) for x, y in pairs))


def limits(type: str) -> "np.finfo[np.floating]":
    return np.finfo(f"f{bit_width(type) // 8}")


def _ordered(x: Expr) -> Expr:
    return cast("arith.bitcast", absolute(x), f"i{bit_width(x.type)}")


def is_finite(size: Expr) -> Expr:
    """For what `largest_part` gives."""
    return compare("slt", size, _ordered(constant(math.inf, f"f{bit_width(size.type)}")))


def normalizer(size: Expr) -> Expr:
    """The power of two that brings a `largest_part` near 1, so that it can be squared."""
    type = f"f{bit_width(size.type)}"
    digits, twice_bias = limits(type).nmant, 2 * limits(type).maxexp - 2
    exponent = larger(twice_bias - (size >> digits), 1)
    return cast("arith.bitcast", exponent << digits, type)


def divider(divisor: Number) -> Callable[[Number], Number]:
    """Divides by a number, of any magnitude."""
    if not divisor.is_complex:
        return lambda x: x.map(lambda part: part / divisor.re)
    scale = normalizer(divisor.largest_part())
    scaled = divisor * scale
    inverse = scaled.conj().map(lambda part: part / scaled.squared())
    return lambda x: x * inverse * scale


def pivot_root(pivot: Expr) -> Number:
    """A diagonal element of a Cholesky factor."""
    return Number(select(compare("ogt", pivot, 0), square_root(pivot), math.nan))


class Reflector:
    """I - tau v v^H, whose adjoint turns a column into (beta, 0, ...), as LAPACK's larfg has it."""

    def __init__(self, alpha: Number, largest_below: Expr) -> None:
        self.alpha = alpha
        self.scale = normalizer(larger(largest_below, alpha.largest_part()))
        self.is_needed = compare("ne", largest_below, 0)
        if alpha.is_complex:
            self.is_needed |= compare("une", alpha.im, 0)

    def finish(self, squares_below: Expr) -> tuple[Number, Number, Number]:
        """Beta, tau, and the factor that makes v. The column is to be taken times `scale`."""
        alpha, zero = self.alpha * self.scale, self.alpha.like(0)
        real_beta = -with_sign(square_root(alpha.squared() + squares_below), alpha.re)
        beta = Number(real_beta).with_parts(len(alpha.parts))
        tau, gap = (beta - alpha).map(lambda part: part / real_beta), alpha - beta
        inverse = (
            gap.conj().map(lambda x: x / gap.squared()) if gap.is_complex else Number(1 / gap.re)
        )
        return (
            choose(self.is_needed, beta.map(lambda part: part / self.scale), self.alpha),
            choose(self.is_needed, tau, zero),
            choose(self.is_needed, inverse, zero),
        )
