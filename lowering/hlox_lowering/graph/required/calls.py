"""The pass that puts calls out of compiled code on plain buffers, and their effects in order."""

from collections.abc import Iterator, Sequence

from hlox_dialect import ops
from hlox_dialect.call_sites import CallSite, site_of
from hlox_dialect.effects import calls_in
from hlox_dialect.element_types import U8
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import results
from hlox_lowering.graph.required.ordering import with_calls_for, with_effects_ordered
from hlox_lowering.graph.tensor import Tensor, elementwise, stack, zeros
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass


@graph_pass("hlo-lower-calls")
def lower_calls(entry: Function, options: Options) -> Function:
    """Puts custom calls on plain buffers, and makes the order of their effects a dependency."""
    if not calls_in(entry):
        return entry
    entry = with_calls_for(entry, ("custom_call",), _call_on_buffers)
    return with_effects_ordered(entry) if entry.has_effects else entry


def call_on_buffers(
    site: CallSite, operands: Sequence[Node], **attrs: object
) -> tuple[Node, list[Node]]:
    """The call and its result's leaves, which like the operands are as the signature has them."""
    buffers = [_as_stored(x, shape).node for x, shape in zip(operands, site.operands, strict=True)]
    shapes = Shape.tuple_of(map(_stored_shape, site.results))
    call = ops.call_out(*buffers, shapes=shapes, **site._asdict(), **attrs)
    return call, list(map(_as_value, map(Tensor, results(call)), site.results))


def _call_on_buffers(node: Node) -> tuple[Node, Node]:
    call, leaves = call_on_buffers(
        site_of(node),
        node.operands,
        has_side_effect=node.has_effects,
        aliases=node.attrs["aliases"],
    )
    call.name = node.name
    return call, _nested(node.shape, iter(leaves))


def _nested(shape: Shape, leaves: Iterator[Node]) -> Node:
    if shape.is_tuple:
        return ops.tuple_(*(_nested(element, leaves) for element in shape.elements))
    return next(leaves)


def _stored_shape(shape: Shape) -> Shape:
    """A row-major real array of the same bytes. A token has none."""
    if shape.is_token:
        return Shape.array(U8, [0])
    dims, type = [shape.dims[axis] for axis in reversed(shape.layout)], shape.element_type
    return Shape.array(type.real, [*dims, 2] if type.is_complex else dims)


def _as_stored(x: Node, shape: Shape) -> Tensor:
    if shape.is_token:
        return zeros([0], U8)
    array = Tensor(x).transpose(*reversed(shape.layout))
    return stack([array.real, array.imag], -1) if array.type.is_complex else array


def _as_value(stored: Tensor, shape: Shape) -> Node:
    if shape.is_token:
        return ops.after_all()
    if shape.element_type.is_complex:
        stored = elementwise(ops.complex_, stored[..., 0], stored[..., 1])
    return stored.transpose(*map(shape.layout[::-1].index, range(shape.rank))).node
