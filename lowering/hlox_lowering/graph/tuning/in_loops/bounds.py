"""Turns a mask such as `lo <= arange < hi` into the bounds of a sum, a product or an update.

That is how JAX spells a triangle or a ragged slice, at the cost of the whole axis on every trip.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import PRED, ElementType
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import known_scalar, neutral_element
from hlox_lowering.graph.folding import fold
from hlox_lowering.graph.functions import only_op, remake
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import LoopRules, Replacement
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.graph.required.dynamic.dispatch import NEXT_CHUNK
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, where
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tuning.in_loops.chunks import SMALLEST_CHUNK, Chunks, whole, window_of
from hlox_lowering.graph.tuning.in_loops.masks import Line, Mask, Outside, cone, masks_in, sources
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: Along a shorter axis, all positions cost little more than the loops that would skip some.
_SHORTEST_AXIS = 5 * SMALLEST_CHUNK
#: A pass over a whole array may cost at most this share of the work that it helps to skip.
_LARGEST_OVERHEAD = 1 / 4
_RULES = LoopRules()


@tuning_pass("hlo-bound-masks")
def bound_masks(entry: Function, options: Options) -> Function:
    """In a loop, computes a masked sum, product or update only between the mask's bounds."""
    return _RULES.apply(entry)


def _masks(sink: Node, roots: Sequence[Line], loop: Loop, target: Node | None = None) -> list[Mask]:
    """Those in the roots, unless the whole of what they mask is needed anyway."""
    if loop.body.name == NEXT_CHUNK:  # A version by size leaves out most of the padding already.
        return []
    size = max(node.shape.size for node, _ in roots)
    if roots[0][0].shape.dims[roots[0][1]] < _SHORTEST_AXIS or not (lines := cone(*roots)):
        return []
    inside = {sink, *(node for node, _ in lines)}
    for node, axis in lines:
        if sources(node, axis) is None:
            array = window_of(node, axis)[0]
            is_copied = array.has(traits.MOVES) and not array.has(traits.UPDATES)
            is_copied |= array is target and array.shape.dims[axis] != node.shape.dims[axis]
            # Fusion stores a join of reversed rows anyway. It is JAX's way to reverse a prefix.
            is_copied &= array.op != "concatenate" or all(x.op != "reverse" for x in array.operands)
            if is_copied and node.shape.size > _LARGEST_OVERHEAD * size:
                return []
        elif node.op == "select" and node not in (sink, target) and {*loop.users[node]} - inside:
            return []
    return list(masks_in(lines, loop.ranges))


@_RULES.on("reduce")
def _bound_reduction(node: Node, loop: Loop) -> Replacement | None:
    name = only_op(node.attrs["to_apply"])
    if name not in traits.COMMUTATIVE.ops or not _accumulates_in_own_type(node):
        return None
    (x, init), reduced = map(Tensor, node.operands), node.attrs["dimensions"]
    for axis in reduced:
        neutral = _neutral(name, x.type)

        def total(parts: list[Tensor], neutral: Tensor = neutral) -> Tensor:
            return Tensor(remake(node, [parts[0].node, neutral.node]))

        if made := _bounded(node, name, [(x.node, axis)], total, loop):
            return made._replace(node=elementwise(OPS[name], init, Tensor(made.node)).node)
    return None


@_RULES.on("dot")
def _bound_product(node: Node, loop: Loop) -> Replacement | None:
    if not _accumulates_in_own_type(node) or node.shape.element_type is PRED:
        return None

    def total(parts: list[Tensor]) -> Tensor:
        return Tensor(remake(node, [x.node for x in parts]))

    for axes in zip(*(node.attrs[f"{x}_contracting_dims"] for x in ("lhs", "rhs")), strict=True):
        if made := _bounded(node, "add", list(zip(node.operands, axes, strict=True)), total, loop):
            return made
    return None


def _neutral(name: str, type: ElementType) -> Tensor:
    neutral = neutral_element(name, type)
    assert neutral is not None
    return constant(neutral, type)


def _accumulates_in_own_type(node: Node) -> bool:
    type = node.operands[0].shape.element_type
    is_plain = all(
        x.shape.is_array and x.shape.element_type is type for x in (node, *node.operands)
    )
    return is_plain and node.shape.size > 0 and (type.bits >= 32 or not type.is_float)


def _bounded(
    sink: Node, name: str, roots: list[Line], total: Callable[[list[Tensor]], Tensor], loop: Loop
) -> Replacement | None:
    """A reduction of one root, or a sum of the products of two. `total` does that for a chunk."""
    op, type, (first, axis) = OPS[name], sink.shape.element_type, roots[0]
    neutral, extent = _neutral(name, type), first.shape.dims[axis]
    for mask in _masks(sink, roots, loop):
        finite = _Finite(loop, max(node.shape.size for node, _ in roots))
        outside = Outside(mask, finite.watch)
        is_product = name == "add" and first.op == "multiply" and len(roots) == 1
        factors = [(x, axis) for x in first.operands] if is_product else roots
        beyond = outside.term(*factors) if len(factors) == 2 else outside.of(first, axis)
        if beyond and (name == "add" or op.name in traits.IDEMPOTENT.ops):
            break
    else:
        return None
    # A lane that is left out of a gather still costs its load.
    has_gather = any(node.op == "gather" for node, _ in cone(*roots) or ())
    chunks = Chunks(mask, extent, SMALLEST_CHUNK // (1 + has_gather))
    if finite.flag is not None:  # Zero times infinity is NaN, so then no position may be skipped.
        chunks.low, chunks.high = (
            where(finite.flag, chunks.low, 0),
            where(finite.flag, chunks.high, extent),
        )
        chunks.inside = {}
    is_wide = any(node.shape.size > extent for node, _ in roots)
    in_lanes = all(node.shape.rank == 1 for node, _ in roots)

    def parts_at(start: Tensor, size: int) -> list[Tensor]:
        cut = chunks.cutter(start, size, {})
        return [Tensor(cut(*line)) for line in roots]

    def added(parts: list[Tensor], result: Tensor, lanes: Tensor) -> list[Tensor]:
        if in_lanes and parts[0].dims == lanes.dims:
            return [result, elementwise(op, lanes, math.prod(parts[1:], start=parts[0]))]
        return [elementwise(op, result, total(parts)), lanes]

    skipped, newest = extent - (chunks.high - chunks.low), None
    moving = [any(loop.ranges.value(x.node) is None for x in xs) for xs in (mask.lows, mask.highs)]
    if in_lanes and moving[0] != moving[1] and _reads_carry(roots, loop):
        # The last trip may have stored the element at the end. A vector would wait long for it.
        position, is_there = chunks.take_end(is_last=moving[1])
        newest = where(is_there, total(parts_at(position, 1)), neutral)
    blank = neutral.broadcast(sink.shape.dims), neutral.broadcast([chunks.smallest])
    at, *state = chunks.run(lambda at, n, *xs: added(parts_at(at, n), *xs), blank, is_wide=is_wide)
    start, is_left = chunks.rest(at, reaches_back=newest is not None)
    pairs = zip(parts_at(start, chunks.smallest), roots, strict=True)
    result, lanes = added([where(is_left(x, a), x, neutral) for x, (_, a) in pairs], *state)
    if in_lanes:
        result = elementwise(op, result, lanes.reduce(op, neutral, 0).reshape())
    result = result if newest is None else elementwise(op, result, newest)
    if known_scalar(fold(beyond) or beyond) != known_scalar(neutral.node):
        rest = Tensor(beyond)
        if name == "add" and type is not PRED:
            summed = sink.attrs.get("dimensions") or sink.attrs["lhs_contracting_dims"]
            rest *= (skipped * (math.prod(first.shape.dims[a] for a in summed) // extent)).astype(
                type
            )
        result = elementwise(op, result, where(skipped > 0, rest, neutral))
    return Replacement(result.node, carried=finite.carried)


def _reads_carry(roots: Sequence[Line], loop: Loop) -> bool:
    arrays = (window_of(*line)[0] for line in cone(*roots) or ())
    return any(x.op in _STORED and x not in loop.invariants for x in arrays)


class _Finite:
    """Whether an array is all finite, where a loop can keep track of that at little cost."""

    def __init__(self, loop: Loop, work: int) -> None:
        self._loop, self._work = loop, work
        self.flag: Tensor | None = None
        self.carried: dict[Node, tuple[Node, Node]] = {}

    def watch(self, node: Node) -> bool:
        loop = self._loop
        while node.has(traits.VIEW) or node.op == "dynamic_slice":
            node = node.operands[0]
        trips = min(loop.most_trips or self._work, self._work) if loop.trips is None else loop.trips
        if node.shape.size > _LARGEST_OVERHEAD * trips * self._work:
            return False
        if node in loop.invariants:
            self.flag = _is_finite(node)
            return True
        if (index := carry_index(node)) is None:
            return False
        first = _is_finite(loop.inits[index]).node
        flag = kept = Tensor(replace(first))
        array = loop.updates[index]
        while array.op == "dynamic_update_slice":
            array, written = array.operands[:2]
            if written.shape.size > _LARGEST_OVERHEAD * self._work:
                return False
            kept &= _is_finite(written)
        if carry_index(array) == index:
            self.flag, self.carried = flag, {flag.node: (first, kept.node)}
        return self.flag is not None


def _is_finite(x: Node) -> Tensor:
    return Tensor(ops.is_finite(x)).reduce(ops.and_, True, *range(x.shape.rank)).reshape()


@_RULES.on("select", "dynamic_update_slice")
def _bound_update(node: Node, loop: Loop) -> Replacement | None:
    """A new value for a carried array, or for a window of one, that is the old under a mask."""
    if node.op == "dynamic_update_slice":
        target, values, *starts = node.operands
    elif all(_hands_on(user, node) for user in loop.users[node]):
        carried = [x for x in node.operands[1:] if x.op in _STORED and x not in loop.invariants]
        if not carried:
            return None
        target, values, starts = carried[0], node, []
    else:
        return None
    if values.shape.size < _SHORTEST_AXIS or any(
        x.shape.element_type.name == "u64" for x in starts
    ):
        return None

    def is_old(x: Node, axis: int, mask: Mask) -> bool:
        """Whether it is the window's old contents outside the mask."""
        if x.has(traits.RESIZES) and (axes := sources(x, axis)) and axes[0] is not None:
            is_sorted = list(x.attrs.get("dimensions", ())) == sorted(x.attrs.get("dimensions", ()))
            is_same = is_sorted and x.operands[0].shape.size == x.shape.size
            return is_same and is_old(x.operands[0], axes[0], mask)
        if x.op == "select":
            is_mask = (x.operands[0], axis) == mask.line
            arms = [x.operands[1 if mask.outside else 2]] if is_mask else x.operands[1:]
            return all(is_old(arm, axis, mask) for arm in arms)
        is_window = x.op == "dynamic_slice" and x.operands == (target, *starts)
        if x.op == "slice" and x.operands[0] is target and set(x.attrs["strides"]) == {1}:
            is_window = x.attrs["starts"] == tuple(map(known_scalar, starts))
        return x.shape == values.shape and (is_window or (x is target and not starts))

    found: dict[int, Chunks] = {}
    for axis, extent in enumerate(values.shape.dims):
        for mask in _masks(node, [(values, axis)], loop, target):
            if extent == target.shape.dims[axis] and is_old(values, axis, mask):
                found.setdefault(axis, Chunks(mask, extent))
    if values.shape.rank == len(found) == 2:
        return Replacement(_updated_by_rows(target, values, found[0], found[1]))
    return Replacement(_updated(target, values, starts, *min(found.items()))) if found else None


def _hands_on(user: Node, array: Node) -> bool:
    is_updated = user.op == "dynamic_update_slice" and user.operands[0] is array
    return is_updated or user.op == "tuple"


_STORED = ("get_tuple_element", "dynamic_update_slice")


def _updated_by_rows(target: Node, values: Node, rows: Chunks, columns: Chunks) -> Node:
    """A block of a matrix, as in an elimination. Threads can share the rows."""

    def step(row: Tensor, array: Tensor) -> list[Tensor]:
        line = rows.cutter(row, 1, {target: (array.node, 0)})(values, 0)
        return [row + 1, Tensor(_updated(array.node, line, [row.node] * 2, 1, columns, target))]

    return while_loop(lambda row, _: row < rows.high, step, [rows.low, Tensor(target)])[1].node


def _updated(
    target: Node, values: Node, starts: list[Node], axis: int, chunks: Chunks, *earlier: Node
) -> Node:
    """A chunk reads only its own positions of the target, which no earlier one has changed.

    The `earlier` versions of the target are gone by then, so their windows are taken beforehand.
    """

    def place(at: Tensor) -> list[Tensor]:
        corner = [Tensor(x).astype(at.type) for x in starts] or whole(target)[1]
        return [at if a == axis else start for a, start in enumerate(corner)]

    def chunk(at: Tensor, size: int, array: Tensor) -> Tensor:
        stand_ins = {x: (x, -1) for x in earlier} | {target: (array.node, axis)}
        return Tensor(chunks.cutter(at, size, stand_ins)(values, axis))

    def step(at: Tensor, size: int, array: Tensor) -> list[Tensor]:
        return [array.with_block(place(at), chunk(at, size, array))]

    at, array = chunks.run(step, [Tensor(target)], is_wide=values.shape.size > chunks.extent)
    start, is_left = chunks.rest(at)
    new = chunk(start, SMALLEST_CHUNK, array)
    old = array.block(place(start), new.dims)
    return array.with_block(place(start), where(is_left(new, axis), new, old)).node
