"""Simplifies loops and branches: unrolling, and moving invariant values in or out."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from hlox_dialect import ops, traits
from hlox_dialect.effects import can_speculate
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.functions import apply, define, interpret, is_flat, remake, results
from hlox_lowering.graph.tuning.simplify.counters import (
    carry_index,
    decided_comparisons,
    find_counters,
    trip_count,
)
from hlox_lowering.graph.tuning.simplify.rules import simplifies

MAX_UNROLLED_TRIPS = 8
MAX_UNROLLED_OPS = 512
#: Arrays up to this size cost nothing to keep, however they are made.
SMALL_ELEMENTS = 256

#: Makes a node's replacement from the loop's carries.
Replacement = Callable[[list[Node]], Node]


@simplifies("conditional")
def known_branch(node: Node) -> Node | None:
    selector, branches = known_scalar(node.operands[0]), node.attrs["branch_computations"]
    if len(branches) == 1:
        index = 0
    elif selector is None:
        return None
    elif isinstance(selector, bool):
        index = 0 if selector else 1
    else:
        index = selector if 0 <= selector < len(branches) else len(branches) - 1
    return apply(branches[index], [node.operands[1 + index]])


@simplifies("get_tuple_element")
def unchanged_carry(node: Node) -> Node | None:
    (loop,), index = node.operands, node.attrs["index"]
    if loop.op != "while" or {loop.operands[0].op, loop.attrs["body"].root.op} != {"tuple"}:
        return None
    is_unchanged = carry_index(loop.attrs["body"].root.operands[index]) == index
    return loop.operands[0].operands[index] if is_unchanged else None


@simplifies("while")
def simplify_loop(loop: Node) -> Node | None:
    if not is_flat(loop):
        return None
    return _unroll(loop) or _sink(loop) or _decide_comparisons(loop) or _hoist(loop)


def _unroll(loop: Node) -> Node | None:
    never = known_scalar(loop.attrs["condition"].root) is False
    trips = 0 if never else trip_count(loop, find_counters(loop))
    if trips is None or trips > MAX_UNROLLED_TRIPS:
        return None
    body = loop.attrs["body"]
    work = [node for node in body.nodes if _is_work(node)]
    if trips > 1 and (trips * len(work) > MAX_UNROLLED_OPS or not all(map(_joins_chain, work))):
        return None
    state = loop.operands[0]
    for _ in range(trips):
        state = apply(body, [state])
    return state


def _is_work(node: Node) -> bool:
    return bool(node.operands) and not node.has(traits.PLUMBING) and not node.has(traits.RESIZES)


def _joins_chain(node: Node) -> bool:
    """Whether copies of this op in a row are no more kernels than one."""
    if node.has(traits.ELEMENTWISE) or node.op == "bitcast_convert":
        return True
    return (node.has(traits.FREE) or node.op == "concatenate") and node.shape.size <= SMALL_ELEMENTS


def _unchanged(loop: Node) -> list[int]:
    updates = loop.attrs["body"].root.operands
    return [index for index, update in enumerate(updates) if carry_index(update) == index]


def _sink(loop: Node) -> Node | None:
    """Makes constants, iotas and broadcasts inside the loop, and reads equal carries once."""
    inits, body, condition = loop.operands[0].operands, loop.attrs["body"], loop.attrs["condition"]
    unchanged, counters = _unchanged(loop), find_counters(loop)
    reads = [
        x for node in body.nodes + condition.nodes if node is not body.root for x in node.operands
    ]
    reads += [x for index, x in enumerate(body.root.operands) if carry_index(x) != index]
    carries = {x: carry_index(x) for x in (*reads, condition.root)}
    read = set(carries.values())
    extra: list[Node] = []
    first_equal: dict[object, int] = {}
    by_index: dict[int | None, Replacement] = {}
    for index in (index for index in (*unchanged, *counters) if index in read):
        init = inits[index]
        first = first_equal.setdefault(counters.get(index, init), index)
        if first != index:
            by_index[index] = partial(_carry, first)
        elif index not in counters and (init.has(traits.GENERATES) or init.op == "broadcast"):
            by_index[index] = partial(_made_inside, init, len(inits) + len(extra))
            extra += init.operands
    replaced = {x: by_index[index] for x, index in carries.items() if index in by_index}
    return _rebuild(loop, replaced, extra) if replaced else None


def _carry(index: int, carries: list[Node]) -> Node:
    return carries[index]


def _made_inside(node: Node, index: int, carries: list[Node]) -> Node:
    return remake(node, carries[index : index + len(node.operands)])


def _known(node: Node, answer: bool, carries: list[Node]) -> Node:
    return splat(answer, node.shape)


def _decide_comparisons(loop: Node) -> Node | None:
    decided = decided_comparisons(loop, find_counters(loop))
    replaced = {node: partial(_known, node, answer) for node, answer in decided.items()}
    return _rebuild(loop, replaced, []) if replaced else None


def invariants(loop: Node) -> list[Node]:
    """The nodes of the body that could as well be computed before the loop, in order."""
    unchanged, found = set(_unchanged(loop)), dict[Node, None]()
    for node in loop.attrs["body"].nodes[1:]:
        if carry_index(node) in unchanged or (
            all(x in found for x in node.operands)
            and node.op != "tuple"
            and not node.has(traits.CONTROL_FLOW)
            and can_speculate(node)
        ):
            found[node] = None
    return list(found)


def with_hoisted(loop: Node, nodes: Sequence[Node]) -> Node:
    """The loop with these invariant nodes of its body computed once, before it, and carried."""
    inits, body, hoisted = loop.operands[0].operands, loop.attrs["body"], dict.fromkeys(nodes)
    outside: dict[Node, Node] = {}
    for node in Function(body.name, body.parameters, ops.tuple_(*hoisted)).nodes[1:-1]:
        if (index := carry_index(node)) is not None:
            outside[node] = inits[index]
        else:
            outside[node] = node.with_operands([outside[x] for x in node.operands])
    replaced = {node: partial(_carry, len(inits) + i) for i, node in enumerate(hoisted)}
    return _rebuild(loop, replaced, [outside[node] for node in hoisted])


def _hoist(loop: Node) -> Node | None:
    body = loop.attrs["body"]
    #: The elements that must be in memory for each invariant node, if it stays in the loop.
    footprint: dict[Node, int] = {}
    worthwhile: set[Node] = set()
    for node in invariants(loop):
        size = next(node.shape.leaves()).size
        if node.op == "constant" or carry_index(node) is not None:
            footprint[node] = size
            continue
        held = sum(footprint[x] for x in set(node.operands))
        footprint[node] = min(size, held)
        is_work = node.operands and not node.has(traits.VIEW)
        is_costly = node.has(traits.CONTRACTION)  # never fused, so in memory anyway
        if is_work and (is_costly or size <= max(held, SMALL_ELEMENTS)):
            footprint[node] = size
            if node.shape.is_array:
                worthwhile.add(node)
    needed, hoisted = {body.root}, []
    for node in reversed(body.nodes):
        if node in needed and node in worthwhile:
            hoisted.append(node)
        elif node in needed:
            needed.update(node.operands)
    return with_hoisted(loop, hoisted) if hoisted else None


def _rebuild(loop: Node, replaced: Mapping[Node, Replacement], extra: Sequence[Node]) -> Node:
    """The loop with some nodes replaced, and further unchanged carries that start as `extra`."""
    count, unchanged = len(loop.shape.elements), set(_unchanged(loop))
    init = ops.tuple_(*loop.operands[0].operands, *extra)

    def build(function: Function, is_body: bool, parameter: Node) -> Node:
        carries = results(parameter)

        def step(node: Node, operands: list[Node]) -> Node:
            return replaced[node](carries) if node in replaced else node.with_operands(operands)

        root = interpret(function, [parameter], step)
        if not is_body:
            return root
        updates = [carries[i] if i in unchanged else x for i, x in enumerate(root.operands)]
        return ops.tuple_(*updates, *carries[count:])

    callees = {
        key: define(
            loop.attrs[key].name, [init.shape], partial(build, loop.attrs[key], key == "body")
        )
        for key in ("condition", "body")
    }
    return ops.tuple_(*results(remake(loop, [init], **callees))[:count])
