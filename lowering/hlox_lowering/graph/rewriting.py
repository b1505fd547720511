"""Applies a rule to every node, and again to the nodes that the rule makes. It always ends."""

from collections.abc import Callable, Hashable

from hlox_dialect.graph import Function, Node, located

#: Given a node whose operands are final: a replacement of its shape, or None.
Rule = Callable[[Node], Node | None]

#: Rewrites of rewrites nest this deep only if rules undo each other, or grow without end.
_DEEPEST_REWRITE = 100


def rewrite_fully(
    function: Function, rule: Rule, attribute_key: Callable[[Node], Hashable] | None = None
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
    with located(None) as place:
        while stack:
            node = stack.pop()
            if node in final:
                continue
            if node in replaced:
                key, made = replaced.pop(node)
                final[node] = merged[key] = final[made]
                is_too_deep = is_too_deep and bool(replaced)
                continue
            try:
                operands = tuple([final[x] for x in node.operands])
            except KeyError:
                stack += [node, *node.operands]
                continue
            if attribute_key and node.op == "get_tuple_element" and operands[0].op == "tuple":
                final[node] = operands[0].operands[node.attrs["index"]]
                continue
            key = (node.op, operands, attribute_key(node)) if attribute_key else node
            if key in merged:
                final[node] = merged[key]
                continue
            fresh = Node(node.op, operands, node.attrs, node.shape, node.location, node.name)
            place.move_to(node.location)
            is_too_deep = is_too_deep or len(replaced) == _DEEPEST_REWRITE
            if is_too_deep or (replacement := rule(fresh)) is None:
                final[node] = final[fresh] = merged[key] = fresh
                continue
            assert replacement.shape == node.shape, (node, replacement)
            if replacement not in final:
                replacement.name = node.name
            replaced[node] = key, replacement
            stack += node, replacement
    return Function(function.name, function.parameters, final[function.root])
