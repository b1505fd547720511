"""The operators of object detectors."""

import math
from functools import reduce
from typing import Any

from hlox._importers.onnx.rules.resizing import ceil, sampled
from hlox._importers.onnx.rules.windows import sliding_of
from hlox._importers.onnx.table import Call, one_of, reads
from hlox_dialect import ops
from hlox_dialect.element_types import S32, S64
from hlox_lowering.graph.tensor import Tensor, constant, iota, maximum, minimum, stack, where, zeros
from hlox_lowering.graph.tensor.control import while_loop
from hlox_lowering.graph.tensor.einsum import einsum
from hlox_lowering.graph.tensor.indexing import gather, in_range, nonzero
from hlox_lowering.graph.tensor.networks import affine, per_feature
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.reductions import arg_extreme, reduced
from hlox_lowering.graph.tensor.resizing import LINEAR
from hlox_lowering.graph.tensor.sizes import bound, clipped
from hlox_lowering.graph.tensor.values import sizes_in


@reads("NonMaxSuppression")
def _suppress(
    boxes: Tensor,
    scores: Tensor,
    limit: Tensor | None = None,
    overlap: Tensor | None = None,
    least: Tensor | None = None,
    *,
    center_point_box: int = 0,
) -> Tensor:
    """Each trip takes the best box left in every class, and drops those that overlap it."""
    batch, classes, count = scores.shape
    most = clipped(sizes_in(limit)[0], 0, count) if limit else 0
    if not bound(most) or 0 in scores.dims:
        return zeros([0, 3], S64)
    a, b = boxes[..., :2], boxes[..., 2:]
    low, high = (a - b / 2, a + b / 2) if center_point_box else (minimum(a, b), maximum(a, b))
    images = iota([batch, classes], 0)

    def area(low: Tensor, high: Tensor) -> Tensor:
        return reduced(ops.multiply, maximum(high - low, 0), -1)

    def step(trip: Tensor, is_left: Tensor, chosen: Tensor) -> list[Tensor]:
        _, best = arg_extreme(where(is_left, maximum(scores, -3.4e38), -math.inf), 2)
        own = [gather(x, [images, best], [0, 1], 0)[:, :, None] for x in (low, high)]
        shared = area(maximum(own[0], low[:, None]), minimum(own[1], high[:, None]))
        union = area(*own) + area(low, high)[:, None] - shared
        is_dropped = (shared / union > (overlap.reshape() if overlap else 0)) | (
            iota([count], 0, S64) == best[..., None]
        )
        found = where(reduced(ops.or_, is_left, 2), best, -1)
        return [trip + 1, is_left & ~is_dropped, chosen.updated(2, trip, found[..., None])]

    is_left = scores > least.reshape() if least else scores == scores
    init = [constant(0, S64), is_left, constant(-1, S64).broadcast([batch, classes, bound(most)])]
    *_, chosen = while_loop(
        lambda trip, left, _: (trip < most) & reduced(ops.or_, left), step, init
    )
    places = nonzero(chosen >= 0)
    return stack([*places[:2], gather(chosen, places, range(3), 0)], 1)


@reads("RoiAlign")
def _align_regions(
    x: Tensor,
    regions: Tensor,
    images: Tensor,
    *,
    mode: str = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1,
    coordinate_transformation_mode: str = "",
    call: Call,
) -> Tensor:
    """Each trip takes one sample for every bin. A region may need fewer than the others."""
    default = "half_pixel" if call.version >= 16 else "output_half_pixel"
    shift = one_of(
        {"half_pixel": 0.5, "output_half_pixel": 0},
        coordinate_transformation_mode or default,
        "coordinate_transformation_mode",
    )
    is_mean, corners = (
        one_of({"avg": True, "max": False}, mode, "mode"),
        widened(regions) * spatial_scale - shift,
    )
    grid, type = (regions.shape[0], output_height, output_width), corners.type
    starts, ends = ([corners[:, n, None, None] for n in pair] for pair in ((1, 0), (3, 2)))
    sides = [b - a if shift else maximum(b - a, 1) for a, b in zip(starts, ends, strict=True)]
    bins = [side / n for side, n in zip(sides, grid[1:], strict=True)]
    counts = [maximum(ceil(n), 0) if sampling_ratio <= 0 else n.splat(sampling_ratio) for n in bins]
    trips, images = (
        (counts[0] * counts[1]).astype(S32),
        in_range(images, x.shape[0], wraps=False)[:, None, None],
    )

    def step(trip: Tensor, totals: Tensor) -> list[Tensor]:
        across = counts[1].astype(S32)
        each = zip((trip / across, trip % across), starts, bins, counts, strict=True)
        points = [
            a + (iota(grid, axis, type) + (i.astype(type) + 0.5) / n) * size
            for axis, (i, a, size, n) in enumerate(each, 1)
        ]
        is_near = [(p >= -1) & (p <= n) for p, n in zip(points, x.shape[2:], strict=True)]
        points = [minimum(maximum(p, 0), n - 1) for p, n in zip(points, x.shape[2:], strict=True)]
        terms = sampled(x, [images], points, LINEAR)
        value = where(
            (is_near[0] & is_near[1])[..., None],
            reduce(Tensor.__add__ if is_mean else maximum, terms),
            0,
        )
        new = totals + value if is_mean else where(trip == 0, value, maximum(totals, value))
        return [trip + 1, where((trip < trips)[..., None], new, totals)]

    most, init = reduced(ops.maximum, trips), [constant(0, S32), zeros((*grid, x.shape[1]), type)]
    _, totals = while_loop(lambda trip, _: trip < most, step, init)
    made = totals / maximum(trips, 1).astype(type)[..., None] if is_mean else totals
    return made.move_axis(-1, 1).astype(x.type)


@reads("DeformConv")
def _deformable_convolution(
    x: Tensor,
    kernel: Tensor,
    offsets: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    *,
    group: int = 1,
    offset_group: int = 1,
    **window: Any,
) -> Tensor:
    (batch, features, *space), taps = x.shape, kernel.dims[2:]
    sliding, rank, places = sliding_of(space, taps, **window), len(space), offsets.shape[2:]
    grid = (batch, offset_group, *taps, *places)
    moves = widened(offsets).reshape(*grid[: 2 + rank], rank, *places).move_axis(2 + rank, 0)
    points = [
        moves[a]
        + (
            iota(grid, 2 + a) * sliding.dilation[a]
            + iota(grid, 2 + rank + a) * sliding.stride[a]
            - sliding.low[a]
        ).astype(moves.type)
        for a in range(rank)
    ]
    terms = sampled(
        x.reshape(batch, offset_group, -1, *space), [iota(grid, 0), iota(grid, 1)], points, LINEAR
    )
    columns = affine(sum(terms[1:], terms[0]), mask and mask.reshape(*grid, 1)).move_axis(-1, 2)
    columns = columns.reshape(batch, group, features // group * math.prod(taps), *places).astype(
        x.type
    )
    made = einsum("gok,bgk...->bgo...", kernel.reshape(group, kernel.dims[0] // group, -1), columns)
    made = made.reshape(batch, kernel.dims[0], *places)
    return affine(made, None, bias and per_feature(bias, made))
