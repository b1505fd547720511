"""A stable sort of rows by integer keys, from the lowest digit up. It gives positions."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, apply, bit_width, cast, compare, constant, select
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.phases import SortPhase, map_phase
from hlox_lowering.schedules.planning.sorting import pass_count


def write_radix_sort(out: VectorWriter, phase: SortPhase, bits: int, scratch: Scratch) -> None:
    out.nest(phase.parallel, _RadixSort(out, phase, bits, scratch).sort_row, {})


class _RadixSort:
    """An element is an i64 with a 32-bit key above its position, or a key and then a position.

    Each column has two halves, and a pass moves the elements from one to the other.
    """

    def __init__(self, out: VectorWriter, phase: SortPhase, bits: int, scratch: Scratch) -> None:
        self.out, self.phase, self.bits = out, phase, bits
        self.length, self.passes = phase.length, pass_count(phase, bits)
        self.batch = cost_model(out.target).batched_stores
        self.key_bits = bit_width(phase.parts[0].values[0].type)
        types = ["i64", "i32"] if self.key_bits == 64 else ["i64"]
        self.columns = [scratch(type, 2 * self.length) for type in types]
        self.counts, self.counts_start = scratch("i32", self.passes << bits)

    def places(self, half: index.Index, position: Expr) -> list[Load]:
        return [array.at(index.add(start, half, position)) for array, start in self.columns]

    def count(self, number: index.Index, digit: Expr) -> Load:
        within = index.scale(number, 1 << self.bits, digit)
        return self.counts.at(index.add(self.counts_start, within))

    def count_of(self, number: Expr, word: Expr) -> Load:
        shift = index.as_integer(number) * self.bits + (64 - self.key_bits)
        digit = apply("arith.shrui", word, shift) & (1 << self.bits) - 1
        return self.count(number, self.out.as_position(digit, 1 << self.bits))

    def half(self, offset: Expr) -> Expr:
        return self.out.as_position(offset, self.length + 1)

    def sort_row(self, at: Bindings, _: State) -> None:
        out, (part,), (column,) = self.out, self.phase.with_loops(at, ()).parts, self.phase.inner
        unsigned = part.values[0] ^ 1 << self.key_bits - 1
        element = [unsigned, index.as_integer(column, "i32")]
        if len(self.columns) == 1:
            element = [cast("arith.extui", unsigned, "i64") << 32 | index.as_integer(column)]
        for place, value in zip(self.places(0, column), element, strict=True):
            write_loops(out, map_phase([column], place, value))
        each = index.variable("digit", self.passes << self.bits)
        write_loops(out, map_phase([each], self.count(0, each), constant(0, "i32")))
        out.sweep(self.length, 1, self.batch // 2, self.tally)
        (last,) = out.repeat(self.passes, self.write_pass, [constant(0, "i64")])
        rank = self.phase.rank
        position = resize(self.places(self.half(last), rank)[-1], "i32", signed=False)
        write_loops(out, map_phase([rank], part.places[0], position))

    def tally(self, positions: list[Expr], _: State) -> None:
        for word in [self.out.fetch(self.places(0, position)[0]) for position in positions]:
            for number in range(self.passes):
                self.next_of(self.count_of(index.as_index(number), word))

    def next_of(self, count: Load) -> Expr:
        before = self.out.fetch(count)
        self.out.store(count, before + 1)
        return before

    def write_pass(self, number: Expr, state: State) -> State:
        """The state is where the half with the elements starts."""
        out, other = self.out, state[0] ^ self.length
        source, target = self.half(state[0]), self.half(other)

        def accumulate(digit: Expr, total: State) -> State:
            count = out.fetch(self.count(number, digit))
            out.store(self.count(number, digit), total[0])
            return [total[0] + count]

        def move(positions: list[Expr], _: State) -> None:
            elements = [list(map(out.fetch, self.places(source, at))) for at in positions]
            slots = [self.next_of(self.count_of(number, element[0])) for element in elements]
            for slot, element in zip(slots, elements, strict=True):
                places = self.places(target, out.as_position(slot, self.length))
                for place, value in zip(places, element, strict=True):
                    out.store(place, value)

        first = out.fetch(self.places(source, index.as_index(0))[0])
        digits_differ = compare("ne", out.fetch(self.count_of(number, first)), self.length)
        with out.when(digits_differ):
            out.repeat(1 << self.bits, accumulate, [constant(0, "i32")])
            out.sweep(self.length, 1, self.batch, move)
        return [select(digits_differ, other, state[0])]
