"""Applies a rule to every node, and again to the nodes that the rule makes. It always ends."""

from collections.abc import Callable, Hashable

from hlox_dialect.graph import Function, Node, located
from hlox_dialect.traits import CALLS
from hlox_lowering.graph.functions import with_callees

#: Given a node whose operands and callees are final: a replacement of its shape, or None.
Rule = Callable[[Node], Node | None]

#: Rewrites of rewrites nest this deep only if rules undo each other, or grow without end.
_DEEPEST_REWRITE = 100


def rewrite_fully(
    function: Function,
    rule: Rule,
    rewrite_callee: Callable[[Function], Function],
    attribute_key: Callable[[Node], Hashable] | None = None,
) -> Function:
    """The result shares no nodes but parameters with any other function.

    With `attribute_key`, nodes merge if they have the same op, operands and key, and the elements
    of a `tuple` op are read directly. Where rewrites nest too deep, all that has come of that node
    of `function` stays as it is.
    """
    final = {parameter: parameter for parameter in function.parameters}
    merged: dict[Hashable, Node] = {}
    #: The rewrites under way: each node's key, and its replacement.
    replaced: dict[Node, tuple[Hashable, Node]] = {}
    stack, is_too_deep = function.nodes[::-1], False
    while stack:
        node = stack[-1]
        if node in final:
            stack.pop()
        elif node in replaced:
            key, made = replaced.pop(node)
            final[node] = merged[key] = final[made]
            is_too_deep = is_too_deep and bool(replaced)
        elif waiting := [x for x in node.operands if x not in final]:
            stack.extend(waiting)
        elif (
            attribute_key
            and node.op == "get_tuple_element"
            and final[node.operands[0]].op == "tuple"
        ):
            final[node] = final[node.operands[0]].operands[node.attrs["index"]]
        else:
            operands = tuple([final[x] for x in node.operands])
            fresh = Node(node.op, operands, node.attrs, node.shape, node.location, node.name)
            with located(node.location):
                if node.op in CALLS.ops:
                    fresh = with_callees(fresh, rewrite_callee)
                key = (node.op, operands, attribute_key(fresh)) if attribute_key else fresh
                if key in merged:
                    final[node] = merged[key]
                    continue
                is_too_deep = is_too_deep or len(replaced) == _DEEPEST_REWRITE
                replacement = None if is_too_deep else rule(fresh)
            if replacement is None:
                final[node] = final[fresh] = merged[key] = fresh
            else:
                assert replacement.shape == node.shape, (node, replacement)
                if replacement not in final:
                    replacement.name = node.name
                replaced[node] = key, replacement
                stack.append(replacement)
    return Function(function.name, function.parameters, final[function.root])
