"""Shares a scatter between threads. Each element still takes its updates in order, if that shows.

| Indices | Way |
| --- | --- |
| Any, if the order cannot show and the target is small | Each piece of them has its own copy |
| Sorted, or nearly | Each piece owns the offsets up to its greatest, or if short an even range |
| Others, on many threads | Each piece sorts its updates into buckets, which have owners |
| Others, on a few | If windows are wide, each thread owns an even range. Otherwise one does all |
"""

from collections.abc import Callable, Sequence

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, apply, compare, constant, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.scatter import ScatterWriter, batch_of, offset_of
from hlox_lowering.schedules.emission.team import Team
from hlox_lowering.schedules.emission.vector_writer import Bindings, State
from hlox_lowering.schedules.form.phases import LoopPhase, Part, map_phase, real_loops
from hlox_lowering.schedules.form.reducers import analyse_reducer, reducer_of
from hlox_lowering.schedules.form.teams import ScatterPlan
from hlox_lowering.schedules.planning.scatters import BATCH

#: If so many evenly spaced offsets ascend, the indices are taken to be sorted. Only speed follows.
_SAMPLES = 16
#: Copies start a multiple of so many elements apart, so that they share no cache line.
_APART = 128


def write_shared_scatter(team: Team, plan: ScatterPlan) -> None:
    scatter = _SharedScatter(team, plan)
    if plan.has_copies:
        scatter.on_copies()
        return
    is_sorted = scatter.looks_sorted()
    with team.out.when(is_sorted if plan.buckets else constant(1, "i1")):
        scatter.by_ranges(is_sorted)
    if plan.buckets:
        with team.out.when(~is_sorted):
            scatter.by_buckets()


class _SharedScatter:
    def __init__(self, team: Team, plan: ScatterPlan) -> None:
        self.team, self.out, self.plan, self.phase = team, team.out, plan, plan.phase
        self.offset, self.size = offset_of(plan.phase), plan.phase.places[0].array.size
        self.piece, self.batches = (
            index.variable("piece", plan.units),
            -(-plan.phase.count // BATCH),
        )

    def first_batch(self, piece: Expr) -> Expr:
        return index.div(index.scale(piece, self.batches), self.plan.units)

    def over_batches(
        self, piece: Expr, body: Callable[[Expr, State], State | None], state: State = ()
    ) -> State:
        start, stop = self.first_batch(piece), self.first_batch(index.add(piece, 1))
        return self.out.repeat(self.batches, body, state, start=start, stop=stop)

    def on_copies(self) -> None:
        team, out, phase, size = self.team, self.out, self.phase, self.size
        stride, identities = (
            size + -size % _APART,
            analyse_reducer(phase.combiner, (), ()).identities,
        )
        copies = [team.shared(x.type, self.plan.units * stride) for x in phase.places]

        def in_copy(piece: Expr, position: Expr) -> tuple[Load, ...]:
            return tuple(x.at(index.scale(piece, stride, position)) for x in copies)

        def scatter(at: Bindings) -> None:
            each, piece = index.variable("element", stride), at[self.piece]
            write_loops(out, LoopPhase((each,), (), (Part(identities, in_copy(piece, each)),)))
            writer = ScatterWriter(out, phase)
            writer.targets = in_copy(piece, phase.places[0].position)
            self.over_batches(piece, lambda number, _: writer.batch(number, self.offset))

        def gather(start: Expr, count: int) -> None:
            each = index.variable("element", count)
            places = tuple(x.array.at(index.add(start, each)) for x in phase.places)

            def add(piece: Expr, _: State) -> None:
                values = phase.combiner(*places, *in_copy(piece, index.add(start, each)))
                write_loops(out, LoopPhase(real_loops([each]), (), (Part(tuple(values), places),)))

            out.repeat(self.plan.units, add)

        team.each("copies", [self.piece], scatter)
        share = -(-size // (team.threads * _APART)) * _APART
        part = index.variable("part", -(-size // share))
        team.each(
            "total", [part], lambda at: team.on_piece(at.get(part, part), share, size, gather)
        )

    def looks_sorted(self) -> Expr:
        out, phase = self.out, self.phase

        def ascend(sample: Expr, state: State) -> State:
            at = dict.fromkeys(phase.counter, index.scale(sample, phase.count // _SAMPLES))
            found = out.fetch(legalize(index.substitute([self.offset], at), out.target)[0])
            goes_on = compare("slt", found, 0) | compare("sge", found, state[0])
            return [apply("arith.maxsi", found, state[0]), state[1] & goes_on]

        return out.repeat(_SAMPLES, ascend, [constant(0, self.offset.type), constant(1, "i1")])[1]

    def by_ranges(self, is_sorted: Expr) -> None:
        """An owner skips the pieces, and then the batches, that have no offset in its range."""
        team, out, pieces, type = self.team, self.out, self.plan.units, self.offset.type
        # A skipped update's -1 counts for neither: the least is unsigned, and the greatest signed.
        extremes = reducer_of(type, "arith.minui", "arith.maxsi")
        of_batches, of_pieces = (
            [team.shared(type, count) for _ in range(2)] for count in (self.batches, pieces)
        )
        ends = team.shared(type, pieces + 1)

        def survey(at: Bindings) -> None:
            def batch(number: Expr, state: State) -> State:
                each = index.variable("update", BATCH)
                offsets = batch_of(self.phase, self.offset, number, each)[1]
                places = tuple(x.at(number) for x in of_batches)
                write_loops(out, LoopPhase((), (each,), (Part((offsets,) * 2, places, extremes),)))
                return extremes.function(*state, *map(out.fetch, places))

            found = self.over_batches(at[self.piece], batch, [constant(-1, type)] * 2)
            for array, value in zip(of_pieces, found, strict=True):
                out.store(array.at(at[self.piece]), value)

        def even_end(piece: Expr, readers: int) -> Expr:
            shares = index.div(index.scale(piece, readers), pieces)
            even = (index.as_integer(shares, type) + 1) * (self.size // readers)
            return select(compare("eq", index.as_integer(shares), readers - 1), self.size, even)

        def divide(piece: Expr, state: State) -> State:
            if self.plan.surveys:
                greatest = apply("arith.maxsi", state[0], out.fetch(of_pieces[1].at(piece)) + 1)
            else:
                greatest = even_end(piece, pieces)
            even = even_end(piece, self.plan.readers)
            out.store(ends.at(index.add(piece, 1)), end := select(is_sorted, greatest, even))
            return [end]

        def own(at: Bindings, is_surveyed: Expr) -> None:
            low, high = (out.fetch(ends.at(index.add(at[self.piece], n))) for n in (0, 1))
            writer = ScatterWriter(out, self.phase)
            offset = select(compare("ult", self.offset - low, high - low), self.offset, -1)

            def meets(least: Expr, greatest: Expr) -> Expr:
                overlaps = compare("ult", least, high) & compare("sge", greatest, low)
                return compare("eq", is_surveyed, 0) | overlaps

            def batch(number: Expr, _: State) -> None:
                with out.when(meets(*(x.at(number) for x in of_batches))):
                    writer.batch(number, offset)

            def piece(number: Expr, _: State) -> None:
                with out.when(meets(*(x.at(number) for x in of_pieces))):
                    self.over_batches(number, batch)

            with out.when(compare("slt", low, high)):
                out.repeat(pieces, piece)

        if self.plan.surveys:
            with out.when(is_sorted):
                team.each("survey", [self.piece], survey)
        out.store(ends.at(0), constant(0, type))
        out.repeat(pieces, divide, [constant(0, type)])
        team.each(
            "ranges",
            [self.piece],
            own,
            resize(is_sorted, "i64", signed=False) * int(self.plan.surveys),
        )

    def by_buckets(self) -> None:
        """A list has each update's offset, and then its values, or its number if it is a window."""
        team, out, phase, buckets = self.team, self.out, self.phase, self.plan.buckets
        updates = phase.parts[0].values[len(phase.steps) :]
        carried = [index.as_integer(phase.counter[0], "i32")] if phase.window else updates
        lists = [team.shared(x.type, self.batches * BATCH) for x in (self.offset, *carried)]
        # Skipped updates have the last bucket. Each count ends as the end of its list.
        stride = buckets + 2 + -(buckets + 2) % (_APART // 4)
        counts = team.shared("i32", self.plan.units * stride)

        def count(piece: Expr, bucket: index.Index) -> Load:
            return counts.at(index.scale(piece, stride, index.add(bucket, 1)))

        def sort(at: Bindings) -> None:
            piece, each = at[self.piece], index.variable("update", BATCH)
            tables = [out.stack_array(x.type, BATCH) for x in (self.offset, self.offset, *carried)]

            def over_updates(columns: int, use: Callable[[Expr, list[Expr]], None]) -> None:
                def several(numbers: list[Expr], _: State) -> None:
                    rows = [[out.fetch(x.at(n)) for x in tables[:columns]] for n in numbers]
                    slots = []
                    for bucket, *_rest in rows:
                        place = count(piece, out.as_position(bucket, buckets + 1))
                        slots.append(out.fetch(place))
                        out.store(place, slots[-1] + 1)
                    for slot, row in zip(slots, rows, strict=True):
                        use(slot, row[1:])

                def batch(number: Expr, _: State) -> None:
                    first, offset = batch_of(phase, self.offset, number, each)
                    bucket = apply("arith.remui", offset >> self.plan.granule_bits, buckets)
                    bucket = select(compare("slt", offset, 0), buckets, bucket)
                    rest = index.substitute(carried, {phase.counter[0]: index.add(first, each)})
                    places = tuple(x.at(each) for x in tables[:columns])
                    part = Part((bucket, offset, *rest)[:columns], places)
                    write_loops(out, LoopPhase((each,), (), (part,)))
                    out.sweep(BATCH, 1, cost_model(out.target).batched_stores, several)

                self.over_batches(piece, batch)

            def accumulate(bucket: Expr, total: State) -> State:
                own = out.fetch(count(piece, bucket))
                out.store(count(piece, bucket), total[0])
                return [total[0] + own]

            def move(slot: Expr, row: list[Expr]) -> None:
                position = out.as_position(slot, lists[0].size)
                for array, value in zip(lists, row, strict=True):
                    out.store(array.at(position), value)

            bucket = index.variable("bucket", buckets + 1)
            write_loops(out, map_phase([bucket], count(piece, bucket), constant(0, "i32")))
            over_updates(1, lambda *_: None)
            start = index.as_integer(self.first_batch(piece), "i32") * BATCH
            out.store(count(piece, -1), start)
            out.repeat(buckets + 1, accumulate, [start])
            over_updates(len(tables), move)

        def over_list(bucket: Expr, use: Callable[..., State | None], state: State = ()) -> State:
            def entry(number: Expr, state: State) -> State | None:
                offset, *rest = (out.fetch(x.at(number)) for x in lists)
                return use(offset, rest, state)

            def piece(number: Expr, state: State) -> State:
                ends = (count(number, index.add(bucket, n)) for n in (-1, 0))
                start, stop = (out.as_position(x, lists[0].size + 1) for x in ends)
                return out.repeat(lists[0].size, entry, state, start=start, stop=stop)

            return out.repeat(self.plan.units, piece, state)

        def apply_windows(bucket: Expr) -> None:
            writer = ScatterWriter(out, phase)

            def use(offset: Expr, rest: Sequence[Expr], _: State) -> None:
                if phase.window:
                    rest = index.substitute(
                        updates, writer.at(out.as_position(rest[0], phase.count))
                    )
                writer.combine(offset, rest)

            over_list(bucket, use)

        def total_element(bucket: Expr) -> None:
            """In a register, since its neighbours in the cache line have other owners."""
            places = [x.array.at(bucket) for x in phase.places]
            totals = over_list(
                bucket,
                lambda _, rest, state: legalize(phase.combiner(*state, *rest), out.target),
                list(map(out.fetch, places)),
            )
            for place, total in zip(places, totals, strict=True):
                out.store(place, total)

        bucket = index.variable("bucket", buckets)
        own = apply_windows if self.plan.granule_bits else total_element
        team.each("sort", [self.piece], sort)
        team.each("buckets", [bucket], lambda at: own(at[bucket]))
