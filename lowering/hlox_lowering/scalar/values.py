"""How an element is held in memory and in an expression.

A *value* is an i1 for pred and has the storage type otherwise. Floats narrower than f32 stay raw
bits, so moving them is exact. Integers narrower than a byte are extended to fill theirs.
"""

from typing import Any

import numpy as np

from hlox_dialect.element_types import PRED, ElementType
from hlox_lowering.scalar import narrow_floats
from hlox_lowering.scalar.bits import as_bits as as_bits
from hlox_lowering.scalar.bits import as_float as as_float
from hlox_lowering.scalar.bits import resize as resize
from hlox_lowering.scalar.expr import (
    Expr,
    apply,
    bit_width,
    bits_of,
    cast,
    compare,
    constant,
    from_bits,
)


def is_narrow_float(t: ElementType) -> bool:
    return t.is_float and t.bits < 32


def storage_type(t: ElementType) -> str:
    return t.mlir if t.is_float and t.bits >= 32 else f"i{8 * t.itemsize}"


def from_storage(raw: Expr, t: ElementType) -> Expr:
    if t is PRED:
        return compare("ne", raw, 0)
    return wrap(raw, t)


def to_storage(value: Expr, t: ElementType) -> Expr:
    if t is PRED:
        return resize(value, "i8", signed=False)
    return low_bits(value, t) if t.kind == "signed" else value


def constant_value(scalar: Any, t: ElementType) -> Expr:
    array = np.asarray(scalar, t.dtype)
    if t is PRED:
        return constant(bool(array), "i1")
    if t.is_integer:
        return constant(int(array), storage_type(t))
    return from_bits(int(array.view(f"u{t.itemsize}")), storage_type(t))


def index_value(value: Expr, t: ElementType) -> Expr:
    """An integer as an i64. A u64 that does not fit becomes the largest one."""
    if t.kind == "unsigned" and t.bits == 64:
        if value.is_constant:
            return constant(min(bits_of(value), 2**63 - 1), "i64")
        return apply("arith.minui", value, 2**63 - 1)
    return resize(value, "i64", signed=t.kind == "signed")


def low_bits(value: Expr, t: ElementType) -> Expr:
    """The value with zeros above the bits of its type."""
    return value & (2**t.bits - 1) if 1 < t.bits < 8 else value


def wrap(value: Expr, t: ElementType) -> Expr:
    """The value whose low bits these are."""
    if t.kind == "signed" and t.bits < 8:
        return apply("arith.shrsi", value << (8 - t.bits), 8 - t.bits)
    return low_bits(value, t)


def to_real(value: Expr, t: ElementType) -> Expr:
    """A float value as the f32 or f64 that it computes in."""
    if not is_narrow_float(t):
        return value
    if value.is_constant:
        number = np.array(bits_of(value), f"u{t.itemsize}").view(t.dtype)
        return from_bits(int(number.astype(np.float32).view(np.uint32)), "f32")
    if not t.is_builtin:
        return narrow_floats.decode(value, t.mlir)
    bits = resize(value, f"i{t.bits}", signed=False)
    return cast("arith.extf", cast("arith.bitcast", bits, t.mlir), "f32")


def from_real(real: Expr, t: ElementType) -> Expr:
    """The value of a float type that is nearest to an f32 or f64."""
    if not t.is_builtin:
        return narrow_floats.encode(real, t.mlir)
    if t.bits > bit_width(real.type):
        return cast("arith.extf", real, t.mlir)
    rounded = cast("arith.truncf", real, t.mlir)
    if not is_narrow_float(t):
        return rounded
    return resize(cast("arith.bitcast", rounded, f"i{t.bits}"), storage_type(t), signed=False)
