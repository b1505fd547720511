"""A stable sort of rows by integer keys, from the lowest digit up. It gives positions."""

from collections.abc import Callable
from functools import partial

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, bit_width, cast, compare, constant, select
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.phases import LoopPhase, Part, SortPhase, map_phase, real_loops
from hlox_lowering.schedules.planning.sorting import pass_count


def write_radix_sort(out: VectorWriter, phase: SortPhase, bits: int, scratch: Scratch) -> None:
    length, rank = phase.length, phase.rank
    sort = RadixSort(out, phase, bits, [scratch(type, 2 * length) for type in element_types(phase)])
    counts = scratch("i32", sort.passes << bits)

    def row(at: Bindings, _: State) -> None:
        sort.fill(at, index.as_index(0), length)
        start = sort.sort(counts, constant(0, "i64"), constant(length, "i64"), length)
        write_loops(out, map_phase([rank], *sort.result(at, rank, index.add(start, rank))))

    out.nest(phase.parallel, row, {})


def element_types(phase: SortPhase) -> list[str]:
    """An element is an i64 with a 32-bit key above its position, or a key and then a position."""
    return ["i64", "i32"] if phase.parts[0].values[0].type == "i64" else ["i64"]


class RadixSort:
    """A pass moves elements from one stretch of the columns to another."""

    def __init__(
        self, out: VectorWriter, phase: SortPhase, bits: int, columns: list[tuple[Array, Expr]]
    ) -> None:
        self.out, self.phase, self.bits, self.columns = out, phase, bits, columns
        self.passes, self.batch = pass_count(phase, bits), cost_model(out.target).batched_stores
        self.key_bits = bit_width(phase.parts[0].values[0].type)

    def places(self, *position: index.Index) -> list[Load]:
        return [array.at(index.add(start, *position)) for array, start in self.columns]

    def position(self, integer: Expr) -> Expr:
        return self.out.as_position(integer, self.columns[0][0].size + 1)

    def element(self, at: Bindings, column: Expr) -> tuple[Expr, ...]:
        (key,) = index.substitute(self.phase.parts[0].values, {**at, self.phase.inner[0]: column})
        unsigned = key ^ 1 << self.key_bits - 1
        if len(self.columns) > 1:
            return unsigned, index.as_integer(column, "i32")
        return (cast("arith.extui", unsigned, "i64") << 32 | index.as_integer(column),)

    def fill(self, at: Bindings, start: Expr, size: int, base: index.Index = 0) -> None:
        """Puts some elements of a row at their own positions from `base`."""
        each = index.variable("column", size)
        column = index.add(start, each)
        part = Part(self.element(at, column), tuple(self.places(base, column)))
        write_loops(self.out, LoopPhase(real_loops([each]), (), (part,)))

    def result(self, at: Bindings, rank: Expr, source: Expr) -> tuple[Load, Expr]:
        """Where the position of this rank goes, and that of the element at `source`."""
        (place,) = index.substitute(self.phase.places, {**at, self.phase.rank: rank})
        return place, resize(self.places(source)[-1], "i32", signed=False)

    def sweep(
        self, count: Expr | int, width: int, unroll: int, body: Callable[[list[Expr], State], None]
    ) -> None:
        """As `VectorWriter.sweep`, for a count that may be an i64."""
        out, step, most = self.out, width * unroll, self.phase.length
        if isinstance(count, int):
            out.sweep(count, width, unroll, body)
            return
        end = out.as_position(count, most + 1)
        trips = index.div(end, step)
        out.sweep(most - most % step, width, unroll, body, loop=partial(out.repeat, stop=trips))
        out.repeat(most, lambda n, _: body([n], ()), start=index.scale(trips, step), stop=end)

    def next_of(self, count: Load) -> Expr:
        before = self.out.fetch(count)
        self.out.store(count, before + 1)
        return before

    def move(
        self, source: Expr, target: Expr, count: Expr | int, slot_of: Callable[[Expr, Expr], Load]
    ) -> None:
        """`slot_of(number, word)` is the counter that says where from `target` an element goes."""
        out = self.out

        def several(numbers: list[Expr], _: State) -> None:
            elements = [list(map(out.fetch, self.places(source, n))) for n in numbers]
            counters = [slot_of(n, x[0]) for n, x in zip(numbers, elements, strict=True)]
            for slot, element in zip([*map(self.next_of, counters)], elements, strict=True):
                places = self.places(target, out.as_position(slot, self.phase.length))
                for place, value in zip(places, element, strict=True):
                    out.store(place, value)

        self.sweep(count, 1, self.batch, several)

    def sort(self, counts: tuple[Array, Expr], first: Expr, spare: Expr, count: Expr | int) -> Expr:
        """Sorts the elements from `first`, with room at `spare`. Gives which of these has them."""
        out, bits, (tables, base) = self.out, self.bits, counts

        def counter(number: index.Index, digit: Expr) -> Load:
            return tables.at(index.scale(number, 1 << bits, index.add(base, digit)))

        def counter_of(number: Expr, word: Expr) -> Load:
            shift = index.as_integer(number) * bits + (64 - self.key_bits)
            return counter(number, out.as_position(word >> shift & (1 << bits) - 1, 1 << bits))

        def tally(numbers: list[Expr], _: State) -> None:
            for word in [out.fetch(self.places(start, n)[0]) for n in numbers]:
                for number in range(self.passes):
                    self.next_of(counter_of(index.as_index(number), word))

        def write_pass(number: Expr, state: State) -> State:
            def accumulate(digit: Expr, total: State) -> State:
                own = out.fetch(counter(number, digit))
                out.store(counter(number, digit), total[0])
                return [total[0] + own]

            source, target = map(self.position, state)
            alike = out.fetch(counter_of(number, out.fetch(self.places(source)[0])))
            digits_differ = compare("ne", resize(alike, "i64", signed=False), count)
            with out.when(digits_differ):
                out.repeat(1 << bits, accumulate, [constant(0, "i32")])
                self.move(source, target, count, lambda _, word: counter_of(number, word))
            return [select(digits_differ, *state[::-1]), select(digits_differ, *state)]

        each, start = index.variable("digit", self.passes << bits), self.position(first)
        write_loops(out, map_phase([each], counter(0, each), constant(0, "i32")))
        self.sweep(count, 1, self.batch // 2, tally)
        return self.position(out.repeat(self.passes, write_pass, [first, spare])[0])
