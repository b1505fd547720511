"""Conversions between element types. Each rounds once, and is defined for every input."""

import math

from hlox_dialect.element_types import PRED, ElementType
from hlox_lowering.scalar.expr import Expr, apply, cast, compare, select
from hlox_lowering.scalar.formats import FORMATS
from hlox_lowering.scalar.promotion import saturated
from hlox_lowering.scalar.values import (
    as_bits,
    as_float,
    from_real,
    from_storage,
    is_narrow_float,
    resize,
    storage_type,
    to_real,
    to_storage,
    wrap,
)


def convert(value: Expr, source: ElementType, to: ElementType) -> Expr:
    if source is to:
        return value
    if source.is_float:
        real = to_real(value, source)
        if to is PRED:
            return compare("une", real, 0)
        return from_real(real, to) if to.is_float else _float_to_integer(real, to)
    if to is PRED:
        return compare("ne", value, 0)
    if to.is_float:
        return _integer_to_float(value, source, to)
    return wrap(resize(value, storage_type(to), signed=source.kind == "signed"), to)


def bitcast(value: Expr, source: ElementType, to: ElementType) -> Expr:
    return from_storage(cast("arith.bitcast", to_storage(value, source), storage_type(to)), to)


def _float_to_integer(x: Expr, to: ElementType) -> Expr:
    """Toward zero and saturating; NaN gives 0."""
    signed = to.kind == "signed"
    end = 1 << (to.bits - signed)
    low = -end if signed else 0
    # Out of range the conversion is poison, which the selects leave unused.
    op = "arith.fptosi" if signed or to.bits < 32 else "arith.fptoui"
    if to.bits < 32:  # The greatest value is a float too.
        result = cast(op, saturated(x, low, end - 1), "i32")
    else:
        raised = select(compare("ogt", x, low), x, low)
        result = select(compare("oge", x, end), end - 1, cast(op, raised, f"i{to.bits}"))
    if signed:
        result = select(compare("uno", x, x), 0, result)
    return resize(result, storage_type(to), signed=signed)


def _integer_to_float(x: Expr, source: ElementType, to: ElementType) -> Expr:
    signed = source.kind == "signed"
    op = "arith.sitofp" if signed else "arith.uitofp"
    if not is_narrow_float(to):
        return cast(op, x, to.mlir)
    if source.bits < 32 or FORMATS[to.mlir].largest < 2**23:
        return from_real(cast(op, x, "f32"), to)
    if source.bits == 64:
        # Fold the bits that f64 would round away into one sticky bit.
        sticky = (x | ((x & 0x7FF) + 0x7FF)) & ~0x7FF
        x = select(compare("ult", apply("math.absi", x) if signed else x, 2**53), x, sticky)
    return from_real(cast(op, x, "f64"), to)


def reduce_precision(value: Expr, t: ElementType, exponent_bits: int, mantissa_bits: int) -> Expr:
    """Rounds the mantissa, then sends what the exponent cannot hold to infinity or zero."""
    x = real = to_real(value, t)
    own, wide = FORMATS[t.mlir], FORMATS[real.type]
    if mantissa_bits < own.mantissa_bits:
        # Scaling lines a narrow type's denormals up with those of f32.
        scale = 2.0 ** (own.bias - wide.bias)
        bits, dropped = as_bits(x * scale if scale != 1 else x), wide.mantissa_bits - mantissa_bits
        x = as_float((bits + (bits >> dropped & 1) + (2 ** (dropped - 1) - 1)) & -(2**dropped))
        x = x * (1 / scale) if scale != 1 else x
    if exponent_bits < own.exponent_bits:
        bias, size = 2 ** (exponent_bits - 1) - 1, apply("math.absf", x)
        flushed = select(compare("olt", size, 2.0 ** (1 - bias)), 0, size)
        size = select(compare("oge", size, 2.0 ** (bias + 1)), math.inf, flushed)
        x = apply("math.copysign", size, x)
    return select(compare("uno", real, real), value, from_real(x, t))
