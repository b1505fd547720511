"""Keeps the arrays of a chain of convolutions with their features last.

A vector then holds neighbouring features, whatever the image's width, and a window's inputs lie in
a few long runs. The ops between convolutions follow, so only the chain's ends are transposed.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32
from hlox_dialect.graph import Function, Node, all_nodes, located
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.shape import Dims
from hlox_lowering.graph.functions import (
    interpret,
    only_op,
    remake,
    results,
    with_callees,
    with_root,
)
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: The vectors that the features must fill to start a chain. One is enough to go on with it.
_FEWEST_VECTORS = 2
#: If no convolution has so many products for each result, the transposes cost more than is gained.
_FEWEST_TERMS = 64
#: The attributes that have an entry for each axis, by op.
_PER_AXIS = {
    "pad": ("low", "high", "interior"),
    "slice": ("starts", "limits", "strides"),
    "reduce_window": ("window",),
    "select_and_scatter": ("window",),
}


class _Stored(NamedTuple):
    """Axis n of the node, or of each array in it, is axis `order[n]` of what it stands for."""

    node: Node
    order: Dims

    @property
    def is_moved(self) -> bool:
        return list(self.order) != sorted(self.order)

    def places(self, axes: Sequence[int]) -> Dims:
        return tuple(map(self.order.index, axes))

    def laid_out(self, order: Sequence[int]) -> Node:
        if not self.order:
            return self.node
        if self.node.shape.is_tuple:
            return ops.tuple_(*(_Stored(x, self.order).laid_out(order) for x in results(self.node)))
        return Tensor(self.node).transpose(*self.places(order)).node

    def plain(self) -> Node:
        return self.laid_out(sorted(self.order))


def _as_it_is(node: Node) -> _Stored:
    return _Stored(node, tuple(range(node.shape.rank)) if node.shape.is_array else ())


@graph_pass("hlo-features-last")
def features_last(entry: Function, options: Options) -> Function:
    """Lays out convolutions, and the ops between them, with the features as the last axis."""
    lanes = options.target.vector_bytes // F32.itemsize
    if not any(_starts_chain(x, lanes) and _terms(x) >= _FEWEST_TERMS for x in all_nodes(entry)):
        return entry

    @cache
    def visit(function: Function) -> Function:
        return _rearranged(function, visit, lanes)

    return visit(entry)


def _rearranged(function: Function, visit: Callable[[Function], Function], lanes: int) -> Function:
    def step(node: Node, operands: list[_Stored]) -> _Stored:
        return _moved(node, operands, lanes) or _as_it_is(
            with_callees(node.with_operands([x.plain() for x in operands]), visit)
        )

    root = interpret(function, map(_as_it_is, function.parameters), step)
    with located(function.root.location):
        return with_root(function, root.plain())


def _is_static(node: Node) -> bool:
    shapes = (leaf for x in (node, *node.operands) for leaf in x.shape.leaves())
    return all(x.is_array and not x.dynamic_axes for x in shapes)


def _starts_chain(node: Node, lanes: int) -> bool:
    if node.op != "convolution" or not _is_static(node):
        return False
    axis = node.attrs["dim_labels"].output[1]
    groups = node.attrs["feature_group_count"] * node.attrs["batch_group_count"]
    fills_vectors = node.shape.dims[axis] >= _FEWEST_VECTORS * lanes * groups
    return fills_vectors and axis != node.shape.rank - 1


def _terms(convolution: Node) -> int:
    kernel = convolution.operands[1].shape.dims
    return math.prod(kernel[axis] for axis in convolution.attrs["dim_labels"].kernel[1:])


def _moved(node: Node, operands: list[_Stored], lanes: int) -> _Stored | None:
    """The op on arrays that stay as they are stored, or None if it needs their own order."""
    leader = next((x for x in operands if x.is_moved), None)
    if node.op == "convolution" and _is_static(node):
        features = node.shape.dims[node.attrs["dim_labels"].output[1]]
        follows = leader and features >= lanes
        return _convolution(node, *operands) if follows or _starts_chain(node, lanes) else None
    if leader is None and node.op == "transpose" and _brings_features_first(node, lanes):
        leader = operands[0]
    if leader is None or not _is_static(node):
        return None
    order, changed = leader.order, dict[str, Any]()
    if node.op == "transpose":
        return _Stored(leader.node, tuple(map(node.attrs["dimensions"].index, order)))
    if node.op in ("broadcast", "reshape"):
        return _resized(node, leader)
    if node.op == "get_tuple_element":
        return _Stored(remake(node, [leader.node]), order)
    if node.shape.is_tuple and node.op != "reduce_window":
        return None
    if node.op in _PER_AXIS:
        changed = {key: _permuted(node.attrs[key], order) for key in _PER_AXIS[node.op]}
    elif node.op == "concatenate":
        changed = {"dimension": order.index(node.attrs["dimension"])}
    elif node.op in ("reduce", "reverse"):
        changed = {"dimensions": sorted(leader.places(node.attrs["dimensions"]))}
    elif not node.has(traits.ELEMENTWISE):
        return None
    if not _ignores_order(node, order):
        return None
    made = remake(node, [x.laid_out(order) for x in operands], **changed)
    if node.op == "reduce":
        kept = [axis for axis in order if axis not in node.attrs["dimensions"]]
        order = tuple(map(sorted(kept).index, kept))
    return _Stored(made, order)


def _brings_features_first(transpose: Node, lanes: int) -> bool:
    """Whether it shows images that are stored with their features last, as saved ones are."""
    rank = transpose.shape.rank
    is_shown = tuple(transpose.attrs["dimensions"]) == (0, rank - 1, *range(1, rank - 1))
    return rank > 3 and is_shown and transpose.shape.dims[1] >= lanes


def _resized(node: Node, x: _Stored) -> _Stored | None:
    """A broadcast or a reshape that leaves the features whole, as one that enlarges images does."""
    (*others, feature), old, new = x.order, node.operands[0].shape.dims, node.shape.dims
    if others != sorted(others):
        return None
    if node.op == "broadcast":
        axis = node.attrs["dimensions"][feature]
    else:
        span = math.prod(old[:feature]), old[feature]
        axis = next((a for a, n in enumerate(new) if (math.prod(new[:a]), n) == span), None)
    if axis is None:
        return None
    order = (*(a for a in range(len(new)) if a != axis), axis)
    sizes = [new[a] for a in order]
    if node.op == "reshape":
        return _Stored(Tensor(x.node).reshape(*sizes).node, order)
    places = [order.index(node.attrs["dimensions"][a]) for a in x.order]
    return _Stored(remake(node, [x.node], sizes=sizes, dimensions=places), order)


def _ignores_order(node: Node, order: Dims) -> bool:
    """Whether the elements that an op combines still come one after another as they did."""
    if node.op == "reduce":
        if only_op(node.attrs["to_apply"]) in traits.COMMUTATIVE.ops:
            return True
        axes = [axis for axis in order if axis in node.attrs["dimensions"]]
    elif "window" in node.attrs:
        axes = [axis for axis in order if node.attrs["window"].size[axis] > 1]
    else:
        return True
    return axes == sorted(axes)


def _permuted(value: Any, order: Dims) -> Any:
    if isinstance(value, Window):
        return Window(*(_permuted(field, order) for field in value))
    return tuple(value[axis] for axis in order)


def _convolution(node: Node, x: _Stored, kernel: _Stored) -> _Stored:
    labels = node.attrs["dim_labels"]

    def feature_last(axes: Dims) -> Dims:
        return axes[0], *axes[2:], axes[1]

    if labels.input[1] == 0 and kernel.is_moved:
        # A kernel's gradient sums over places, so those had best lie side by side.
        x = _as_it_is(x.plain())
    elif not x.is_moved and not kernel.is_moved:
        x = _Stored(x.laid_out(feature_last(labels.input)), feature_last(labels.input))
    order = feature_last(labels.output)
    output = tuple(map(order.index, labels.output))
    moved = ConvDims(x.places(labels.input), kernel.places(labels.kernel), output)
    return _Stored(remake(node, [x.node, kernel.node], dim_labels=moved), order)
