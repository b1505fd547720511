"""Dynamic sizes through the ops that combine or order elements, where padding must not count."""

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32, PRED, S32
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_dialect.ops.checks import other_axes, scalars
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant, neutral_element
from hlox_lowering.graph.functions import apply, define, remake, results
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    Sizes,
    fitted,
    greatest,
    least,
    live_mask,
    masked,
    moved,
    over,
    plus,
    refusal,
    remade,
    rule,
    smallest,
)
from hlox_lowering.graph.required.dynamic.links import links
from hlox_lowering.graph.required.dynamic.movement import padded_size
from hlox_lowering.graph.required.expand import pooling
from hlox_lowering.graph.tensor import Tensor


def identity_of(reducer: Function, root: Node) -> Node | None:
    """The value that changes nothing, if `root` is a common op on the reducer's parameters."""
    if len(reducer.parameters) != 2 or set(root.operands) != set(reducer.parameters):
        return None
    type = root.shape.element_type
    if type.is_complex or (type.is_float and type.bits < 16):
        return None
    neutral = neutral_element(root.op, type) if root.has(traits.COMMUTATIVE) else None
    return None if neutral is None else constant(neutral, type)


def _skipping_padding(reducer: Function) -> Function:
    """The reducer with one more value on each side, which says whether that side is live."""
    count = len(reducer.parameters) // 2
    side = [*(parameter.shape for parameter in reducer.parameters[:count]), Shape.array(PRED)]

    def build(*parameters: Node) -> Node:
        *left, has_left = parameters[: count + 1]
        *right, has_right = parameters[count + 1 :]
        combined = zip(left, right, results(apply(reducer, left + right)), strict=True)
        chosen = [ops.select(has_right, ops.select(has_left, ab, b), a) for a, b, ab in combined]
        return ops.tuple_(*chosen, ops.or_(has_left, has_right))

    return define(reducer.name, side * 2, build)


@rule("reduce")
def _reduce(node: Node, *operands: Bounded) -> list[Bounded]:
    count, axes, reducer = len(operands) // 2, node.attrs["dimensions"], node.attrs["to_apply"]
    x = Bounded(operands[0].data, smallest(each.sizes for each in operands))
    inputs, inits = [y.data for y in operands[:count]], [y.data for y in operands[count:]]
    sizes = moved(x.sizes, other_axes(x.data.shape, axes), range(len(x.dims)))
    if not x.only(axes):
        return remade(node, inputs + inits, sizes)
    if identity := identity_of(reducer, reducer.root):
        return remade(node, [masked(x.data, x.only(axes), identity), *inits], sizes)
    flagged = [*inputs, live_mask(x.dims, x.only(axes)), *inits, constant(True, PRED)]
    totals = results(remake(node, flagged, to_apply=_skipping_padding(reducer)))
    return [Bounded(total, sizes) for total in totals[:count]]


def window_counts(sizes: Sizes, window: Window) -> Sizes:
    counts = {}
    for axis, size in sizes.items():
        edges, stride = window.pad_low[axis] + window.pad_high[axis], window.stride[axis]
        span = max((window.size[axis] - 1) * window.rhs_dilate[axis] + 1, 1)
        extent = padded_size(size, edges, window.lhs_dilate[axis] - 1)
        counts[axis] = over(greatest(plus(extent, stride - span), 0), stride)
    return counts


@rule("reduce_window")
def _reduce_window(node: Node, *operands: Bounded) -> list[Bounded]:
    count, window = len(operands) // 2, node.attrs["window"]
    sizes = smallest(each.sizes for each in operands)
    reached = {axis: size for axis, size in sizes.items() if window.pad_high[axis] > 0}
    inits = [init.data for init in operands[count:]]
    inputs = [masked(x.data, reached, init) for x, init in zip(operands, inits, strict=False)]
    return remade(node, inputs + inits, window_counts(sizes, window))


def _zero_filled(x: Bounded, sizes: Sizes) -> Node:
    has_zero = not sizes or np.zeros(()).astype(x.data.shape.element_type.dtype) == 0
    return masked(x.data if has_zero else ops.convert(x.data, to=F32), sizes)


def _factors(node: Node, *sides: Bounded) -> tuple[list[Node], Sizes]:
    """The two sides of a product, with zeros where padding would be summed, and its sizes."""
    sizes: dict[int, Node] = {}
    depths: list[dict[int, Node]] = [{}, {}]
    for link in links(node):
        if agreed := smallest(moved(sides[n].sizes, [axis], [0]) for n, axis in link.places):
            if link.result is not None:
                sizes[link.result] = agreed[0]
                continue
            # Both sides need zeros, since NaN times zero is NaN.
            for number, axis in link.places:
                depths[number][axis] = agreed[0]
    return list(map(_zero_filled, sides, depths)), sizes


@rule("dot")
def _dot(node: Node, a: Bounded, b: Bounded) -> list[Bounded]:
    return remade(node, *_factors(node, a, b))


@rule("ragged_dot")
def _ragged_dot(node: Node, a: Bounded, b: Bounded, group_sizes: Bounded) -> list[Bounded]:
    """A group is empty if its size or its matrix is padding."""
    attrs, last = node.attrs, len(group_sizes.dims) - 1
    factors, sizes = _factors(node, a, b)
    live = smallest([group_sizes.sizes, moved(b.sizes, attrs["rhs_group_dims"], [last])])
    batch, summed = attrs["lhs_batch_dims"], attrs["lhs_contracting_dims"]
    is_summed = attrs["lhs_ragged_dims"][0] in summed
    order = batch + (summed if is_summed else other_axes(a.data.shape, batch + summed))
    dims = [*(a.dims[axis] for axis in order[:last]), group_sizes.dims[last]]
    return remade(node, [*factors, fitted(masked(group_sizes.data, live), dims)], sizes)


@rule("select_and_scatter")
def _select_and_scatter(node: Node, x: Bounded, source: Bounded, init: Bounded) -> Bounded:
    window = node.attrs["window"]
    combiner = node.attrs["scatter"]
    dims = ops.reduce_window(x.data, init.data, window=window, to_apply=combiner).shape.dims
    counts = smallest([source.sizes, window_counts(x.sizes, window)])
    scattered = pooling.scattered(
        *map(Tensor, (x.data, fitted(source.data, dims), init.data)),
        is_live=(Tensor(live_mask(x.dims, x.sizes)), Tensor(live_mask(dims, counts))),
        **node.attrs,
    )
    return Bounded(scattered.node, x.sizes)


@rule("convolution")
def _convolution(node: Node, x: Bounded, kernel: Bounded) -> list[Bounded]:
    attrs, labels = node.attrs, node.attrs["dim_labels"]
    if (
        kernel.sizes
        or labels.input[1] in x.sizes
        or (labels.input[0] in x.sizes and attrs["batch_group_count"] > 1)
    ):
        raise refusal(node, "a dynamic kernel, feature axis or grouped batch")
    space = range(len(x.dims) - 2)
    counts = window_counts(moved(x.sizes, labels.input[2:], space), attrs["window"])
    sizes = {
        **moved(x.sizes, labels.input[:1], labels.output),
        **moved(counts, space, labels.output[2:]),
    }
    return remade(node, [_zero_filled(x, x.only(labels.input[2:])), kernel.data], sizes)


def _sorted(xs: list[Node], axis: int, size: Node, less: Function, is_stable: bool) -> list[Node]:
    """Sorts with the padding last."""

    def build(*parameters: Node) -> Node:
        *values, first_is_live, second_is_live = parameters
        return ops.and_(first_is_live, ops.or_(ops.not_(second_is_live), apply(less, values)))

    shapes = [*(parameter.shape for parameter in less.parameters), *[Shape.array(PRED)] * 2]
    live, to_apply = live_mask(xs[0].shape.dims, {axis: size}), define(less.name, shapes, build)
    return results(ops.sort(*xs, live, dimension=axis, is_stable=is_stable, to_apply=to_apply))[:-1]


@rule("sort")
def _sort(node: Node, *xs: Bounded) -> list[Bounded]:
    attrs, axis = node.attrs, node.attrs["dimension"]
    sizes, arrays = smallest(x.sizes for x in xs), [x.data for x in xs]
    if axis not in sizes:
        return remade(node, arrays, sizes)
    ordered = _sorted(arrays, axis, sizes[axis], attrs["to_apply"], attrs["is_stable"])
    return [Bounded(x, sizes) for x in ordered]


@rule("topk")
def _topk(node: Node, x: Bounded) -> list[Bounded]:
    k, rank = node.attrs["k"], len(x.dims)
    if rank - 1 not in x.sizes:
        return remade(node, [x.data], x.sizes)
    type = x.data.shape.element_type
    indices = ops.iota(shape=Shape.array(S32, x.dims), iota_dimension=rank - 1)
    direction = "GT" if node.attrs["largest"] else "LT"
    precedes = define(
        "precedes",
        scalars([x.data.shape] * 2 + [indices.shape] * 2),
        lambda a, b, *_: ops.compare(a, b, direction=direction, total_order=type.is_float),
    )
    ordered = _sorted([x.data, indices], rank - 1, x.sizes[rank - 1], precedes, is_stable=True)
    sizes = {**x.sizes, rank - 1: least(x.sizes[rank - 1], k)}
    return [Bounded(fitted(y, (*x.dims[:-1], k)), sizes) for y in ordered]


@rule(traits.BATCHED)
def _batched(node: Node, *xs: Bounded) -> list[Bounded]:
    inner = len(node.attrs["fft_length"]) if node.op == "fft" else 2
    sizes = smallest(x.sizes for x in xs)
    if any(axis >= max(len(x.dims) for x in xs) - inner for axis in sizes):
        raise refusal(node, "dynamic sizes except on batch axes")
    return remade(node, [x.data for x in xs], sizes)
