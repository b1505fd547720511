"""Images at fractional places: resizing against aliasing, and sampling on a grid."""

import itertools
import operator
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any

from hlox._importers.torch.rules.elementwise import floor, round_even
from hlox._importers.torch.table import Call, rule, static
from hlox_dialect import ops
from hlox_dialect.element_types import F64, S32
from hlox_lowering.graph.tensor import Tensor, iota, maximum, minimum, stack, where, zeros
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.indexing import gather, scatter
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import total
from hlox_lowering.graph.tensor.resizing import LINEAR, Filter, cubic, resampled
from hlox_lowering.graph.tensor.sizes import Size


def _smoothed(x: Tensor, axis: int, count: int, filter: Filter, aligned: bool, factor: Any) -> Any:
    (size,) = static([x.shape[axis]], "the size of its image")
    if aligned:
        step = (size - 1) / (count - 1) if count > 1 else 0
    else:
        step = 1 / factor if factor else size / count
    places = (iota([count], 0, F64) + 0.5) * step - 0.5
    return resampled(x, axis, places, filter, stretch=max(step, 1), repeats_edges=False)


def _antialiased(name: str, filter: Filter) -> None:
    @rule(f"{name}.default")
    def resize(out: Call, x: Tensor, sizes: Any, aligned: bool, *factors: Any) -> Tensor:
        x = x.astype(out.wide if out.type.is_float else F64)
        for axis, count, factor in zip((2, 3), static(sizes, "its size"), factors, strict=True):
            x = _smoothed(x, axis, count, filter, aligned, factor)
        return x if out.type.is_float else minimum(maximum(floor(x + 0.5), 0), 255)

    @rule(f"{name}_backward")
    def backward(out: Call, grad: Tensor, sizes: Any, _: Any, aligned: bool, *factors: Any) -> Any:
        grad = widened(grad)
        for size, count, factor in zip(
            out.shape[2:], static(sizes, "its size"), factors, strict=True
        ):
            unit = (iota([size, size], 0) == iota([size, size], 1)).astype(grad.type)
            grad = dot(grad, _smoothed(unit, 0, count, filter, aligned, factor), ([2], [0]))
        return grad


_antialiased("_upsample_bilinear2d_aa", LINEAR)
_antialiased("_upsample_bicubic2d_aa", cubic(-0.5))

_LINEAR, _NEAREST, _CUBIC = range(3)
_ZEROS, _BORDER, _REFLECTION = range(3)
#: A place along an axis, its weight, and the slope of that weight by the grid's coordinate.
Tap = tuple[Tensor, Tensor, Tensor]


def _inside(place: Tensor, size: Size, padding: int, aligned: bool) -> tuple[Tensor, Tensor]:
    """Where the padding sends a place, and the slope of that."""
    slope = place.splat(1)
    if padding == _REFLECTION:
        low, span = (0, size - 1) if aligned else (-0.5, size)
        distance, period = abs(place - low), maximum(place.splat(0) + span, 1)
        is_flipped = floor(distance / period) % 2 != 0
        slope = where(is_flipped != (place < low), -slope, slope)
        place = where(is_flipped, period - distance % period, distance % period) + low
    if padding != _ZEROS:
        slope = where((place <= 0) | (place >= size - 1), 0, slope)
        place = minimum(maximum(place, 0), size - 1)
    return place, slope


def _taps(coordinate: Tensor, size: Size, mode: int, padding: int, aligned: bool) -> list[Tap]:
    scale = (coordinate.splat(0) + (size - aligned)) / 2
    place = (coordinate + 1) * scale - (0 if aligned else 0.5)
    if mode == _CUBIC:
        taps = []
        for tap in (floor(place) + offset for offset in range(-1, 3)):
            d = abs(place - tap)
            slope = where(d <= 1, (3.75 * d - 4.5) * d, (7.5 - 2.25 * d) * d - 6)
            slope = where(tap > place, -slope, slope) * scale
            taps.append((_inside(tap, size, padding, aligned)[0], cubic().weight(d), slope))
        return taps
    place, slope = _inside(place, size, padding, aligned)
    if mode == _NEAREST:
        return [(round_even(place), place.splat(1), place.splat(0))]
    low = floor(place)
    return [(low, low + 1 - place, -slope * scale), (low + 1, place - low, slope * scale)]


def _corners(x: Tensor, grid: Tensor, *options: Any) -> Iterator[tuple[Any, ...]]:
    """For each combination of taps: its indices, its elements with the features last, and them."""
    sizes, grid = x.shape[2:], widened(grid)
    axes = [_taps(grid[..., -1 - axis], size, *options) for axis, size in enumerate(sizes)]
    for taps in itertools.product(*axes):
        is_inside = _product([(t[0] >= 0) & (t[0] < n) for t, n in zip(taps, sizes, strict=True)])
        places = [where(is_inside, tap[0], -1).astype(S32) for tap in taps]
        indices = dict(
            zip((0, *range(2, x.rank)), (iota(is_inside.shape, 0), *places), strict=True)
        )
        found = gather(widened(x), list(indices.values()), list(indices), 0)
        yield indices, where(is_inside.unsqueeze(-1), found, 0), taps


def _product(factors: Sequence[Tensor]) -> Tensor:
    return reduce(operator.mul, factors)


def _weight(taps: Sequence[Tap], sloped: int | None = None) -> Tensor:
    factors = [tap[2 if axis == sloped else 1] for axis, tap in enumerate(taps)]
    return _product(factors).unsqueeze(-1)


def _sum(terms: Sequence[Tensor]) -> Tensor:
    return sum(terms[1:], terms[0])


@rule("grid_sampler_2d grid_sampler_3d")
def _grid_sample(out: Call, x: Tensor, grid: Tensor, *options: Any) -> Tensor:
    terms = [found * _weight(taps) for _, found, taps in _corners(x, grid, *options)]
    return _sum(terms).move_axis(-1, 1)


@rule("grid_sampler_2d_backward grid_sampler_3d_backward")
def _grid_sample_backward(out: Call, grad: Tensor, x: Tensor, grid: Tensor, *options: Any) -> Any:
    grad, by_x = widened(grad).move_axis(1, -1), zeros(x.shape, out.wide)
    corners = list(_corners(x, grid, *options[:3]))
    for indices, _, taps in corners:
        by_x = scatter(by_x, indices, grad * _weight(taps), [grad.rank - 1], ops.add)
    slopes = [
        total(grad * _sum([found * _weight(taps, axis) for _, found, taps in corners]), -1)
        for axis in reversed(range(x.rank - 2))
    ]
    return by_x, stack(slopes, -1)
