"""Cuts a function into regions, each of which gets versions by the sizes that enter it."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from hlox_dialect import ops, traits
from hlox_dialect.assertions import is_failure
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_lowering.graph.functions import users_of

#: How many ops deep a size is traced to the sizes that it is made from.
_DEEPEST_SIZE = 6


class Region(NamedTuple):
    inputs: list[Node]
    #: With operands before their users.
    nodes: list[Node]
    outputs: list[Node]


def is_dynamic(node: Node) -> bool:
    return not all(x.shape.is_static for x in (node, *node.operands))


def size_sources(size: Node, depth: int = _DEEPEST_SIZE) -> list[Node] | None:
    """The `get_dimension_size` ops that a scalar is computed from, unless it needs other data."""
    if size.op == "get_dimension_size":
        return [size]
    if not depth or not (size.op == "constant" or size.has(traits.ELEMENTWISE)):
        return None
    found = [size_sources(x, depth - 1) for x in size.operands]
    return None if None in found else [source for part in found for source in part or ()]


def _is_argument(node: Node) -> bool:
    while node.op == "get_tuple_element" or node.has(traits.UPDATES):
        node = node.operands[0]
    return node.op == "parameter"


def _only_checked(function: Function, users: dict[Node, list[Node]]) -> set[Node]:
    """The scalars that only decide whether a check fails."""
    found: set[Node] = set()
    for node in reversed(function.nodes):
        if node.op == "conditional" and node.shape == ops.WORLD:
            is_checked = any(map(is_failure, all_nodes(*node.callees())))
        else:
            is_scalar = node.shape.is_array and not node.shape.dims
            is_checked = is_scalar and bool(users[node]) and found.issuperset(users[node])
        if is_checked:
            found.add(node)
    return found


def _stands_between_regions(node: Node, updates_in_place: bool) -> bool:
    """Such an op runs once, on arrays at their bounds, and its computations get own versions."""
    if node.op == "set_dimension_size":
        return size_sources(node.operands[1]) is None
    if node.has(traits.UPDATES):
        return updates_in_place and is_dynamic(node) and _is_argument(node)
    return node.has(traits.CALLS_OUT) or any(
        (x.has(traits.CALLS_OUT) and not is_failure(x))
        or (x.op == "set_dimension_size" and x.operands[1].op not in _KEPT_SIZES)
        for x in (all_nodes(*node.callees()) if node.has(traits.CALLS) else ())
    )


#: A size that one of these gives does not grow from one trip of a loop to the next.
_KEPT_SIZES = ("get_dimension_size", "constant")


def is_fused(node: Node) -> bool:
    """A version makes its own copy of such an op, and then computes only the part that it reads."""
    is_light = any(map(node.has, (traits.GENERATES, traits.VIEW, traits.ELEMENTWISE)))
    return node.op == "tuple" or (is_light and not is_dynamic(node))


def find_regions(function: Function, updates_in_place: bool) -> list[Region]:
    """In an order in which they can run. `updates_in_place` is whether arguments may be written."""
    users = users_of(function)
    between = {x for x in function.nodes if _stands_between_regions(x, updates_in_place)}
    # In a region, a check of every element would keep a batch from running in chunks.
    between.update(
        x
        for x in _only_checked(function, users)
        if x.op == "reduce" or (x.op == "get_dimension_size" and _is_argument(x.operands[0]))
    )
    level: dict[Node, int] = {}
    #: By level: the dynamic ops, and all that follows from them.
    reached: defaultdict[int, dict[Node, None]] = defaultdict(dict)
    for node in function.nodes:
        level[node] = max((level[x] + (x in between) for x in node.operands), default=0)
        own = reached[level[node]]
        if node not in between and (_is_seed(node) or any(x in own for x in node.operands)):
            own[node] = None
    order = {node: number for number, node in enumerate(function.nodes)}
    regions, taken = [], set[Node]()

    def is_copied(node: Node) -> bool:
        return is_fused(node) and node not in taken

    for _, candidates in sorted(reached.items()):
        members = _members(list(candidates))
        taken |= members
        outputs = {x for x in members if x is function.root or not members.issuperset(users[x])}
        if outputs:
            regions.append(enclosed(members, outputs, is_copied, order))
    return regions


def enclosed(
    members: set[Node],
    outputs: set[Node],
    is_copied: Callable[[Node], bool],
    order: dict[Node, int],
) -> Region:
    """The region of these ops, and of those before them that it is to have copies of."""
    nodes, inputs, waiting = set(members), set(), list(members)
    while waiting:
        for x in set(waiting.pop().operands) - nodes:
            if is_copied(x):
                nodes.add(x)
                waiting.append(x)
            else:
                inputs.add(x)
    return Region(*(sorted(part, key=order.__getitem__) for part in (inputs, nodes, outputs)))


def _is_seed(node: Node) -> bool:
    return bool(node.operands) and not node.has(traits.PLUMBING) and is_dynamic(node)


def _members(candidates: list[Node]) -> set[Node]:
    """Static work that no dynamic op waits for is left out, so that it is compiled once."""
    needed: set[Node] = set()
    for node in reversed(candidates):
        if node in needed or _is_seed(node):
            needed.update((node, *node.operands))
    members: set[Node] = set()
    for node in candidates:
        if node in needed or (node.op == "get_tuple_element" and node.operands[0] in members):
            members.add(node)
    return members
