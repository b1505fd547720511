"""Bitcasts between widths."""

import operator
from functools import reduce

from hlox_dialect import ops
from hlox_dialect.element_types import PRED, ElementType, integer_type
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Node
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Tensor, elementwise, iota, stack


def unsigned(type: ElementType) -> ElementType:
    """The integer type that holds the bits of `type`."""
    if type.bits == 6:
        raise Unimplemented(f"the bits of {type} cannot be split or joined: there is no u6")
    return integer_type(8 if type is PRED else type.bits, signed=False)


@expands(ops.bitcast_convert)
def bitcast_convert(node: Node, x: Tensor, *, to: ElementType) -> Tensor | None:
    """The parts of a wide element lie along the last axis, least significant first."""
    dims = node.shape.dims
    if dims == x.dims:
        return x if to is x.type else None
    if to.is_complex:
        parts = stack([x.real, x.imag], -1).bitcast(to.real)
        return elementwise(ops.complex_, parts[..., 0], parts[..., 1])
    old, new = unsigned(x.type), unsigned(to)
    bits = x.bitcast(old)
    if old.bits > new.bits:
        shifts = iota(dims, x.rank, old) * new.bits
        return (bits[..., None] >> shifts).astype(new).bitcast(to)
    shifted = (bits[..., i].astype(new) << i * old.bits for i in range(x.dims[-1]))
    return reduce(operator.or_, shifted).bitcast(to)
