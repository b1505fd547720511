"""What one element of a fusible op is, in terms of its operands' elements.

Rules refer to operands with `read`, a placeholder that fusion later turns into a load or into the
operand's own rule. It is an `Element`, whose operators are right for every element type. Work that
needs the real expressions is wrapped in `later`.
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from hlox_dialect import traits
from hlox_dialect.element_types import PRED, S32, S64, ElementType
from hlox_dialect.graph import Node
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.graph.reorderings import order_of, reordered_axes
from hlox_lowering.scalar import index
from hlox_lowering.scalar.element import Element, lower_elementwise, where
from hlox_lowering.scalar.expr import Expr, cast, compare, from_bits, value_of
from hlox_lowering.scalar.values import constant_value, index_value, storage_type
from hlox_lowering.tensors.positions import Positions

At = Sequence[Expr]
#: Takes the node and the index. That of an `INDEXED` op also takes the ranges of its function.
ElementRule = Callable[..., Element]
_RULES: dict[str, ElementRule] = {}
_MOST_PIECES_SEARCHED = 16


class Read(Expr):
    """The element of `node` at the index that the arguments give."""

    __slots__ = ("node",)
    node: Node


class Later(Expr):
    """`function` of the arguments, to be applied once they are known."""

    __slots__ = ("function",)
    function: Callable[..., Expr]


@cache
def value_type(type: ElementType) -> str:
    return "i1" if type is PRED else storage_type(type)


def read(node: Node, at: At = ()) -> Element:
    return Element(_placeholder(node, at), node.shape.element_type)


def _placeholder(node: Node, at: At) -> Expr:
    type = node.shape.element_type
    if not node.shape.size:
        return from_bits(0, value_type(type))
    if node.op == "concatenate" and (piece := _piece_at(node, at)):
        return _placeholder(*piece)
    if node.op == "constant" and node.shape.size == 1:
        return constant_value(node.attrs["value"].reshape(()), type)
    return Read.make("read", value_type(type), tuple(at), node)


def _piece_at(node: Node, at: At) -> tuple[Node, At] | None:
    """Where a concatenation has this element from, if that is fixed."""
    axis = node.attrs["dimension"]
    if not at[axis].is_constant or len(node.operands) > _MOST_PIECES_SEARCHED:
        return None
    position = value_of(at[axis])
    for x in node.operands:
        if position < x.shape.dims[axis]:
            return x, [*at[:axis], index.as_index(position), *at[axis + 1 :]]
        position -= x.shape.dims[axis]
    return None


def later(function: Callable[..., Expr], type: str, *args: Expr) -> Expr:
    return Later.make("later", type, args, function)


def has_rule(node: Node) -> bool:
    return node.op in _RULES or node.has(traits.ELEMENTWISE) or node.has(traits.REORDERS)


def element(node: Node, at: At, ranges: Ranges | None = None) -> Element:
    rule = _RULES.get(node.op, _reordered if node.has(traits.REORDERS) else _elementwise)
    found = rule(node, at, ranges) if node.has(traits.INDEXED) else rule(node, at)
    if found.type is not node.shape.element_type:
        raise TypeError(f"the rule of {node} gives an element of type {found.type}")
    return found


def _rule(function: ElementRule) -> ElementRule:
    _RULES[function.__name__.removeprefix("_")] = function
    return function


def _elementwise(node: Node, at: At) -> Element:
    type, operands = node.shape.element_type, (_placeholder(x, at) for x in node.operands)
    return Element(later(partial(lower_elementwise, node), value_type(type), *operands), type)


_RULES["bitcast_convert"] = _elementwise


def as_integer(node: Node, at: At = ()) -> Expr:
    """An element of an integer array, as an i64."""
    return later(partial(index_value, t=node.shape.element_type), "i64", read(node, at).value)


def _in_room(start: Expr, source: Node, room: int, ranges: Ranges | None) -> Expr:
    """An element of `source` brought into [0, room], at no cost if the ranges put it there."""
    is_inside = ranges and ranges.is_within(source, 0, room)
    return index.proven(start, room) if is_inside else index.clamp(start, room)


def clamped_starts(
    x: Node, starts: Sequence[Node], sizes: Sequence[int], ranges: Ranges | None
) -> list[Expr]:
    return [
        _in_room(as_integer(start), start, whole - size, ranges)
        for start, whole, size in zip(starts, x.shape.dims, sizes, strict=True)
    ]


def _is_below(position: Expr, limit: int) -> Element:
    """Whether the index is in [0, limit)."""

    def decide(position: Expr) -> Expr:
        low, high = index.bounds(position)
        if high < 0 or low >= limit or (low >= 0 and high < limit):
            return from_bits(low >= 0 and high < limit, "i1")
        type = "i32" if max(-low, high, limit) < 2**31 else "i64"
        return compare("ult", cast("arith.index_cast", position, type), limit)

    return Element(later(decide, "i1", position), PRED)


@_rule
def _iota(node: Node, at: At) -> Element:
    axis, type = node.attrs["iota_dimension"], node.shape.element_type
    counter = S32 if node.shape.dims[axis] < 2**31 and type.bits < 64 else S64
    return Element(cast("arith.index_cast", at[axis], counter.mlir), counter).astype(type)


@_rule
def _broadcast(node: Node, at: At) -> Element:
    x = node.operands[0]
    pairs = zip(node.attrs["dimensions"], x.shape.dims, strict=True)
    return read(x, [at[axis] if size > 1 else index.as_index(0) for axis, size in pairs])


@_rule
def _reshape(node: Node, at: At) -> Element:
    x = node.operands[0]
    return read(x, index.unflatten(index.flatten(at, node.shape.dims), x.shape.dims))


@_rule
def _transpose(node: Node, at: At) -> Element:
    order = node.attrs["dimensions"]
    return read(node.operands[0], [at[order.index(axis)] for axis in range(len(at))])


def _reordered(node: Node, at: At) -> Element:
    at = list(at)
    for axis in reordered_axes(node):
        size = node.shape.dims[axis]
        order = order_of(node, size)
        source = index.scale(at[axis], order.step, order.start)
        at[axis] = index.mod(source, size) if order.wraps else source
    return read(node.operands[0], at)


@_rule
def _slice(node: Node, at: At) -> Element:
    return read(
        node.operands[0], list(map(index.scale, at, node.attrs["strides"], node.attrs["starts"]))
    )


@_rule
def _dynamic_slice(node: Node, at: At, ranges: Ranges | None) -> Element:
    x, *starts = node.operands
    return read(x, list(map(index.add, at, clamped_starts(x, starts, node.shape.dims, ranges))))


def _shifted(x: Node, at: At, shifts: Sequence[int], elsewhere: Element | None) -> Element:
    """The element of `x` when it is moved by `shifts`, or `elsewhere` where it does not reach."""
    if not x.shape.size:
        return read(x) if elsewhere is None else elsewhere
    at = [index.add(position, -shift) for position, shift in zip(at, shifts, strict=True)]
    value = read(x, list(map(index.within, at, x.shape.dims)))
    if elsewhere is not None:
        for position, size in zip(at, x.shape.dims, strict=True):
            value = where(_is_below(position, size), value, elsewhere)
    return value


@_rule
def _pad(node: Node, at: At) -> Element:
    x, filler = node.operands
    return _shifted(x, at, node.attrs["low"], read(filler))


@_rule
def _concatenate(node: Node, at: At) -> Element:
    axis, shifts, value = node.attrs["dimension"], [0] * len(at), None
    for x in node.operands:
        value = _shifted(x, at, shifts, value)
        shifts[axis] += x.shape.dims[axis]
    assert value is not None
    return value


def index_vector(indices: Node, vector_axis: int, batch: At, component: int) -> Expr:
    """One component of the index vector of a gather or scatter."""
    at = list(batch)
    if vector_axis < indices.shape.rank:
        at.insert(vector_axis, index.as_index(component))
    return as_integer(indices, at)


def computed_position(node: Node, at: At) -> Expr | None:
    """Where a gather of single elements from a vector reads, if that is index arithmetic."""

    def viewed(view: Node, at: At) -> tuple[Expr, ...] | None:
        found = element(view, at).value
        return found.args if isinstance(found, Read) else None

    x, indices = node.operands
    is_plain = x.shape.rank == 1 and node.attrs["collapsed_slice_dims"] == (0,)
    if not is_plain or node.attrs["index_vector_dim"] != indices.shape.rank or not x.shape.size:
        return None
    found = Positions(viewed, as_integer).of(indices, at)
    return found and index.clamp(found, x.shape.size - 1)


@_rule
def _gather(node: Node, at: At, ranges: Ranges | None) -> Element:
    (x, indices), attrs = node.operands, node.attrs
    if position := computed_position(node, at):
        return read(x, [position])
    vector_axis = attrs["index_vector_dim"]
    batch = [position for axis, position in enumerate(at) if axis not in attrs["offset_dims"]]
    dropped = (*attrs["collapsed_slice_dims"], *attrs["operand_batching_dims"])
    offsets = iter(at[axis] for axis in attrs["offset_dims"])
    source = [index.as_index(0) if a in dropped else next(offsets) for a in range(x.shape.rank)]
    for component, axis in enumerate(attrs["start_index_map"]):
        start = index_vector(indices, vector_axis, batch, component)
        room = x.shape.dims[axis] - max(attrs["slice_sizes"][axis], 1)
        source[axis] = index.add(source[axis], _in_room(start, indices, max(room, 0), ranges))
    pairs = zip(attrs["operand_batching_dims"], attrs["start_indices_batching_dims"], strict=True)
    for axis, paired in pairs:
        source[axis] = batch[paired - (paired > vector_axis)]
    return read(x, source)
