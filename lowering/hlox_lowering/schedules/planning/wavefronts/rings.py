"""Shrinks a wavefront's temporaries to the rows that are alive at once.

Each chunk keeps the rows around its start, which the second stage needs, and a ring for the rest.
"""

from collections.abc import Collection
from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.wavefronts import Tiles
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.wavefronts.rows import Band, Grid, within_row
from hlox_lowering.schedules.planning.wavefronts.skews import Skews

#: To find a row's place takes some twenty instructions, which a shorter row would feel.
_SHORTEST_ROW_BYTES = 1024


def with_rings(
    grid: Grid, skews: Skews, tiles: Tiles, private: Collection[Array], temporaries: Temporaries
) -> list[Band]:
    """`private` arrays hold nothing before the phases run, and nothing reads them afterwards."""
    moved: list[dict[Expr, Expr]] = [{} for _ in grid.bands]
    for array, pitch in grid.pitches.items():
        if array in private and pitch * array.itemsize >= _SHORTEST_ROW_BYTES:
            for number, old, new in _in_ring(array, grid, skews, tiles, temporaries):
                moved[number][old] = new
    return [
        replace(band, phase=band.phase.with_accesses(lambda x, new=new: new.get(x, x)))  # type: ignore[misc]
        for band, new in zip(grid.bands, moved, strict=True)
    ]


def _in_ring(
    array: Array, grid: Grid, skews: Skews, tiles: Tiles, temporaries: Temporaries
) -> list[tuple[int, Load, Load]]:
    """Each access with its band's number, and what it becomes."""
    pitch = grid.pitches[array]
    found = [(n, x) for n, b in enumerate(grid.bands) for x in b.reaches if x.access.array is array]
    if any(x.low // pitch != x.high // pitch or index.loads(x.access.args) for _, x in found):
        return []
    first = [(skews.phases[number], x.low // pitch) for number, x in found]
    last = [(skew.after(tiles.steps - 1, skews.per_step), row) for skew, row in first]
    behind = max(skew.lag - row for skew, row in last)
    kept = behind + max(skew.gap - skew.lag + row for skew, row in last)
    ring = behind + tiles.tile + max(row - skew.lag for skew, row in first)
    if 2 * (kept + ring) > tiles.chunk:
        return []
    positions = []
    for number, (access, low, *_) in found:
        row = grid.bands[number].row
        chunk, inside = index.divide(index.add(row, low // pitch + behind), tiles.chunk)
        turning = index.mod(index.clamp(index.add(inside, -kept), tiles.chunk), ring)
        slot = index.linear([(chunk, kept + ring), (index.clamp(inside, kept), 1), (turning, 1)])
        column = index.add(within_row(access, row, pitch), -(low // pitch) * pitch)
        positions.append(index.scale(slot, pitch, column))
    small = temporaries.new(array.type, max(index.bounds(x)[1] for x in positions) + 1)
    return [(n, x.access, small.at(at)) for (n, x), at in zip(found, positions, strict=True)]
