"""Elementwise ops. Operands broadcast, so that a scalar function can run on whole arrays."""

import math
import operator
from collections.abc import Callable

import ml_dtypes
import numpy as np

from hlox_dialect import traits
from hlox_dialect.element_types import PRED, U8, ElementType
from hlox_dialect.graph import Node
from hlox_dialect.reference import numerics, special
from hlox_dialect.reference.interpreter import RULES, rule
from hlox_dialect.reference.numerics import (
    Array,
    double,
    from_bits,
    native,
    sign_extended,
    to_bits,
    total_order_key,
    type_of,
    wider_dtype,
)
from hlox_dialect.shape import Shape

Function = Callable[..., Array]


def _make_complex(real: Array, imag: Array) -> Array:
    real, imag = np.broadcast_arrays(real, imag)
    result = np.empty(real.shape, np.result_type(real, np.complex64))
    result.real, result.imag = real, imag
    return result


def _divide(a: Array, b: Array) -> Array:
    if a.dtype.kind in "fc":
        return a / b
    return np.where(b == 0, ~np.zeros_like(a), (a - np.fmod(a, b)) // b)


def _remainder(a: Array, b: Array) -> Array:
    return np.fmod(a, b) if a.dtype.kind == "f" else np.where(b == 0, a, np.fmod(a, b))


def _maximum(a: Array, b: Array) -> Array:
    if a.dtype.kind != "f":
        return np.maximum(a, b)
    return np.where(a == b, np.where(np.signbit(a), b, a), np.maximum(a, b))


def _minimum(a: Array, b: Array) -> Array:
    if a.dtype.kind != "f":
        return np.minimum(a, b)
    return np.where(a == b, np.where(np.signbit(a), a, b), np.minimum(a, b))


def _sign(x: Array) -> Array:
    return np.where(x == 0, x, x / np.abs(x) if x.dtype.kind == "c" else np.sign(x))


def _round_away(x: Array) -> Array:
    whole = np.trunc(x)
    return np.where(np.abs(x - whole) >= 0.5, whole + np.sign(x), whole)


def _power(base: Array, exponent: Array) -> Array:
    if base.dtype.kind in "fc":
        # NumPy's shortcut for a lone exponent of 0.5 is wrong at -0 and -inf.
        dims = np.broadcast_shapes(base.shape, exponent.shape)
        exponents = np.resize(np.broadcast_to(exponent, dims), math.prod(dims) + 2)
        bases = np.resize(np.broadcast_to(base, dims), exponents.size)
        return np.power(bases, exponents)[:-2].reshape(dims)
    power = np.power(base, np.where(exponent < 0, exponent & 1, exponent))
    return np.where((exponent < 0) & (np.abs(base) != 1), 0, power)


def _log_plus_one(x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.log1p(x)
    # NumPy forms 1 + x, which loses a small x.
    near_zero = np.log1p(x.real * (2 + x.real) + x.imag * x.imag) / 2
    far = np.log(_make_complex(1 + x.real, x.imag))
    return _make_complex(np.where(np.abs(x) < 0.5, near_zero, far.real), far.imag)


def _logistic(x: Array) -> Array:
    negative = x.real < 0
    small = np.exp(np.where(negative, x, -x))
    return np.where(negative, small, 1) / (1 + small)


def _atan2(y: Array, x: Array) -> Array:
    if x.dtype.kind != "c":
        return np.arctan2(y, x)
    return -1j * np.log((x + 1j * y) / np.sqrt(x * x + y * y))


def _cbrt(x: Array) -> Array:
    return x ** (1 / x.real.dtype.type(3)) if x.dtype.kind == "c" else np.cbrt(x)


def _erf(x: Array) -> Array:
    return np.fromiter(map(math.erf, x.flat), np.float64, x.size).reshape(x.shape)


#: Ops whose result in f32, rounded again, is the correctly rounded result in a narrower type.
_EXACT: dict[str, Function] = {
    "abs": np.abs,
    "add": np.add,
    "and": np.bitwise_and,
    "ceil": np.ceil,
    "clamp": lambda low, x, high: _minimum(_maximum(x, low), high),
    "divide": _divide,
    "floor": np.floor,
    "is_finite": np.isfinite,
    "maximum": _maximum,
    "minimum": _minimum,
    "multiply": np.multiply,
    "negate": np.negative,
    "not": np.invert,
    "or": np.bitwise_or,
    "remainder": _remainder,
    "round_nearest_afz": _round_away,
    "round_nearest_even": np.rint,
    "sign": _sign,
    "sqrt": np.sqrt,
    "subtract": np.subtract,
    "xor": np.bitwise_xor,
}

#: Ops computed in f64 and rounded once.
_TRANSCENDENTAL: dict[str, Function] = {
    "acos": np.arccos,
    "acosh": np.arccosh,
    "asin": np.arcsin,
    "asinh": np.arcsinh,
    "atan": np.arctan,
    "atan2": _atan2,
    "atanh": np.arctanh,
    "cbrt": _cbrt,
    "cosh": np.cosh,
    "cosine": np.cos,
    "digamma": special.digamma,
    "erf": _erf,
    "erf_inv": special.erf_inv,
    "exp2": np.exp2,
    "exponential": np.exp,
    "exponential_minus_one": np.expm1,
    "lgamma": special.lgamma,
    "log": np.log,
    "log2": np.log2,
    "log_plus_one": _log_plus_one,
    "logistic": _logistic,
    "power": _power,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sine": np.sin,
    "sinh": np.sinh,
    "tan": np.tan,
    "tanh": np.tanh,
}


def _arithmetic(name: str, function: Function) -> Function:
    def widen(x: Array) -> Array:
        type = type_of(x)
        if type.is_complex and name not in traits.PARTWISE.ops:
            return x.astype(wider_dtype(type))
        return double(x) if type.is_float and name in _TRANSCENDENTAL else native(x)

    def evaluate(node: Node, *operands: Array) -> Array:
        return numerics.convert(function(*map(widen, operands)), node.shape.element_type)

    return evaluate


RULES.update({name: _arithmetic(name, f) for name, f in (_EXACT | _TRANSCENDENTAL).items()})


@rule
def fma(result: Shape, a: Array, b: Array, c: Array) -> Array:
    return numerics.convert(special.fma(a, b, c), result.element_type)


@rule
def next_after(result: Shape, a: Array, b: Array) -> Array:
    return np.where(a != a, a, np.where((a == b) | (b != b), b, np.nextafter(a, b)))


@rule
def shift_left(result: Shape, x: Array, count: Array) -> Array:
    # NumPy defines a shift past the width as we do, and a negative count reads as a huge one.
    return from_bits(to_bits(x) << to_bits(count), result.element_type)


@rule
def shift_right_logical(result: Shape, x: Array, count: Array) -> Array:
    return from_bits(to_bits(x) >> to_bits(count), result.element_type)


@rule
def shift_right_arithmetic(result: Shape, x: Array, count: Array) -> Array:
    count = np.minimum(to_bits(count), result.element_type.bits - 1).astype(np.int8)
    return from_bits(sign_extended(x) >> count, result.element_type)


@rule
def popcnt(result: Shape, x: Array) -> Array:
    return from_bits(np.bitwise_count(to_bits(x)), result.element_type)


@rule
def count_leading_zeros(result: Shape, x: Array) -> Array:
    smeared = to_bits(x)
    for step in (1, 2, 4, 8, 16, 32):
        smeared = smeared | (smeared >> step)
    return from_bits(result.element_type.bits - np.bitwise_count(smeared), result.element_type)


@rule
def mulhi(result: Shape, a: Array, b: Array) -> Array:
    type = result.element_type
    wide = object if type.bits == 64 else np.int64 if type.kind == "signed" else np.uint64
    high = (a.astype(wide) * b.astype(wide)) >> type.bits
    return from_bits(np.asarray(high, type.dtype if wide is object else wide), type)


@rule
def complex_(result: Shape, real: Array, imag: Array) -> Array:
    return _make_complex(real, imag)


@rule
def real(result: Shape, x: Array) -> Array:
    return x.real if x.dtype.kind == "c" else x


@rule
def imag(result: Shape, x: Array) -> Array:
    return x.imag if x.dtype.kind == "c" else np.zeros_like(x)


@rule
def compare(result: Shape, a: Array, b: Array, *, direction: str, total_order: bool) -> Array:
    key = total_order_key if total_order else native
    return getattr(operator, direction.lower())(key(a), key(b))


@rule
def select(result: Shape, condition: Array, if_true: Array, if_false: Array) -> Array:
    return np.where(condition, if_true, if_false)


@rule
def convert(result: Shape, x: Array, *, to: ElementType) -> Array:
    return numerics.convert(x, to)


@rule
def bitcast_convert(result: Shape, x: Array, *, to: ElementType) -> Array:
    """Across widths, the last axis holds the parts of a wide element, least significant first."""
    if to is PRED:  # A pred counts as a byte.
        return bitcast_convert(result, x, to=U8) != 0
    x = x.astype(np.uint8) if x.dtype == bool else x
    source = type_of(x)
    if min(source.bits, to.bits) >= 8:
        dims = x.shape[:-1] if source.bits < to.bits else x.shape
        extra = (source.bits // to.bits,) if source.bits > to.bits else ()
        return np.ascontiguousarray(x).reshape(-1).view(to.dtype).reshape(dims + extra)
    bits = to_bits(x).astype(np.uint64)
    if source.bits > to.bits:
        bits = bits[..., None] >> np.arange(0, source.bits, to.bits, dtype=np.uint64)
    elif source.bits < to.bits:
        bits = (bits << np.arange(0, to.bits, source.bits, dtype=np.uint64)).sum(-1)
    return from_bits(bits, to)


@rule
def reduce_precision(result: Shape, x: Array, *, exponent_bits: int, mantissa_bits: int) -> Array:
    """Rounds the mantissa to even, then overflows to infinity and flushes denormals."""
    info = ml_dtypes.finfo(x.dtype)
    value = double(x)
    if mantissa_bits < info.nmant:
        exponent = np.maximum(np.frexp(value)[1] - 1, info.minexp)
        scaled = np.ldexp(value, mantissa_bits - exponent)
        rounded = np.rint(scaled)
        if mantissa_bits == 0:  # The last bit kept is the exponent field's, so that decides ties.
            stays = (np.abs(scaled) == 1.5) & ((exponent - info.minexp) % 2 == 1)
            rounded = np.where(stays, np.trunc(scaled), rounded)
        value = np.ldexp(rounded, exponent - mantissa_bits)
    if exponent_bits < info.nexp:
        bias = 2 ** (exponent_bits - 1) - 1
        value = np.where(np.abs(value) >= 2.0 ** (bias + 1), value * np.inf, value)
        value = np.where(np.abs(value) < 2.0 ** (1 - bias), value * 0.0, value)
    return np.where(np.isnan(x), x, numerics.convert(value, result.element_type))
