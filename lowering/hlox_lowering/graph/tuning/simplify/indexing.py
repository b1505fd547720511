"""Simplifies reads and writes at computed indices."""

from hlox_dialect import ops
from hlox_dialect.element_types import PRED, S64, U64
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.core_form import is_scalar_code
from hlox_lowering.graph.functions import one_or_tuple
from hlox_lowering.graph.tensor import Tensor, constant, on_arrays, where
from hlox_lowering.graph.tuning.simplify.rules import simplifies


@simplifies("dynamic_slice")
def known_start(node: Node) -> Node | None:
    x, *starts = node.operands
    if x.op == "broadcast" and not x.attrs["dimensions"]:
        return splat(x.operands[0], node.shape.dims)
    ranges = []
    for start, size, extent in zip(starts, node.shape.dims, x.shape.dims, strict=True):
        first = 0 if size == extent else known_scalar(start)
        if first is None:
            return None
        first = max(0, min(first, extent - size))
        ranges.append(slice(first, first + size))
    return Tensor(x)[tuple(ranges)].node


@simplifies("dynamic_update_slice")
def trivial_update(node: Node) -> Node | None:
    x, update = node.operands[:2]
    if update.shape == x.shape:
        return update
    return x if update.shape.size == 0 else None


@simplifies("gather")
def gather_from_uniform(node: Node) -> Node | None:
    x = node.operands[0]
    is_uniform = x.op == "broadcast" and not x.attrs["dimensions"]
    return splat(x.operands[0], node.shape.dims) if is_uniform else None


@simplifies("scatter")
def scatter_nothing(node: Node) -> Node | None:
    inputs = node.operands[: len(node.operands) // 2]
    is_empty = inputs[0].shape.size == 0 or node.operands[-1].shape.size == 0
    return one_or_tuple(inputs) if is_empty else None


def _only_index(indices: Node, axes: tuple[int, ...], rank: int) -> list[Tensor] | None:
    """The start on each axis of the operand, if there is a single index vector."""
    if not axes or indices.shape.size != len(axes):
        return None
    vector = Tensor(indices).reshape(len(axes))
    return [vector[axes.index(a)] if a in axes else constant(0, vector.type) for a in range(rank)]


@simplifies("gather")
def gather_one_window(node: Node) -> Node | None:
    (x, indices), sizes = node.operands, node.attrs["slice_sizes"]
    starts = _only_index(indices, node.attrs["start_index_map"], x.shape.rank)
    if starts is None or 0 in sizes:
        return None
    return Tensor(x).block(starts, sizes).reshape(*node.shape.dims).node


@simplifies("scatter")
def scatter_one_window(node: Node) -> Node | None:
    """JAX writes `x.at[i].set(v)` as a scatter, even where i is a constant."""
    attrs, count = node.attrs, len(node.operands) // 2
    inputs, updates = node.operands[:count], node.operands[count + 1 :]
    dims = inputs[0].shape.dims
    starts = _only_index(node.operands[count], attrs["scatter_dims_to_operand_dims"], len(dims))
    if starts is None or not is_scalar_code(attrs["to_apply"]):
        return None
    dropped = attrs["inserted_window_dims"] + attrs["input_batching_dims"]
    window = iter(updates[0].shape.dims[axis] for axis in attrs["update_window_dims"])
    sizes = [1 if axis in dropped else next(window) for axis in range(len(dims))]
    is_inside = constant(True, PRED)
    for start, size, extent in zip(starts, sizes, dims, strict=True):
        wide = start.astype(S64 if start.type.kind == "signed" else U64)
        is_inside = is_inside & (wide >= 0) & (wide <= extent - size)
    old = [Tensor(x).block(starts, sizes) for x in inputs]
    new = on_arrays(attrs["to_apply"], old + [Tensor(x).reshape(*sizes) for x in updates])
    written = [where(is_inside, *pair).node for pair in zip(new, old, strict=True)]
    indices = [start.node for start in starts]
    pairs = zip(inputs, written, strict=True)
    return one_or_tuple([ops.dynamic_update_slice(x, block, *indices) for x, block in pairs])
