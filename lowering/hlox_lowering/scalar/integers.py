"""The integer ops that need care: each is defined for every input."""

from hlox_dialect.element_types import ElementType
from hlox_lowering.scalar.expr import (
    Expr,
    apply,
    bit_width,
    bits_of,
    compare,
    constant,
    select,
    value_of,
)
from hlox_lowering.scalar.values import low_bits, resize


def _divide_safely(op: str, t: ElementType, x: Expr, y: Expr, by_zero: Expr) -> Expr:
    signed = t.kind == "signed"
    op += "si" if signed else "ui"
    if y.is_constant and bits_of(y) == 0:
        return by_zero
    if y.is_constant and not (signed and value_of(y) == -1):
        return apply(op, x, y)
    traps = is_zero = compare("eq", y, 0)
    if signed:
        # Dividing by 1 instead of -1 gives the wrapped quotient, and the right remainder.
        traps |= compare("eq", x, 1 << (bit_width(x.type) - 1)) & compare("eq", y, -1)
    return select(is_zero, by_zero, apply(op, x, select(traps, 1, y)))


def divide(t: ElementType, x: Expr, y: Expr) -> Expr:
    return _divide_safely("arith.div", t, x, y, constant(-1, x.type))


def remainder(t: ElementType, x: Expr, y: Expr) -> Expr:
    return _divide_safely("arith.rem", t, x, y, x)


def _shift(op: str, t: ElementType, x: Expr, count: Expr) -> Expr:
    if count.is_constant:
        return apply(op, x, count) if bits_of(count) < t.bits else constant(0, x.type)
    return select(compare("ult", count, t.bits), apply(op, x, count), 0)


def shift_left(t: ElementType, x: Expr, count: Expr) -> Expr:
    return _shift("arith.shli", t, x, count)


def shift_right_logical(t: ElementType, x: Expr, count: Expr) -> Expr:
    return _shift("arith.shrui", t, low_bits(x, t), count)


def shift_right_arithmetic(t: ElementType, x: Expr, count: Expr) -> Expr:
    if t.bits < 8:
        x = apply("arith.shrsi", x << (8 - t.bits), 8 - t.bits)
    if count.is_constant:
        return apply("arith.shrsi", x, min(bits_of(count), t.bits - 1))
    return apply("arith.shrsi", x, apply("arith.minui", count, t.bits - 1))


def power(t: ElementType, base: Expr, exponent: Expr) -> Expr:
    """Squares and multiplies over every bit of the exponent, so that the result wraps."""
    signed = t.kind == "signed"
    one = constant(1, base.type)
    result, square = one, base
    for bit in range(t.bits - signed):
        product = square if result is one else result * square
        if not exponent.is_constant:
            result = select(compare("ne", exponent & (1 << bit), 0), product, result)
        elif bits_of(exponent) >> bit & 1:
            result = product
        square = square * square
    if not signed or (exponent.is_constant and value_of(exponent) >= 0):
        return result
    is_unit = compare("eq", base, 1) | compare("eq", base, -1)
    return select(compare("sge", exponent, 0) | is_unit, result, 0)


def mulhi(t: ElementType, x: Expr, y: Expr) -> Expr:
    wide, signed = f"i{2 * bit_width(x.type)}", t.kind == "signed"
    product = resize(x, wide, signed=signed) * resize(y, wide, signed=signed)
    return resize(product >> t.bits, x.type, signed=False)


def absolute(t: ElementType, x: Expr) -> Expr:
    return apply("math.absi", x) if t.kind == "signed" else x


def sign(t: ElementType, x: Expr) -> Expr:
    if t.kind == "signed":
        return apply("arith.maxsi", apply("arith.minsi", x, 1), -1)
    return apply("arith.minui", x, 1)


def popcnt(t: ElementType, x: Expr) -> Expr:
    return apply("math.ctpop", low_bits(x, t))


def count_leading_zeros(t: ElementType, x: Expr) -> Expr:
    count = apply("math.ctlz", low_bits(x, t))
    return count - (8 - t.bits) if t.bits < 8 else count
