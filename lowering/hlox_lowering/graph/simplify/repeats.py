"""Reductions and products do not visit the repeats of a broadcast."""

import math

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32, F64, PRED
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.simplify.rules import simplifies
from hlox_lowering.graph.tensor import Tensor, constant

#: Fewer repeats are left to fuse with what reads the result.
_FEWEST_REPEATS = 4


def _repeated_axes(x: Node, among: set[int]) -> list[int]:
    if x.op != "broadcast":
        return []
    axes = sorted(among - set(x.attrs["dimensions"]))
    return axes if math.prod(x.shape.dims[a] for a in axes) >= _FEWEST_REPEATS else []


def _once(x: Node, axes: list[int]) -> Node:
    """The broadcast with these axes at size 1."""
    return remake(x, x.operands, sizes=[1 if a in axes else n for a, n in enumerate(x.shape.dims)])


def _repeated(once: Node, like: Node) -> Node:
    return ops.broadcast(once, sizes=like.shape.dims, dimensions=range(like.shape.rank))


@simplifies("reduce")
def reduce_before_broadcast(node: Node) -> Node | None:
    if node.shape.is_tuple:
        return None
    (x, init), reduced = node.operands, set(node.attrs["dimensions"])
    if axes := _repeated_axes(x, set(range(x.shape.rank)) - reduced):
        return _repeated(remake(node, [_once(x, axes), init]), node)
    reducer, type = node.attrs["to_apply"], node.shape.element_type
    axes, op = _repeated_axes(x, reduced), reducer.root
    if not axes or len(op.operands) != 2 or set(op.operands) != set(reducer.parameters):
        return None
    if op.has(traits.IDEMPOTENT) or (op.op == "add" and type is PRED):
        return remake(node, [_once(x, axes), init])
    if op.op != "add" or known_scalar(init) != 0:
        return None
    wide = F32 if type.is_float and type is not F64 else type
    total = Tensor(_once(x, axes)).astype(wide).reduce(ops.add, Tensor(init).astype(wide), *reduced)
    count = constant(math.prod(x.shape.dims[axis] for axis in axes), wide)
    return (total * count).astype(type).reshape(*node.shape.dims).node


@simplifies("dot")
def multiply_before_broadcast(node: Node) -> Node | None:
    for position, side in enumerate(("lhs", "rhs")):
        x, named = node.operands[position], ("batch", "contracting")
        used = {axis for name in named for axis in node.attrs[f"{side}_{name}_dims"]}
        if axes := _repeated_axes(x, set(range(x.shape.rank)) - used):
            operands = list(node.operands)
            operands[position] = _once(x, axes)
            return _repeated(remake(node, operands), node)
    return None
