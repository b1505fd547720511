"""A `matrix_routine` means what the op that it names does."""

from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Node
from hlox_dialect.ops import parameter
from hlox_dialect.ops.matrix_routines import own_attributes, whole_shapes
from hlox_dialect.reference.interpreter import Value, evaluate_node, node_rule
from hlox_dialect.reference.numerics import Array


@node_rule
def matrix_routine(node: Node, *xs: Array) -> Value:
    shapes, results = whole_shapes((x.shape for x in node.operands), node.attrs)
    step = 1 + node.attrs["is_complex"]
    operands = [x.astype(s.element_type.dtype) for x, s in zip(xs[::step], shapes, strict=True)]
    for operand, imaginary in zip(operands, xs[1::2] if step == 2 else (), strict=False):
        operand.imag = imaginary
    parameters = [parameter(number=number, shape=shape) for number, shape in enumerate(shapes)]
    value = evaluate_node(
        OPS[node.attrs["name"]](*parameters, **own_attributes(node.attrs)), operands
    )
    arrays = (value if isinstance(value, tuple) else (value,))[-len(results) :]
    return tuple(
        part for x in arrays for part in ((x.real, x.imag) if x.dtype.kind == "c" else (x,))
    )
