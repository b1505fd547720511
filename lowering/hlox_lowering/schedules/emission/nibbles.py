"""Widens 4-bit weights by a lookup. Their sixteen values, scale included, fill one register."""

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, bit_width, bits_of, intrinsic, post_order
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.form.lanes import Lane, as_integers, lane_of, lanes
from hlox_lowering.target import Target

_VALUES = 16


def looked_up(weights: Expr, target: Target) -> Expr:
    """The same vector, as one permutation if its lanes differ only by four bits."""
    fits = target.architecture == "x86_64" and target.vector_bytes == 4 * _VALUES
    if not fits or weights.type != "f32" or lane_of(weights) is not lanes(_VALUES):
        return weights
    above = post_order([weights], lambda x: not lane_of(x) or _holder(x) is not None)
    nibbles = {x for expr in above for x in expr.args if lane_of(x) and _holder(x)}
    if len(nibbles) != 1 or any(isinstance(x, Lane) or x.type == "index" for x in above):
        return weights
    (nibble,) = nibbles
    every = resize(as_integers(lanes(_VALUES)), nibble.type, signed=False)
    (table,) = index.substitute([weights], {nibble: every})
    choice = resize(_holder(nibble) or nibble, "i32", signed=False)
    return intrinsic("llvm.x86.avx512.permvar.sf.512", "f32", table, choice)


def _holder(expr: Expr) -> Expr | None:
    """If the expression is four bits, one that has them as its lowest."""
    if expr.op not in ("arith.andi", "arith.shrui") or not expr.args[1].is_constant:
        return None
    whole, number = expr.args[0], bits_of(expr.args[1])
    if expr.op == "arith.andi":
        return whole if number == _VALUES - 1 else None
    bits = bit_width((whole.args[0] if whole.op == "arith.extui" else whole).type)
    return expr if bits - number == 4 else None
