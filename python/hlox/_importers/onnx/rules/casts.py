"""Conversions between element types."""

import math

import ml_dtypes

from hlox._importers.onnx.table import one_of, reads, type_of
from hlox_dialect.element_types import F32, F64, PRED, S32, U8, U64, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_lowering.graph.constants import integer_range
from hlox_lowering.graph.tensor import Tensor, maximum, minimum, where
from hlox_lowering.graph.tensor.promotion import widened

_FRACTION_BITS = 52
#: What is added to the bits of an f64 before its fraction is dropped.
_CARRIES = {"up": (1 << _FRACTION_BITS) - 1, "nearest": 1 << (_FRACTION_BITS - 1), "down": 0}


def cast(x: Tensor, type: ElementType, saturate: int = 1, round_mode: str = "up") -> Tensor:
    if type is x.type:
        return x
    if type.is_unsigned_float:
        return _to_power_of_two(x, saturate, round_mode).bitcast(type)
    if type.is_float and (type.bits < 8 or (type.bits == 8 and saturate)):
        largest = float(ml_dtypes.finfo(type.dtype).max)
        x = minimum(maximum(widened(x) if x.type.is_float else x.astype(F32), -largest), largest)
    if type.is_integer and type.bits < 8 and x.type.is_float:
        # Out of range is undefined, and ONNX's reference gives 0.
        x, whole = x.astype(S32), integer_range(type)
        x = where((x >= whole.start) & (x < whole.stop), x, 0)
    return x.astype(type)


def _to_power_of_two(x: Tensor, saturate: int, round_mode: str) -> Tensor:
    """The bits of the f8e8m0fnu."""
    x = abs(x.astype(F64))
    bits = x.bitcast(U64) + one_of(_CARRIES, round_mode, "round_mode")
    exponent = maximum(bits >> _FRACTION_BITS, 1023 - 127) - (1023 - 127)
    return where(x < math.inf, minimum(exponent, 254 if saturate else 255), 255).astype(U8)


@reads("Cast")
def _cast(x: Tensor, *, to: int, saturate: int = 1, round_mode: str = "up") -> Tensor:
    return cast(x, type_of(to), saturate, round_mode)


@reads("CastLike")
def _cast_like(x: Tensor, like: Tensor, *, saturate: int = 1, round_mode: str = "up") -> Tensor:
    return cast(x, like.type, saturate, round_mode)


@reads("BitCast")
def _bit_cast(x: Tensor, *, to: int) -> Tensor:
    x, type = x.astype(U8) if x.type is PRED else x, type_of(to)
    if x.type.bits != (8 if type is PRED else type.bits):
        raise InvalidArgument(f"{x.type} and {type} must have the same width")
    return x.bitcast(U8) != 0 if type is PRED else x.bitcast(type)
