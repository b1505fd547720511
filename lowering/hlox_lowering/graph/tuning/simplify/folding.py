"""Constant folding, of small arrays and of ops whose result is the same on every machine."""

import numpy as np

from hlox_dialect import ops, reference, traits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_array, splat
from hlox_lowering.graph.tuning.simplify.rules import simplifies

MAX_FOLDED_ELEMENTS = 1024
#: Joining splats makes a table; past this size the splats are cheaper.
MAX_JOINED_ELEMENTS = 64


def fold(node: Node) -> Node | None:
    shape = node.shape
    if node.op == "constant" or not shape.is_array:
        return None
    if 0 in shape.dims:
        return ops.constant(value=frozen_copy(np.empty(shape.dims, shape.element_type.dtype)))
    values = []
    for operand in node.operands:
        value = known_array(operand)
        if value is None or value.size > MAX_FOLDED_ELEMENTS:
            return None
        values.append(value)
    has_table = any(x.op == "constant" and x.shape.dims for x in node.operands)
    if shape.size > (MAX_FOLDED_ELEMENTS if has_table else MAX_JOINED_ELEMENTS):
        return None
    if not is_exact(node):
        return None
    return ops.constant(value=frozen_copy(np.asarray(reference.evaluate_node(node, values))))


def is_exact(node: Node) -> bool:
    if node.op == "broadcast":  # It is smaller, and tells more, as it is.
        return False
    if not node.has(traits.ELEMENTWISE):
        return node.has(traits.MOVES) or node.op == "bitcast_convert"
    kinds = {x.shape.element_type.kind for x in (node, *node.operands)}
    return "complex" not in kinds and ("float" not in kinds or node.has(traits.DETERMINISTIC))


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
