"""A LAPACK custom call reads and writes its matrices by columns, whatever their layouts say."""

from hlox._importers.hlo.calls_out import constrained_shapes
from hlox._importers.hlo.instruction import Instruction, Rule, is_compatible
from hlox._importers.hlo.nodes import reshaped
from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.functions import results


def read_in_layouts(instruction: Instruction, rule: Rule) -> Node:
    """Applies a rule for the matrices that LAPACK sees in the constrained buffers."""
    operands, result = constrained_shapes(instruction)
    rank = max((x.rank for x in operands), default=0)

    def assumed(shape: Shape) -> Dims:
        rows = tuple(reversed(range(shape.rank)))
        return (rows[1], rows[0], *rows[2:]) if shape.rank == rank > 1 else rows

    instruction.operands = [
        _reread(x, shape.layout, assumed(shape))
        for x, shape in zip(instruction.operands, operands, strict=True)
    ]
    node = rule(instruction)
    if not is_compatible(node.shape, result) or all(
        x.layout == assumed(x) for x in result.leaves()
    ):
        return node
    pairs = zip(results(node), result.leaves(), strict=True)
    made = [_reread(x, assumed(shape), shape.layout) for x, shape in pairs]
    return ops.tuple_(*made) if result.is_tuple else made[0]


def _reread(x: Node, written: Dims, read: Dims) -> Node:
    """The array that the bytes of x, laid out one way, are in another."""
    if written == read:
        return x
    order = read[::-1]
    stored = ops.transpose(x, dimensions=written[::-1])
    stored = reshaped(stored, tuple(x.shape.dims[axis] for axis in order))
    return ops.transpose(stored, dimensions=map(order.index, range(len(order))))
