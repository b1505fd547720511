"""Effects in a graph that holds only what its root needs.

Effects happen in the order of `Function.nodes`. Whatever makes a function from a list of ops ties
those with effects to its root, and the first graph pass turns that order into dependencies.
"""

from collections.abc import Iterable

from hlox_dialect import ops, traits
from hlox_dialect.graph import Function, Node, all_nodes, located, post_order


def keep_effects(root: Node, nodes: Iterable[Node]) -> Node:
    """The value of `root`, after those of the nodes that have effects, in the order given."""
    effects = [node for node in dict.fromkeys(nodes) if node.has_effects]
    if not effects or effects == [node for node in post_order([root]) if node.has_effects]:
        return root
    with located(root.location):
        return ops.get_tuple_element(ops.tuple_(*effects, root), index=len(effects))


def can_speculate(node: Node) -> bool:
    """Whether it may run where the program would not have run it. A user's call may fail."""
    if node.has(traits.CALLS_OUT):
        return node.attrs["kind"] == "lapack"
    return all(can_speculate(x) for callee in node.callees() for x in callee.nodes)


def with_calls_first(function: Function) -> list[Node]:
    """Its nodes, in an order in which a print or a check waits only for what it needs."""
    holders = traits.CALLS_OUT.ops | traits.CONTROL_FLOW.ops
    calls = [node for node in function.nodes if node.op in holders and not can_speculate(node)]
    return post_order([*function.parameters, *calls, function.root]) if calls else function.nodes


def calls_in(entry: Function) -> list[Node]:
    """The calls out of the function and of all that it calls."""
    return [x for x in all_nodes(entry) if x.has(traits.CALLS_OUT)]


def draws(entry: Function) -> bool:
    """Whether the function, or one that it calls, draws from the program's random state."""
    return any(x.has(traits.DRAWS) for x in all_nodes(entry))
