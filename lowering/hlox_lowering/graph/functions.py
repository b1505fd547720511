"""Making, applying and replacing the functions that ops call."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from hlox_dialect import ops
from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Function, Node, located
from hlox_dialect.graph import reachable as reachable
from hlox_dialect.shape import Shape
from hlox_dialect.traits import CALLS


def remake(node: Node, operands: Iterable[Node], **changed: Any) -> Node:
    """The same op on operands of any shapes, with some attributes changed."""
    made = OPS[node.op](*operands, **{**node.attrs, **changed})
    made.location, made.name = node.location, node.name
    return made


def replaced_callees(node: Node, replace: Callable[[Function], Function]) -> dict[str, Any]:
    """The attributes of `node` that hold functions, with each function replaced."""
    changed: dict[str, Any] = {}
    for key, value in node.attrs.items():
        if isinstance(value, Function):
            changed[key] = replace(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], Function):
            changed[key] = tuple(map(replace, value))
    return changed


def with_callees(node: Node, replace: Callable[[Function], Function]) -> Node:
    """The node with each callee replaced by one of the same signature."""
    changed = replaced_callees(node, replace) if node.op in CALLS.ops else None
    if not changed or all(node.attrs[key] == value for key, value in changed.items()):
        return node
    attrs = {**node.attrs, **changed}
    return Node(node.op, node.operands, attrs, node.shape, node.location, node.name)


def define(name: str, shapes: Iterable[Shape], build: Callable[..., Node]) -> Function:
    """The function whose result `build` makes from its parameters."""
    parameters = parameters_of(shapes)
    return Function(name, parameters, build(*parameters))


def parameters_of(shapes: Iterable[Shape]) -> tuple[Node, ...]:
    return tuple(ops.parameter(number=n, shape=shape) for n, shape in enumerate(shapes))


def interpret(
    function: Function, arguments: Iterable[Any], step: Callable[[Node, list[Any]], Any]
) -> Any:
    """The root's value, where `step(node, values of its operands)` gives each node's."""
    values = dict(zip(function.parameters, arguments, strict=True))
    evaluate(function.nodes[len(values) :], values, step)
    return values[function.root]


def evaluate(
    nodes: Iterable[Node], values: dict[Node, Any], step: Callable[[Node, list[Any]], Any]
) -> None:
    """Adds the value of each node to `values`, which has those of its operands by then."""
    with located(None) as place:
        for node in nodes:
            place.move_to(node.location)
            values[node] = step(node, [values[x] for x in node.operands])


def apply(function: Function, arguments: Iterable[Node]) -> Node:
    """A copy of the function's body on these arguments."""
    return interpret(function, arguments, Node.with_operands)


def substituted(
    roots: Iterable[Node], given: Mapping[Node, Node], replaced: Mapping[Node, Node] | None = None
) -> list[Node]:
    """The roots with other nodes in place of some. The `given` ones are taken as they are.

    Those in `replaced` are substituted in turn, so none may depend on the node that it replaces.
    """
    new, roots, replaced = dict(given), list(roots), replaced or {}
    stack = roots[::-1]
    while stack:
        if (node := stack.pop()) in new:
            continue
        parts = (replaced[node],) if node in replaced else node.operands
        if waiting := [x for x in parts if x not in new]:
            stack += [node, *waiting]
        elif node in replaced:
            new[node] = new[parts[0]]
        elif node.op == "get_tuple_element" and new[parts[0]].op == "tuple":
            new[node] = new[parts[0]].operands[node.attrs["index"]]
        else:
            new[node] = node.with_operands([new[x] for x in parts])
    return [new[x] for x in roots]


def with_replaced(
    function: Function, nodes: Iterable[Node], rule: Callable[[Node], Node | None]
) -> Function:
    """Puts `rule(node)` in the place of each of the nodes. The rule sees the function unchanged."""
    replaced = {}
    for node in nodes:
        with located(node.location):
            if (new := rule(node)) and new is not node:
                replaced[node] = new
    (root,) = substituted([function.root], {}, replaced) if replaced else [function.root]
    return with_root(function, root)


def with_root(function: Function, root: Node) -> Function:
    return function if root is function.root else Function(function.name, function.parameters, root)


def users_of(function: Function) -> defaultdict[Node, list[Node]]:
    """The nodes that read each node, in order, once for each use."""
    users = defaultdict(list)
    for node in function.nodes:
        for operand in node.operands:
            users[operand].append(node)
    return users


def only_op(reducer: Function) -> str | None:
    """The name of the op, if the function is just one op of its two parameters."""
    root = reducer.root
    is_single = len(root.operands) == 2 and set(root.operands) == set(reducer.parameters)
    return root.op if is_single else None


def results(node: Node) -> list[Node]:
    """The elements of a tuple, or an array by itself."""
    if node.op == "tuple":
        return list(node.operands)
    if not node.shape.is_tuple:
        return [node]
    return [ops.get_tuple_element(node, index=i) for i in range(len(node.shape.elements))]


def through_tuple(node: Node) -> Node:
    """The operand that it reads, if it reads an element of a `tuple` op."""
    if node.op == "get_tuple_element" and node.operands[0].op == "tuple":
        return node.operands[0].operands[node.attrs["index"]]
    return node


def one_or_tuple(nodes: Sequence[Node]) -> Node:
    """The inverse of `results`, as variadic ops and their callees return values."""
    return nodes[0] if len(nodes) == 1 else ops.tuple_(*nodes)


def is_flat(node: Node) -> bool:
    """Whether a loop or a conditional passes plain tuples of static arrays, made in place."""
    callees = list(node.callees())
    if node.op == "while":
        passed = [node.operands[0], node.attrs["body"].root]
    else:
        passed = [*node.operands[1:], *(branch.root for branch in callees)]
    return (
        all(x.op == "tuple" for x in passed)
        and all(y.shape.is_array and not y.shape.dynamic_axes for x in passed for y in x.operands)
        and all(
            x.op == "get_tuple_element" or callee.parameters[0] not in x.operands
            for callee in callees
            for x in callee.nodes
        )
    )
