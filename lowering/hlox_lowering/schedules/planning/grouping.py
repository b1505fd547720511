"""Finds series of stages that can run a few rows at a time, so that what they pass on stays cached.

This is how softmax or layer normalization visits memory once, and attention works head by head.
"""

import itertools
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
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.schedules.form.stage import ContractionStage, LoopStage, Stage
from hlox_lowering.schedules.planning.estimates import cycles_of
from hlox_lowering.schedules.planning.threads import shares_evenly, tasks_for, threads_for

#: Each new stage is tested against all of its group, so these keep planning linear.
_LARGEST_GROUP, _MOST_PRELUDES = 12, 6
#: An input is worth sharing if a stage has at most so many points for each of its elements.
_LARGE_RATIO = 4
#: A stage is minor beside one that has so many times its points.
_MINOR_RATIO = 8
#: The share of a kernel's time that it may lose by working in rows, or by repeating its preludes.
_ACCEPTED_LOSS = 0.06
#: How much slower one stage may run for having its elements as the rows.
_ACCEPTED_SLOWDOWN = 1.5


def row_variable(count: int) -> Expr:
    return index.variable("row", count)


def by_rows(stage: Stage, count: int) -> Stage | None:
    """The stage with its outer parallel loops as one, of `count` rows."""
    outer, row = 1, row_variable(count)
    for depth, var in enumerate(stage.parallel, 1):
        size = index.extent(var)
        if outer * size < count:
            outer *= size
            continue
        if count % outer or size % (count // outer):
            return None
        if outer * size > count:
            stage = split(stage, var, outer * size // count)
        loops = stage.parallel[:depth]
        bindings = dict(zip(loops, index.digits_for(row, loops), strict=True))
        return stage.with_loops(bindings, (row, *stage.parallel[depth:]))
    return None


@memoized
def _stays_in_row(position: Expr, size: int, count: int) -> bool:
    length, remainder = divmod(size, count)
    low, high = index.bounds(index.scale(row_variable(count), -length, position))
    return not remainder and low >= 0 and high < length


@dataclass
class _Draft:
    options: Options
    stages: list[Stage]
    rows: int = 0
    #: Minor groups that have to run before the others.
    earlier: "list[_Draft]" = field(default_factory=list)
    _in_rows: dict[tuple[int, int], Stage | None] = field(default_factory=dict)

    def in_rows(self, stage: Stage, count: int) -> Stage | None:
        key = id(stage), count
        if key not in self._in_rows:
            found = by_rows(stage, count)
            if found and isinstance(stage, ContractionStage):
                one = found.with_loops({row_variable(count): index.as_index(0)}, found.parallel[1:])
                limit = (1 + _ACCEPTED_LOSS) * cycles_of(stage, self.options.target)
                # Each row would bring in all the weights again.
                shared = sum(
                    x.array.nbytes for x in found.loads if row_variable(count) not in x.vars
                )
                is_kept = count == 1 or 2 * shared <= self.options.target.l2_bytes
                is_quick = count * cycles_of(one, self.options.target) <= limit
                found = found if is_kept and is_quick else None
            elif found and count == stage.points and len(normalized(stage).parallel) > 1:
                # The rows would be the lanes too, and each lane would divide to find its place.
                own, whole = (cycles_of(x, self.options.target) for x in (found, stage))
                found = found if own <= _ACCEPTED_SLOWDOWN * whole else None
            self._in_rows[key] = found
        return self._in_rows[key]

    def are_independent(self, stages: Sequence[Stage], count: int) -> bool:
        """Whether each of `count` rows needs nothing that another row writes."""
        users = Counter(array for stage in stages for array in stage.arrays)
        shared = {array for stage in stages for array in stage.writes if users[array] > 1}
        for stage in reversed(stages):
            found = self.in_rows(stage, count)
            if not found or not all(
                _stays_in_row(x.position, x.array.size, count)
                for x in found.loads + found.places
                if x.array in shared
            ):
                return False
        return True

    def try_to_add(self, stage: Stage) -> bool:
        stages, threads = [*self.stages, stage], self.options.threads
        largest = max(member.points for member in stages)
        large = {array for array in stage.reads if _LARGE_RATIO * array.size >= largest}
        is_related = any(stage.conflicts(member) or large & member.reads for member in self.stages)
        if not is_related or len(stages) > _LARGEST_GROUP:
            return False
        counts = {self.rows}
        for member in (stage, stages[0]):
            counts.update(itertools.accumulate(map(index.extent, member.parallel), operator.mul))
        for count in sorted(counts - {0}, reverse=True):
            is_even = shares_evenly(count, threads)
            if self.rows % count == 0 and is_even and self.are_independent(stages, count):
                self.stages, self.rows = stages, count
                return True
        return False

    def groups(self, users: Counter[Array]) -> Iterator[Group]:
        """The group, after the earlier drafts that are not worth repeating in each task."""
        preludes: list[Stage] = []
        separate: list[_Draft] = []
        for draft in reversed(self.earlier):
            written = {array for stage in draft.stages for array in stage.writes}
            is_private = written.issubset(_private(draft.stages + preludes + self.stages, users))
            is_stable = not any(x.arrays & y.writes for x in draft.stages for y in self.stages)
            is_free = not any(draft.conflicts(x) for other in separate for x in other.stages)
            if is_private and is_stable and is_free and self.repeats_cheaply(draft.stages):
                preludes[:0] = draft.stages
            else:
                separate.insert(0, draft)
        for draft in separate:
            yield from draft.groups(users)
        private = _private(preludes + self.stages, users)
        yield Group(tuple(self.stages), self.rows, tuple(preludes), private)

    def conflicts(self, stage: Stage) -> bool:
        return any(map(stage.conflicts, self.stages))

    def repeats_cheaply(self, stages: Sequence[Stage]) -> bool:
        cycles, extra = (
            sum(cycles_of(s, self.options.target) for s in x) for x in (self.stages, stages)
        )
        threads = threads_for(cycles, self.options)
        repeats = tasks_for(threads, self.options.target) if threads > 1 else 0
        size = sum(array.nbytes for stage in stages for array in stage.writes)
        is_small = size <= self.options.target.l1_bytes // 2
        return is_small and repeats * extra <= _ACCEPTED_LOSS * cycles


def _private(stages: Sequence[Stage], users: Counter[Array]) -> tuple[Array, ...]:
    inside = Counter(array for stage in stages for array in stage.arrays)
    written = dict.fromkeys(place.array for stage in stages for place in stage.places)
    return tuple(array for array in written if inside[array] == users[array] > 1)


def _is_minor(stage: Stage, beside: Stage) -> bool:
    return _MINOR_RATIO * stage.points <= beside.points and isinstance(stage, LoopStage)


def group_stages(
    stages: Sequence[Stage], users: Counter[Array], options: Options
) -> Iterator[Group]:
    """`users` counts the stages that use each temporary which nothing else can see."""
    draft = _Draft(options, [stages[0]])
    for stage in stages[1:]:
        if draft.try_to_add(stage):
            continue
        has_room = len(draft.earlier) < _MOST_PRELUDES
        if has_room and _is_minor(stage, draft.stages[0]) and not draft.conflicts(stage):
            draft.earlier.append(_Draft(options, [stage]))
        elif has_room and all(_is_minor(member, stage) for member in draft.stages):
            earlier, draft.earlier = [*draft.earlier, draft], []
            draft = _Draft(options, [stage], earlier=earlier)
        else:
            yield from draft.groups(users)
            draft = _Draft(options, [stage])
    yield from draft.groups(users)
