"""Interpolation along one axis at a time."""

import math
from collections.abc import Callable
from typing import NamedTuple

from hlox_dialect.element_types import S32
from hlox_lowering.graph.tensor.core import Tensor, function, maximum, where
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.promotion import widened
from hlox_lowering.graph.tensor.values import folded

floor = function("floor")


class Filter(NamedTuple):
    #: The weight of an element at a distance, which is 0 from `reach` on.
    weight: Callable[[Tensor], Tensor]
    reach: int


LINEAR = Filter(lambda distance: maximum(1 - distance, 0), 1)


def cubic(a: float = -0.75) -> Filter:
    """Keys's cubic convolution."""

    def weight(d: Tensor) -> Tensor:
        near, far = ((a + 2) * d - (a + 3)) * d * d + 1, (((d - 5) * d + 8) * d - 4) * a
        return where(d <= 1, near, where(d < 2, far, 0))

    return Filter(weight, 2)


def resampled(
    x: Tensor,
    axis: int,
    places: Tensor,
    filter: Filter,
    *,
    stretch: float = 1,
    repeats_edges: bool = True,
) -> Tensor:
    """The float array at a vector of fractional places along an axis.

    A `stretch` above 1 widens the filter against aliasing. Unless the edges repeat, elements
    outside have no weight.
    """
    axis, wide, reach = x.axis(axis), widened(x), math.ceil(filter.reach * stretch)
    taps = [floor(places) + offset for offset in range(1 - reach, reach + 1)]
    weights = [filter.weight(abs(tap - places) / stretch) for tap in taps]
    if not repeats_edges:
        weights = [
            where((t >= 0) & (t < x.shape[axis]), w, 0) for t, w in zip(taps, weights, strict=True)
        ]
    if stretch != 1 or not repeats_edges:
        whole = sum(weights[1:], weights[0])
        weights = [weight / whole for weight in weights]
    terms = [
        gather(wide, [folded(tap.astype(S32))], [axis], axis)
        * folded(weight.astype(wide.type)).reshape(*places.shape, *[1] * (x.rank - axis - 1))
        for tap, weight in zip(taps, weights, strict=True)
    ]
    return sum(terms[1:], terms[0]).astype(x.type)
