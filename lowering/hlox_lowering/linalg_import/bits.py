"""The bits of floats, and of the types that are narrower than a byte."""

import numpy as np

from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import S32, U8, ElementType, integer_type
from hlox_lowering.graph.tensor import Tensor, elementwise, where
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.linalg_import.values import from_array


def is_negative(x: Tensor) -> Tensor:
    """Whether the sign bit is set."""
    return elementwise(ops.compare, x, 0.0, direction="LT", total_order=True)


def _patterns(type: ElementType) -> Tensor:
    """Every value of a type that is narrower than a byte, in the order of their bits."""
    return from_array(frozen_copy(np.arange(1 << type.bits, dtype=np.uint8).view(type.dtype)))


def from_low_bits(byte: Tensor, type: ElementType) -> Tensor:
    """The value whose bits these are. No integer type is as wide as the 6-bit floats."""
    if type.bits in (2, 4):
        return byte.astype(integer_type(type.bits, signed=False)).bitcast(type)
    return gather(_patterns(type), [byte.astype(S32) & ((1 << type.bits) - 1)], [0], 0)


def to_low_bits(x: Tensor) -> Tensor:
    if x.type.bits in (2, 4):
        return x.bitcast(integer_type(x.type.bits, signed=False)).astype(U8)
    sign = 1 << x.type.bits - 1
    smaller = _patterns(x.type)[:sign] < abs(x)[..., None]
    size = smaller.astype(U8).reduce(ops.add, 0, x.rank).reshape(*x.shape)
    return where(is_negative(x), size | sign, size)
