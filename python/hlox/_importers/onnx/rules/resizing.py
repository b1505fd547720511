"""Resize, and sampling at points."""

import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from hlox._importers.onnx.table import one_of, reads
from hlox_dialect.element_types import F32, F64, S32
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_lowering.graph.tensor import Tensor, constant, function, iota, maximum, minimum, where
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.networks import per_feature
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.resizing import LINEAR, Filter, cubic, resampled
from hlox_lowering.graph.tensor.sizes import Dim, Size
from hlox_lowering.graph.tensor.trace import as_axis
from hlox_lowering.graph.tensor.values import folded, required, sizes_in

floor, ceil, round_to_even = map(function, ("floor", "ceil", "round_nearest_even"))
_ROUNDINGS: dict[str, Callable[[Tensor], Tensor]] = {
    "round_prefer_floor": lambda x: ceil(x - 0.5),
    "round_prefer_ceil": lambda x: floor(x + 0.5),
    "floor": floor,
    "ceil": ceil,
}
#: A scale that an f32 holds as nearly as it can is taken for a fraction with at most this below.
_LARGEST_DENOMINATOR = 1 << 12


def _places(mode: str, old: Size, new: Size, scale: float | None, crop: Sequence[Tensor]) -> Tensor:
    """Where each new element lies among the old ones."""
    i, before, after = iota([new], 0, F64), constant(old, F64), constant(new, F64)
    width = after if scale is None else before * scale
    start, end = crop or (before.splat(0), before.splat(1))

    def shrunk(x: Tensor) -> Tensor:
        return x * before / after if scale is None else x / scale

    cropped = (start + i * (end - start) / (after - 1)) * (before - 1)
    centered = shrunk(i + 0.5) - 0.5
    choices = {
        "half_pixel": centered,
        "half_pixel_symmetric": centered + before / 2 * (1 - after / width),
        "pytorch_half_pixel": where(after > 1, centered, 0),
        "align_corners": where(after == 1, 0, i * (before - 1) / (after - 1)),
        "asymmetric": shrunk(i),
        "tf_half_pixel_for_nn": shrunk(i + 0.5),
        "tf_crop_and_resize": where(after > 1, cropped, (start + end) * (before - 1) / 2),
    }
    return one_of(choices, mode, "coordinate_transformation_mode")


def _scaled(size: Size, scale: float) -> Size:
    ratio = Fraction(scale).limit_denominator(_LARGEST_DENOMINATOR)
    if isinstance(size, Dim):
        return size * ratio.numerator // ratio.denominator
    return int(np.float32(size) * np.float32(scale))


def _targets(
    old: Sequence[Size], scales: Tensor | None, sizes: Tensor | None, policy: str
) -> list[tuple[Size, float | None]]:
    """The new size of each axis, and its scale unless that is the ratio of the sizes."""
    if not (sizes and sizes.size):
        if not scales:
            raise InvalidArgument("needs scales or sizes")
        return [
            (_scaled(n, x), x)
            for n, x in zip(old, required(scales, "the scales").tolist(), strict=True)
        ]
    new = list(map(as_axis, sizes_in(sizes)))
    if not (
        pick := one_of(
            {"stretch": None, "not_larger": min, "not_smaller": max},
            policy,
            "keep_aspect_ratio_policy",
        )
    ):
        return [(n, None) for n in new]
    if any(isinstance(n, Dim) for n in (*old, *new)):
        raise Unimplemented("cannot keep the aspect ratio of bounded axes")
    scale = pick(b / a for a, b in zip(old, new, strict=True))  # type: ignore[operator]
    return [(int(n * scale + 0.5), scale) for n in old]


@reads("Resize")
def _resize(
    x: Tensor,
    roi: Tensor | None = None,
    scales: Tensor | None = None,
    sizes: Tensor | None = None,
    *,
    mode: str = "nearest",
    axes: Sequence[int] = (),
    antialias: int = 0,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0,
    keep_aspect_ratio_policy: str = "stretch",
    nearest_mode: str = "round_prefer_floor",
) -> Tensor:
    axes = [x.axis(axis) for axis in axes or range(x.rank)]
    filter = one_of(
        {"nearest": None, "linear": LINEAR, "cubic": cubic(cubic_coeff_a)}, mode, "mode"
    )
    targets = _targets([x.shape[a] for a in axes], scales, sizes, keep_aspect_ratio_policy)
    is_cropped, outside = coordinate_transformation_mode == "tf_crop_and_resize", []
    made = x if not filter else widened(x) if x.type.is_float else x.astype(F32)
    for number, (axis, (new, scale)) in enumerate(zip(axes, targets, strict=True)):
        old = x.shape[axis]
        if new == old and scale in (None, 1) and not is_cropped:
            continue
        crop = list(roi.astype(F64)[number :: len(axes)]) if roi and is_cropped else []
        places = _places(coordinate_transformation_mode, old, new, scale, crop)
        outside += [per_feature((places < 0) | (places > old - 1), x, axis)] * is_cropped
        if not filter:
            rounded = one_of(_ROUNDINGS, nearest_mode, "nearest_mode")(places)
            made = gather(made, [folded(rounded.astype(S32))], [axis], axis)
            continue
        if antialias and scale is None and (isinstance(old, Dim) or isinstance(new, Dim)):
            raise Unimplemented("cannot antialias to or from a bounded size, unless by a scale")
        stretch = max(1 / scale if scale else old / new, 1) if antialias else 1  # type: ignore[operator]
        made = resampled(
            made, axis, places, filter, stretch=stretch, repeats_edges=not exclude_outside
        )
    for is_outside in outside:
        made = where(is_outside, extrapolation_value, made)
    return (made if x.type.is_float or not filter else round_to_even(made)).astype(x.type)


def sampled(
    x: Tensor,
    outer: Sequence[Tensor],
    points: Sequence[Tensor],
    filter: Filter | None,
    inside: Callable[[Tensor, int], Tensor] | None = None,
) -> list[Tensor]:
    """The weighted neighbours of points in x's last axes, with features in a last axis.

    `outer` indexes the axes before the features. `inside` moves a neighbour into an axis, and
    without it one that is outside is zero.
    """
    axes, taps = range(x.rank - len(points), x.rank), []
    for axis, point in zip(axes, points, strict=True):
        reach = filter.reach if filter else 0
        places = [floor(point) + n for n in range(1 - reach, reach + 1)] or [round_to_even(point)]
        weights = [
            filter.weight(abs(place - point)) if filter else point.splat(1) for place in places
        ]
        if inside:
            places = [inside(place, axis) for place in places]
        else:
            weights = [
                where((p >= 0) & (p < x.shape[axis]), w, 0)
                for p, w in zip(places, weights, strict=True)
            ]
        taps.append(
            [(place.astype(S32), weight) for place, weight in zip(places, weights, strict=True)]
        )
    return [
        gather(x, [*outer, *(place for place, _ in corner)], [*range(len(outer)), *axes], 0).astype(
            points[0].type
        )
        * math.prod(weight for _, weight in corner)[..., None]  # type: ignore[index]
        for corner in itertools.product(*taps)
    ]


@reads("GridSample")
def _grid_sample(
    x: Tensor,
    grid: Tensor,
    *,
    align_corners: int = 0,
    mode: str = "linear",
    padding_mode: str = "zeros",
) -> Tensor:
    filters = {
        "nearest": None,
        "linear": LINEAR,
        "bilinear": LINEAR,
        "cubic": cubic(),
        "bicubic": cubic(),
    }
    filter, margin = one_of(filters, mode, "mode"), 0 if align_corners else 0.5

    def width(axis: int) -> Tensor:
        return constant(x.shape[axis] - align_corners, widened(grid).type)

    def clamped(place: Tensor, axis: int) -> Tensor:
        return minimum(maximum(place, 0), x.shape[axis] - 1)

    def reflected(place: Tensor, axis: int) -> Tensor:
        turn = abs(place + margin) % maximum(2 * width(axis), 1)
        return clamped(minimum(turn, 2 * width(axis) - turn) - margin, axis)

    inside = one_of(
        {"zeros": None, "border": clamped, "reflection": reflected}, padding_mode, "padding_mode"
    )
    points = [
        (widened(grid)[..., x.rank - 1 - a] + 1) / 2 * width(a) - margin for a in range(2, x.rank)
    ]
    if inside and not filter:
        points = [inside(point, axis) for axis, point in enumerate(points, 2)]
    terms = sampled(x, [iota(grid.shape[:-1], 0)], points, filter, inside)
    return sum(terms[1:], terms[0]).move_axis(-1, 1).astype(x.type)
