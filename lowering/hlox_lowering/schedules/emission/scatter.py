"""Writes a scatter. Updates apply in order, and each window is combined as vectors or skipped."""

from collections.abc import Sequence
from functools import reduce
from operator import or_

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, apply, cast, compare, constant, post_order, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.lanes import lanes
from hlox_lowering.schedules.form.phases import LoopPhase, Part, ScatterPhase, map_phase
from hlox_lowering.schedules.form.reducers import reducer_of
from hlox_lowering.schedules.planning.scatters import BATCH

#: The bits of one mask of updates.
_WORD = 64
#: A batch that skips more updates than this mispredicts too many tests of them.
_MOST_TESTED_SKIPS = 8
#: The updates for each element of the target from which a branch on records is well predicted.
_CROWDED = 32
#: The loads and ops in an update from which it pays to store it between two loops.
_WORTH_STAGING = 6
_RECORD_TESTS = {"arith.maximumf": "uge", "arith.minimumf": "ule"}


def write_scatter(out: VectorWriter, phase: ScatterPhase) -> None:
    writer = ScatterWriter(out, phase)
    out.repeat(-(-phase.count // BATCH), lambda number, _: writer.batch(number, writer.offset))


class ScatterWriter:
    def __init__(self, out: VectorWriter, phase: ScatterPhase) -> None:
        self.out, self.phase, self.part = out, phase, phase.parts[0]
        self.counter, self.window = phase.counter, phase.parallel + phase.window
        #: Where the window at offset zero is combined.
        self.targets, self.size = self.part.places, self.part.places[0].array.size
        self.updates, self.offset = self.part.values[len(phase.steps) :], offset_of(phase)
        self.length = min(phase.count, BATCH)
        self.table = out.stack_array(self.offset.type, self.length + 1)
        out.store(self.table.at(self.length), constant(-1, self.offset.type))
        self.is_long = self.length == BATCH and not out.is_plain
        #: Single updates that take some work are made as vectors too, a batch at a time.
        is_staged = self.is_long and not self.window and _work(self.updates) >= _WORTH_STAGING
        self.staged = [out.stack_array(x.type, BATCH) for x in self.updates if is_staged]

    def at(self, number: Expr) -> Bindings:
        return dict.fromkeys(self.counter, number)

    def batch(self, number: Expr, offset: Expr) -> None:
        """Applies a batch of updates, given the offset of each, or -1 to skip it."""
        each = index.variable("update", self.length)
        first, offsets = batch_of(self.phase, offset, number, each)
        write_loops(self.out, map_phase([each], self.table.at(each), offsets))
        self.apply_batch(first)

    def apply_batch(self, first: Expr) -> None:
        out, length = self.out, self.length
        skipped, repeats = constant(0, "i32"), constant(0, "i32")
        if self.is_long:
            skipped, repeats = self.census()
        with out.when(compare("slt", skipped, length)):
            if self.staged:
                each = index.variable("update", length)
                values = tuple(index.substitute(self.updates, self.at(index.add(first, each))))
                part = Part(values, tuple(table.at(each) for table in self.staged))
                write_loops(out, LoopPhase((each,), (), (part,)))
            if not self.is_long or self.window:
                self.apply_each(first, 0, length)
                return
            has_runs = compare("eq", skipped, 0) & compare("sge", repeats, length // 2)
            has_gaps = compare("sgt", skipped, _MOST_TESTED_SKIPS)
            with out.when(has_runs):
                self.apply_runs(first)
            with out.when(has_gaps):
                self.apply_marked(first)
            with out.when(~(has_runs | has_gaps)):
                self.apply_together(first)

    def census(self) -> tuple[Expr, Expr]:
        """How many of the batch's updates are skipped, and how many the next one repeats."""
        out, each = self.out, index.variable("update", self.length)
        tests = (
            compare("slt", self.table.at(each), 0),
            compare("eq", self.table.at(each), self.table.at(index.add(each, 1))),
        )
        values = (select(tests[0], constant(1 << 16, "i32"), cast("arith.extui", tests[1], "i32")),)
        place = out.stack_array("i32", 1).at(0)
        part = Part(values, (place,), reducer_of("i32", "arith.addi"), (constant(0, "i32"),))
        write_loops(out, LoopPhase((), (each,), (part,)))
        both = out.fetch(place)
        return both >> 16, both & 0xFFFF

    def places(self, offset: Expr) -> tuple[Load, ...]:
        base = self.out.as_position(offset, self.size)
        return tuple(x.array.at(index.add(x.position, base)) for x in self.targets)

    def updates_at(self, first: Expr, number: Expr) -> list[Expr]:
        if self.staged:
            return [table.at(number) for table in self.staged]
        return index.substitute(self.updates, self.at(index.add(first, number)))

    def apply_one(self, first: Expr, number: Expr, offset: Expr) -> None:
        self.combine(offset, self.updates_at(first, number))

    def combine(self, offset: Expr, updates: Sequence[Expr]) -> None:
        places = self.places(offset)
        values = tuple(self.phase.combiner(*places, *updates))
        with self.out.when(self.may_change(places[0], updates[0], values[0])):
            write_loops(self.out, LoopPhase(self.window, (), (Part(values, places),)))

    def apply_each(self, first: Expr, start: index.Index, count: int) -> None:
        def update(step: Expr, _: State) -> None:
            offset = self.out.fetch(self.table.at(index.add(step, start)))
            with self.out.when(compare("sge", offset, 0)):
                self.apply_one(first, index.add(step, start), offset)

        self.out.repeat(count, update)

    def apply_together(self, first: Expr) -> None:
        """One test for several updates, which also keeps their offsets ahead of the stores."""
        out, size = self.out, cost_model(self.out.target).batched_stores

        def several(numbers: list[Expr], _: State) -> None:
            offsets = [out.fetch(self.table.at(x)) for x in numbers]
            is_whole = out.pin(compare("sge", reduce(or_, offsets), 0))
            with out.when(is_whole):
                for number, offset in zip(numbers, offsets, strict=True):
                    with out.scope():
                        self.apply_one(first, number, offset)
            with out.when(~is_whole):
                self.apply_each(first, numbers[0], size)

        out.sweep(self.length, 1, size, several)

    def apply_marked(self, first: Expr) -> None:
        """Walks the bits of a mask, since a test of each update would often be mispredicted."""
        out = self.out

        def word(number: Expr, _: State) -> None:
            def update(state: State) -> State:
                bit = out.as_position(apply("math.cttz", state[0]), _WORD)
                at = index.scale(number, _WORD, bit)
                self.apply_one(first, at, out.fetch(self.table.at(at)))
                return [state[0] & state[0] - 1]

            offsets = self.table.at(index.scale(number, _WORD, lanes(_WORD)))
            marks = out.mask_bits(compare("sge", offsets, 0))
            out.repeat_while(lambda state: compare("ne", state[0], 0), update, [marks])

        out.repeat(self.length // _WORD, word)

    def may_change(self, old: Expr, update: Expr, new: Expr) -> Expr:
        """Few of an element's many updates set a record, and a test is cheaper than a maximum."""
        test = _RECORD_TESTS.get(new.op)
        is_crowded = self.phase.count >= _CROWDED * self.size and len(self.updates) == 1
        if test and is_crowded and not self.window and set(new.args) == {old, update}:
            return legalize([compare(test, update, old)], self.out.target)[0]
        return constant(1, "i1")

    def apply_runs(self, first: Expr) -> None:
        """Keeps the total of a run of equal indices in a register: a segment sum."""
        out, length = self.out, self.length

        def offset_at(number: Expr) -> Expr:
            return out.fetch(self.table.at(out.as_position(number, length + 1)))

        def run(state: State) -> State:
            offset = offset_at(state[0])
            places = self.places(offset)

            def goes_on(state: State) -> Expr:
                return compare("eq", offset_at(state[0]), offset)  # The table ends in -1.

            def step(state: State) -> State:
                updates = self.updates_at(first, out.as_position(state[0], length))
                totals = self.phase.combiner(*state[1:], *updates)
                return [state[0] + 1, *legalize(totals, out.target)]

            end, *totals = out.repeat_while(goes_on, step, [state[0], *map(out.fetch, places)])
            for place, total in zip(places, totals, strict=True):
                out.store(place, total)
            return [end]

        out.repeat_while(lambda s: compare("slt", s[0], length), run, [constant(0, "i64")])


def _work(updates: Sequence[Expr]) -> int:
    return sum(bool(expr.args and expr.vars) for expr in post_order(updates))


def batch_of(phase: ScatterPhase, offset: Expr, number: Expr, each: Expr) -> tuple[Expr, Expr]:
    """The first update of a batch as long as `each`, and the offset of each from there.

    The last batch moves back to end with the updates, and skips what is already done.
    """
    length = index.extent(each)
    wanted = index.scale(number, length)
    first = index.clamp(wanted, phase.count - length)
    (offsets,) = index.substitute([offset], dict.fromkeys(phase.counter, index.add(first, each)))
    if phase.count % length:
        done = index.linear([(wanted, 1), (first, -1)])
        is_new = compare("sge", *(index.as_integer(x, "i32") for x in (each, done)))
        offsets = select(is_new, offsets, -1)
    return first, offsets


def offset_of(phase: ScatterPhase) -> Expr:
    """Where an update's window begins in the target, or -1 if it is not all inside."""
    starts, size = phase.parts[0].values[: len(phase.steps)], phase.places[0].array.size
    type = "i32" if size < 2**31 and all(x.type == "i32" for x in starts) else "i64"
    inside, offset = constant(1, "i1"), constant(0, type)
    for start, limit, step in zip(starts, phase.greatest, phase.steps, strict=True):
        start = resize(start, type, signed=True)
        inside, offset = inside & compare("ule", start, limit), offset + start * step
    return select(inside, offset, -1)
