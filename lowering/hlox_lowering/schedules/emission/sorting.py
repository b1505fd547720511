"""Sorting and top-k of rows. Both give positions; other phases then gather the elements."""

from collections.abc import Sequence
from dataclasses import replace

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import (
    Expr,
    apply,
    bit_width,
    cast,
    compare,
    constant,
    select,
)
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.loops import legalized, write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.lanes import at_lane, lane_of, lanes, power_of_two_above, shuffle
from hlox_lowering.schedules.form.phases import SortPhase, TopKPhase, map_phase
from hlox_lowering.structured.program import ScalarFunction, scalar_arguments

_LARGEST_I64 = 2**63 - 1
#: The vectors of keys that top-k tests at once. Their lanes must fit in a mask of 64 bits.
_TESTED_VECTORS = 4


class _Network:
    """A bitonic network in which every exchange is ascending, so padding never has to move.

    Without a comparator, an element is one i64: its key above its position. With one, it is a
    column for each operand and one for the position, which breaks ties.
    """

    def __init__(self, out: VectorWriter, phase: SortPhase, scratch: Scratch) -> None:
        self.out, self.phase = out, phase
        self.length = phase.length
        self.less = phase.less and replace(
            phase.less, results=tuple(legalize(list(phase.less.results), out.target))
        )
        if not self.less and phase.parts[0].values[0].type == "i64":  # No room for a position.
            pair = scalar_arguments(["i64"] * 2)
            self.less = ScalarFunction(pair, (compare("slt", *pair),))
        types = [*(x.type for x in phase.parts[0].values), "i32"] if self.less else ["i64"]
        widest = 1 if out.is_plain else out.target.vector_bytes * 8 // max(map(bit_width, types))
        self.width = min(widest, power_of_two_above(self.length))
        self.lane = lanes(self.width) if self.width > 1 else index.as_index(0)
        self.vectors = -(-self.length // self.width)
        self.columns = [scratch(type, self.vectors * self.width) for type in types]

    def places(self, position: index.Index) -> list[Load]:
        return [array.at(index.add(start, position)) for array, start in self.columns]

    def vector_places(self, number: index.Index) -> list[Load]:
        return self.places(index.scale(number, self.width, self.lane))

    def put(self, number: index.Index, element: Sequence[Expr]) -> None:
        for place, value in zip(self.vector_places(number), element, strict=True):
            self.out.store(place, value)

    def get(self, number: Expr) -> list[Expr]:
        return [self.out.fetch(place) for place in self.vector_places(number)]

    def ordered(self, low: State, high: State) -> tuple[list[Expr], list[Expr]]:
        if not self.less:
            return [apply("arith.minsi", *low, *high)], [apply("arith.maxsi", *low, *high)]

        def is_less(a: State, b: State) -> Expr:
            assert self.less
            return self.less(*(x for pair in zip(a[:-1], b[:-1], strict=True) for x in pair))[0]

        wins_tie = ~is_less(low, high) & compare("slt", high[-1], low[-1])
        swaps = compare("slt", high[-1], self.length) & (is_less(high, low) | wins_tie)
        pairs = list(zip(low, high, strict=True))
        return [select(swaps, b, a) for a, b in pairs], [select(swaps, a, b) for a, b in pairs]

    def within_vector(self, element: State, flips: Sequence[int]) -> State:
        """Exchanges each lane with the one whose number differs by each of the flips in turn."""
        numbers = range(self.width)
        for flip in flips:
            if self.less:
                sides = [
                    [shuffle(x, x, [pick(n, n ^ flip) for n in numbers]) for x in element]
                    for pick in (min, max)
                ]
            else:
                others = [n ^ flip for n in numbers]
                sides = [list(element), [shuffle(x, x, others) for x in element]]
            picks = [n + self.width * (n > n ^ flip) for n in numbers]
            element = [shuffle(*pair, picks) for pair in zip(*self.ordered(*sides), strict=True)]
        return element

    def each_vector(self, flips: Sequence[int]) -> None:
        if flips:
            self.out.repeat(
                self.vectors, lambda n, _: self.put(n, self.within_vector(self.get(n), flips))
            )

    def between_vectors(self, distance: Expr, *, mirrored: bool) -> None:
        out = self.out

        def mirror(element: State) -> State:
            is_reversed = mirrored and self.width > 1
            return [shuffle(x, x, range(self.width)[::-1]) if is_reversed else x for x in element]

        def exchange(pair: Expr, _: State) -> None:
            first = index.as_integer(pair) + (index.as_integer(pair) & -distance)
            second = first ^ (distance * 2 - 1) if mirrored else first + distance
            with out.when(compare("slt", second, self.vectors)):
                lower, upper = (out.as_position(x, self.vectors) for x in (first, second))
                low, high = self.ordered(self.get(lower), mirror(self.get(upper)))
                self.put(lower, low)
                self.put(upper, mirror(high))

        out.repeat(power_of_two_above(self.vectors) // 2, exchange)

    def sort_row(self, at: Bindings, _: State) -> None:
        out, (part,) = self.out, self.phase.with_loops(at, ()).parts
        column = self.phase.inner[0] if self.phase.inner else index.as_index(0)
        if self.less:
            element = [*part.values, index.as_integer(column, "i32")]
            padding = [*(constant(0, x.type) for x in part.values), constant(self.length, "i32")]
        else:
            element = [cast("arith.extsi", part.values[0], "i64") << 32 | index.as_integer(column)]
            padding = [constant(_LARGEST_I64, "i64")]
        self.put(self.vectors - 1, padding)
        for place, value in zip(self.places(column), element, strict=True):
            write_loops(out, map_phase([column], place, value))

        levels = range(self.width.bit_length() - 1)
        halves = [1 << level for level in reversed(levels)]
        self.each_vector([f for n in levels for f in ((2 << n) - 1, *halves[len(halves) - n :])])

        def merge(level: Expr, _: State) -> None:
            distance = constant(1, "i64") << index.as_integer(level)
            self.between_vectors(distance, mirrored=True)
            out.repeat(
                64,
                lambda step, _: self.between_vectors(
                    distance >> index.as_integer(step) + 1, mirrored=False
                ),
                stop=level,
            )
            self.each_vector(halves)

        out.repeat((self.vectors - 1).bit_length(), merge)
        position = cast("arith.trunci", self.places(self.phase.rank)[-1], "i32")
        write_loops(out, map_phase([self.phase.rank], part.places[0], position))


def write_sort(out: VectorWriter, phase: SortPhase, scratch: Scratch) -> None:
    out.nest(phase.parallel, _Network(out, phase, scratch).sort_row, {})


def write_topk(out: VectorWriter, phase: TopKPhase) -> None:
    """Keeps the smallest keys in a sorted list. Vectors skip over keys that cannot enter it."""
    (part,), (column,) = legalized(phase, out.target).parts, phase.inner
    length, kept = phase.length, phase.kept
    key_type = part.values[0].type
    keys, positions = out.stack_array(key_type, kept), out.stack_array("i32", kept)
    width = 1 if out.is_plain else out.target.vector_bytes * 8 // bit_width(key_type)

    def row(at: Bindings, _: State) -> None:
        def key_at(position: Expr) -> Expr:
            return index.substitute(part.values, {**at, column: position})[0]

        def insert(position: Expr, free: Expr) -> None:
            key = out.fetch(key_at(position))

            def above(slot: Expr) -> Expr:
                return index.clamp(slot - 1, kept - 1)

            def put(slot: Expr, key: Expr, position: Expr) -> None:
                out.store(keys.at(index.clamp(slot, kept - 1)), key)
                out.store(positions.at(index.clamp(slot, kept - 1)), position)

            def shift(state: State) -> State:
                put(state[0], *(out.fetch(x.at(above(state[0]))) for x in (keys, positions)))
                return [state[0] - 1]

            (slot,) = out.repeat_while(
                lambda s: compare("sgt", s[0], 0) & compare("sgt", keys.at(above(s[0])), key),
                shift,
                [free],
            )
            put(slot, key, index.as_integer(position, "i32"))

        def consider(pieces: list[Expr], state: State) -> State:
            hits = [compare("slt", key_at(index.add(piece, kept)), state[0]) for piece in pieces]
            bits = constant(0, "i64")
            for number, (hit, piece) in enumerate(zip(hits, pieces, strict=True)):
                live = index.extent(lane_of(piece) or index.as_index(0))
                bits = bits | (out.mask_bits(hit) & (1 << live) - 1) << number * width
            first = at_lane(pieces[0], 0)

            def take_one(state: State) -> State:
                bits, worst = state
                position = out.as_position(
                    index.as_integer(first) + apply("math.cttz", bits) + kept, length
                )
                with out.when(compare("slt", key_at(position), worst)):
                    insert(position, constant(kept - 1, "i64"))
                return [bits & bits - 1, out.fetch(keys.at(kept - 1))]

            end = out.repeat_while(lambda s: compare("ne", s[0], 0), take_one, [bits, state[0]])
            return end[1:]

        out.repeat(kept, lambda position, _: insert(position, index.as_integer(position)))
        worst = out.fetch(keys.at(kept - 1))
        out.sweep(length - kept, width, _TESTED_VECTORS, consider, [worst], narrows=False)
        (place,) = index.substitute(part.places, at)
        write_loops(out, map_phase([phase.rank], place, positions.at(phase.rank)))

    out.nest(phase.parallel, row, {})
