"""Reductions, products and the outputs of scans do not visit the repeats of a broadcast."""

import math

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32, F64, PRED
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import only_op, remake
from hlox_lowering.graph.loops.analysis import Loop, is_loop
from hlox_lowering.graph.loops.editing import edited
from hlox_lowering.graph.loops.stacks import stacks_of
from hlox_lowering.graph.tensor import Tensor, constant
from hlox_lowering.graph.tuning.simplify.rules import simplifies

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
    if not axes or not only_op(reducer):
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


@simplifies("dynamic_slice")
def slice_before_broadcast(node: Node) -> Node | None:
    x, *starts = node.operands
    if not (axes := _repeated_axes(x, set(range(x.shape.rank)))) or not node.shape.size:
        return None
    sizes = [1 if a in axes else n for a, n in enumerate(node.shape.dims)]
    return _repeated(remake(node, [_once(x, axes), *starts], dynamic_slice_sizes=sizes), node)


@simplifies("while")
def stack_before_broadcast(node: Node) -> Node | None:
    """A scan that stacks a broadcast, as the gradient of a batched `cond` does, stacks one copy."""
    if not is_loop(node) or not (stacks := _stacked_repeats(loop := Loop(node))):
        return None
    carried = {}
    for index, axes in stacks.items():
        first, (_, update, *starts) = _once(loop.inits[index], axes), loop.updates[index].operands
        carried[first] = first, ops.dynamic_update_slice(first, _once(update, axes), *starts)
    made = edited(loop, {loop.updates[index]: loop.carry(index) for index in stacks}, carried)
    for index, once in zip(stacks, made[len(loop.inits) :], strict=True):
        made[index] = _repeated(once, loop.inits[index])
    return ops.tuple_(*made[: len(loop.inits)])


def _stacked_repeats(loop: Loop) -> dict[int, list[int]]:
    """The carries that the loop only writes, each with the axes along which it stays constant."""
    found = {}
    for index in stacks_of(loop):
        init, update = loop.inits[index], loop.updates[index].operands[1]
        whole = {a for a, n in enumerate(update.shape.dims) if n == init.shape.dims[a] > 1}
        if axes := _repeated_axes(update, set(_repeated_axes(init, whole))):
            found[index] = axes
    return found
