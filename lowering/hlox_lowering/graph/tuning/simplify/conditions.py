"""Conditions whose answer follows from where they stand. JAX wraps each factorization in some."""

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: How many selects deep a repeated condition is looked for.
_DEEPEST_REPEAT = 2


@simplifies("select")
def repeated_condition(node: Node) -> Node | None:
    """Inside an arm of a select, its condition is known."""
    condition, *arms = node.operands
    new = [
        _given(arm, condition, position, _DEEPEST_REPEAT) for position, arm in enumerate(arms, 1)
    ]
    return None if new == arms else ops.select(condition, *new)


def _given(node: Node, condition: Node, position: int, depth: int) -> Node:
    if node.op != "select" or not depth:
        return node
    own, *arms = node.operands
    if own is condition:
        return node.operands[position]
    new = [_given(arm, condition, position, depth - 1) for arm in arms]
    return node if new == arms else ops.select(own, *new)


@simplifies("compare")
def bounded_below(node: Node) -> Node | None:
    """max(x, c) >= c, for integers."""
    x, bound = node.operands
    if node.attrs["direction"] != "GE" or x.op != "maximum" or not x.shape.element_type.is_integer:
        return None
    least, wanted = known_scalar(x.operands[1]), known_scalar(bound)
    if least is None or wanted is None or least < wanted:
        return None
    return splat(True, node.shape)
