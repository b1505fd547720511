"""Takes the checks of indices out of a scalar loop whose bounds only a run knows.

JAX wraps each negative index and guards each update. Where an index moves by a constant, the trips
for which it stays in bounds can be counted beforehand. A loop with no checks makes those, and the
original one makes any that are left.
"""

from dataclasses import replace
from functools import reduce

from hlox_dialect import ops, traits
from hlox_dialect.element_types import S64, U32, U64
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import rewrite_loops
from hlox_lowering.graph.loops.editing import edited, on_first_trip
from hlox_lowering.graph.loops.linear import Sums
from hlox_lowering.graph.loops.ranges import Ranges, carry_index, is_integral, limits_of
from hlox_lowering.graph.tensor import Tensor, constant, minimum, where
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: The loop is compiled twice, and beside more work than this its checks do not count.
_MOST_NODES, _LARGEST_ARRAY = 300, 64
#: To count the trips costs as much as the checks of a few.
_FEWEST_TRIPS = 4
#: How many ops make a check that has been hoisted.
_DEEPEST_CHECK = 8
_ENDLESS = 1 << 62


@tuning_pass("hlo-split-checks")
def split_checks(entry: Function, options: Options) -> Function:
    """Runs a scalar loop without its checks of indices, for as long as they would all pass."""
    return rewrite_loops(entry, lambda loop: _split(loop) if _is_small(loop.body) else None)


def _is_small(body: Function) -> bool:
    return len(body.nodes) <= _MOST_NODES and all(
        carry_index(x) is not None
        or x.op in ("dynamic_update_slice", "constant")
        or (x.shape.is_array and x.shape.size <= _LARGEST_ARRAY)
        for x in body.nodes[1:-1]
    )


def _split(loop: Loop) -> Node | None:
    # A loop that ends on its data, as a search does, mostly ends soon.
    is_counted = loop.exit and loop.condition.root.op == "compare"
    if not is_counted or (loop.most_trips is not None and loop.most_trips < _FEWEST_TRIPS):
        return None
    inside, outside = Ranges(loop.ranges.carries), Ranges(loop.outside.carries)
    sums, assumed = Sums(loop), dict[tuple[Node, bool], tuple[Node, int, int]]()
    for start, room in (x for node in loop.body.nodes for x in _starts(node)):
        index = carry_index(start)
        is_fixed = index in loop.unchanged
        raw, room = _unwrapped(loop.inits[index or 0] if is_fixed else start, room)
        step = 0 if is_fixed else sums.step(raw)
        known = loop.outside if is_fixed else loop.ranges
        if step is None or abs(step) > room or known.is_within(raw, 0, room):
            continue
        (first,) = [raw] if is_fixed else on_first_trip(loop, [raw])
        low, high = loop.outside.of(first)
        if high >= 0 and low <= room:  # Otherwise the wrap is meant, as at a periodic boundary.
            room = min(room, assumed.get((raw, is_fixed), (raw, 0, room))[2])
            assumed[raw, is_fixed] = first, step, room
    for (raw, is_fixed), (_, _, room) in assumed.items():
        (outside if is_fixed else inside).assume(raw, (0, room))
    checks = (x for x in loop.body.nodes if x.op == "compare") if assumed else ()
    passed = {x: new for x in checks if (new := _decided(x, inside, 1)) is not x}
    if not passed:
        return None
    passed |= _with_known_starts(loop, inside)
    inits = [
        _decided(x, outside, _DEEPEST_CHECK) if n in loop.unchanged else x
        for n, x in enumerate(loop.inits)
    ]
    trips = reduce(minimum, (_trips_inside(*x) for x in assumed.values())).node
    left, test = Tensor(replace(trips)), loop.condition.root
    passed[test] = (Tensor(replace(test)) & (left > 0)).node
    unchecked = Loop(loop.node.with_operands([ops.tuple_(*inits)]))
    state = edited(unchecked, passed, {left.node: (trips, (left - 1).node)})
    rest = [x if n in loop.unchanged else state[n] for n, x in enumerate(loop.inits)]
    return loop.node.with_operands([ops.tuple_(*rest)])


def _starts(node: Node) -> list[tuple[Node, int]]:
    """The start of a window on each axis, with the greatest at which it fits."""
    if node.op not in ("dynamic_slice", "dynamic_update_slice"):
        return []
    is_write = node.has(traits.UPDATES)
    window, whole = node.operands[1] if is_write else node, node.operands[0]
    rooms = (n - size for n, size in zip(whole.shape.dims, window.shape.dims, strict=True))
    return list(zip(node.operands[1 + is_write :], rooms, strict=True))


def _with_known_starts(loop: Loop, assumed: Ranges) -> dict[Node, Node]:
    """An unsigned minimum shows later passes what is assumed here, for less than a clamp costs.

    Of the starts with the same room, all get one or none, so that equal ones still look alike.
    """
    every = (x for node in loop.body.nodes for x in _starts(node))
    fitting = {(start, room) for start, room in every if assumed.is_within(start, 0, room)}
    plain = {room for start, room in fitting if loop.ranges.is_within(start, 0, room)}

    def known(start: Node, room: int) -> Node:
        type = start.shape.element_type
        if (start, room) not in fitting or room in plain or room >= 2**31 or type.bits < 32:
            return start
        unsigned = Tensor(start).astype(U64 if type.bits == 64 else U32)
        return minimum(unsigned, room).astype(type).node

    found = {}
    for node in loop.body.nodes:
        if starts := [known(*x) for x in _starts(node)]:
            found[node] = node.with_operands([*node.operands[: -len(starts)], *starts])
    return {node: new for node, new in found.items() if new is not node}


def _unwrapped(start: Node, room: int) -> tuple[Node, int]:
    """The index as the user wrote it, and the greatest that every type on the way can hold."""
    room = min(room, limits_of(start.shape.element_type)[1])
    if start.op == "convert" and is_integral(start.operands[0]):
        return _unwrapped(start.operands[0], room)
    if start.op == "select" and start.operands[2] in start.operands[0].operands:
        return _unwrapped(start.operands[2], room)
    return start, room


def _decided(node: Node, ranges: Ranges, depth: int) -> Node:
    """Scalar code with the answers in place of the comparisons that the ranges decide."""
    if not depth or not node.has(traits.ELEMENTWISE) or node.shape.dims:
        return node
    if node.op == "compare" and (answer := ranges.value(node)) is not None:
        return splat(answer, node.shape)
    return node.with_operands([_decided(x, ranges, depth - 1) for x in node.operands])


def _trips_inside(first: Node, step: int, room: int) -> Tensor:
    """For how many trips an index stays in [0, room]."""
    start = Tensor(first).astype(S64)
    ahead = room - start if step > 0 else start
    trips = ahead / abs(step) + 1 if step else constant(_ENDLESS, S64)
    return where((start >= 0) & (start <= room), trips, 0)
