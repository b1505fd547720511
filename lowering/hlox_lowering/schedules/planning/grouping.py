"""Finds series of phases that can run a few rows at a time, so that what they pass on stays cached.

This is how softmax or layer normalization visits memory once, and attention works head by head.
"""

import itertools
import math
import operator
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.pool import memoized
from hlox_lowering.schedules.form.normalize import normalized, split
from hlox_lowering.schedules.form.phases import ContractionPhase, LoopPhase, Phase
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.schedules.planning.estimates import cycles_of
from hlox_lowering.schedules.planning.threads import shares_evenly, tasks_for, threads_for

#: Each new phase is tested against all of its group, so these keep planning linear.
_LARGEST_GROUP, _MOST_PRELUDES, _MOST_MOVED = 12, 6, 6
#: An input is worth sharing if a phase has at most so many points for each of its elements.
_LARGE_RATIO = 4
#: A phase is minor beside one that has so many times its points.
_MINOR_RATIO = 8
#: The share of a kernel's time that it may lose by working in rows, or by repeating its preludes.
_ACCEPTED_LOSS = 0.06
#: How much slower one phase may run for having its elements as the rows.
_ACCEPTED_SLOWDOWN = 1.5
#: A block of a product with fewer rows than this spends too long packing the other factor.
_FEWEST_BLOCK_ROWS = 32
#: With fewer, each vector that is loaded serves too few multiplications.
_FEWEST_TILE_ROWS = 4


def row_variable(count: int) -> Expr:
    return index.variable("row", count)


def by_rows(phase: Phase, count: int) -> Phase | None:
    """The phase with its outer parallel loops as one, of `count` rows."""
    outer, row = 1, row_variable(count)
    for depth, var in enumerate(phase.parallel, 1):
        size = index.extent(var)
        if outer * size < count:
            outer *= size
            continue
        if count % outer or size % (count // outer):
            return None
        if outer * size > count:
            phase = split(phase, var, outer * size // count)
        loops = phase.parallel[:depth]
        bindings = dict(zip(loops, index.digits_for(row, loops), strict=True))
        return phase.with_loops(bindings, (row, *phase.parallel[depth:]))
    return None


def _finer_counts(phase: Phase, cache_bytes: int) -> Iterator[int]:
    """Counts of rows that cut each product of a batch, if a whole one would leave the cache.

    So attention keeps the scores of a block of queries, and not all those of a head.
    """
    if isinstance(phase, ContractionPhase) and len(phase.parallel) > 2:
        *outer, rows, _ = map(index.extent, phase.parallel)
        batch, written = math.prod(outer), sum(array.nbytes for array in phase.writes)
        for blocks in range(2, rows // _FEWEST_BLOCK_ROWS + 1):
            if written <= batch * (blocks - 1) * cache_bytes // 2:
                return
            if rows % blocks == 0:
                yield batch * blocks


def _is_too_flat(part: Phase, product: Phase) -> bool:
    """Whether a part of a product has too few rows for a register tile, and the whole has not."""
    return _rows_of(part) < _FEWEST_TILE_ROWS <= _rows_of(product)


def _rows_of(product: Phase) -> int:
    """Those of the factor that has fewer."""
    left, right = (x.vars.intersection(product.parallel) for x in product.parts[0].values[0].args)
    return min(index.volume(left - right), index.volume(right - left))


@memoized
def stays_in_row(position: Expr, size: int, count: int) -> bool:
    length, remainder = divmod(size, count)
    low, high = index.bounds(index.scale(row_variable(count), -length, position))
    return not remainder and low >= 0 and high < length


@dataclass
class _Draft:
    options: Options
    phases: list[Phase]
    rows: int = 0
    #: Minor groups that have to run before the others.
    earlier: "list[_Draft]" = field(default_factory=list)
    _in_rows: dict[tuple[Phase, int], Phase | None] = field(default_factory=dict)

    def in_rows(self, phase: Phase, count: int) -> Phase | None:
        key = phase, count
        if key not in self._in_rows:
            found = by_rows(phase, count)
            if found and isinstance(phase, ContractionPhase):
                one = found.with_loops({row_variable(count): index.as_index(0)}, found.parallel[1:])
                limit = (1 + _ACCEPTED_LOSS) * cycles_of(phase, self.options.target)
                # Each row would bring in all the weights again.
                shared = sum(
                    x.array.nbytes for x in found.loads if row_variable(count) not in x.vars
                )
                is_kept = count == 1 or 2 * shared <= self.options.target.l2_bytes
                is_quick = count * cycles_of(one, self.options.target) <= limit
                found = found if is_kept and is_quick and not _is_too_flat(one, phase) else None
            elif found and count == phase.points and len(normalized(phase).parallel) > 1:
                # The rows would be the lanes too, and each lane would divide to find its place.
                own, whole = (cycles_of(x, self.options.target) for x in (found, phase))
                found = found if own <= _ACCEPTED_SLOWDOWN * whole else None
            self._in_rows[key] = found
        return self._in_rows[key]

    def are_independent(self, phases: Sequence[Phase], count: int) -> bool:
        """Whether each of `count` rows needs nothing that another row writes."""
        users = Counter(array for phase in phases for array in phase.arrays)
        shared = {array for phase in phases for array in phase.writes if users[array] > 1}
        for phase in reversed(phases):
            found = self.in_rows(phase, count)
            if not found or not all(
                stays_in_row(x.position, x.array.size, count)
                for x in found.loads + found.places
                if x.array in shared
            ):
                return False
        return True

    def try_to_add(self, phase: Phase) -> bool:
        if count := self.rows_with(phase):
            self.phases, self.rows = [*self.phases, phase], count
        return count > 0

    def rows_with(self, phase: Phase) -> int:
        """The rows that the group would have with one more phase, or 0 if it cannot take that."""
        phases, threads = [*self.phases, phase], self.options.threads
        largest = max(member.points for member in phases)
        large = {array for array in phase.reads if _LARGE_RATIO * array.size >= largest}
        is_related = any(phase.conflicts(member) or large & member.reads for member in self.phases)
        if not is_related or len(phases) > _LARGEST_GROUP:
            return 0
        counts = {self.rows}
        for member in (phase, phases[0]):
            counts.update(itertools.accumulate(map(index.extent, member.parallel), operator.mul))
        if isinstance(phase, LoopPhase) and phase.inner and not self.rows:
            counts.update(_finer_counts(phases[0], self.options.target.l2_bytes))
        for count in sorted(counts - {0}, reverse=True):
            is_even = shares_evenly(count, threads)
            if self.rows % count == 0 and is_even and self.are_independent(phases, count):
                return count
        return 0

    def in_the_way(self, following: Sequence[Phase]) -> Sequence[Phase]:
        """The phases that could run first, so that a product after them could join the group.

        The values of attention are often computed between its softmax and its second product.
        """
        if not self.rows:
            return ()
        written = {array for member in self.phases for array in member.writes}
        large = {array for array in written if array.nbytes > self.options.target.l2_bytes}
        products = (x for x in following if isinstance(x, ContractionPhase) and large & x.reads)
        if not any(map(self.rows_with, products)):
            return ()
        drafts = (self, *self.earlier)
        return list(
            itertools.takewhile(lambda x: not any(y.conflicts(x) for y in drafts), following)
        )

    def groups(self, users: Counter[Array]) -> Iterator[Group]:
        """The group, after the earlier drafts that are not worth repeating in each task."""
        preludes: list[Phase] = []
        separate: list[_Draft] = []
        for draft in reversed(self.earlier):
            written = {array for phase in draft.phases for array in phase.writes}
            is_private = written.issubset(_private(draft.phases + preludes + self.phases, users))
            is_stable = not any(x.arrays & y.writes for x in draft.phases for y in self.phases)
            is_free = not any(draft.conflicts(x) for other in separate for x in other.phases)
            if is_private and is_stable and is_free and self.repeats_cheaply(draft.phases):
                preludes[:0] = draft.phases
            else:
                separate.insert(0, draft)
        for draft in separate:
            yield from draft.groups(users)
        private = _private(preludes + self.phases, users)
        yield Group(tuple(self.phases), self.rows, tuple(preludes), private)

    def conflicts(self, phase: Phase) -> bool:
        return any(map(phase.conflicts, self.phases))

    def repeats_cheaply(self, phases: Sequence[Phase]) -> bool:
        cycles, extra = (
            sum(cycles_of(s, self.options.target) for s in x) for x in (self.phases, phases)
        )
        threads = threads_for(cycles, self.options)
        repeats = tasks_for(threads, self.options.target) if threads > 1 else 0
        size = sum(array.nbytes for phase in phases for array in phase.writes)
        is_small = size <= self.options.target.l1_bytes // 2
        return is_small and repeats * extra <= _ACCEPTED_LOSS * cycles


def _private(phases: Sequence[Phase], users: Counter[Array]) -> tuple[Array, ...]:
    inside = Counter(array for phase in phases for array in phase.arrays)
    written = dict.fromkeys(place.array for phase in phases for place in phase.places)
    return tuple(array for array in written if inside[array] == users[array] > 1)


def _is_minor(phase: Phase, beside: Phase) -> bool:
    return _MINOR_RATIO * phase.points <= beside.points and isinstance(phase, LoopPhase)


def group_phases(
    phases: Sequence[Phase], users: Counter[Array], options: Options
) -> Iterator[Group]:
    """`users` counts the phases that use each temporary which nothing else can see."""
    draft, resumed = _Draft(options, [phases[0]]), 1
    for number, phase in enumerate(phases):
        if number < resumed or draft.try_to_add(phase):
            continue
        if moved := draft.in_the_way(phases[number : number + _MOST_MOVED]):
            yield from group_phases(moved, users, options)
            resumed = number + len(moved)
            continue
        has_room = len(draft.earlier) < _MOST_PRELUDES
        if has_room and _is_minor(phase, draft.phases[0]) and not draft.conflicts(phase):
            draft.earlier.append(_Draft(options, [phase]))
        elif has_room and all(_is_minor(member, phase) for member in draft.phases):
            earlier, draft.earlier = [*draft.earlier, draft], []
            draft = _Draft(options, [phase], earlier=earlier)
        else:
            yield from draft.groups(users)
            draft = _Draft(options, [phase])
    yield from draft.groups(users)
