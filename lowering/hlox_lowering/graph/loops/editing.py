"""Rewrites a loop: other nodes in it, and further carries."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.functions import remake, results, substituted
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.ranges import carry_index

#: For each node that is to be read from a new carry: the carry's first value, and its update.
Carried = Mapping[Node, tuple[Node, Node]]


def edited(loop: Loop, replaced: Mapping[Node, Node], carried: Carried) -> list[Node]:
    """The results of the new loop: those of the old one, and then the new carries.

    Replacements and updates are made of the body's nodes and the keys of `carried`, which may be
    any nodes.
    """
    count = len(loop.inits)
    init = ops.tuple_(*loop.inits, *(first for first, _ in carried.values()))

    def rebuilt(function: Function) -> Function:
        parameter = ops.parameter(number=0, shape=init.shape)
        carries = results(parameter)
        old = ops.tuple_(*carries[:count])
        new = {x: replace(x) for x in function.nodes if not x.operands}  # Functions share no node.
        new |= dict.fromkeys(loop.body.parameters + loop.condition.parameters, old)
        new |= zip(carried, carries[count:], strict=True)
        if function is loop.condition:
            (root,) = substituted([function.root], new, replaced)
        else:
            updates = [carries[n] if n in loop.unchanged else x for n, x in enumerate(loop.updates)]
            updates += [update for _, update in carried.values()]
            root = ops.tuple_(*substituted(updates, new, replaced))
        return Function(function.name, (parameter,), root)

    made = remake(loop.node, [init], condition=rebuilt(loop.condition), body=rebuilt(loop.body))
    return results(made)


def with_edits(loop: Loop, replaced: Mapping[Node, Node], carried: Carried) -> Node:
    """A replacement for the loop's node."""
    return ops.tuple_(*edited(loop, replaced, carried)[: len(loop.inits)])


def on_first_trip(loop: Loop, nodes: Iterable[Node]) -> list[Node]:
    """Nodes of the body or the condition, computed before the loop."""
    parameters = loop.body.parameters + loop.condition.parameters
    return substituted(nodes, dict.fromkeys(parameters, loop.node.operands[0]))


def hoisted(loop: Loop, nodes: Iterable[Node]) -> Carried:
    """Carries for these invariant nodes, which are then computed once, before the loop."""
    nodes = [node for node in dict.fromkeys(nodes) if carry_index(node) is None]
    return {x: (first, x) for x, first in zip(nodes, on_first_trip(loop, nodes), strict=True)}
