"""Finds how far each phase must stay behind the others, from what their rows touch."""

import itertools
from collections import defaultdict
from typing import NamedTuple

from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.wavefronts import Skew
from hlox_lowering.schedules.planning.wavefronts.rows import Band, Grid

#: A time step that moves information by more rows than this leaves no room for a second in a tile.
_STEEPEST = 32

#: For two phases, by how many rows a row of the first may lie beyond one of the second that it
#: has to precede.
Distances = dict[tuple[int, int], int]


class Skews(NamedTuple):
    phases: tuple[Skew, ...]
    per_step: Skew
    #: The length of the front's way, and the most rows that a phase is behind the front.
    rows: int
    depth: int
    #: Whether the first rows and the last are neighbours.
    wraps: bool

    def shortest_chunk(self, chunks: int) -> int:
        """It must have room for a gap. Unless the grid wraps, the last may reach past its end."""
        chunk = -(-self.rows // chunks)
        return self.rows - (chunks - 1) * chunk if self.wraps else chunk

    def gap(self, steps: int) -> int:
        return max(skew.gap for skew in self.phases) + (steps - 1) * self.per_step.gap


def skews_of(grid: Grid, *, repeats: bool) -> Skews | None:
    """With `repeats`, the phases run again and again."""
    found = [_anchor(band, grid.pitches) for band in grid.bands]
    anchors = [x for x in found if x is not None]
    if len(anchors) < len(found):
        return None
    rows = max(x + band.rows for x, band in zip(anchors, grid.bands, strict=True)) - min(anchors)
    ahead, wraps = _distances(grid, anchors, rows)
    anchors = [x - min(anchors) for x in anchors]
    behind = {(second, first): x for (first, second), x in ahead.items()}
    lags = _least(anchors, ahead, repeats)
    margins = _least([-x for x in anchors], behind, repeats)
    if not lags or not margins:
        return None
    skews = tuple(Skew(lag, lag + margin) for lag, margin in zip(lags[0], margins[0], strict=True))
    depth = max(lag - x for lag, x in zip(lags[0], anchors, strict=True))
    return Skews(skews, Skew(lags[1], lags[1] + margins[1]), rows, depth, wraps)


def _anchor(band: Band, pitches: dict[Array, int]) -> int | None:
    """The row of the grid at which the band starts."""
    rows = (x.low // pitches[x.access.array] for x in band.reaches if x.access.array in pitches)
    return next(rows, None)


class _Touch(NamedTuple):
    band: int
    writes: bool
    #: As in a `Reach`, and the last element that any row touches.
    low: int
    high: int
    last: int


def _distances(grid: Grid, anchors: list[int], period: int) -> tuple[Distances, bool]:
    """For each pair of phases that touch one element, which at least one of them writes.

    They are measured the shorter way round a grid of `period` rows. Also says if any is.
    """
    touches: defaultdict[Array, dict[tuple[int, bool, int], _Touch]] = defaultdict(dict)
    for number, band in enumerate(grid.bands):
        for access, low, high, writes in band.reaches:
            pitch = grid.pitches.get(access.array, 0)
            key = number, writes, pitch and round((low // pitch - anchors[number]) / period)
            if known := touches[access.array].get(key):
                low, high = min(low, known.low), max(high, known.high)
            last = high + (band.rows - 1) * pitch
            touches[access.array][key] = _Touch(number, writes, low, high, last)
    found: Distances = {}
    wraps = False
    for array, known_touches in touches.items():
        pitch = grid.pitches.get(array, array.size)
        for a, b in itertools.product(known_touches.values(), repeat=2):
            if (a.writes or b.writes) and max(a.low, b.low) <= min(a.last, b.last):
                farthest, nearest = (b.high - a.low) // pitch, -((a.high - b.low) // pitch)
                turns = round(
                    ((farthest + nearest) / 2 + anchors[a.band] - anchors[b.band]) / period
                )
                rows, wraps = farthest - turns * period, wraps or turns != 0
                found[a.band, b.band] = max(rows, found.get((a.band, b.band), rows))
    return found, wraps


def _least(floors: list[int], distances: Distances, repeats: bool) -> tuple[list[int], int] | None:
    """The least lags that keep the distances, and the least that each repeat must add to them."""
    ordered = sorted(x for x in distances.items() if repeats or x[0][0] < x[0][1])
    for per_step in range(_STEEPEST + 1):
        lags = list(floors)
        for _ in range(len(lags) + 1):  # A longest path has no more edges, unless it has a cycle.
            before = list(lags)
            for (first, second), rows in ordered:
                lags[second] = max(lags[second], lags[first] + rows - per_step * (first >= second))
            if lags == before:
                return lags, per_step
    return None
