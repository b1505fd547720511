"""Conversions to a narrower float that round in a given direction."""

from hlox_dialect.element_types import ElementType, integer_type
from hlox_dialect.errors import Unimplemented
from hlox_lowering.graph.tensor import Tensor, where
from hlox_lowering.scalar.formats import FORMATS

#: In the order of arith's enumeration.
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


def rounded(x: Tensor, type: ElementType, mode: str) -> Tensor:
    """The nearest value, or its neighbour if that lies on the wrong side of `x`."""
    nearest = x.astype(type)
    if mode == "to_nearest_even":
        return nearest
    if not FORMATS[type.mlir].has_infinity:
        raise Unimplemented(f"the rounding mode {mode} is not supported for {type.mlir}")
    # Below the sign, a float's bits count its magnitudes in order, up to infinity.
    bits = nearest.bitcast(integer_type(type.bits, signed=False))
    larger, smaller = ((bits + 1).bitcast(type), (bits - 1).bitcast(type))
    size, found = abs(x), abs(nearest.astype(x.type))
    if mode == "to_nearest_away":
        is_tie = (found < size) & (size - found == abs(larger.astype(x.type)) - size)
        return where(is_tie, larger, nearest)
    inward = where(found > size, smaller, nearest)
    if mode == "toward_zero":
        return inward
    return where(x > 0 if mode == "upward" else x < 0, where(found < size, larger, nearest), inward)
