"""A count or an extreme is the same in any order, so it need not wait for a sort."""

from hlox_dialect import traits
from hlox_dialect.element_types import PRED
from hlox_dialect.graph import Node
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: How many elementwise ops may lie between the sort and the reduction.
_DEEPEST = 6


@simplifies("reduce")
def reduce_before_sort(node: Node) -> Node | None:
    """`nanmedian` counts the numbers in the sorted array, which would keep the whole sort alive."""
    if node.shape.is_tuple:
        return None
    (x, init), reducer = node.operands, node.attrs["to_apply"]
    op = reducer.root
    if not op.has(traits.COMMUTATIVE) or set(op.operands) != set(reducer.parameters):
        return None
    counted = x
    while counted.op == "convert" and counted.shape.element_type is not PRED:
        counted = counted.operands[0]
    is_count = counted.shape.element_type is PRED
    if x.shape.element_type.is_float and not (is_count or op.has(traits.IDEMPOTENT)):
        return None
    sorts: set[Node] = set()

    def unsorted(y: Node, depth: int) -> Node | None:
        if y.op == "sort" and y.attrs["dimension"] in node.attrs["dimensions"]:
            sorts.add(y)
            return y.operands[0]
        if y.op == "broadcast" and not y.attrs["dimensions"]:
            return y
        if not depth or not y.has(traits.ELEMENTWISE):
            return None
        operands = []
        for operand in y.operands:
            if (found := unsorted(operand, depth - 1)) is None:
                return None
            operands.append(found)
        return y.with_operands(operands)

    found = unsorted(x, _DEEPEST)
    return remake(node, [found, init]) if found and len(sorts) == 1 else None
