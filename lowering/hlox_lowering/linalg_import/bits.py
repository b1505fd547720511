"""The bits of floats, and of the types that are narrower than a byte."""

import numpy as np

from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import S32, U8, ElementType, integer_type
from hlox_lowering.graph.tensor import Tensor, elementwise, where
from hlox_lowering.linalg_import.values import as_tensor


def is_negative(x: Tensor) -> Tensor:
    """Whether the sign bit is set."""
    return elementwise(ops.compare, x, 0.0, direction="LT", total_order=True)


def _patterns(type: ElementType) -> Tensor:
    """Every value of a type that is narrower than a byte, in the order of their bits."""
    return as_tensor(frozen_copy(np.arange(1 << type.bits, dtype=np.uint8).view(type.dtype)))


def from_low_bits(byte: Tensor, type: ElementType) -> Tensor:
    """The value whose bits these are. No integer type is as wide as the 6-bit floats."""
    if type.bits in (2, 4):
        return byte.astype(integer_type(type.bits, signed=False)).bitcast(type)
    return take(_patterns(type), byte.astype(S32) & ((1 << type.bits) - 1))


def to_low_bits(x: Tensor) -> Tensor:
    if x.type.bits in (2, 4):
        return x.bitcast(integer_type(x.type.bits, signed=False)).astype(U8)
    sign = 1 << x.type.bits - 1
    smaller = _patterns(x.type)[:sign] < abs(x)[..., None]
    size = smaller.astype(U8).reduce(ops.add, 0, x.rank).reshape(*x.dims)
    return where(is_negative(x), size | sign, size)


def take(x: Tensor, position: Tensor) -> Tensor:
    """The elements of a vector at these positions, which are clamped."""
    return Tensor(
        ops.gather(
            x.node,
            position.node,
            offset_dims=(),
            collapsed_slice_dims=(0,),
            start_index_map=(0,),
            index_vector_dim=position.rank,
            slice_sizes=(1,),
        )
    )
