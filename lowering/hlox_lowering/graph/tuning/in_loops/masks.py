"""Finds the masks that leave only an interval of an axis, and what holds outside it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hlox_dialect import traits
from hlox_dialect.element_types import PRED, S64, U64
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import constant, known_scalar
from hlox_lowering.graph.core_form import is_elementwise
from hlox_lowering.graph.folding import fold
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.loops.affine import as_affine, matching_axes
from hlox_lowering.graph.loops.ranges import MIRRORED, Ranges
from hlox_lowering.graph.tensor import Tensor, maximum, minimum

#: An array, and the axis of it that is cut.
Line = tuple[Node, int]
#: The most ops under a mask. They are compiled once for each size of chunk.
_MOST_OPS = 64
#: Positions up to this size leave room in s64 to compute bounds.
_FARTHEST = 1 << 40
_NEGATED = {"LT": "GE", "LE": "GT", "GT": "LE", "GE": "LT", "EQ": "NE", "NE": "EQ"}


class Mask(NamedTuple):
    """Outside the positions from the greatest of `lows` to the least of `highs`, one value."""

    line: Line
    outside: bool
    lows: list[Tensor]
    highs: list[Tensor]
    #: The answers that comparisons give between the bounds.
    inside: dict[Line, bool]


def sources(node: Node, axis: int) -> list[int | None] | None:
    """For each operand, the axis that this one follows, if any. None if the op mixes positions."""
    if is_elementwise(node):
        return [axis] * len(node.operands)
    attrs, dims = node.attrs, node.operands[0].shape.dims if node.operands else ()
    if node.op == "broadcast":
        own = attrs["dimensions"].index(axis) if axis in attrs["dimensions"] else None
        return [None if own is None or dims[own] == 1 else own]
    if node.op == "reshape":
        found = matching_axes([axis], node.shape.dims, dims)
        return [found[0]] if found else None
    if node.op == "transpose":
        return [attrs["dimensions"][axis]]
    if node.op == "gather" and axis not in attrs["offset_dims"]:
        own = axis - sum(other < axis for other in attrs["offset_dims"])
        own += own >= attrs["index_vector_dim"]
        return None if attrs["operand_batching_dims"] else [None, own]
    return None


def _operand_lines(node: Node, axis: int) -> list[Line]:
    pairs = zip(node.operands, sources(node, axis) or (), strict=False)
    return [(x, own) for x, own in pairs if own is not None]


def cone(*roots: Line) -> list[Line] | None:
    """The roots, then the lines that they are made from position by position. None if too many."""
    found = list(roots)
    for line in found:
        found += [x for x in dict.fromkeys(_operand_lines(*line)) if x not in found]
        if len(found) > _MOST_OPS:
            return None
    return found


def masks_in(lines: list[Line], ranges: Ranges) -> Iterator[Mask]:
    """Those of the selects and conversions, if a run decides some bound."""
    for node, axis in lines:
        if node.op in ("select", "convert") and node.operands[0].shape.element_type is PRED:
            for outside in (False, True):
                mask = Mask((node.operands[0], axis), outside, [], [], {})
                _find_bounds(*mask.line, not outside, mask, ranges)
                if any(ranges.value(x.node) is None for x in mask.lows + mask.highs):
                    yield mask


def _find_bounds(node: Node, axis: int, value: bool, mask: Mask, ranges: Ranges) -> None:
    """Adds the bounds that a position must meet for the predicate to have this value."""
    if node.op in ("broadcast", "reshape", "not", "and" if value else "or"):
        for line in _operand_lines(node, axis):
            _find_bounds(*line, value != (node.op == "not"), mask, ranges)
    if node.op != "compare" or node.operands[0].shape.element_type is U64:
        return
    direction = node.attrs["direction"] if value else _NEGATED[node.attrs["direction"]]
    for (x, y), relation in (node.operands, direction), (node.operands[::-1], MIRRORED[direction]):
        position, limit = as_affine(x, ranges), as_affine(y, ranges)
        if not position or not limit or any(limit.strides) or relation == "NE":
            continue
        counts_up = position.strides == tuple(int(a == axis) for a in range(node.shape.rank))
        if counts_up and ranges.is_within(x, -_FARTHEST, _FARTHEST):
            near = minimum(maximum(Tensor(limit.first).astype(S64), -2 * _FARTHEST), 2 * _FARTHEST)
            equal = near - Tensor(position.first).astype(S64)
            mask.lows.extend([equal + (relation == "GT")] * (relation[0] != "L"))
            mask.highs.extend([equal + (relation != "LT")] * (relation[0] != "G"))
            mask.inside[node, axis] = value


class Outside:
    """The scalars that arrays hold outside a mask's bounds.

    `may_vanish` says whether a float array, times zero, may be taken for zero.
    """

    def __init__(self, mask: Mask, may_vanish: Callable[[Node], bool]) -> None:
        self._may_vanish = may_vanish
        self._known: dict[Line, Node | None] = {mask.line: constant(mask.outside, PRED)}

    def of(self, node: Node, axis: int | None) -> Node | None:
        if axis is None:
            return Tensor(node).reshape().node if node.shape.size == 1 else None
        if (node, axis) not in self._known:
            found = self._derive(node, axis)
            self._known[node, axis] = found and (fold(found) or found)
        return self._known[node, axis]

    def term(self, *factors: Line) -> Node | None:
        """A product as a term of a sum, where the sign of a zero does not matter."""
        values = [self.of(*line) for line in factors]
        if values[0] and values[1]:
            return (Tensor(values[0]) * Tensor(values[1])).node
        for zero, (other, _) in zip(values, factors[::-1], strict=True):
            is_zero = zero and known_scalar(zero) == 0
            if is_zero and (not other.shape.element_type.is_float or self._may_vanish(other)):
                return zero
        return None

    def _derive(self, node: Node, axis: int) -> Node | None:
        if (axes := sources(node, axis)) is None:
            return None
        values = list(map(self.of, node.operands, axes))
        if node.op == "select" and values[0] and (choice := known_scalar(values[0])) is not None:
            return values[1 if choice else 2]
        if node.op == "gather":
            x, (_, index) = Tensor(node.operands[0]), values
            return x.along(0, Tensor(index)).reshape().node if index and _reads_list(node) else None
        known = [x for x in values if x]
        if len(known) < len(values):
            return None
        return known[0] if node.has(traits.VIEW) else remake(node, known)


def _reads_list(gather: Node) -> bool:
    sizes, axes = gather.attrs["slice_sizes"], gather.attrs["start_index_map"]
    return sizes == (1,) and axes == (0,)
