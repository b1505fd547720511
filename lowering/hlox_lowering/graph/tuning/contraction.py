"""Rounds `a * b + c` once, for those who ask for it.

This comes before ops are expanded, so the math functions keep their error bounds, and before
fusion, so the choice does not depend on what is stored.
"""

from hlox_dialect import ops
from hlox_dialect.element_types import F32, F64
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.functions import users_of, with_replaced
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass


@graph_pass("hlo-contract")
def contract(entry: Function, options: Options) -> Function:
    """Makes one fma of a sum or difference and a product that nothing else reads."""
    return rewrite_functions(entry, _contracted) if options.target.has_fma else entry


def _contracted(function: Function, _: Scope) -> Function:
    users = users_of(function)

    def is_own_product(node: Node) -> bool:
        return node.op == "multiply" and len(users[node]) == 1

    def fused(node: Node) -> Node | None:
        if node.shape.element_type not in (F32, F64):
            return None
        (left, right), subtracts = node.operands, node.op == "subtract"
        if is_own_product(right):  # In a long sum, the left operand is the total so far.
            a, b = right.operands
            return ops.fma(ops.negate(a) if subtracts else a, b, left)
        if is_own_product(left):
            return ops.fma(*left.operands, ops.negate(right) if subtracts else right)
        return None

    sums = (node for node in function.nodes if node.op in ("add", "subtract"))
    return with_replaced(function, sums, fused)
