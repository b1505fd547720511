"""Convolutions with batch groups, and ragged dots."""

import math
from typing import Any

from hlox_dialect import ops
from hlox_dialect.element_types import F32, S64, ElementType
from hlox_dialect.graph import Node
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.required.expand.pooling import padded, tap_at
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Tensor, iota, loop, stack, where, zeros

#: Each position of the result is a sum to compile. This many are those of a 7 by 7 kernel.
MAX_SUMS = 49


@expands(ops.convolution)
def convolution(
    node: Node, x: Tensor, kernel: Tensor, *, batch_group_count: int, dim_labels: ConvDims, **_: Any
) -> Tensor | None:
    """Batch groups become feature groups."""
    groups = batch_group_count
    if groups == 1:
        return None
    if 0 in x.dims + kernel.dims:
        return zeros(node.shape.dims, node.shape.element_type)
    positions = math.prod(node.shape.dims[axis] for axis in dim_labels.output[2:])
    taps = math.prod(node.attrs["window"].size)
    if x.dims[dim_labels.input[0]] == groups and positions <= min(MAX_SUMS, taps):
        return _depthwise_gradient(node, x, kernel, node.attrs["window"], dim_labels)
    x = x.transpose(dim_labels.input[0], *dim_labels.input[2:], dim_labels.input[1])
    batch, *space, features = x.dims
    x = x.reshape(groups, batch // groups, *space, features).move_axis(0, -2)
    x = x.reshape(batch // groups, *space, groups * features)
    labels = dim_labels._replace(input=(0, x.rank - 1, *range(1, x.rank - 1)))
    counts = {"feature_group_count": groups, "batch_group_count": 1}
    return Tensor(remake(node, [x.node, kernel.node], dim_labels=labels, **counts))


def _depthwise_gradient(
    node: Node, x: Tensor, kernel: Tensor, window: Window, labels: ConvDims
) -> Tensor:
    """One long sum of products for each of a few output positions, in the layout of `x`."""
    to = node.shape.element_type
    wide = F32 if to.is_float and to.bits < 32 else to
    roles = [labels.input.index(axis) for axis in range(x.rank)]
    channel, outputs = labels.input[0], kernel.dims[labels.kernel[0]]
    space = [node.shape.dims[axis] for axis in labels.output[2:]]

    def by_axis(values: Any, *others: int) -> tuple[int, ...]:
        return tuple((*others, *values)[role] for role in roles)

    flipped = [
        axis for axis, flip in zip(labels.kernel[2:], window.rhs_reversal, strict=True) if flip
    ]
    kernel = kernel.reverse(*flipped).transpose(*(labels.kernel[role] for role in roles))
    repeated = list(x.dims)
    repeated.insert(channel + 1, outputs // x.dims[channel])
    x = x[(slice(None),) * (channel + 1) + (None,)].broadcast(repeated)
    x = x.reshape(*x.dims[:channel], outputs, *x.dims[channel + 2 :])
    # The output positions are the taps of a window whose places are the kernel's elements.
    exchanged = Window.of(
        by_axis(space, 1, 1),
        stride=by_axis(window.rhs_dilate, 1, 1),
        rhs_dilate=by_axis(window.stride, 1, 1),
        lhs_dilate=by_axis(window.lhs_dilate, 1, 1),
        pad_low=by_axis(window.pad_low, 0, 0),
        pad_high=by_axis(window.pad_high, 0, 0),
    )
    x, kernel = padded(x.astype(wide), 0, exchanged), kernel.astype(wide)
    summed = [axis for axis in range(x.rank) if axis != channel]
    sums = [
        (tap_at(x, exchanged, kernel.dims, tap) * kernel)
        .reduce(ops.add, 0, *summed)
        .reshape(outputs)
        for tap in range(math.prod(space))
    ]
    total = stack(sums, 0).reshape(*exchanged.size, outputs)
    axes = [channel, x.rank, *labels.input[2:]]
    order = [axes[labels.output.index(axis)] for axis in range(x.rank)]
    return total.transpose(*order, labels.input[1]).reshape(*node.shape.dims).astype(to)


@expands(ops.ragged_dot)
def ragged_dot(
    node: Node,
    a: Tensor,
    b: Tensor,
    group_sizes: Tensor,
    *,
    lhs_ragged_dims: tuple[int],
    rhs_group_dims: tuple[int, ...],
    to: ElementType,
    **axes: tuple[int, ...],
) -> Tensor:
    """A loop over the groups, each a whole dot with the other groups masked out."""
    (ragged,) = lhs_ragged_dims
    lhs_paired = axes["lhs_batch_dims"] + axes["lhs_contracting_dims"]
    rhs_paired = axes["rhs_batch_dims"] + axes["rhs_contracting_dims"]
    if ragged in axes["lhs_batch_dims"]:
        return Tensor(ops.dot(a.node, b.node, to=to, **axes))
    outer = group_sizes.rank - 1

    def one_group(
        group: Tensor, out: Tensor, start: Tensor, a: Tensor, b: Tensor, sizes: Tensor
    ) -> list[Tensor]:
        end = start + sizes.along(outer, group)[..., 0]

        def inside(x: Tensor, leading: Any, axis: int) -> Tensor:
            index = iota(x.dims, axis, S64)
            low, high = (bound.broadcast(x.dims, leading[:outer]) for bound in (start, end))
            return (low <= index) & (index < high)

        if ragged in lhs_paired:
            a = where(inside(a, lhs_paired, ragged), a, 0)
            b = where(inside(b, rhs_paired, rhs_paired[lhs_paired.index(ragged)]), b, 0)
            return [
                out.updated(0, group, Tensor(ops.dot(a.node, b.node, to=to, **axes))[None]),
                end,
            ]
        b = b.along(rhs_group_dims[0], group)
        product = Tensor(ops.dot(a.node, b.node, to=to, **axes)).reshape(*out.dims)
        axis = len(axes["lhs_batch_dims"]) + sum(x not in lhs_paired for x in range(ragged))
        return [where(inside(out, range(axis), axis), product, out), end]

    state = [zeros(node.shape.dims, to), zeros(group_sizes.dims[:-1], S64)]
    return loop(group_sizes.dims[-1], one_group, state, [a, b, group_sizes.astype(S64)])[0]
