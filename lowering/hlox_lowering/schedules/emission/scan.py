"""Writes a running reduction.

A long one that rounds goes block by block. Each block starts from the identity, and its running
totals are joined to the total of all before it, which a cascade keeps accurate at any length.
"""

from collections.abc import Callable

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, apply, compare, select
from hlox_lowering.schedules.emission.loops import legalized
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.lanes import shuffle, splat, width_of
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import ScanPhase
from hlox_lowering.schedules.form.plans import ScanPlan
from hlox_lowering.schedules.planning.scans import CASCADE_RADIX, plan_scan


def write_scan(out: VectorWriter, phase: ScanPhase) -> None:
    phase = phase if out.is_plain else normalized(phase)
    plan = plan_scan(phase, out.options)
    phase = legalized(phase, out.target)
    beside = plan.var if plan.var in phase.parallel else None

    def row(at: Bindings, _: State) -> None:
        def side_by_side(pieces: list[Expr], _: State) -> None:
            _Rows(out, phase, plan, [{**at, beside: x} for x in pieces if beside]).write()

        if beside:
            out.sweep(index.extent(beside), plan.width, plan.unroll, side_by_side)
        else:
            _Rows(out, phase, plan, [at]).write()

    out.nest([loop for loop in phase.parallel if loop is not beside], row, {})


class _Rows:
    """Scans the rows at some points of the parallel loops. A state has their totals in turn."""

    def __init__(
        self, out: VectorWriter, phase: ScanPhase, plan: ScanPlan, points: list[Bindings]
    ) -> None:
        self.out, self.plan, self.points = out, plan, points
        (self.part,), (self.step,), (self.reducer,) = phase.parts, phase.inner, phase.reducers
        #: The elements of a row that one step takes.
        self.width = plan.width if plan.var is self.step else 1
        widths = [max(self.width, *map(width_of, point.values()), 1) for point in points]
        identities = self.reducer.identities or self.part.inits
        self.inits = [splat(x, width) for width in widths for x in self.part.inits]
        self.identities = [splat(x, width) for width in widths for x in identities]

    def write(self) -> None:
        out, length = self.out, index.extent(self.step)
        if not self.plan.levels:
            self.scan(index.as_index(0), length, self.inits, lambda totals: totals)
            return
        size, count = self.plan.block * self.width, len(self.inits)

        def block(start: Expr, length: int, cascade: State) -> State:
            before = cascade[-count:]
            for at in reversed(range(0, len(cascade) - count, count)):
                before = self.join(before, cascade[at : at + count])
            before = [out.pin(x) for x in before]
            return self.scan(start, length, self.identities, lambda x: self.join(before, x))

        def whole(number: Expr, cascade: State) -> State:
            return self.pushed(cascade, block(index.scale(number, size), size, cascade), number)

        empty = self.identities * (self.plan.levels - 1) + self.inits
        cascade = out.repeat(length // size, whole, empty)
        if rest := length % size:
            block(index.as_index(length - rest), rest, cascade)

    def pushed(self, cascade: State, total: State, number: Expr) -> State:
        """Adds a block to the lowest level. A level that is full empties into the next."""
        count, done, levels = len(total), index.as_integer(number) + 1, []
        for level in range(1, self.plan.levels):
            is_full = compare("eq", apply("arith.remui", done, CASCADE_RADIX**level), 0)
            own = self.join(cascade[(level - 1) * count : level * count], total)
            pairs = list(zip(own, self.identities, strict=True))
            levels += [select(is_full, identity, x) for x, identity in pairs]
            total = [select(is_full, x, identity) for x, identity in pairs]
        return [*levels, *self.join(cascade[-count:], total)]

    def join(self, earlier: State, later: State) -> list[Expr]:
        count = len(self.part.values)
        rows = (slice(at, at + count) for at in range(0, len(earlier), count))
        return [x for row in rows for x in self.reducer.function(*earlier[row], *later[row])]

    def scan(
        self, start: Expr, length: int, carry: State, finish: Callable[[State], State]
    ) -> State:
        """Stores `finish` of the running totals of a stretch, and gives the last of those."""
        out, part, width = self.out, self.part, self.width

        def advance(pieces: list[Expr], carry: State) -> State:
            points = [{**point, self.step: index.add(start, *pieces)} for point in self.points]
            found = [x for point in points for x in index.substitute(part.values, point)]
            values = [splat(x, width_of(old)) for x, old in zip(found, carry, strict=True)]
            for shift in (1 << level for level in range(width.bit_length() - 1)):
                picks = range(width - shift, 2 * width - shift)
                pairs = zip(self.identities, values, strict=True)
                values = self.widened(self.join([shuffle(*x, picks) for x in pairs], values))
            totals = self.widened(self.join(carry, values))
            results = [out.pin(x) for x in finish(totals)]
            places = [x for point in points for x in index.substitute(part.places, point)]
            for place, result in zip(places, results, strict=True):
                out.store(place, result)
            if width == 1:
                return totals
            # Not the last lane of the totals, since that shuffle would lengthen the chain.
            return self.widened(
                self.join(carry, [shuffle(x, x, [width - 1] * width) for x in values])
            )

        return out.sweep(length, width, 1, advance, carry, narrows=False)

    def widened(self, values: State) -> list[Expr]:
        """A result that ignores its arguments must still be as wide as they are."""
        return [splat(x, width_of(like)) for x, like in zip(values, self.inits, strict=True)]
