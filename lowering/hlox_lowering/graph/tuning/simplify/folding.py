"""Finds the arrays that hold one value."""

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.tuning.simplify.rules import simplifies


@simplifies("constant")
def uniform_constant(node: Node) -> Node | None:
    value = node.attrs["value"]
    if value.ndim == 0 or value.size == 0:
        return None
    elements = value.reshape(-1)
    raw, width = elements.view(np.uint8), value.itemsize
    start = 0
    while start < raw.size - width:  # in growing steps, so that real data is soon rejected
        end = min(start * 4 + 64, start + (1 << 20), raw.size - width)
        if not np.array_equal(raw[start:end], raw[start + width : end + width]):
            return None
        start = end
    return splat(ops.constant(value=frozen_copy(elements[:1].reshape(()))), value.shape)


@simplifies("iota")
def iota_of_one(node: Node) -> Node | None:
    return splat(0, node.shape) if node.shape.dims[node.attrs["iota_dimension"]] == 1 else None


@simplifies(traits.CONTRACTION)
def empty_sum(node: Node) -> Node | None:
    return splat(0, node.shape) if any(x.shape.size == 0 for x in node.operands) else None
