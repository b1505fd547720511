"""Ops that make arrays, or move elements to places known in advance."""

import math
import operator
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from hlox_dialect.graph import Node
from hlox_dialect.reference.interpreter import crop, filled_out, node_rule, rule
from hlox_dialect.reference.numerics import Array, convert
from hlox_dialect.shape import Dims, Shape


@rule
def constant(result: Shape, *, value: Array) -> Array:
    return value


@rule
def uninitialized(result: Shape, *, shape: Shape, serial: int) -> Array:
    return np.zeros(shape.dims, shape.element_type.dtype)


def positions(dims: Sequence[int], axis: int) -> Array:
    """The index along `axis`, in a shape that broadcasts to `dims`."""
    return np.arange(dims[axis]).reshape([n if a == axis else 1 for a, n in enumerate(dims)])


@rule
def iota(result: Shape, *, shape: Shape, iota_dimension: int) -> Array:
    counts = convert(positions(shape.dims, iota_dimension), shape.element_type)
    return np.broadcast_to(counts, shape.dims)


@node_rule
def broadcast(node: Node, x: Array) -> Array:
    source, targets = node.operands[0].shape, node.attrs["dimensions"]
    dims, spread = list(node.shape.dims), [1] * node.shape.rank
    carried = [axis for axis in source.dynamic_axes if source.dims[axis] == dims[targets[axis]]]
    x = filled_out(x, source.with_dims(source.dims, carried)) if source.dynamic_axes else x
    for axis, target in enumerate(targets):
        spread[target] = x.shape[axis]
        if axis in carried:
            dims[target] = x.shape[axis]
    return np.broadcast_to(x.transpose(np.argsort(targets)).reshape(spread), dims)


@node_rule
def reshape(node: Node, x: Array) -> Array:
    """A dynamic axis takes what is left of the shortest run of axes that both shapes share."""
    dims = list(node.shape.dims)
    old, new = ([1, *accumulate(n.shape.dims, operator.mul)] for n in (node.operands[0], node))
    cuts = set(old) & set(new)
    for axis in node.shape.dynamic_axes if node.shape.size else ():
        low = max(cut for cut in cuts if cut <= new[axis])
        high = min(cut for cut in cuts if cut >= new[axis + 1])
        live = math.prod(n for a, n in enumerate(x.shape) if low <= old[a] and old[a + 1] <= high)
        dims[axis] = live * dims[axis] * low // high
    return x.reshape(-1)[: math.prod(dims)].reshape(dims)


@rule
def transpose(result: Shape, x: Array, *, dimensions: Dims) -> Array:
    return x.transpose(dimensions)


@rule
def reverse(result: Shape, x: Array, *, dimensions: Dims) -> Array:
    return np.flip(x, dimensions)


@rule
def slice_(result: Shape, x: Array, *, starts: Dims, limits: Dims, strides: Dims) -> Array:
    return x[tuple(map(slice, starts, limits, strides))]


@rule
def concatenate(result: Shape, *xs: Array, dimension: int) -> Array:
    others = [axis for axis in range(result.rank) if axis != dimension]
    return np.concatenate(crop(xs, [others] * len(xs)), dimension)


def padded(
    x: Array, value: Array, low: Sequence[int], high: Sequence[int], interior: Sequence[int]
) -> Array:
    """Negative edges cut elements off, after the interior padding is in."""
    if not any((*low, *high, *interior)):
        return x
    dims, source, target = [], [], []
    for size, before, after, gap in zip(x.shape, low, high, interior, strict=True):
        step = gap + 1
        dims.append(max(before + size + max(size - 1, 0) * gap + after, 0))
        first = max(-(before // step), 0)
        count = max(min(size, -((before - dims[-1]) // step)) - first, 0)
        source.append(slice(first, first + count))
        target.append(slice(before + first * step, before + (first + count) * step, step))
    out = np.full(dims, value, x.dtype)
    out[tuple(target)] = x[tuple(source)]
    return out


@rule
def pad(result: Shape, x: Array, value: Array, *, low: Dims, high: Dims, interior: Dims) -> Array:
    return padded(x, value, low, high, interior)


@rule
def get_dimension_size(result: Shape, x: Array, *, dimension: int) -> Array:
    return np.array(x.shape[dimension], np.int32)


@rule
def set_dimension_size(result: Shape, x: Array, size: Array, *, dimension: int) -> Array:
    """The size is clamped to the bound. Elements that growing uncovers are unspecified."""
    none, high = [0] * x.ndim, [0] * x.ndim
    high[dimension] = min(max(int(size), 0), result.dims[dimension]) - x.shape[dimension]
    return padded(x, np.zeros((), x.dtype), none, high, none)
