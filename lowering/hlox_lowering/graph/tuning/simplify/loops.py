"""Simplifies loops and branches: unrolling, and moving invariant values in or out."""

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import apply
from hlox_lowering.graph.loops.analysis import Loop, is_loop
from hlox_lowering.graph.loops.editing import hoisted, with_edits
from hlox_lowering.graph.loops.ranges import Ranges, carry_index
from hlox_lowering.graph.tuning.simplify.rules import simplifies, simplifies_in_range

#: JAX's ThreeFry has five trips, and is one kernel when unrolled. More ops make several kernels.
_MOST_UNROLLED_TRIPS, _MOST_UNROLLED_OPS = 8, 512
#: Arrays up to this size cost nothing to keep, however they are made.
_SMALL_ELEMENTS = 256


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


@simplifies_in_range("while")
def unrolled(node: Node, ranges: Ranges) -> Node | None:
    if not is_loop(node):
        return None
    loop = Loop(node, ranges)
    never = known_scalar(loop.condition.root) is False or loop.most_trips == 0
    trips = 0 if never else loop.trips
    if trips is None or trips > _MOST_UNROLLED_TRIPS:
        return None
    work = [node for node in loop.body.nodes if _is_work(node)]
    if trips > 1 and (trips * len(work) > _MOST_UNROLLED_OPS or not all(map(_joins_chain, work))):
        return None
    state = node.operands[0]
    for _ in range(trips):
        state = apply(loop.body, [state])
    return state


def _is_work(node: Node) -> bool:
    return bool(node.operands) and not node.has(traits.PLUMBING) and not node.has(traits.RESIZES)


def _joins_chain(node: Node) -> bool:
    """Whether copies of this op in a row are no more kernels than one."""
    if node.has(traits.ELEMENTWISE) or node.op == "bitcast_convert":
        return True
    is_free = node.has(traits.FREE) or node.op == "concatenate"
    return is_free and node.shape.size <= _SMALL_ELEMENTS


def with_constants_inside(loop: Loop) -> Node | None:
    """Makes constants, iotas and broadcasts inside the loop, and reads equal carries once."""
    first_equal: dict[object, int] = {}
    moved: dict[int | None, int] = {}
    for index in (*sorted(loop.unchanged), *loop.steps):
        init, step = loop.inits[index], loop.steps.get(index)
        first = first_equal.setdefault((init, step), index)
        if first != index or (not step and _is_made_anywhere(init)):
            moved[index] = first
    if not moved:
        return None
    reads = [x for node in loop.body.nodes[:-1] for x in node.operands] + loop.condition.nodes
    reads += [x for index, x in enumerate(loop.updates) if index not in loop.unchanged]
    replaced, carried = {}, dict[Node, tuple[Node, Node]]()
    for read in (x for x in dict.fromkeys(reads) if carry_index(x) in moved):
        first = moved[carry_index(read)]
        if first not in moved:
            replaced[read] = loop.carry(first)
        else:
            replaced[read] = init = loop.inits[first]
            carried |= {x: (x, x) for x in init.operands if x.op != "constant"}
    return with_edits(loop, replaced, carried) if replaced else None


def _is_made_anywhere(node: Node) -> bool:
    return node.has(traits.GENERATES) or node.op == "broadcast"


def with_invariants_outside(loop: Loop) -> Node | None:
    """Invariant work leaves the loop, unless that would take more memory."""
    #: The elements that must be in memory for each invariant node, if it stays in the loop.
    footprint: dict[Node, int] = {}
    worthwhile: set[Node] = set()
    for node in loop.invariants:
        size = next(node.shape.leaves()).size
        if node.op == "constant" or carry_index(node) is not None:
            footprint[node] = size
            continue
        # A roll joins an array to itself, and the loop would have to store that too.
        parts = node.operands if node.op == "concatenate" else set(node.operands)
        held = sum(footprint[x] for x in parts)
        footprint[node] = min(size, held)
        is_work = node.operands and not node.has(traits.VIEW)
        is_costly = node.has(traits.CONTRACTION)  # never fused, so in memory anyway
        if is_work and (is_costly or size <= max(held, _SMALL_ELEMENTS)):
            footprint[node] = size
            if node.shape.is_array:
                worthwhile.add(node)
    needed, found = {loop.body.root}, []
    for node in reversed(loop.body.nodes) if worthwhile else ():
        if node in needed and node in worthwhile:
            found.append(node)
        elif node in needed:
            needed.update(node.operands)
    return with_edits(loop, {}, hoisted(loop, found)) if found else None
