"""The pass that splits an op in a loop into an analysis of its fixed operands, and the rest."""

from functools import cache

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node, located, rewrite
from hlox_lowering.graph.functions import is_flat, reachable, with_callees
from hlox_lowering.graph.tuning.invariants.scatters import as_row_sums
from hlox_lowering.graph.tuning.invariants.tridiagonal import as_substitutions
from hlox_lowering.graph.tuning.simplify.counters import find_counters, trip_count
from hlox_lowering.graph.tuning.simplify.driver import simplify
from hlox_lowering.graph.tuning.simplify.loops import invariants, with_hoisted
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: Each takes a node and the invariant nodes. It may give a replacement, and the part to do once.
_RULES = {"scatter": as_row_sums, "matrix_routine": as_substitutions}
#: An analysis costs what a few trips do. A loop of unknown length is taken to be longer.
_FEWEST_TRIPS = 12


@graph_pass("hlo-split-invariants")
def split_invariants(entry: Function, options: Options) -> Function:
    """Sorts a scatter's indices or factors a tridiagonal matrix before the loop that reuses it."""

    @cache
    def visit(function: Function) -> Function:
        nodes = (node for callee in reachable(function) for node in callee.nodes)
        loops = (node for node in nodes if node.op == "while")
        if not any(x.op in _RULES for loop in loops for x in loop.attrs["body"].nodes):
            return function
        split = rewrite(function, visit_control)
        return function if split.root is function.root else split

    def visit_control(node: Node) -> Node:
        if not node.has(traits.CONTROL_FLOW):
            return node
        node = with_callees(node, visit)
        return _split(node) if node.op == "while" and is_flat(node) else node

    split = visit(entry)
    return entry if split is entry else simplify(split, options)


def _split(loop: Node) -> Node:
    trips, body = trip_count(loop, find_counters(loop)), loop.attrs["body"]
    if trips is not None and trips < _FEWEST_TRIPS:
        return loop
    fixed, once, new = set(invariants(loop)), [], dict[Node, Node]()
    for old in body.nodes:
        node = new[old] = old.with_operands([new[x] for x in old.operands])
        with located(node.location):
            if old not in fixed and node.op in _RULES and (made := _RULES[node.op](node, fixed)):
                new[old] = made[0]
                once += [x.node for x in made[1]]
    if not once:
        return loop
    split = Function(body.name, body.parameters, new[body.root])
    return with_hoisted(with_callees(loop, lambda x: split if x is body else x), once)
