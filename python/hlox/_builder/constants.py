"""From users' values to constant nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox._literal.literal import Literal
from hlox_dialect import ops as hlo
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import C64, F32, PRED, S32, ElementType, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.graph import Node

Scalar = int | float | complex | np.generic

_PYTHON_TYPES = {"b": PRED, "i": S32, "u": S32, "f": F32, "c": C64}


@ieee_mode()
def constant_node(value: Any, type: ElementType | None = None) -> Node:
    if isinstance(value, Literal):
        return _from_literal(value, type)
    is_huge = isinstance(value, int) and not -(2**63) <= value < 2**64
    if is_huge and not (type and type.real.is_float):
        raise InvalidArgument(
            f"a {value.bit_length()}-bit integer does not fit the element type {type or S32}"
        )
    try:
        array = np.asarray(float(value) if is_huge else value)
        own = element_type(array.dtype)
    except (InvalidArgument, OverflowError, TypeError, ValueError):
        raise InvalidArgument(
            f"expected an op, a number, an array of numbers or a Literal, got {value!r:.80}"
        ) from None
    if type is None:
        type = own if hasattr(value, "dtype") else _PYTHON_TYPES.get(array.dtype.kind, own)
    return hlo.constant(value=frozen_copy(array if type is own else _converted(array, type)))


def _converted(array: NDArray[Any], to: ElementType) -> NDArray[Any]:
    """Floats may round, but nothing is truncated, wraps or loses its imaginary part."""
    if array.dtype.kind != "c" or to.is_complex:
        # The small types of ml_dtypes do not all cast to one another.
        source = array if array.dtype.kind in "biufc" else array.astype(np.float64)
        with np.errstate(all="ignore"):
            result = source.astype(to.dtype)
        if to.is_float or to.is_complex:
            return result
        if np.array_equal(result.astype(np.int64) if to.bits < 8 else result, source):
            return result
    shown = array.item() if array.size == 1 else f"an array of {array.dtype}"
    raise InvalidArgument(f"{shown} does not fit the element type {to}")


def _from_literal(literal: Literal, type: ElementType | None) -> Node:
    shape = literal.shape
    if shape.is_token:
        return hlo.after_all()
    if shape.is_tuple:
        return hlo.tuple_(*(_from_literal(literal[i], type) for i in range(len(shape.elements))))
    live = np.asarray(literal)
    node = constant_node(live, type)
    if shape.dynamic_axes:
        none, missing = [0] * shape.rank, np.subtract(shape.dims, live.shape)
        filler = constant_node(np.zeros((), node.shape.element_type.dtype))
        node = hlo.pad(node, filler, low=none, high=missing, interior=none)
    for axis in shape.dynamic_axes:
        node = hlo.set_dimension_size(node, constant_node(live.shape[axis]), dimension=axis)
    return node
