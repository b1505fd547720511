"""Quickselect: the position of the element of a given rank in a row, in linear time."""

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, apply, bit_width, cast, compare, constant, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.lanes import lanes, shuffle, splat, width_of
from hlox_lowering.schedules.form.phases import SelectPhase, map_phase


def write_select(out: VectorWriter, phase: SelectPhase, scratch: Scratch) -> None:
    out.nest(phase.parallel, _Selection(out, phase, scratch).select, {})


class _Selection:
    """The scratch holds the row's keys, and after them those that may still be the answer.

    Each list ends in a vector of the greatest key, so that vectors can run past its end.
    """

    def __init__(self, out: VectorWriter, phase: SelectPhase, scratch: Scratch) -> None:
        self.out, self.phase = out, phase
        self.type = phase.parts[0].values[0].type
        self.greatest = constant(2 ** (bit_width(self.type) - 1) - 1, self.type)
        self.width = 1 if out.is_plain else out.target.vector_bytes * 8 // bit_width(self.type)
        self.lane = lanes(self.width) if self.width > 1 else index.as_index(0)
        self.half = (phase.length // self.width + 2) * self.width
        self.keys, self.start = scratch(self.type, 2 * self.half)

    def key(self, position: Expr, *beyond: index.Index) -> Load:
        place = self.out.as_position(position, 2 * self.half)
        return self.keys.at(index.add(self.start, place, *beyond))

    def select(self, at: Bindings, _: State) -> None:
        out, (part,), (column,) = self.out, self.phase.with_loops(at, ()).parts, self.phase.inner
        length = constant(self.phase.length, "i64")
        write_loops(out, map_phase([column], self.key(length * 0, column), part.values[0]))
        out.store(self.key(length, self.lane), self.greatest)
        rank = resize(legalize([part.values[1]], out.target)[0], "i64", signed=True)
        rank = apply("arith.minui", rank, length - 1)
        start = [~self.greatest, self.greatest, rank, constant(0, "i64"), length, constant(0, "i1")]
        end = out.repeat_while(lambda state: compare("ne", *state[:2]), self.narrow, start)
        out.store(part.places[0], cast("arith.trunci", self.find(end[0], end[2]), "i32"))

    def narrow(self, state: State) -> State:
        """The answer is in [low, high], at this rank among `count` keys from `first` on."""
        out, (low, high, rank, first, count, is_slow) = self.out, state
        a, b, c = (out.fetch(self.key(first + (count * n >> 2))) for n in (1, 2, 3))
        lesser, greater = apply("arith.minsi", a, b), apply("arith.maxsi", a, b)
        median = apply("arith.maxsi", lesser, apply("arith.minsi", greater, c))
        # After a poor pivot, halving the range bounds the rounds by the bits of a key.
        pivot = out.pin(select(is_slow, low + apply("arith.shrui", high - low, 1), median))
        below, up_to = self.counts(first, count, pivot)
        is_lower, is_higher = compare("slt", rank, below), compare("sge", rank, up_to)
        low = out.pin(select(is_lower, low, select(is_higher, pivot + 1, pivot)))
        high = out.pin(select(is_higher, high, select(is_lower, pivot - 1, pivot)))
        rank = rank - select(is_lower, 0, select(is_higher, up_to, below))
        left = out.pin(select(is_lower, below, count - up_to))
        with out.when(compare("ne", low, high)):
            self.keep(first, count, low, high)
        is_slow = ~is_slow & compare("sgt", left * 8, count * 7)
        return [low, high, rank, constant(self.half, "i64"), left, is_slow]

    def counts(self, first: Expr, count: Expr, pivot: Expr) -> list[Expr]:
        """How many keys are below the pivot, and how many are not above it."""
        out, width = self.out, self.width

        def step(number: Expr, totals: State) -> State:
            keys = self.key(first, index.scale(number, width, self.lane))
            tests = (compare(test, keys, pivot) for test in ("slt", "sle"))
            return [t - cast("arith.extsi", x, t.type) for t, x in zip(totals, tests, strict=True)]

        stop = out.as_position(apply("arith.divui", count + (width - 1), width), self.half)
        zeros = [splat(constant(0, self.type), width)] * 2
        found = []
        for total in out.repeat(self.half // width, step, zeros, stop=stop):
            while half := width_of(total) // 2:
                left, right = (shuffle(total, total, range(at, at + half)) for at in (0, half))
                total = left + right
            found.append(out.pin(resize(total, "i64", signed=False)))
        return found

    def keep(self, first: Expr, count: Expr, low: Expr, high: Expr) -> None:
        """Moves the keys in [low, high] to the second list, without a branch."""
        out = self.out

        def step(number: Expr, state: State) -> State:
            key = out.fetch(self.key(first, number))
            out.store(self.key(state[0]), key)
            return [state[0] + cast("arith.extui", compare("ule", key - low, high - low), "i64")]

        stop = out.as_position(count, self.half)
        (end,) = out.repeat(self.half, step, [constant(self.half, "i64")], stop=stop)
        out.store(self.key(end, self.lane), self.greatest)

    def find(self, answer: Expr, skipped: Expr) -> Expr:
        """Where the answer comes in the row, after so many keys that equal it."""
        out = self.out

        def matches(position: Expr) -> Expr:
            return out.mask_bits(compare("eq", self.key(position, self.lane), answer))

        def count(state: State) -> Expr:
            return apply("math.ctpop", matches(state[0]))

        position, skipped = out.repeat_while(
            lambda state: compare("sle", count(state), state[1]),
            lambda state: [state[0] + self.width, state[1] - count(state)],
            [constant(0, "i64"), skipped],
        )
        bits, _ = out.repeat_while(
            lambda state: compare("ne", state[1], 0),
            lambda state: [state[0] & state[0] - 1, state[1] - 1],
            [matches(position), skipped],
        )
        return position + apply("math.cttz", bits)
