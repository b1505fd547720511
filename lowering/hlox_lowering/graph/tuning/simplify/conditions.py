"""Conditions whose answer follows from where they stand, or from the ranges of integers."""

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.loops.ranges import Ranges, is_integral
from hlox_lowering.graph.tuning.simplify.rules import simplifies, simplifies_in_range

#: How many selects deep a repeated condition is looked for. JAX wraps a factorization in two.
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


@simplifies_in_range("compare")
def decided_comparison(node: Node, ranges: Ranges) -> Node | None:
    """Such as JAX's tests for a negative index, and for an update that is out of bounds."""
    answer = ranges.value(node) if is_integral(node.operands[0]) else None
    return None if answer is None else splat(answer, node.shape)


@simplifies_in_range("clamp", "maximum", "minimum", "remainder")
def needless_bound(node: Node, ranges: Ranges) -> Node | None:
    """Only on scalars: in an array of indices, the lowering looks for both bounds together."""
    if node.shape.dims or not is_integral(node):
        return None
    bounds = [ranges.of(x) for x in node.operands]
    if node.op == "clamp":
        is_inside = bounds[0][1] <= bounds[1][0] and bounds[1][1] <= bounds[2][0]
        return node.operands[1] if is_inside else None
    if node.op == "remainder":
        return node.operands[0] if bounds[0][0] >= 0 and bounds[0][1] < bounds[1][0] else None
    for less, more in (0, 1), (1, 0):
        if bounds[less][1] <= bounds[more][0]:
            return node.operands[more if node.op == "maximum" else less]
    return None
