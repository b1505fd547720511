"""Conversions to and from floats narrower than f32, as bit operations.

LLVM has no f8 types, and calls helpers outside libm for f16 and bf16 on many machines.
"""

import math

from hlox_lowering.scalar.bits import as_bits, as_float, resize
from hlox_lowering.scalar.expr import Expr, apply, bits_of, compare, constant, select
from hlox_lowering.scalar.formats import FORMATS, Format

_F32 = FORMATS["f32"]
_TOP_HALF = 0xFFFF0000
_QUIET = 1 << 22


def decode(bits: Expr, type: str) -> Expr:
    """The f32 that these bits of a narrow float stand for."""
    format, code = FORMATS[type], resize(bits, "i32", signed=False)
    if type == "bf16":
        return as_float(code << 16)
    if not format.signed:
        power = apply("arith.maxui", code << 23, 1 << 22)
        finite = _widened(code, format) if format.mantissa_bits else power
        return select(compare("eq", code, 0xFF), math.nan, as_float(finite))
    magnitude = code & (format.sign_bit - 1)
    result = _widened(magnitude, format)
    if format.has_infinity:
        is_special = compare("uge", magnitude, format.exponent_mask)
        result = select(is_special, result | _F32.exponent_mask, result)
    elif format.has_nan:
        tested = magnitude if format.has_negative_zero else code
        is_nan = compare("eq", tested, _overflow_code(format))
        result = select(is_nan, _F32.exponent_mask | _QUIET, result)
    return as_float(result | (code & format.sign_bit) << (32 - format.bits))


def _widened(magnitude: Expr, format: Format) -> Expr:
    """The f32 bits of a finite magnitude. No f32 denormal is involved, so none can be flushed."""
    aligned = magnitude << (_F32.mantissa_bits - format.mantissa_bits)
    as_normal = as_float(aligned + ((_F32.bias - format.bias) << _F32.mantissa_bits))
    # Without the implicit bit. That is the smaller number exactly when the exponent is zero.
    as_denormal = as_normal + as_normal - 2.0 ** (1 - format.bias)
    return apply("arith.minsi", as_bits(as_normal), as_bits(as_denormal))


def encode(x: Expr, type: str) -> Expr:
    """The bits of the narrow float that is nearest to an f32 or f64."""
    format = FORMATS[type]
    if type == "bf16" and x.type == "f32":
        code = _carry_into_top_half(x) >> 16
    elif format.signed:
        code = _encode_signed(x, format)
    elif format.mantissa_bits:
        code = select(compare("oge", x, 0), apply("arith.minui", _magnitude(x, format), 0xFF), 0xFF)
    else:
        code = _encode_power_of_two(x, format)
    return resize(code, f"i{format.bits}", signed=False)


def round_to(x: Expr, type: str) -> Expr:
    """The nearest narrow float, as an f32."""
    if type == "bf16" and x.type == "f32":
        return x if _is_bf16(x) else as_float(_carry_into_top_half(x) & _TOP_HALF)
    return decode(encode(x, type), type)


def _is_bf16(x: Expr, depth: int = 3) -> bool:
    """Whether the low half of an f32 is visibly zero."""
    if x.is_constant:
        return not bits_of(x) & ~_TOP_HALF
    if x.op == "arith.bitcast" and x.args[0].args:
        bits = x.args[0]
        zeroing = (("arith.andi", _TOP_HALF), ("arith.shli", 16))
        return bits.args[-1].is_constant and (bits.op, bits_of(bits.args[-1])) in zeroing
    if x.op in ("arith.negf", "math.absf", "arith.select") and depth:
        return all(_is_bf16(arg, depth - 1) for arg in x.args if arg.is_float)
    return False


def _carry_into_top_half(x: Expr) -> Expr:
    """The bits of an f32, with the nearest bf16 in their top half."""
    bits = as_bits(x)
    if _is_bf16(x):
        return bits
    rounded = bits + 0x7FFF + (bits >> 16 & 1)
    # A NaN made from bf16 operands has no low bits that could carry.
    is_arithmetic = x.op in ("arith.addf", "arith.subf", "arith.mulf", "arith.divf")
    if is_arithmetic and all(_is_bf16(arg) for arg in x.args):
        return rounded
    return select(compare("uno", x, x), bits | _QUIET, rounded)


def _overflow_code(format: Format) -> int:
    """What too large a magnitude becomes: infinity, else NaN, else the largest number."""
    if format.has_infinity:
        return format.exponent_mask
    return format.sign_bit - format.has_negative_zero


def _magnitude(x: Expr, format: Format) -> Expr:
    """The code of the nearest magnitude, as if the exponent could grow without end."""
    source, a = FORMATS[x.type], apply("math.absf", x)
    dropped = source.mantissa_bits - format.mantissa_bits
    rebias = (format.bias - source.bias) << source.mantissa_bits
    bits = as_bits(a)
    normal = (bits + (rebias + 2 ** (dropped - 1) - 1) + (bits >> dropped & 1)) >> dropped
    # Adding a number whose last place is the smallest denormal makes the hardware round.
    smallest_normal = 2.0 ** (1 - format.bias)
    anchor = constant(smallest_normal * 2**dropped, x.type)
    denormal = as_bits(a + anchor) - as_bits(anchor)
    return select(compare("olt", a, smallest_normal), denormal, normal)


def _encode_signed(x: Expr, format: Format) -> Expr:
    source = FORMATS[x.type]
    code = apply("arith.minui", _magnitude(x, format), _overflow_code(format))
    is_nan = compare("uno", x, x)
    sign = as_bits(x) >> (source.bits - format.bits) & format.sign_bit
    if format.has_infinity:
        return select(is_nan, format.exponent_mask | 1 << (format.mantissa_bits - 1), code) | sign
    if not format.has_nan:  # As in ml_dtypes, NaN becomes the zero of the other sign.
        return select(is_nan, sign ^ format.sign_bit, code | sign)
    return (
        code | sign if format.has_negative_zero else select(compare("eq", code, 0), 0, code | sign)
    )


def _encode_power_of_two(x: Expr, format: Format) -> Expr:
    """f8E8M0FNU. Ties round up, and what is not positive is NaN."""
    source = FORMATS[x.type]
    exponent = (as_bits(x) + 2 ** (source.mantissa_bits - 1)) >> source.mantissa_bits
    code = apply("arith.minui", exponent + (format.bias - source.bias), 0xFF)
    code = select(compare("olt", x, 1.5 * 2.0**-format.bias), 0, code)
    return select(compare("ogt", x, 0), code, 0xFF)
