"""Elementwise ops. Most are made from their declarations, under XlaBuilder's names."""

from typing import Protocol

from hlox._builder.broadcasting import binary_operands, scalars_expanded
from hlox._builder.builder import (
    Ints,
    Op,
    Operand,
    TypeLike,
    alike,
    as_op,
    builder_of,
    emit,
    operation,
)
from hlox_dialect import declaration
from hlox_dialect import ops as hlo
from hlox_dialect.element_types import PRED


class _Unary(Protocol):
    def __call__(self, x: Op) -> Op: ...


class _Binary(Protocol):
    def __call__(self, lhs: Operand, rhs: Operand, broadcast_dimensions: Ints = ()) -> Op: ...


class _Comparison(Protocol):
    def __call__(
        self, lhs: Operand, rhs: Operand, broadcast_dimensions: Ints = (), total_order: bool = False
    ) -> Op: ...


def _unary(op: declaration.OpDef) -> _Unary:
    def unary(x: Op) -> Op:
        return emit(op, x)

    unary.__doc__ = op.rule.__doc__
    return operation(unary)


def _binary(op: declaration.OpDef) -> _Binary:
    def binary(lhs: Operand, rhs: Operand, broadcast_dimensions: Ints = ()) -> Op:
        return emit(op, *binary_operands(op.name, lhs, rhs, tuple(broadcast_dimensions)))

    binary.__doc__ = op.rule.__doc__
    return operation(binary)


def _comparison(direction: str, symbol: str) -> _Comparison:
    def comparison(
        lhs: Operand, rhs: Operand, broadcast_dimensions: Ints = (), total_order: bool = False
    ) -> Op:
        return compare(lhs, rhs, direction, broadcast_dimensions, total_order)

    comparison.__doc__ = f"lhs {symbol} rhs. See `compare` for the total order."
    return operation(comparison)


abs = _unary(hlo.abs_)
acos = _unary(hlo.acos)
acosh = _unary(hlo.acosh)
asin = _unary(hlo.asin)
asinh = _unary(hlo.asinh)
atan = _unary(hlo.atan)
atanh = _unary(hlo.atanh)
cbrt = _unary(hlo.cbrt)
ceil = _unary(hlo.ceil)
clz = _unary(hlo.count_leading_zeros)
cos = _unary(hlo.cosine)
cosh = _unary(hlo.cosh)
digamma = _unary(hlo.digamma)
erf = _unary(hlo.erf)
erf_inv = _unary(hlo.erf_inv)
exp = _unary(hlo.exponential)
exp2 = _unary(hlo.exp2)
expm1 = _unary(hlo.exponential_minus_one)
floor = _unary(hlo.floor)
imag = _unary(hlo.imag)
is_finite = _unary(hlo.is_finite)
lgamma = _unary(hlo.lgamma)
log = _unary(hlo.log)
log1p = _unary(hlo.log_plus_one)
log2 = _unary(hlo.log2)
logistic = _unary(hlo.logistic)
neg = _unary(hlo.negate)
not_ = _unary(hlo.not_)
population_count = _unary(hlo.popcnt)
real = _unary(hlo.real)
round = _unary(hlo.round_nearest_afz)
round_nearest_even = _unary(hlo.round_nearest_even)
rsqrt = _unary(hlo.rsqrt)
sign = _unary(hlo.sign)
sin = _unary(hlo.sine)
sinh = _unary(hlo.sinh)
sqrt = _unary(hlo.sqrt)
tan = _unary(hlo.tan)
tanh = _unary(hlo.tanh)

add = _binary(hlo.add)
and_ = _binary(hlo.and_)
atan2 = _binary(hlo.atan2)
complex = _binary(hlo.complex_)
div = _binary(hlo.divide)
max = _binary(hlo.maximum)
min = _binary(hlo.minimum)
mul = _binary(hlo.multiply)
mulhi = _binary(hlo.mulhi)
next_after = _binary(hlo.next_after)
or_ = _binary(hlo.or_)
pow = _binary(hlo.power)
rem = _binary(hlo.remainder)
shift_left = _binary(hlo.shift_left)
shift_right_arithmetic = _binary(hlo.shift_right_arithmetic)
shift_right_logical = _binary(hlo.shift_right_logical)
sub = _binary(hlo.subtract)
xor = _binary(hlo.xor)

eq = _comparison("EQ", "==")
ne = _comparison("NE", "!=")
lt = _comparison("LT", "<")
le = _comparison("LE", "<=")
gt = _comparison("GT", ">")
ge = _comparison("GE", ">=")


@operation
def compare(
    lhs: Operand,
    rhs: Operand,
    direction: str,
    broadcast_dimensions: Ints = (),
    total_order: bool = False,
) -> Op:
    a, b = binary_operands("compare", lhs, rhs, tuple(broadcast_dimensions))
    # Integers have only one order.
    total_order = total_order and a.shape.element_type.kind in ("float", "complex")
    return emit(hlo.compare, a, b, direction=direction, total_order=total_order)


@operation
def shift_right(lhs: Operand, rhs: Operand, broadcast_dimensions: Ints = ()) -> Op:
    """lhs >> rhs: arithmetic on signed types, and logical on unsigned ones."""
    a, b = alike(lhs, rhs)
    shift = shift_right_arithmetic if a.shape.element_type.kind == "signed" else shift_right_logical
    return shift(a, b, broadcast_dimensions)


@operation
def conj(x: Op) -> Op:
    """The complex conjugate; a real x itself."""
    return complex(real(x), neg(imag(x))) if x.shape.element_type.is_complex else x


@operation
def select(condition: Operand, on_true: Operand, on_false: Operand) -> Op:
    builder = builder_of(condition, on_true, on_false)
    choices = alike(on_true, on_false, builder=builder)
    return emit(hlo.select, *scalars_expanded(as_op(builder, condition, PRED), *choices))


@operation
def fma(a: Operand, b: Operand, c: Operand) -> Op:
    """a * b + c, rounded once."""
    return emit(hlo.fma, *scalars_expanded(*alike(a, b, c)))


@operation
def clamp(low: Operand, x: Operand, high: Operand) -> Op:
    return emit(hlo.clamp, *scalars_expanded(*alike(low, x, high)))


@operation
def convert_element_type(x: Op, type: TypeLike) -> Op:
    """The value in another type. Floats saturate when they become integers, and NaN gives 0."""
    return emit(hlo.convert, x, to=type)


@operation
def bitcast_convert_type(x: Op, type: TypeLike) -> Op:
    """Reads x's bits as another type. A narrower type adds a last axis; a wider one takes it."""
    return emit(hlo.bitcast_convert, x, to=type)


@operation
def reduce_precision(x: Op, exponent_bits: int, mantissa_bits: int) -> Op:
    return emit(hlo.reduce_precision, x, exponent_bits=exponent_bits, mantissa_bits=mantissa_bits)
