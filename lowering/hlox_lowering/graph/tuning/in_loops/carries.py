"""Transposes an array before the loops that walk its columns, so that they walk its rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Dims
from hlox_lowering.graph.functions import remake, with_replaced
from hlox_lowering.graph.loops.analysis import Loop, is_loop
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.loops.editing import edited
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: A smaller array may stay in registers, where it has no layout.
_SMALLEST_ARRAY = 1024
#: A window that is shorter than this along the last axis is not read by whole vectors.
_SHORTEST_RUN = 4
#: What an element costs in a transposition, over what it saves when it is no longer strided.
_TRANSPOSED_ELEMENT = 0.75
#: The walls of a grid are a smaller share of all accesses than this, and are not worth a copy.
_SMALLEST_GAIN = 1 / 16
_WINDOWS = ("slice", "dynamic_slice", "dynamic_update_slice")


@tuning_pass("hlo-lay-out-carries")
def lay_out_carries(entry: Function, options: Options) -> Function:
    """Gives each array that loops read and write in parts the layout that suits those parts."""

    def improved(node: Node, scope: Scope) -> Node:
        loop = Loop(node, scope.ranges)
        orders = {n: order for n in range(len(loop.inits)) if (order := _best_order(loop, n))}
        given = {}
        for index, order in orders.items():
            given[index] = order, len(loop.inits)
            first = ops.transpose(loop.inits[index], dimensions=order)
            loop = Loop(_turned(loop, index, first, order)[0].operands[0])
        made = [ops.get_tuple_element(loop.node, index=n) for n in range(len(node.shape.elements))]
        for index, (order, position) in given.items():
            made[index] = _back(ops.get_tuple_element(loop.node, index=position), order)
        return ops.tuple_(*made) if orders else node

    def transform(function: Function, scope: Scope) -> Function:
        return with_replaced(
            function, filter(is_loop, function.nodes), lambda x: improved(x, scope)
        )

    return rewrite_functions(entry, transform, outermost_first=True)


def _best_order(loop: Loop, index: int) -> Dims | None:
    shape = loop.inits[index].shape
    if shape.rank < 2 or shape.size < _SMALLEST_ARRAY:
        return None
    #: For each axis, the elements that are accessed with a stride if it is the last.
    strided, total = [0.0] * shape.rank, 0.0
    for window, count in _accesses(loop, index):
        total += count * math.prod(window or shape.dims)
        for axis in range(shape.rank):
            is_short = axis < shape.rank - 1 if window is None else window[axis] < _SHORTEST_RUN
            strided[axis] += count * math.prod(window or shape.dims) * is_short
    best = min(reversed(range(shape.rank)), key=strided.__getitem__)
    copies = 1 if index in loop.unchanged else 2
    least = max(copies * _TRANSPOSED_ELEMENT * shape.size, _SMALLEST_GAIN * total)
    if not strided[-1] - strided[best] >= least:
        return None
    return (*(axis for axis in range(shape.rank) if axis != best), best)


def _uses(loop: Loop, index: int) -> Iterator[tuple[Node, Node, int | None]]:
    """Each op that reads a version of the carry, in order, with that version.

    The last is its position, if the op is an inner loop that carries the version.
    """
    versions = {x for x in loop.body.nodes if carry_index(x) == index}
    for node in loop.body.nodes[1:] if versions else ():
        if node.op == "while":
            for position, x in enumerate(node.operands[0].operands):
                if x in versions:
                    yield node, x, position
                    versions.update(_results_at(loop, node, position))
        elif node.op != "tuple" or not all(user.op == "while" for user in loop.users[node]):
            for x in versions.intersection(node.operands):
                yield node, x, None
            if node.op == "dynamic_update_slice" and node.operands[0] in versions:
                versions.add(node)


def _results_at(loop: Loop, inner: Node, position: int) -> list[Node]:
    return [x for x in loop.users[inner] if x.attrs.get("index") == position]


def _accesses(loop: Loop, index: int) -> Iterator[tuple[Dims | None, float]]:
    """The windows of the carry that are accessed, and how often. None is an op on all of it."""
    dims = loop.inits[index].shape.dims
    # A loop of unknown length is taken to go once along the array.
    trips = loop.trips or min(loop.most_trips or dims[-1], dims[-1])
    is_kept, updates = index in loop.unchanged, loop.updates
    for user, version, position in _uses(loop, index):
        is_kept = is_kept or (user is updates[index] and user.op == "dynamic_update_slice")
        if position is not None:
            is_kept = is_kept or updates[index] in _results_at(loop, user, position)
            inside = _accesses(Loop(user, loop.ranges), position)
            yield from ((window, trips * count) for window, count in inside)
        elif user.op in _WINDOWS and user.operands.count(version) == 1:
            window = user.operands[1] if user.op == "dynamic_update_slice" else user
            yield window.shape.dims if version is user.operands[0] else None, trips
        else:
            yield None, trips
    is_tested = index in map(carry_index, loop.condition.nodes)
    if not is_kept or is_tested or sum(x is updates[index] for x in updates) > 1:
        yield None, trips


def _back(x: Node, order: Dims) -> Node:
    return Tensor(x).transpose(*map(order.index, range(len(order)))).node


def _turned(loop: Loop, index: int, first: Node, order: Dims) -> list[Node]:
    """The results of the loop with one more carry: the transposed one, which nothing else reads."""
    carry = replace(first)
    reads = [x for x in loop.body.nodes + loop.condition.nodes if carry_index(x) == index]
    turned, inner = dict.fromkeys(reads, carry), dict[Node, Node]()
    replaced = dict.fromkeys(reads, _back(carry, order))
    for user, version, position in _uses(loop, index):
        if position is not None:
            latest = inner.get(user, user)  # It may carry several versions.
            made = _turned(Loop(latest), position, turned[version], order)
            inner[user], replaced[latest] = made[0].operands[0], ops.tuple_(*made[:-1])
            for result in _results_at(loop, user, position):
                turned[result], replaced[result] = made[-1], _back(made[-1], order)
        elif user.op in _WINDOWS and version is user.operands[0]:
            turned[user] = _on_turned(user, turned[version], order)
            replaced[user] = _back(turned[user], order)
    update = loop.updates[index]
    new = turned.get(update) or ops.transpose(update, dimensions=order)
    return edited(loop, replaced, {carry: (first, new)})


def _on_turned(node: Node, array: Node, order: Dims) -> Node:
    """The op on a window, transposed."""
    values = node.operands[1:2] if node.op == "dynamic_update_slice" else ()
    starts = node.operands[1 + len(values) :]
    operands = [array, *(ops.transpose(x, dimensions=order) for x in values)]
    attrs = {key: [per_axis[axis] for axis in order] for key, per_axis in node.attrs.items()}
    return remake(node, operands + [starts[axis] for axis in order if starts], **attrs)
