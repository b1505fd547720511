"""Unpacks the fields of narrow integers in lanes as wide as the floats that they become.

A load extends its bytes for free, and two fields then share it. x86 has no shifts of bytes, and
extending a register costs a shuffle for each field.
"""

from typing import NamedTuple

from hlox_lowering.scalar.bits import resize
from hlox_lowering.scalar.expr import (
    Expr,
    apply,
    bit_width,
    bits_of,
    cast,
    compare,
    select,
    value_of,
)


class _Promoted(NamedTuple):
    value: Expr
    least: int
    greatest: int


def promoted_conversion(conversion: Expr) -> Expr:
    """`arith.sitofp` or `arith.uitofp`, with the arithmetic before it done in i32."""
    (narrow,) = conversion.args
    if narrow.type not in ("i8", "i16"):
        return conversion
    if conversion.op == "arith.uitofp" and (real := _before_truncation(narrow, conversion.type)):
        return real
    wide = _promoted(narrow, signed=conversion.op == "arith.sitofp").value
    return conversion if wide.args == (narrow,) else cast("arith.sitofp", wide, conversion.type)


def _before_truncation(narrow: Expr, type: str) -> Expr | None:
    """The float that became this unsigned integer, if it is whole and was brought into range."""
    if narrow.op != "arith.trunci" or narrow.args[0].op != "arith.fptosi":
        return None
    (real,), greatest = narrow.args[0].args, (1 << bit_width(narrow.type)) - 1
    if real.type != type or real.op != "arith.select" or real.args[1].op != "arith.select":
        return None
    x = real.args[1].args[1]
    return real if _is_whole(x) and real is saturated(x, 0, greatest) else None


def saturated(x: Expr, least: int, greatest: int) -> Expr:
    """A float brought into this range. NaN gives the least."""
    raised = select(compare("ogt", x, least), x, least)
    return select(compare("olt", raised, greatest), raised, greatest)


def _is_whole(x: Expr) -> bool:
    if x.op == "arith.addf":
        return all(map(_is_whole, x.args))
    if x.is_constant:
        return value_of(x).is_integer()
    return x.op in ("math.roundeven", "arith.sitofp", "arith.uitofp")


def _promoted(x: Expr, *, signed: bool) -> _Promoted:
    """The i32 with the value that these bits have, with or without a sign."""
    count = 1 << bit_width(x.type)
    least = -count // 2 if signed else 0
    found = _without_wrapping(x, signed=signed)
    if found and least <= found.least and found.greatest < least + count:
        return found
    return _Promoted(resize(x, "i32", signed=signed), least, least + count - 1)


def _without_wrapping(x: Expr, *, signed: bool) -> _Promoted | None:
    if x.op == "arith.select":
        a, b = (_promoted(arg, signed=signed) for arg in x.args[1:])
        if a.value.args == x.args[1:2] and b.value.args == x.args[2:]:
            return None
        value = select(x.args[0], a.value, b.value)
        return _Promoted(value, min(a.least, b.least), max(a.greatest, b.greatest))
    if len(x.args) != 2 or not x.args[1].is_constant:
        return None
    first, second = x.args
    match x.op:
        case "arith.andi":
            mask = bits_of(second)
            return _Promoted(_promoted(first, signed=False).value & mask, 0, mask)
        case "arith.shrui" | "arith.shrsi":
            value, least, greatest = _promoted(first, signed=x.op == "arith.shrsi")
            shift = bits_of(second)
            return _Promoted(apply(x.op, value, shift), least >> shift, greatest >> shift)
        case "arith.addi" | "arith.subi":
            value, least, greatest = _promoted(first, signed=signed)
            step = value_of(second) if x.op == "arith.addi" else -value_of(second)
            return _Promoted(value + step, least + step, greatest + step)
    return None
