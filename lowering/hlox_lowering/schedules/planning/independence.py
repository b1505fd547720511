"""Proves that no trip of a planned loop touches what another writes.

The proof is on the loads and stores themselves, so it holds whatever copies earlier passes made.
"""

from collections import defaultdict
from collections.abc import Iterator

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.congruence import LARGEST_EXACT, Linear, as_linear, combined
from hlox_lowering.scalar.expr import Expr, post_order
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    InnerProductPhase,
    LoopPhase,
    Phase,
)
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group
from hlox_lowering.structured.program import tested_by

#: The scalars that a trip has written so far, in terms of what scalars held when it began.
Scalars = dict[Array, Linear | None]
#: A position, with the values of its atoms where those are linear.
Access = tuple[Expr, dict[Expr, Linear]]

_NARROWEST_COLUMN_BYTES = 64


def phases_in(block: BlockPlan) -> Iterator[Phase]:
    for step in (step for inner in block.walk() for step in inner.steps):
        if isinstance(step, Group):
            yield from step.preludes + step.phases
        elif isinstance(step, Phase):
            yield step


def tested_in(block: BlockPlan) -> Iterator[Load]:
    """What the loops and branches inside the block decide on."""
    for step in (step for inner in block.walk() for step in inner.steps):
        if isinstance(step, ControlPlan):
            yield from tested_by(step.statement)


def independent_counters(body: BlockPlan) -> dict[Array, int] | None:
    """The step of each counter, if the trips pass nothing else on. The body may make no call."""
    trip = _Trip(body)
    counters = {}
    for array, value in trip.scalars.items():
        if array in trip.shared:
            if value is None or value.get(array.at(0)) != 1 or value.keys() != {array.at(0), None}:
                return None
            if array.type == "i64" and array in trip.widened:
                return None
            counters[array] = value[None]
    arrays = trip.shared - counters.keys()
    return counters if all(trip.is_divided(x, counters) for x in arrays) else None


class _Trip:
    def __init__(self, body: BlockPlan) -> None:
        own = {array for block in body.walk() for array in block.temporaries}
        self.shared = _written(body) - own
        self.scalars: Scalars = {}
        #: Those that came through 32 bits. Their sums say nothing of the bits above.
        self.widened: set[Array] = set()
        #: None is an access that may be anywhere.
        self._accesses = defaultdict[Array, list[Access | None]](list)
        self._follow(body)

    def _follow(self, block: BlockPlan) -> None:
        for step in block.steps:
            if isinstance(step, ControlPlan):
                written = {x for inner in step.blocks for x in _written(inner) if x.size == 1}
                before = self.scalars | dict.fromkeys(written)
                for inner in step.blocks:
                    self.scalars = dict(before)
                    self._follow(inner)
                self.scalars = before
                self._note(tested_by(step.statement))
            else:
                for phase in phases_in(BlockPlan([], [step])):
                    self._run(phase)

    def _run(self, phase: Phase) -> None:
        if isinstance(phase, LoopPhase | ContractionPhase | InnerProductPhase):
            self._note(phase.loads + phase.places)
        else:  # A routine's places do not tell all that it writes.
            for array in phase.arrays:
                self._accesses[array].append(None)
        stored = {
            place.array: value
            for part in phase.parts
            for place, value in zip(part.places, part.values, strict=False)
            if place.array.size == 1
        }
        self.scalars |= {x: self._linear(y) if phase.is_map else None for x, y in stored.items()}
        self.widened |= {x for x, y in stored.items() if any(map(self._is_narrow, post_order([y])))}

    def _is_narrow(self, expr: Expr) -> bool:
        return expr.type == "i32" or (isinstance(expr, Load) and expr.array in self.widened)

    def _note(self, accesses: list[Load]) -> None:
        for x in accesses:
            if x.array in self.shared:
                atoms = (atom for atom in index.terms(x.position)[0] if atom.op == "proven")
                values = {atom: value for atom in atoms if (value := self._linear(atom.args[0]))}
                self._accesses[x.array].append((x.position, values))

    def _linear(self, expr: Expr) -> Linear | None:
        multiples = []
        for atom, factor in as_linear(expr).items():
            value: Linear | None = {atom: 1}
            if isinstance(atom, Load) and atom.array.size == 1:
                value = self.scalars.get(atom.array, value)
            elif atom is not None:
                return None
            if value is None:
                return None
            multiples.append((value, factor))
        return combined(*multiples)

    def is_divided(self, array: Array, counters: dict[Array, int]) -> bool:
        """Whether the trips have their own rows, or their own columns of every row."""
        accesses = list(filter(None, self._accesses[array]))
        if len(accesses) < len(self._accesses[array]) or array.size > LARGEST_EXACT:
            return False
        lengths = {factor for at, _ in accesses for factor in index.terms(at)[0].values()}
        for length in (array.size, *sorted(x for x in lengths if x > 1)):
            columns = [(_in_row(at, length), values) for at, values in accesses]
            ends = [end for at, _ in columns for end in index.bounds(at)]
            if min(ends) >= 0 and max(ends) < length and (stride := _stride(columns, counters)):
                # Threads that wrote to the same cache lines all along would wait for each other.
                return length == array.size or stride * array.itemsize >= _NARROWEST_COLUMN_BYTES
        return False


def _in_row(position: Expr, length: int) -> Expr:
    """The position without its multiples of the length."""
    parts, offset = index.terms(position)
    return index.linear(((x, f) for x, f in parts.items() if f % length), offset % length)


def _stride(accesses: list[Access], counters: dict[Array, int]) -> int:
    """How far each trip moves a window that holds all the accesses. Zero if windows overlap."""
    # An atom that all the accesses have alike only shifts the windows, if it does not move.
    common = set.intersection(
        *({_term(at, atom, x) for atom, x in values.items()} for at, values in accesses)
    )
    steps: Linear = {counter.at(0): step for counter, step in counters.items()}
    origins, ends = set(), list[int]()
    for position, values in accesses:
        origin, rest = combined(), position
        for atom, factor in index.terms(position)[0].items():
            value = values.get(atom, {})
            if value.keys() & steps.keys() or _term(position, atom, value) in common:
                origin = combined((origin, 1), (value, factor))
                rest = index.scale(atom, -factor, rest)
        ends += index.bounds(index.add(rest, origin.pop(None, 0)))
        origins.add(frozenset(origin.items()))
    stride = abs(sum(origin.get(counter, 0) * step for counter, step in steps.items()))
    return stride if len(origins) == 1 and max(ends) - min(ends) < stride < LARGEST_EXACT else 0


def _term(position: Expr, atom: Expr, value: Linear) -> object:
    return index.terms(position)[0].get(atom), frozenset(value.items())


def _written(block: BlockPlan) -> set[Array]:
    return {array for phase in phases_in(block) for array in phase.writes}
