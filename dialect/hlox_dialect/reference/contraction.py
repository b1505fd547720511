"""Dots and convolutions. Floats accumulate in f64 and round once; integers wrap."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hlox_dialect.element_types import C128, F64, ElementType
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.reference.interpreter import crop, rule
from hlox_dialect.reference.movement import positions
from hlox_dialect.reference.numerics import Array, convert, native
from hlox_dialect.reference.windows import windows
from hlox_dialect.shape import Dims, Shape


def _factor(x: Array, to: ElementType) -> Array:
    """An operand in the type that its products are summed in."""
    return native(convert(x, {"float": F64, "complex": C128}.get(to.kind, to)))


def _others(rank: int, taken: Sequence[int]) -> Dims:
    return tuple(axis for axis in range(rank) if axis not in taken)


def _grouped(x: Array, *groups: Dims) -> Array:
    """One axis for each group of axes."""
    sizes = [math.prod(x.shape[axis] for axis in group) for group in groups]
    return x.transpose(sum(groups, ())).reshape(sizes)


@rule
def dot(
    result: Shape,
    a: Array,
    b: Array,
    *,
    lhs_batch_dims: Dims,
    lhs_contracting_dims: Dims,
    rhs_batch_dims: Dims,
    rhs_contracting_dims: Dims,
    to: ElementType,
) -> Array:
    paired = lhs_batch_dims + lhs_contracting_dims, rhs_batch_dims + rhs_contracting_dims
    a, b = crop([a, b], paired)
    rows, columns = _others(a.ndim, paired[0]), _others(b.ndim, paired[1])
    product = np.matmul(
        _grouped(_factor(a, to), lhs_batch_dims, rows, lhs_contracting_dims),
        _grouped(_factor(b, to), rhs_batch_dims, rhs_contracting_dims, columns),
    )
    dims = [a.shape[axis] for axis in lhs_batch_dims + rows] + [b.shape[axis] for axis in columns]
    return convert(product.reshape(dims), to)


def _group_masks(dims: Dims, axes: Dims, ragged: int, group_sizes: Array) -> list[Array]:
    """For each group, which elements of an array of `dims` are in it.

    The leading axes of `group_sizes`, if it has any, are those of `axes` before `ragged`.
    """
    ends = np.cumsum(group_sizes.astype(np.int64), -1)
    ends = np.concatenate([np.zeros_like(ends[..., :1]), ends], -1)
    at = tuple(positions(dims, axis) for axis in axes[: group_sizes.ndim - 1])
    index = positions(dims, ragged)
    return [
        (ends[(*at, group)] <= index) & (index < ends[(*at, group + 1)])
        for group in range(group_sizes.shape[-1])
    ]


@rule
def ragged_dot(
    result: Shape,
    a: Array,
    b: Array,
    group_sizes: Array,
    *,
    lhs_ragged_dims: Dims,
    rhs_group_dims: Dims,
    **attrs: Any,
) -> Array:
    (ragged,) = lhs_ragged_dims
    batch, contracting = attrs["lhs_batch_dims"], attrs["lhs_contracting_dims"]
    if ragged in batch:
        return dot(result, a, b, **attrs)
    paired = batch + contracting, attrs["rhs_batch_dims"] + attrs["rhs_contracting_dims"]
    a, b = crop([a, b], paired)
    order = paired[0] if ragged in contracting else batch + _others(a.ndim, paired[0])
    outer = [a.shape[axis] for axis in order[: group_sizes.ndim - 1]]
    if ragged in contracting:
        group_sizes = _resized(group_sizes, [*outer, result.dims[0]])
        masks = [
            _group_masks(x.shape, axes, axes[paired[0].index(ragged)], group_sizes)
            for x, axes in zip((a, b), paired, strict=True)
        ]
        out = np.zeros(
            (result.dims[0], *_product_dims(a, b, paired, len(batch))), result.element_type.dtype
        )
        for group, (in_a, in_b) in enumerate(zip(*masks, strict=True)):
            part_a = np.where(in_a, a, np.zeros((), a.dtype))
            out[group] = dot(result, part_a, np.where(in_b, b, np.zeros((), b.dtype)), **attrs)
        return out
    (group_axis,) = rhs_group_dims
    group_sizes = _resized(group_sizes, [*outer, b.shape[group_axis]])
    dims = _product_dims(a, b, (paired[0], (*paired[1], group_axis)), len(batch))
    out = np.zeros(dims, result.element_type.dtype)
    for key in ("rhs_batch_dims", "rhs_contracting_dims"):
        attrs[key] = tuple(axis - (axis > group_axis) for axis in attrs[key])
    axis = order.index(ragged)
    for group, mask in enumerate(_group_masks(dims, tuple(range(axis)), axis, group_sizes)):
        out = np.where(mask, dot(result, a, b.take(group, group_axis), **attrs), out)
    return out


def _resized(group_sizes: Array, dims: Sequence[int]) -> Array:
    """The groups that a dynamic operand lacks are empty."""
    kept = group_sizes[tuple(map(slice, dims))]
    out = np.zeros(dims, kept.dtype)
    out[tuple(map(slice, kept.shape))] = kept
    return out


def _product_dims(a: Array, b: Array, taken: Sequence[Dims], batch_rank: int) -> Dims:
    kept = taken[0][:batch_rank] + _others(a.ndim, taken[0])
    return (*(a.shape[axis] for axis in kept), *(b.shape[x] for x in _others(b.ndim, taken[1])))


@rule
def convolution(
    result: Shape,
    x: Array,
    kernel: Array,
    *,
    window: Window,
    dim_labels: ConvDims,
    feature_group_count: int,
    batch_group_count: int,
    to: ElementType,
) -> Array:
    x = _factor(x, to).transpose(dim_labels.input)
    kernel = _factor(kernel, to).transpose(dim_labels.kernel)
    kernel = np.flip(kernel, tuple(2 + a for a, flip in enumerate(window.rhs_reversal) if flip))
    groups = feature_group_count * batch_group_count
    batch, (features, depth) = x.shape[0] // batch_group_count, kernel.shape[:2]
    x = x.reshape(batch_group_count, batch, feature_group_count, depth, *x.shape[2:])
    x = np.moveaxis(x, 1, 3).reshape(groups, depth, batch, *x.shape[4:])
    kernel = kernel.reshape(groups, features // groups, depth, *window.size)
    patches = windows(x, np.zeros((), x.dtype), window)
    places = patches.shape[2 : x.ndim]
    total = np.zeros((groups, features // groups, math.prod(places)), x.dtype)
    for offset in np.ndindex(window.size):
        columns = patches[(..., *offset)].reshape(groups, depth, total.shape[2])
        total += kernel[(..., *offset)] @ columns
    out = total.reshape(features, *places).swapaxes(0, 1)
    return convert(out, to).transpose(np.argsort(dim_labels.output))
