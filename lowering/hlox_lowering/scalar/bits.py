"""Views of an expression as other bits."""

from hlox_lowering.scalar.expr import Expr, bit_width, bits_of, cast, constant, value_of


def resize(value: Expr, type: str, *, signed: bool) -> Expr:
    """An integer extended or truncated to another width."""
    if value.is_constant:
        return constant(value_of(value) if signed else bits_of(value), type)
    if bit_width(type) < bit_width(value.type):
        if value.op in ("arith.extsi", "arith.extui") and value.args[0].type == type:
            return value.args[0]
        return cast("arith.trunci", value, type)
    return cast("arith.extsi" if signed else "arith.extui", value, type)


def as_bits(value: Expr) -> Expr:
    return cast("arith.bitcast", value, f"i{bit_width(value.type)}")


def as_float(bits: Expr) -> Expr:
    return cast("arith.bitcast", bits, f"f{bit_width(bits.type)}")
