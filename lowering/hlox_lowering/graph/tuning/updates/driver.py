"""The pass that turns ops on whole arrays into ops on the windows that they change."""

from collections import Counter

from hlox_dialect.graph import Function, Node, all_nodes
from hlox_lowering.graph.functions import interpret, with_replaced, with_root
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.graph.tuning.updates.branches import with_sparse_results_outside
from hlox_lowering.graph.tuning.updates.guards import guarded_update
from hlox_lowering.graph.tuning.updates.scratch import with_scratch_carried
from hlox_lowering.graph.tuning.updates.signed_zeros import without_needless_zeros
from hlox_lowering.graph.tuning.updates.sparse import SparseArrays
from hlox_lowering.graph.tuning.updates.views import Reshapes, transposed
from hlox_lowering.graph.tuning.updates.windows import is_large, is_update
from hlox_lowering.options import Options


@tuning_pass("hlo-localize-updates")
def localize_updates(entry: Function, options: Options) -> Function:
    """Makes guarded updates, and sums with updates of zeros, touch only their windows."""
    if not any((is_update(x) or x.op == "pad") and is_large(x) for x in all_nodes(entry)):
        return entry
    localized = rewrite_functions(entry, _localized)
    return entry if localized is entry else without_needless_zeros(localized)


def _localized(function: Function, scope: Scope) -> Function:
    """Outside loops a sparse array is left alone: it costs one pass, and so does the result."""

    def with_small_state(node: Node) -> Node:
        if node.op == "while":
            return with_scratch_carried(Loop(node))
        return with_sparse_results_outside(node) if in_loop else node

    def improved(node: Node) -> Node:
        if node.op in ("slice", "dynamic_slice"):
            node = sparse.slice_of_sparse(node) or node
        if not is_large(node):
            return node
        if node.op == "transpose" and sparse.windows(node.operands[0]):
            node = transposed(node.operands[0], node.attrs["dimensions"]) or node
        inner = reshapes.moved_after(node, sparse)
        if inner and ((better := in_its_shape(inner)) is not inner or sparse.windows(inner)):
            return reshapes.reshaped(better, node.shape.dims)
        return in_its_shape(node)

    def in_its_shape(node: Node) -> Node:
        if node.op == "select":
            node = guarded_update(node, uses) or node
        return sparse.localized(node) if in_loop else node

    def step(old: Node, operands: list[Node]) -> Node:
        new = improved(old.with_operands(operands))
        uses[new] += old_uses[old]
        return new

    control = [node for node in function.nodes if node.op in ("while", "conditional")]
    in_loop, sparse, reshapes = scope.in_loop, SparseArrays(), Reshapes()
    function = with_replaced(function, control, with_small_state)
    old_uses, uses = Counter(x for node in function.nodes for x in node.operands), Counter[Node]()
    return with_root(function, interpret(function, function.parameters, step))
