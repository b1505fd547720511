"""Conversions between element types, each with a single rounding, and views of the bits."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from hlox_dialect.element_types import PRED, ElementType, element_type

Array = NDArray[Any]


def type_of(x: Array) -> ElementType:
    return element_type(x.dtype)


def native(x: Array) -> Array:
    """The same values in a type that NumPy computes in: f32 or a whole byte, at the least."""
    type = type_of(x)
    if type.is_float and type.bits < 32:
        return x.astype(np.float32)
    if type.is_integer and type.bits < 8:
        return x.astype(np.int8 if type.kind == "signed" else np.uint8)
    return x


def double(x: Array) -> Array:
    """The values as f64, or as c128 if they are complex."""
    return x.astype(np.complex128 if x.dtype.kind == "c" else np.float64, copy=False)


def wider_dtype(type: ElementType) -> Any:
    """A type with more precision than this float or complex type, where the machine has one."""
    if type.real.bits == 64:
        return np.clongdouble if type.is_complex else np.longdouble
    return np.complex128 if type.is_complex else np.float64


def convert(x: Array, to: ElementType) -> Array:
    """Floats round to nearest even; to integers they truncate and saturate; integers wrap."""
    x = np.asarray(x)
    if x.dtype == to.dtype:
        return x
    if x.dtype not in (np.longdouble, np.clongdouble):
        x = native(x)
    if to is PRED:
        return np.asarray(x != 0)
    if x.dtype.kind == "c" and not to.is_complex:
        x = x.real
    if to.is_integer and x.dtype.kind == "f":
        x = _saturate(double(x), to)
    if to.is_integer and to.bits < 8:
        return from_bits(x.astype(np.uint8), to)
    if to.is_float and to.bits < 32 and x.dtype != np.float32:
        x = _round_to_odd(x)
    return x.astype(to.dtype)


def _saturate(x: Array, to: ElementType) -> Array:
    limits = ml_dtypes.iinfo(to.dtype)
    wide = np.int64 if to.kind == "signed" else np.uint64
    too_high = x >= float(limits.max + 1)
    inside = np.where(too_high | np.isnan(x), 0.0, np.maximum(x, float(limits.min)))
    return np.where(too_high, wide(limits.max), inside.astype(wide))


def _round_to_odd(x: Array) -> Array:
    """An f32 whose last bit records any inexactness, so that a second rounding is still right."""
    if x.dtype.kind in "iu" and x.itemsize == 8:
        low = x & 0x7FF
        x = np.where(np.abs(double(x)) >= 2.0**53, (x - low) | (np.sign(low) << 11), x)
    x = double(x)
    nearest = x.astype(np.float32)
    toward_zero = nearest.view(np.uint32) - (np.abs(nearest) > np.abs(x))
    return np.asarray(toward_zero | ((nearest != x) & ~np.isnan(x))).view(np.float32)


def to_bits(x: Array) -> Array:
    """The bit patterns of real values, as unsigned integers of the same storage size."""
    bits = x.view(f"u{x.itemsize}")
    width = type_of(x).bits
    return bits & ((1 << width) - 1) if width < 8 else bits


def from_bits(bits: Array, to: ElementType) -> Array:
    """The values whose patterns are the low bits of these integers."""
    bits = bits.astype(f"u{to.itemsize}")
    return np.asarray(bits & ((1 << to.bits) - 1) if to.bits < 8 else bits).view(to.dtype)


def sign_extended(x: Array) -> Array:
    """The bit patterns of real values, read as two's complement."""
    spare = 8 * x.itemsize - type_of(x).bits
    return (x.view(f"i{x.itemsize}") << spare) >> spare


def total_order_key(x: Array) -> Array:
    """Integers that order as -NaN < -inf < -0 < +0 < +inf < +NaN does."""
    type = type_of(x)
    if not type.is_float:
        return native(x)
    if type.is_unsigned_float:
        return to_bits(x)
    if type.name.endswith("fnuz"):  # Its one NaN has the pattern of -0.
        return total_order_key(np.where(np.isnan(x), -np.float32("nan"), native(x)))
    bits = sign_extended(x)
    return np.where(bits < 0, bits ^ ((1 << (type.bits - 1)) - 1), bits)
