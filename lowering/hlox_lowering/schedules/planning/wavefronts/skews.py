"""Finds how far each phase must stay behind the others, from what their rows touch."""

import itertools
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

    def gap(self, steps: int) -> int:
        return max(skew.gap for skew in self.phases) + (steps - 1) * self.per_step.gap


def skews_of(grid: Grid, *, repeats: bool) -> Skews | None:
    """With `repeats`, the phases run again and again."""
    found = [_anchor(band, grid.pitches) for band in grid.bands]
    anchors = [x for x in found if x is not None]
    if len(anchors) < len(found):
        return None
    anchors = [x - min(anchors) for x in anchors]
    ahead = _distances(grid)
    behind = {(second, first): rows for (first, second), rows in ahead.items()}
    lags = _least(anchors, ahead, repeats)
    margins = _least([-x for x in anchors], behind, repeats)
    if not lags or not margins:
        return None
    skews = tuple(Skew(lag, lag + margin) for lag, margin in zip(lags[0], margins[0], strict=True))
    rows = max(x + band.rows for x, band in zip(anchors, grid.bands, strict=True))
    depth = max(lag - x for lag, x in zip(lags[0], anchors, strict=True))
    return Skews(skews, Skew(lags[1], lags[1] + margins[1]), rows, depth)


def _anchor(band: Band, pitches: dict[Array, int]) -> int | None:
    """The row of the grid at which the band starts."""
    rows = (x.low // pitches[x.access.array] for x in band.reaches if x.access.array in pitches)
    return next(rows, None)


def _distances(grid: Grid) -> Distances:
    """For each pair of phases that touch one element, which at least one of them writes."""
    touches: dict[Array, dict[tuple[int, bool], tuple[int, int]]] = {}
    for number, band in enumerate(grid.bands):
        for access, low, high, writes in band.reaches:
            known = touches.setdefault(access.array, {})
            least, most = known.get((number, writes), (low, high))
            known[number, writes] = min(low, least), max(high, most)
    found: Distances = {}
    for array, known in touches.items():
        pitch = grid.pitches.get(array, array.size)
        for first, second in itertools.product(known, repeat=2):
            spans = [
                (known[x][0], known[x][1] + (grid.bands[x[0]].rows - 1) * pitch)
                for x in (first, second)
            ]
            if (first[1] or second[1]) and max(spans)[0] <= min(spans)[1]:
                rows, pair = (known[second][1] - known[first][0]) // pitch, (first[0], second[0])
                found[pair] = max(rows, found.get(pair, rows))
    return found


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
