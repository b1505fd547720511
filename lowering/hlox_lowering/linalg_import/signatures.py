"""The signature that a lowered function had in `hlo`.

Lowering leaves flat lists of signless arrays. Printed linalg keeps the original in the attribute
`hlox.signature`, so that it takes and gives the same values as the program that it came from.
"""

import itertools
from collections.abc import Iterator

from hlox_dialect import ops
from hlox_dialect.element_types import PRED, S32, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import define, results
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, stack, zeros
from hlox_lowering.linalg_import.bits import from_low_bits, to_low_bits
from hlox_lowering.structured.standalone import SIGNATURE


def with_signature(function: Function, text: str) -> Function:
    arguments, _, result = (part.strip() for part in text.partition("->"))
    parameters, shape = _shapes_in(arguments), Shape.parse(result)
    given = [x.shape for x in function.parameters], list(function.root.shape.leaves())
    for wanted, flat in zip((parameters, [shape]), given, strict=True):
        arrays = [
            each
            for part in wanted
            for leaf in part.leaves()
            if leaf.is_array
            for each in (leaf, *[Shape.array(S32)] * len(leaf.dynamic_axes))
        ]
        if len(arrays) != len(flat) or not all(map(_holds, flat, arrays)):
            raise InvalidArgument(f"{SIGNATURE} {text} does not fit {function}; remove it")

    def build(*nodes: Node) -> Node:
        arrays = (array for node in nodes for array in _arrays(node))
        stored = map(_stored, arrays, given[0])
        return _nested(shape, iter(results(ops.call(*stored, to_apply=function))))

    return define(function.name, parameters, build)


def _shapes_in(text: str) -> list[Shape]:
    """Those of a list in parentheses, which as one tuple might nest too deeply."""
    inner = text.removeprefix("(").removesuffix(")")
    depths = itertools.accumulate((x in "([{") - (x in ")]}") for x in inner)
    commas = [at for at, depth in enumerate(depths) if not depth and inner[at] == ","]
    spans = itertools.pairwise([-1, *commas, len(inner)]) if inner.strip() else ()
    return [Shape.parse(inner[start + 1 : end].strip()) for start, end in spans]


def _holds(stored: Shape, shape: Shape) -> bool:
    dims = (*shape.dims, 2) if shape.element_type.is_complex else shape.dims
    return (stored.dims, stored.nbytes) == (dims, shape.nbytes)


def _arrays(node: Node) -> Iterator[Tensor]:
    shape = node.shape
    if shape.is_array and shape.dynamic_axes:
        whole, origin = zeros(shape.dims, shape.element_type), [constant(0, S32).node] * shape.rank
        yield Tensor(ops.dynamic_update_slice(whole.node, node, *origin))
        yield from (Tensor(ops.get_dimension_size(node, dimension=a)) for a in shape.dynamic_axes)
    elif shape.is_array:
        yield Tensor(node)
    elif shape.is_tuple:
        for part in results(node):
            yield from _arrays(part)


def _stored(x: Tensor, shape: Shape) -> Node:
    x = stack([x.real, x.imag], -1) if x.type.is_complex else x
    if x.type.bits < 8 and x.type is not PRED:
        return to_low_bits(x).astype(shape.element_type).node
    return (x.astype if x.type is PRED else x.bitcast)(shape.element_type).node


def _nested(shape: Shape, arrays: Iterator[Node]) -> Node:
    if shape.is_tuple:
        return ops.tuple_(*(_nested(part, arrays) for part in shape.elements))
    if shape.is_token:
        return ops.after_all()
    node = _value(Tensor(next(arrays)), shape.element_type)
    for axis in shape.dynamic_axes:
        node = ops.set_dimension_size(node, next(arrays), dimension=axis)
    return node


def _value(x: Tensor, type: ElementType) -> Node:
    if type.is_complex:
        return elementwise(ops.complex_, x[..., 0], x[..., 1]).node
    if type.bits < 8 and type is not PRED:
        return from_low_bits(x, type).node
    return (x.astype if type is PRED else x.bitcast)(type).node
