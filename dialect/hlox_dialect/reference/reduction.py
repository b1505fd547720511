"""Reductions over axes and over windows."""

import math
from collections.abc import Sequence

import numpy as np

from hlox_dialect.graph import Function
from hlox_dialect.ops.attributes import Window
from hlox_dialect.reference.indexing import combine_at
from hlox_dialect.reference.interpreter import (
    ScalarFunction,
    Value,
    crop,
    is_plain_sum,
    one_or_tuple,
    rule,
    vectorize,
)
from hlox_dialect.reference.numerics import Array, convert, native, type_of, wider_dtype
from hlox_dialect.reference.windows import windows
from hlox_dialect.shape import Dims, Shape

#: Longer reductions go by halves, since a step costs the same however few elements it has.
_LONGEST_CHAIN = 1024


def _sum(x: Array, init: Array, axes: Dims) -> Array:
    type = type_of(x)
    if type.is_float or type.is_complex:
        wide = wider_dtype(type)
        total = np.add.reduce(x, axes, wide, initial=-wide(0)) + init.astype(wide)
    else:
        total = np.add.reduce(native(x), axes, native(init).dtype) + native(init)
    return convert(total, type)


def _halve(xs: list[Array], combine: ScalarFunction) -> list[Array]:
    """Combines neighbours along the last axis."""
    even = xs[0].shape[-1] // 2 * 2
    pairs = combine(*(x[..., 0:even:2] for x in xs), *(x[..., 1:even:2] for x in xs))
    return [np.concatenate([pair, x[..., even:]], -1) for pair, x in zip(pairs, xs, strict=True)]


def _fold(xs: list[Array], inits: Sequence[Array], kept: int, reducer: Function) -> Value:
    """Reduces all but the first `kept` axes, with the init first and the elements in order."""
    dims = xs[0].shape[:kept]
    if is_plain_sum(reducer):
        return _sum(xs[0], inits[0], tuple(range(kept, xs[0].ndim)))
    combine = vectorize(reducer)
    while (length := math.prod(xs[0].shape[kept:])) > max(_LONGEST_CHAIN, math.prod(dims)):
        xs = _halve([x.reshape(*dims, length) for x in xs], combine)
    totals = [np.broadcast_to(init, dims) for init in inits]
    for index in np.ndindex(xs[0].shape[kept:]):
        totals = combine(*totals, *(x[(..., *index)] for x in xs))
    return one_or_tuple(totals)


@rule
def reduce(result: Shape, *operands: Array, dimensions: Dims, to_apply: Function) -> Value:
    count = len(operands) // 2
    kept = [axis for axis in range(operands[0].ndim) if axis not in dimensions]
    xs = [x.transpose(kept + sorted(dimensions)) for x in crop(operands[:count])]
    return _fold(xs, operands[count:], len(kept), to_apply)


@rule
def reduce_window(result: Shape, *operands: Array, window: Window, to_apply: Function) -> Value:
    count = len(operands) // 2
    inputs, inits = crop(operands[:count]), operands[count:]
    xs = [windows(x, init, window) for x, init in zip(inputs, inits, strict=True)]
    return _fold(xs, inits, inputs[0].ndim, to_apply)


@rule
def select_and_scatter(
    result: Shape,
    x: Array,
    source: Array,
    init: Array,
    *,
    window: Window,
    select: Function,
    scatter: Function,
) -> Array:
    """Padding is never selected, and a window of nothing else scatters nothing."""
    start = np.full(x.shape, init)
    if x.size == 0:
        return start
    keeps, flat = vectorize(select), x.reshape(-1)
    candidates = windows(np.arange(x.size).reshape(x.shape), np.array(-1), window)
    candidates, source = crop([candidates, source], [range(x.ndim)] * 2)
    chosen = np.full(source.shape, -1)
    for offset in np.ndindex(window.size):
        candidate = candidates[(..., *offset)]
        (kept,) = keeps(flat[chosen, ...], flat[candidate, ...])
        chosen = np.where((candidate < 0) | ((chosen >= 0) & kept), chosen, candidate)
    return combine_at([start], chosen[chosen >= 0], [source[chosen >= 0]], scatter)[0]
