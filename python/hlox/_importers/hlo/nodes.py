"""Shorthands for the nodes that the importers add."""

from hlox_dialect import ops
from hlox_dialect.element_types import ElementType
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims


def compare(a: Node, direction: str, b: Node) -> Node:
    return ops.compare(a, b, direction=direction)


def converted(x: Node, type: ElementType) -> Node:
    return x if x.shape.element_type is type else ops.convert(x, to=type)


def reshaped(x: Node, sizes: Dims) -> Node:
    return x if x.shape.dims == sizes else ops.reshape(x, sizes=sizes)


def plain_broadcast(node: Node) -> Node:
    """The same broadcast as XLA has it, which neither stretches an axis nor reorders any."""
    (x,), targets = node.operands, node.attrs["dimensions"]
    kept = [a for a, size in enumerate(x.shape.dims) if size == node.shape.dims[targets[a]]]
    if len(kept) < len(targets):
        dynamic = [kept.index(axis) for axis in x.shape.dynamic_axes if axis in kept]
        x = ops.reshape(x, sizes=[x.shape.dims[axis] for axis in kept], dynamic_axes=dynamic)
    places = [targets[axis] for axis in kept]
    if places != sorted(places):
        x = ops.transpose(x, dimensions=map(places.index, sorted(places)))
    if x is node.operands[0]:
        return node
    return ops.broadcast(x, **{**node.attrs, "dimensions": sorted(places)})
