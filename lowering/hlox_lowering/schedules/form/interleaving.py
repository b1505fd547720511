"""Stores that take turns along an array, as those of a stack on the last axis do."""

from collections import defaultdict
from collections.abc import Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.lanes import lane_of, lanes, shuffle, splat

#: With more stores than this, the shuffles outnumber the elements.
MOST_INTERLEAVED = 8


def interleaved(places: Sequence[Load], var: Expr | None = None) -> list[list[Load]]:
    """Each set of k places, in order, that are adjacent and move by k with `var` or their lanes."""
    neighbours: defaultdict[tuple[object, Expr, int], dict[int, Load]] = defaultdict(dict)
    for place in places:
        along = var or lane_of(place)
        step = (along and index.stride(place.position, along)) or 0
        if 1 < step <= MOST_INTERLEAVED:
            terms, offset = index.terms(place.position)
            neighbours[place.array, index.linear(terms.items()), step][offset] = place
    found = []
    for (_, _, step), by_offset in neighbours.items():
        for first in sorted(by_offset):
            if all(first + n in by_offset for n in range(step)):
                found.append([by_offset.pop(first + n) for n in range(step)])
    return found


def woven(places: Sequence[Load], values: Sequence[Expr]) -> list[tuple[Load, Expr]]:
    """Contiguous vector stores that do what these interleaved ones would."""
    lane, count = lane_of(places[0]), len(places)
    assert lane
    width, total = lane.width, count * lane.extent
    joined = [splat(value, width) for value in values]
    size = width
    while len(joined) > 2:
        joined += joined[-1:] * (len(joined) % 2)
        size *= 2
        joined = [
            shuffle(a, b, range(size)) for a, b in zip(joined[::2], joined[1::2], strict=True)
        ]
    start = index.scale(lane, -count, places[0].position)
    stores = []
    for at in range(0, total, width):
        picks = [n % count * width + n // count for n in range(at, at + width)]
        position = index.add(start, at, lanes(width, min(width, total - at)))
        stores.append((places[0].array.at(position), shuffle(joined[0], joined[1], picks)))
    return stores
