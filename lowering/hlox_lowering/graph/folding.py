"""Constant folding, of small arrays and of ops whose result is the same on every machine."""

import numpy as np

from hlox_dialect import ops, reference, traits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_array

#: The reference takes long over more, and the result would take room in the code.
MAX_FOLDED_ELEMENTS = 1024
#: Joining splats makes a table; past this size the splats are cheaper.
MAX_JOINED_ELEMENTS = 64


def fold(node: Node) -> Node | None:
    shape = node.shape
    if node.op == "constant" or not shape.is_array:
        return None
    if 0 in shape.dims:
        return ops.constant(value=frozen_copy(np.empty(shape.dims, shape.element_type.dtype)))
    if node.operands and node.operands[0].op not in ("constant", "broadcast"):
        return None  # As for most nodes, so it is asked first.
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
