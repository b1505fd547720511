"""Sorting and top-k of rows. Both give positions; other phases then gather the elements."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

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
from hlox_lowering.schedules.emission.team import Team, number_of
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.lanes import at_lane, lane_of, lanes, power_of_two_above, shuffle
from hlox_lowering.schedules.form.phases import SortPhase, TopKPhase, map_phase, real_loops
from hlox_lowering.schedules.form.teams import NetworkPlan
from hlox_lowering.structured.program import ScalarFunction, scalar_arguments

_LARGEST_I64 = 2**63 - 1
#: More than the levels of any network, and than the layers in any level.
_ALL = 64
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
        self.levels = (self.vectors - 1).bit_length()
        self.halves = [self.width >> n for n in range(1, self.width.bit_length())]

    def over_vectors(self, body: Callable[[Expr, State], None]) -> None:
        self.out.repeat(self.vectors, body)

    def over_pairs(self, body: Callable[[Expr, State], None]) -> None:
        self.out.repeat(power_of_two_above(self.vectors) // 2, body)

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
            self.over_vectors(lambda n, _: self.put(n, self.within_vector(self.get(n), flips)))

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

        self.over_pairs(exchange)

    def fill(self, at: Bindings, start: index.Index, size: int) -> None:
        each = index.variable("column", size)
        column = index.add(start, each)
        at = {**at, **dict.fromkeys(self.phase.inner, column)}
        values = index.substitute(self.phase.parts[0].values, at)
        if self.less:
            element = [*values, index.as_integer(column, "i32")]
            padding = [*(constant(0, x.type) for x in values), constant(self.length, "i32")]
        else:
            element = [cast("arith.extsi", values[0], "i64") << 32 | index.as_integer(column)]
            padding = [constant(_LARGEST_I64, "i64")]
        if size % self.width:
            self.put(self.vectors - 1, padding)
        for place, value in zip(self.places(column), element, strict=True):
            write_loops(self.out, map_phase([each], place, value))

    def sort_vectors(self) -> None:
        halves, count = self.halves, len(self.halves)
        self.each_vector([f for n in range(count) for f in ((2 << n) - 1, *halves[count - n :])])

    def merge(self, level: Expr, first: Expr, end: Expr) -> None:
        """The layers [first, end) of a level. Those within vectors come with the last."""
        out, number = self.out, index.as_integer(level)
        distance = constant(1, "i64") << number
        with out.when(compare("eq", first, 0)):
            self.between_vectors(distance, mirrored=True)
        out.repeat(
            _ALL,
            lambda n, _: self.between_vectors(distance >> index.as_integer(n), mirrored=False),
            start=out.as_position(apply("arith.maxsi", first, 1), _ALL),
            stop=out.as_position(apply("arith.minsi", end, number + 1), _ALL),
        )
        with out.when(compare("eq", end, _ALL)):
            self.each_vector(self.halves)

    def store_positions(self, at: Bindings, start: index.Index, size: int) -> None:
        each = index.variable("rank", size)
        rank = index.add(start, each)
        at = {**at, **dict.fromkeys(real_loops([self.phase.rank]), rank)}
        position = cast("arith.trunci", self.places(rank)[-1], "i32")
        (place,) = index.substitute(self.phase.places, at)
        write_loops(self.out, map_phase([each], place, position))

    def sort_row(self, at: Bindings, _: State) -> None:
        self.fill(at, 0, self.length)
        self.sort_vectors()
        first, end = constant(0, "i64"), constant(_ALL, "i64")
        self.out.repeat(self.levels, lambda level, _: self.merge(level, first, end))
        self.store_positions(at, 0, self.length)


class _SharedNetwork(_Network):
    """The same exchanges, and so the same order even if the comparator is no consistent one.

    Layers that stay within a piece run together. Any other is a launch of its own.
    """

    def __init__(self, team: Team, plan: NetworkPlan) -> None:
        self.team, self.size, self.rows = team, plan.piece, plan.phase.parallel
        rows = index.volume(self.rows)
        super().__init__(
            team.out, plan.phase, lambda type, n: (team.shared(type, rows * n), index.as_index(0))
        )
        self.span = plan.piece // self.width

    def enter(self, at: Bindings, piece: Expr) -> None:
        start = index.scale(number_of(at, self.rows), self.vectors * self.width)
        self.columns, self.piece = [(array, start) for array, _ in self.columns], at[piece]

    def over_vectors(self, body: Callable[[Expr, State], None]) -> None:
        start = index.scale(self.piece, self.span)
        stop = index.clamp(index.add(start, self.span), self.vectors)
        self.out.repeat(self.vectors, body, start=start, stop=stop)

    def over_pairs(self, body: Callable[[Expr, State], None]) -> None:
        start, count = index.scale(self.piece, self.span // 2), power_of_two_above(self.vectors)
        self.out.repeat(count // 2, body, start=start, stop=index.add(start, self.span // 2))

    def write(self) -> None:
        team, out, local = self.team, self.out, self.span.bit_length() - 1
        piece = index.variable("piece", -(-self.length // self.size))
        padded = index.variable("piece", power_of_two_above(index.extent(piece)))

        def on_piece(write: Callable[[Bindings, Expr, int], None], at: Bindings) -> None:
            self.enter(at, piece)
            team.on_piece(self.piece, self.size, self.length, partial(write, at))

        def begin(at: Bindings) -> None:
            on_piece(self.fill, at)
            self.sort_vectors()

        def layers(at: Bindings, low: Expr, high: Expr, first: Expr, end: Expr) -> None:
            self.enter(at, padded)
            start, stop = (out.as_position(x, _ALL) for x in (low, high))
            out.repeat(_ALL, lambda level, _: self.merge(level, first, end), start=start, stop=stop)

        def across_pieces(level: Expr, _: State) -> None:
            levels, far = (level, index.add(level, 1)), index.add(level, 1 - local)
            out.repeat(_ALL, lambda n, _: run(*levels, n, index.add(n, 1)), stop=far)
            run(*levels, far, _ALL)

        team.each("fill", (*self.rows, piece), begin)
        run = team.launcher("layers", (*self.rows, padded), layers, 4)
        run(0, local, 0, _ALL)
        out.repeat(self.levels, across_pieces, start=local)
        team.each("finish", (*self.rows, piece), partial(on_piece, self.store_positions))


def write_sort(out: VectorWriter, phase: SortPhase, scratch: Scratch) -> None:
    out.nest(phase.parallel, _Network(out, phase, scratch).sort_row, {})


def write_shared_sort(team: Team, plan: NetworkPlan) -> None:
    _SharedNetwork(team, plan).write()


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
