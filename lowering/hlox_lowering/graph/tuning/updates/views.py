"""Moves the reshapes and transposes that hide an update from the op that takes it."""

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.core_form import is_elementwise
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.tuning.updates.sparse import SparseArrays
from hlox_lowering.graph.tuning.updates.windows import is_update, uniform_value


class Reshapes:
    """Keeps one node for each shape of an array, so that its versions are seen to be related."""

    def __init__(self) -> None:
        self._made: dict[tuple[Node, Dims], Node] = {}

    def reshaped(self, x: Node, dims: Dims) -> Node:
        if scalar := uniform_value(x):
            return splat(scalar, dims)
        x = x.operands[0] if x.op == "reshape" else x
        if x.shape.dims == dims:
            return x
        return self._made.setdefault((x, dims), ops.reshape(x, sizes=dims))

    def moved_after(self, node: Node, sparse: SparseArrays) -> Node | None:
        """An elementwise op in the shape in which one of its operands was updated."""
        if node.op == "reshape":
            self._made.setdefault((node.operands[0], node.shape.dims), node)
        for x in node.operands if is_elementwise(node) else ():
            if x.op == "reshape" and (is_update(y := x.operands[0]) or sparse.windows(y)):
                operands = [self.reshaped(operand, y.shape.dims) for operand in node.operands]
                for operand in filter(uniform_value, operands):
                    sparse.learn(operand)
                return remake(node, operands)
        return None


def transposed(x: Node, order: Dims) -> Node | None:
    """A chain of updates of a uniform array, with the windows transposed instead of the whole."""
    if scalar := uniform_value(x):
        return splat(scalar, [x.shape.dims[axis] for axis in order])
    base = transposed(x.operands[0], order) if is_update(x) else None
    if base is None:
        return None
    if x.op == "dynamic_update_slice":
        values, *starts = x.operands[1:]
        values = ops.transpose(values, dimensions=order)
        return ops.dynamic_update_slice(base, values, *(starts[axis] for axis in order))
    keys = ("inserted_window_dims", "input_batching_dims", "scatter_dims_to_operand_dims")
    moved = {key: [order.index(axis) for axis in x.attrs[key]] for key in keys}
    moved[keys[0]].sort()
    spanned = [axis for axis in order if axis not in x.attrs[keys[0]] + x.attrs[keys[1]]]
    return remake(x, [base, *x.operands[1:]], **moved) if spanned == sorted(spanned) else None
