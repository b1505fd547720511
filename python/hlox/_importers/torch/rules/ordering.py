"""Sorting, and what follows from an order: medians, modes, searches and histograms."""

from typing import Any

from hlox._importers.torch.rules.elementwise import is_finite, promoted
from hlox._importers.torch.table import Call, Value, cast, rule, rules, with_an_axis
from hlox_dialect import ops
from hlox_dialect.element_types import F64, S64
from hlox_lowering.graph.tensor import Tensor, constant, iota, maximum, minimum, where, zeros
from hlox_lowering.graph.tensor.indexing import gather, scatter, take_along
from hlox_lowering.graph.tensor.reductions import (
    arg_extreme,
    cumulative,
    reduced,
    sort,
    top_k,
    total,
)
from hlox_lowering.graph.tensor.sizes import Size
from hlox_lowering.graph.tensor.trace import require


def _sorted_rows(x: Tensor, axis: int | None) -> tuple[Tensor, Tensor]:
    return sort(x.reshape(x.size) if axis is None else with_an_axis(x).move_axis(axis, -1), -1)


def _picked(out: Call, rows: tuple[Tensor, Tensor], place: Tensor) -> list[Tensor]:
    place = place.broadcast((*rows[0].shape[:-1], 1))
    return [_in_rows(x, place).reshape(*out.shape) for x in rows]


def _in_rows(x: Tensor, places: Tensor) -> Tensor:
    """The elements at clamped places along the last axis. A vector serves all rows."""
    outer = [iota(places.shape, axis) for axis in range(x.rank - 1)]
    return gather(x, [*outer, places], range(x.rank), 0)


def _median(out: Call, x: Tensor, axis: int | None, skips_nan: bool) -> list[Tensor]:
    if 0 in x.dims:
        return [out.full(float("nan"))] * 2
    rows = values, _ = _sorted_rows(x, axis)
    count = total((values == values).astype(S64), -1, keep=True)
    middle = maximum(count - 1, 0) / 2
    return _picked(
        out, rows, middle if skips_nan else where(count < values.shape[-1], count, middle)
    )


rules(
    {
        "sort.default": lambda out, x, axis, down: sort(with_an_axis(x), axis, descending=down),
        "sort.stable": lambda out, x, _, axis, down: sort(with_an_axis(x), axis, descending=down),
        "topk": lambda out, x, k, axis, largest, _: top_k(
            with_an_axis(x), k if x.rank else 1, axis, largest=largest
        ),
        "kthvalue": lambda out, x, k, axis, _: _picked(
            out, _sorted_rows(x, axis), constant(k - 1, S64)
        ),
        "median.default": lambda out, x: _median(out, x, None, skips_nan=False)[0],
        "nanmedian.default": lambda out, x: _median(out, x, None, skips_nan=True)[0],
        "median.dim": lambda out, x, axis, _: _median(out, x, axis, skips_nan=False),
        "nanmedian.dim": lambda out, x, axis, _: _median(out, x, axis, skips_nan=True),
    }
)


@rule("mode")
def _mode(out: Call, x: Tensor, axis: int, keep: bool) -> list[Tensor]:
    """The least of the commonest values, and its last place."""
    rows = values, _ = _sorted_rows(x, axis)
    places = iota(values.shape, values.rank - 1)
    starts = where(values != _in_rows(values, places - 1), places, 0)
    _, end = arg_extreme(places - cumulative(ops.maximum, starts, -1), -1)
    return _picked(out, rows, end.unsqueeze(-1))


def insertion_places(ordered: Tensor, x: Tensor, *, right: bool) -> Tensor:
    """A binary search along the last axis, in which a NaN is the greatest."""
    found, size = zeros(x.shape, S64), ordered.shape[-1]
    for bit in reversed(range(ordered.dims[-1].bit_length())):
        further = found + (1 << bit)
        probe = _in_rows(ordered, further - 1)
        found = where((further <= size) & ~(probe > x if right else probe >= x), further, found)
    return found


@rule("searchsorted")
def _search(out: Call, ordered: Tensor, x: Value, *options: Any) -> Tensor:
    _, right, side, sorter = options
    ordered = ordered if sorter is None else take_along(ordered, sorter, -1, wraps=False)
    return insertion_places(*promoted(ordered, x), right=right or side == "right")


rule("bucketize")(lambda out, x, edges, _, right: _search(out, edges, x, _, right, None, None))


def _extent(x: Tensor, given: Any) -> tuple[Tensor, Tensor]:
    """The ends of a histogram, which by default are those of the data."""
    if given or 0 in x.dims:
        low, high = (cast(end, x.type) for end in given or (0, 1))
    else:
        low, high = reduced(ops.minimum, x), reduced(ops.maximum, x)
    require((is_finite(low) & is_finite(high)).node, "the range of a histogram is not finite")
    return low, high


@rule("histc")
def _histc(out: Call, x: Tensor, bins: Size, low: float, high: float) -> Tensor:
    x = x.reshape(x.size).astype(out.wide if out.type.is_float else F64)
    first, last = _extent(x, None if low == high else (low, high))
    first, last = where(first == last, first - 1, first), where(first == last, last + 1, last)
    places = minimum(((x - first) * bins / (last - first)).astype(S64), bins - 1)
    places = where((x >= first) & (x <= last), places, -1)
    return scatter(zeros([bins], S64), {0: places}, places.splat(1), [], ops.add)


def _even_edges(x: Tensor, bins: Size, given: Any) -> Tensor:
    low, high = (end.astype(F64) for end in _extent(x, given))
    low, high = where(low == high, low - 0.5, low), where(low == high, high + 0.5, high)
    steps = iota([bins + 1], 0, F64)
    return where(steps == bins, high, low + steps * ((high - low) / bins)).astype(x.type)


def _histogram(points: Tensor, edges: list[Tensor], weights: Tensor | None, dense: bool) -> Tensor:
    """Of points with a coordinate for each vector of edges. The last bins hold their ends."""
    points = points.reshape(points.size // len(edges), len(edges))
    places, volumes = {}, constant(1, points.type)
    for axis, own in enumerate(edges):
        x = points[:, axis]
        places[axis] = insertion_places(own, x, right=True) - 1 - (x == own[-1]).astype(S64)
        volumes = volumes.unsqueeze(-1) * (own[1:] - own[:-1])
    weights = points[:, 0].splat(1) if weights is None else weights.reshape(points.shape[0])
    sums = scatter(volumes.splat(0), places, weights, [], ops.add)
    return sums / total(sums) / volumes if dense else sums


@rule("histogram.bin_ct")
def _even_histogram(out: Call, x: Tensor, bins: Size, given: Any, *rest: Any) -> list[Tensor]:
    edges = _even_edges(x, bins, given)
    return [_histogram(x, [edges], *rest), edges]


@rule("_histogramdd_bin_edges")
def _edges(out: Call, x: Tensor, bins: list[Size], given: Any, *_: Any) -> list[Tensor]:
    return [
        _even_edges(x[..., a], n, given and given[2 * a : 2 * a + 2]) for a, n in enumerate(bins)
    ]


rules(
    {
        "histogram.bins_tensor": lambda out, x, edges, *rest: (
            _histogram(x, [edges], *rest),
            edges,
        ),
        "_histogramdd_from_bin_tensors": lambda out, *arguments: _histogram(*arguments),
        "_histogramdd_from_bin_cts": lambda out, x, bins, given, *rest: _histogram(
            x, _edges(out, x, bins, given), *rest
        ),
    }
)
