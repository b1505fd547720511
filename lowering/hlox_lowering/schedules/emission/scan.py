"""Writes a running reduction.

A long one that rounds goes block by block. Each block starts from the identity, and its running
totals are joined to the total of all before it, which a cascade keeps accurate at any length.

Threads share a row in pieces, each of which is what some level of the cascade totals. They do the
same operations as one thread does, so the bits are the same.
"""

from collections.abc import Callable
from functools import partial

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, apply, compare, constant, select
from hlox_lowering.schedules.emission.loops import legalized
from hlox_lowering.schedules.emission.team import Team, number_of
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.lanes import shuffle, splat, width_of
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import ScanPhase
from hlox_lowering.schedules.form.plans import ScanPlan
from hlox_lowering.schedules.form.teams import SharedScanPlan
from hlox_lowering.schedules.planning.scans import CASCADE_RADIX, plan_scan

#: Writes the steps from a start, given the total of all before them, and gives their own total.
Stretch = Callable[[Expr, int, State], State]


def write_scan(out: VectorWriter, phase: ScanPhase) -> None:
    phase = phase if out.is_plain else normalized(phase)
    plan = plan_scan(phase, out.options)
    phase = legalized(phase, out.target)
    loops = [loop for loop in phase.parallel if loop is not plan.var]
    out.nest(loops, lambda at, _: _side_by_side(out, phase, plan, at, _Rows.write), {})


def _side_by_side(
    out: VectorWriter,
    phase: ScanPhase,
    plan: ScanPlan,
    at: Bindings,
    write: "Callable[[_Rows], None]",
) -> None:
    """Covers the parallel loop that is the lanes, if one is."""
    if (var := plan.var) and var in phase.parallel:
        out.sweep(
            index.extent(var),
            plan.width,
            plan.unroll,
            lambda pieces, _: write(_Rows(out, phase, plan, [{**at, var: x} for x in pieces])),
        )
    else:
        write(_Rows(out, phase, plan, [at]))


def write_shared_scan(team: Team, shared: SharedScanPlan) -> None:
    """Scans each block by itself, totals the pieces in order, and joins what is before a block."""
    out, plan, depth = team.out, shared.scan, shared.depth
    phase = legalized(shared.phase, out.target)
    loops = [loop for loop in phase.parallel if loop is not plan.var]
    piece = index.variable("piece", shared.units // index.volume(loops))
    cells = [*loops, piece, *(x for x in phase.parallel if x is plan.var)]
    #: Each piece's total, and later that of all before it.
    totals = [team.shared(x.type, index.volume(cells)) for x in phase.places]

    def kept(rows: _Rows, more: Bindings) -> list[Load]:
        return [x.at(number_of({**at, **more}, cells)) for at in rows.points for x in totals]

    def scan_blocks(rows: _Rows) -> None:
        def block(start: Expr, length: int, _: State) -> State:
            return rows.scan(start, length, rows.identities, lambda x: x)

        total = rows.in_piece(rows.points[0][piece], depth, depth, rows.identities, block)
        rows.store(kept(rows, {}), total)

    def total_pieces(rows: _Rows) -> None:
        def exchange(number: Expr, cascade: State) -> State:
            total = rows.fetch(places := kept(rows, {piece: number}))
            rows.store(places, rows.before(cascade))
            return rows.pushed(cascade, total, number)

        empty = rows.identities * (plan.levels - depth - 1) + rows.inits
        out.repeat(index.extent(piece), exchange, empty)

    def join_blocks(rows: _Rows) -> None:
        before = rows.fetch(kept(rows, {}))
        rows.in_piece(rows.points[0][piece], depth, depth + 1, before, rows.join_block)

    each = partial(_side_by_side, out, phase, plan)
    team.each("blocks", [*loops, piece], partial(each, write=scan_blocks))
    out.nest(loops, lambda at, _: each(at, total_pieces), {})
    team.each("joins", [*loops, piece], partial(each, write=join_blocks))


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

        def block(start: Expr, length: int, before: State) -> State:
            before = [out.pin(x) for x in before]
            return self.scan(start, length, self.identities, lambda x: self.join(before, x))

        self.in_piece(index.as_index(0), None, self.plan.levels, self.inits, block)

    def in_piece(
        self, piece: Expr, depth: int | None, levels: int, top: State, block: Stretch
    ) -> State:
        """Takes the blocks that `depth` levels total, or all, through a cascade. Gives its top."""
        out, size = self.out, self.plan.block * self.width
        count, rest = divmod(index.extent(self.step), size)
        span = count + 1 if depth is None else CASCADE_RADIX**depth
        first = index.scale(piece, span)

        def whole(number: Expr, cascade: State) -> State:
            total = block(index.scale(number, size), size, self.before(cascade))
            return self.pushed(cascade, total, number)

        stop = index.clamp(index.add(first, span), count)
        empty = [*self.identities * (levels - 1), *top]
        cascade = out.repeat(count, whole, empty, start=first, stop=stop)
        if rest:
            with out.when(compare("eq", index.as_integer(piece), count // span)):
                block(index.as_index(count * size), rest, self.before(cascade))
        return cascade[-len(top) :]

    def before(self, cascade: State) -> State:
        count = len(self.inits)
        before = cascade[-count:]
        for at in reversed(range(0, len(cascade) - count, count)):
            before = self.join(before, cascade[at : at + count])
        return before

    def pushed(self, cascade: State, total: State, number: Expr) -> State:
        """Adds a block to the lowest level. A level that is full empties into the next."""
        count, done, levels = len(total), index.as_integer(number) + 1, []
        is_reached = constant(1, "i1")
        for level, at in enumerate(range(0, len(cascade), count), 1):
            old = cascade[at : at + count]
            total = [select(is_reached, *x) for x in zip(self.join(old, total), old, strict=True)]
            if at + count < len(cascade):
                is_reached = compare("eq", apply("arith.remui", done, CASCADE_RADIX**level), 0)
                levels += [select(is_reached, *x) for x in zip(self.identities, total, strict=True)]
        return [*levels, *total]

    def places(self, step: Expr) -> list[Load]:
        points = ({**point, self.step: step} for point in self.points)
        return [x for point in points for x in index.substitute(self.part.places, point)]

    def fetch(self, places: list[Load]) -> list[Expr]:
        """One element of each row, as a state."""
        return self.widened([self.out.fetch(place) for place in places])

    def store(self, places: list[Load], state: State) -> None:
        for place, x in zip(places, state, strict=True):
            self.out.store(place, shuffle(x, x, [0]) if self.width > 1 else x)

    def join_block(self, start: Expr, length: int, before: State) -> State:
        """Finishes a block that holds its own running totals."""
        out, total = self.out, self.fetch(self.places(index.add(start, length - 1)))
        before = [out.pin(x) for x in before]

        def finish(pieces: list[Expr], _: State) -> None:
            places = self.places(index.add(start, *pieces))
            results = [out.pin(x) for x in self.join(before, list(map(out.fetch, places)))]
            for place, result in zip(places, results, strict=True):
                out.store(place, result)

        out.sweep(length, self.width, 1, finish, narrows=False)
        return total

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
            for place, result in zip(self.places(index.add(start, *pieces)), results, strict=True):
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
