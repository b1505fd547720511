"""Chooses the fewest versions with which every size costs little more than a build for it."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlox_lowering.graph.required.dynamic.work import Work

#: The allowed ratio grows by this factor until the versions are few enough.
_LOOSENING = 1.04
#: The combinations of sizes that are weighed, and the groups that they may differ in.
_MOST_POINTS = 1500
_MOST_GROUPS = 4
#: Sizes are rounded up to at most this many significant bits.
_FINEST_BITS = 4


class Estimate(NamedTuple):
    """A region's work, and what its versions are allowed."""

    work: Work
    #: The cycles that any size may take, over those of a static build.
    ratio: float
    #: How many versions there may be.
    most: int
    #: More cycles that it may take, with each group at a share of its bound.
    spare: Callable[[Sequence[Any]], Any] = lambda _: 0


class Choice(NamedTuple):
    #: Each version's length for each group, largest first. For a batch, that of a chunk.
    versions: list[tuple[int, ...]]
    #: For each group, the sizes past which the choice can change.
    steps: list[list[int]]
    #: The version to run, by the number of steps that each group's size is past.
    table: NDArray[np.int32]
    #: The group that can take several chunks.
    batch: int | None
    #: The versions that may have to run more than once.
    repeated: set[tuple[int, ...]]
    #: Whether the ratio had to grow.
    is_loose: bool = False


def choose_versions(estimate: Estimate, bounds: Sequence[int], batch: int | None) -> Choice:
    """`batch` is the group, if any, that can run in chunks."""
    work, ratio = estimate.work, estimate.ratio
    grids = _grids(work, bounds)
    # Each point stands for the sizes from its low end to its high one, and is a possible version.
    highs = np.array(list(itertools.product(*grids)))
    lows = np.array(list(itertools.product(*([1, *(n + 1 for n in x[:-1])] for x in grids))))
    once, shares = work.of_version(list((highs / bounds).T)), list((lows / bounds).T)
    static, spare = work.cycles(shares), estimate.spare(shares)
    cycles = _cycles(work, highs, once, batch)
    best = cycles.min(0)

    def cover(ratio: float) -> list[int]:
        """Where points are too far apart for any version to meet the ratio, the best will do."""
        allowed = np.maximum(static * ratio + spare, best * (ratio / estimate.ratio))
        return _cover(cycles <= allowed, best)

    while len(rows := cover(ratio)) > estimate.most:
        ratio *= _LOOSENING
    rows.sort(key=lambda row: -once[row])
    table = cycles[rows].argmin(0).astype(np.int32)
    versions = [tuple(highs[row].tolist()) for row in rows]
    repeated = {versions[n] for n in table[(highs[rows][table] < highs).any(1)]}
    batch = batch if repeated else None
    return Choice(versions, *_shortened(table, grids), batch, repeated, ratio > estimate.ratio)


def _cycles(
    work: Work, points: NDArray[Any], once: NDArray[Any], batch: int | None
) -> NDArray[Any]:
    """What each point's version, by row, takes for each point's sizes."""
    cycles = np.repeat(once[:, None], len(points), 1)
    for group, sizes in enumerate(points.T):
        if group == batch:
            chunks = -(-sizes // sizes[:, None])
            # A brief chunk starts no threads, and loses no more than their help.
            further = work.further_chunk - np.maximum(work.restarting - once[:, None], 0)
            cycles = cycles * chunks + (chunks - 1) * further
        else:
            cycles[sizes[:, None] < sizes] = np.inf
    return cycles


def _shortened(table: NDArray[Any], grids: list[list[int]]) -> tuple[list[list[int]], NDArray[Any]]:
    """The sizes past which a table over the grids changes, and the table over those."""
    table, steps = table.reshape([len(grid) for grid in grids]), []
    for group, grid in enumerate(grids):
        slices = np.moveaxis(table, group, 0).reshape(len(grid), -1)
        changes = np.flatnonzero((slices[1:] != slices[:-1]).any(1))
        steps.append([grid[index] for index in changes])
        table = table.take([*changes, len(grid) - 1], group)
    return steps, table


def _grids(work: Work, bounds: Sequence[int]) -> list[list[int]]:
    """For each group, the lengths that a version can have."""

    def saving(group: int) -> float:
        shares = [1 / bound if own == group else 1.0 for own, bound in enumerate(bounds)]
        return float(work.cycles([1.0] * len(bounds)) - work.cycles(shares))

    chosen = sorted(range(len(bounds)), key=saving, reverse=True)[:_MOST_GROUPS]
    grids = [_round_sizes(n) if group in chosen else [n] for group, n in enumerate(bounds)]
    while math.prod(map(len, grids)) > _MOST_POINTS:
        longest = max(grids, key=len)
        longest[:] = _thinned(longest)
    return grids


def _round_sizes(bound: int) -> list[int]:
    shifts = range(bound.bit_length())
    sizes = {digits << shift for digits in range(1, 1 << _FINEST_BITS) for shift in shifts}
    return [*sorted(size for size in sizes if size < bound), bound]


def _thinned(sizes: list[int]) -> list[int]:
    """Without the least round of the sizes; of powers of two, without every other one."""
    bits = [(size // (size & -size)).bit_length() for size in sizes[:-1]]
    if max(bits) == 1:
        return sizes[::-2][::-1]
    return [*(size for size, own in zip(sizes, bits, strict=False) if own < max(bits)), sizes[-1]]


def _cover(serves: NDArray[Any], cycles: NDArray[Any]) -> list[int]:
    """A few rows that have a true element in every column between them. `cycles` is by column."""
    rows: list[int] = []
    is_left = np.ones(serves.shape[1], bool)
    for column in np.argsort(cycles, kind="stable"):
        if is_left[column]:
            able = np.flatnonzero(serves[:, column])
            rows.append(int(able[serves[able][:, is_left].sum(1).argmax()]))
            is_left &= ~serves[rows[-1]]
    for row in list(rows):
        if serves[[other for other in rows if other != row]].any(0).all():
            rows.remove(row)
    return rows
