"""XLA packs elements narrower than a byte, first element lowest; hlox gives each a whole byte."""

import math

from hlox._computation import Computation
from hlox._importers.hlo.nodes import reshaped
from hlox_dialect import ops
from hlox_dialect.effects import keep_effects
from hlox_dialect.element_types import PRED, U8
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant


def on_packed_arrays(computation: Computation) -> Computation:
    """The same computation, with XLA's bytes for each such parameter and each such result."""
    function = computation._function
    shapes = [parameter.shape for parameter in function.parameters]
    if all(_per_byte(shape) == 1 for shape in (*shapes, *function.root.shape.elements)):
        return computation
    parameters = [ops.parameter(number=i, shape=_packed(shape)) for i, shape in enumerate(shapes)]
    results = ops.call(*map(_unpack, parameters, shapes), to_apply=function)
    places = range(len(results.shape.elements))
    root = ops.tuple_(*[_pack(ops.get_tuple_element(results, index=i)) for i in places])
    return Computation(Function(function.name, tuple(parameters), keep_effects(root, [results])))


def _per_byte(shape: Shape) -> int:
    is_narrow = shape.is_array and shape.element_type is not PRED and shape.element_type.bits < 8
    return 8 // shape.element_type.bits if is_narrow else 1


def _packed(shape: Shape) -> Shape:
    count = _per_byte(shape)
    return shape if count == 1 else Shape.array(U8, [math.ceil(shape.size / count)])


def _unpack(x: Node, shape: Shape) -> Node:
    if _per_byte(shape) == 1:
        return x
    elements = ops.bitcast_convert(x, to=shape.element_type)
    flat = reshaped(elements, (elements.shape.size,))
    return reshaped(ops.slice_(flat, starts=[0], limits=[shape.size], strides=[1]), shape.dims)


def _pack(x: Node) -> Node:
    count = _per_byte(x.shape)
    if count == 1:
        return x
    size, zero = x.shape.size, constant(0, x.shape.element_type)
    padded = ops.pad(reshaped(x, (size,)), zero, low=[0], high=[-size % count], interior=[0])
    return ops.bitcast_convert(reshaped(padded, (_packed(x.shape).size, count)), to=U8)
