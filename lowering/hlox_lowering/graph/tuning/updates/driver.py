"""The pass that turns ops on whole arrays into ops on the windows that they change."""

from collections import Counter
from functools import cache, partial

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node, located, rewrite
from hlox_lowering.graph.functions import reachable, with_callees
from hlox_lowering.graph.tuning.simplify.driver import simplify
from hlox_lowering.graph.tuning.simplify.views import element_of_tuple
from hlox_lowering.graph.tuning.updates.branches import with_sparse_results_outside
from hlox_lowering.graph.tuning.updates.guards import guarded_update
from hlox_lowering.graph.tuning.updates.scratch import with_scratch_carried
from hlox_lowering.graph.tuning.updates.signed_zeros import without_needless_zeros
from hlox_lowering.graph.tuning.updates.sparse import SparseArrays
from hlox_lowering.graph.tuning.updates.views import Reshapes, transposed
from hlox_lowering.graph.tuning.updates.windows import is_large, is_update
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass


@graph_pass("hlo-localize-updates")
def localize_updates(entry: Function, options: Options) -> Function:
    """Makes guarded updates, and sums with updates of zeros, touch only their windows."""
    nodes = (node for function in reachable(entry) for node in function.nodes)
    if not any((is_update(node) or node.op == "pad") and is_large(node) for node in nodes):
        return entry

    @cache
    def visit(function: Function, in_loop: bool) -> Function:
        inner = rewrite(function, partial(visit_control, in_loop=in_loop))
        localized = _localized(inner, in_loop)
        return function if localized.root is function.root else localized

    def visit_control(node: Node, in_loop: bool) -> Node:
        if node.op == "get_tuple_element":
            return element_of_tuple(node) or node
        if node.has(traits.CONTROL_FLOW):
            node = with_callees(node, partial(visit, in_loop=in_loop or node.op == "while"))
        if node.op == "conditional" and in_loop:
            return with_sparse_results_outside(node)
        return with_scratch_carried(node) if node.op == "while" else node

    localized = visit(entry, False)
    return entry if localized is entry else simplify(without_needless_zeros(localized), options)


def _localized(function: Function, in_loop: bool) -> Function:
    """Outside loops a sparse array is left alone: it costs one pass, and so does the result."""
    old_uses = Counter(x for node in function.nodes for x in node.operands)
    uses: Counter[Node] = Counter()
    sparse, reshapes = SparseArrays(), Reshapes()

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

    new = {parameter: parameter for parameter in function.parameters}
    for old in function.nodes[len(new) :]:
        with located(old.location):
            new[old] = improved(old.with_operands([new[x] for x in old.operands]))
        uses[new[old]] += old_uses[old]
    return Function(function.name, function.parameters, new[function.root])
