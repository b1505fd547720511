"""`select_and_scatter`, the gradient of max pooling."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Operand, Tensor, index_type, iota, loop, where

#: Up to this many taps, or windows over one element, become straight elementwise code.
MAX_UNROLLED = 32
_NOWHERE = -1


def padded(x: Tensor, fill: Operand, window: Window) -> Tensor:
    return x.pad(fill, window.pad_low, window.pad_high, [d - 1 for d in window.lhs_dilate])


def tap_at(x: Tensor, window: Window, counts: Sequence[int], tap: int | Tensor) -> Tensor:
    """Element `tap`, in row-major order, of each of the `counts` windows over a padded `x`."""
    spans = [(n - 1) * stride + 1 for n, stride in zip(counts, window.stride, strict=True)]
    if isinstance(tap, int):
        starts = np.multiply(np.unravel_index(tap, window.size), window.rhs_dilate).tolist()
        steps = zip(starts, spans, window.stride, strict=True)
        return x[tuple(slice(start, start + span, stride) for start, span, stride in steps)]
    starts = [
        tap / math.prod(window.size[axis + 1 :]) % size * dilation
        for axis, (size, dilation) in enumerate(zip(window.size, window.rhs_dilate, strict=True))
    ]
    return x.block(starts, spans)[tuple(slice(None, None, stride) for stride in window.stride)]


def _mapped(function: Function, *xs: Tensor) -> Tensor:
    return Tensor(ops.map_(*(x.node for x in xs), to_apply=function))


@expands(ops.select_and_scatter)
def select_and_scatter(node: Node, *operands: Tensor, **attrs: Any) -> Tensor:
    return scattered(*operands, **attrs)


def scattered(
    x: Tensor,
    source: Tensor,
    init: Tensor,
    *,
    window: Window,
    select: Function,
    scatter: Function,
    is_live: tuple[Tensor, Tensor] | None = None,
) -> Tensor:
    """`is_live` says which elements of `x` and of `source` count, if not all do."""
    if 0 in source.dims:
        return init.broadcast(x.dims)
    size = math.prod(x.dims)
    places = iota([size], 0, index_type(size)).reshape(*x.dims)
    candidates = where(is_live[0], places, _NOWHERE) if is_live else places
    chosen = _select(x, candidates, window, source.dims, select)
    chosen = where(is_live[1], chosen, _NOWHERE) if is_live else chosen
    overlaps = [
        (taps - 1) * dilation // stride + 1
        for taps, dilation, stride in zip(
            window.size, window.rhs_dilate, window.stride, strict=True
        )
    ]
    if math.prod(overlaps) <= MAX_UNROLLED and set(window.lhs_dilate) == {1}:
        return _collect(places, chosen, source, init, window, overlaps, scatter)
    totals = ops.scatter(
        init.broadcast([size]).node,
        chosen.node,
        source.node,
        update_window_dims=(),
        inserted_window_dims=(0,),
        scatter_dims_to_operand_dims=(0,),
        index_vector_dim=chosen.rank,
        to_apply=scatter,
    )
    return Tensor(totals).reshape(*x.dims)


def _select(
    x: Tensor, places: Tensor, window: Window, counts: Sequence[int], keeps: Function
) -> Tensor:
    """The place that each window picks, or _NOWHERE if it holds only padding."""
    # A window that counts reaches past a run-time size only by its padding.
    has_padding = max([0, *window.pad_low, *window.pad_high, *(d - 1 for d in window.lhs_dilate)])
    arrays = padded(x, 0, window), padded(places, _NOWHERE, window)

    def next_tap(
        previous: int | Tensor, best: Tensor, chosen: Tensor, *arrays: Tensor
    ) -> list[Tensor]:
        value, place = (tap_at(array, window, counts, previous + 1) for array in arrays)
        kept = _mapped(keeps, best, value)
        if has_padding:
            kept = (place == _NOWHERE) | (kept & (chosen != _NOWHERE))
        return [where(kept, best, value), where(kept, chosen, place)]

    state, taps = [tap_at(array, window, counts, 0) for array in arrays], math.prod(window.size)
    if taps > MAX_UNROLLED:
        return loop(taps - 1, next_tap, state, arrays)[1]
    for tap in range(taps - 1):
        state = next_tap(tap, *state, *arrays)
    return state[1]


def _collect(
    places: Tensor,
    chosen: Tensor,
    source: Tensor,
    init: Tensor,
    window: Window,
    overlaps: Sequence[int],
    combine: Function,
) -> Tensor:
    """Each place asks the windows over it, so that nothing is written twice.

    Each axis is cut into cells of one stride. Cell c lies under windows c, c - 1 and so on.
    """
    cells = np.add(source.dims, overlaps) - 1
    low = np.array(window.pad_low)
    high = cells * window.stride - low - places.dims
    split = [n for pair in zip(cells.tolist(), window.stride, strict=True) for n in pair]
    grid = places.pad(_NOWHERE, low.tolist(), high.tolist())
    total = init.broadcast(split)
    for back in itertools.product(*(reversed(range(n)) for n in overlaps)):
        after = (cells - source.dims - back).tolist()
        target, amount = (
            array.pad(fill, back, after).broadcast(split, range(0, len(split), 2))
            for array, fill in ((chosen, _NOWHERE), (source, 0))
        )
        total = where(target == grid.reshape(*split), _mapped(combine, total, amount), total)
    return total.reshape(*grid.dims).pad(init, (-low).tolist(), (-high).tolist())
