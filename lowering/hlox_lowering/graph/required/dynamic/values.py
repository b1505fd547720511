"""Tuples of `Bounded` arrays, and the static form in which they cross into or out of a function.

That form is a tuple of the array and an s32 for each dynamic axis.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from hlox_dialect import ops
from hlox_dialect.element_types import S32
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.required.dynamic.bounded import Bounded, clamped, fitted
from hlox_lowering.graph.tensor import Tensor

#: A `Bounded` for an array or a token, and a list of values for a tuple.
Value = Any


def leaves(value: Value) -> list[Bounded]:
    return [x for part in value for x in leaves(part)] if isinstance(value, list) else [value]


def nested(shape: Shape, flat: Iterator[Bounded]) -> Value:
    return [nested(part, flat) for part in shape.elements] if shape.is_tuple else next(flat)


def flattened(values: Sequence[Bounded]) -> list[Tensor]:
    """Each array and then its sizes, as a loop carries them."""
    return [Tensor(node) for x in values for node in (x.data, *map(x.size, sorted(x.sizes)))]


def unflattened(models: Sequence[Bounded], flat: Sequence[Tensor]) -> list[Bounded]:
    nodes = (x.node for x in flat)
    return [Bounded(next(nodes), {axis: next(nodes) for axis in sorted(x.sizes)}) for x in models]


def packed_shape(shape: Shape) -> Shape:
    if shape.is_tuple:
        return Shape.tuple_of(map(packed_shape, shape.elements))
    sizes = [Shape.array(S32)] * len(shape.dynamic_axes)
    return Shape.tuple_of([shape.with_dims(shape.dims), *sizes]) if sizes else shape


def pack(value: Value, shape: Shape) -> Node:
    if shape.is_tuple:
        return ops.tuple_(*map(pack, value, shape.elements))
    sizes = [ops.convert(value.size(axis), to=S32) for axis in shape.dynamic_axes]
    return ops.tuple_(fitted(value.data, shape.dims), *sizes) if sizes else value.data


def unpack(node: Node, shape: Shape) -> Value:
    if shape.is_tuple:
        return list(map(unpack, results(node), shape.elements))
    data, *sizes = results(node)
    given = zip(shape.dynamic_axes, sizes, strict=True)
    return Bounded(data, {axis: clamped(size, shape.dims[axis]) for axis, size in given})


def without_sizes(node: Node) -> Value:
    return list(map(without_sizes, results(node))) if node.shape.is_tuple else Bounded(node, {})


def data_of(value: Value) -> Node:
    return ops.tuple_(*map(data_of, value)) if isinstance(value, list) else value.data


def holding(declared: Shape, *values: Value) -> Shape:
    """The declared shape, with bounds that are just large enough for each of the values."""
    if declared.is_tuple:
        return Shape.tuple_of(map(holding, declared.elements, *values))
    if not declared.dynamic_axes:
        return declared
    dims = [max(extents) for extents in zip(*(x.dims for x in values), strict=True)]
    return declared.with_dims(dims, declared.dynamic_axes)
