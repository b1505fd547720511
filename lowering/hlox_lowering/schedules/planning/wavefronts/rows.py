"""Cuts maps into rows, and finds which part of each changing array a row touches."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.lanes import without_guards
from hlox_lowering.schedules.form.normalize import normalized, split
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.planning.loops import plan_loops, unguarded_range
from hlox_lowering.schedules.planning.vectors import full_width, plan_vectors
from hlox_lowering.target import Target

#: A phase with this many times fewer points than the largest may be an edge of the grid.
_EDGE_RATIO = 8
#: A step of the outermost loop with fewer vectors than this is too short to be a row by itself.
_FEWEST_VECTORS = 4
#: Each row of an edge has code of its own.
_WIDEST_EDGE = 2


class Reach(NamedTuple):
    """Row `i` touches nothing outside `i * pitch + low` to `i * pitch + high`."""

    access: Load
    low: int
    high: int
    writes: bool


@dataclass(frozen=True, eq=False)
class Band:
    phase: Phase
    #: The phase's first loop, or zero if all of the phase is one row.
    row: Expr
    reaches: tuple[Reach, ...]

    @property
    def rows(self) -> int:
        return index.extent(self.row)

    @property
    def one_row(self) -> Phase:
        others = (var for var in self.phase.parallel if var is not self.row)
        return self.phase.with_loops({}, others)


class Grid(NamedTuple):
    bands: list[Band]
    #: The elements from one row to the next. An array that only single rows touch has none.
    pitches: dict[Array, int]


def as_grid(phases: Sequence[Phase]) -> Grid | None:
    """Nothing, unless all are maps and each array that they write has one pitch in all of them."""
    if not all(phase.is_map for phase in phases):
        return None
    changing = {array for phase in phases for array in phase.writes}
    largest = max(phase.points for phase in phases)
    pitches: dict[Array, int] = {}
    bands: dict[Phase, Band] = {}
    for phase in sorted(phases, key=lambda x: (-len(x.parallel), -x.points)):
        accesses = [x for x in phase.places + phase.loads if x.array in changing]
        known = [x for x in accesses if x.array in pitches]
        is_edge = _EDGE_RATIO * phase.points <= largest
        own = phase if is_edge or not known else _unflattened(phase, known[0], pitches)
        found = (
            _pitches(own, changing, pitches) if own.parallel and (known or not is_edge) else None
        )
        if found is None and not is_edge:
            return None
        pitches = found or pitches
        row = own.parallel[0] if found else index.as_index(0)
        bands[phase] = Band(own, row, tuple(_reaches(own, row, changing, pitches)))
    return Grid([bands[phase] for phase in phases], pitches)


def with_edges_apart(phase: Phase) -> list[Phase]:
    """A phase for each first or last row in which a roll wraps around, and one for the others."""
    if not phase.parallel:
        return [phase]
    var, *others = phase.parallel
    size, (start, stop) = index.extent(var), unguarded_range(phase, var, _WIDEST_EDGE)
    pieces = []
    for low, high in itertools.pairwise(sorted({*range(start + 1), *range(stop, size + 1)})):
        own = index.variable(index.name_of(var), high - low)
        pieces.append(phase.with_loops({var: index.add(own, low)}, (own, *others)))
    return pieces


def _unflattened(phase: Phase, access: Load, pitches: dict[Array, int]) -> Phase:
    """A copy has one loop for all its elements."""
    var, pitch = phase.parallel[0], pitches[access.array]
    is_flat = len(phase.parallel) == 1 and index.stride(access.position, var) == 1
    return (
        split(phase, var, pitch) if is_flat and pitch > 1 and phase.points % pitch == 0 else phase
    )


def _pitches(
    phase: Phase, changing: set[Array], known: dict[Array, int]
) -> dict[Array, int] | None:
    """The known ones and the phase's own, if its first loop moves each access by one row."""
    found, row = dict(known), phase.parallel[0]
    for access in (x for x in phase.places + phase.loads if x.array in changing):
        pitch = index.stride(without_guards(access.position, row)[0], row) or 0
        if pitch <= 0 or found.setdefault(access.array, pitch) != pitch:
            return None
    return found


def _reaches(
    phase: Phase, row: Expr, changing: set[Array], pitches: dict[Array, int]
) -> Iterator[Reach]:
    """What a guard keeps out of range is discarded, so it does not matter what is read there."""
    for number, access in enumerate(phase.places + phase.loads):
        if access.array in changing:
            rest = within_row(access, row, pitches.get(access.array, 0))
            yield Reach(access, *index.bounds(rest), number < len(phase.places))


def within_row(access: Load, row: Expr, pitch: int) -> Expr:
    return index.scale(row, -pitch, without_guards(access.position, row)[0])


def with_whole_vectors(grid: Grid, target: Target) -> Grid:
    """Where rows are short, as on a line, takes several of them for one."""
    main = max(grid.bands, key=lambda band: band.phase.points)
    width = full_width(main.phase, target)
    is_long = main.phase.points >= _FEWEST_VECTORS * width * main.rows
    if is_long and plan_vectors(main.phase, target).var is not main.row:
        return grid
    plan = plan_loops(normalized(main.phase), target)
    size = max(plan.vectors.width * plan.unroll, 2 * width)
    bands = [piece for band in grid.bands for piece in _in_blocks(band, size, grid.pitches)]
    return Grid(bands, {array: pitch * size for array, pitch in grid.pitches.items()})


def _in_blocks(band: Band, size: int, pitches: dict[Array, int]) -> Iterator[Band]:
    if band.rows == 1:
        yield band
        return
    whole, rest = divmod(band.rows, size)
    for start, count, length in (0, whole, size), (whole * size, 1, rest):
        if count and length:
            block, inside = index.variable("block", count), index.variable("in_block", length)
            at = index.linear([(block, size), (inside, 1)], start)
            phase = band.phase.with_loops({band.row: at}, (block, inside, *band.phase.parallel[1:]))
            reaches = tuple(
                x._replace(
                    access=index.substitute([x.access], {band.row: at})[0],
                    low=x.low + start * pitches[x.access.array],
                    high=x.high + (start + length - 1) * pitches[x.access.array],
                )
                for x in band.reaches
            )
            yield replace(band, phase=phase, row=block, reaches=reaches)
