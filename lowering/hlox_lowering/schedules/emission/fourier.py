"""Writes a block of Fourier transforms: copied into scratch, taken through Stockham passes, stored.

In scratch, an element is a vector of real parts and then one of imaginary parts. A block is some
columns of those. The passes take one column at a time back and forth to a spare one.
"""

from collections.abc import Callable, Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, apply, constant
from hlox_lowering.schedules.emission.butterflies import Butterflies, quarter_turns
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.matrices.numbers import Number
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.lanes import lanes, splat, transposed
from hlox_lowering.schedules.form.normalize import overlapping
from hlox_lowering.schedules.form.phases import DftPhase, LoopPhase, Part, map_phase, real_loops
from hlox_lowering.schedules.planning.fourier import goes_by_rows, lane_count, radices

#: A larger prime's butterfly is a pair of loops.
_LARGEST_UNROLLED_RADIX = 13


def write_dft(out: VectorWriter, phase: DftPhase, scratch: Scratch) -> None:
    block = _Block(out, phase, scratch)
    out.nest(phase.parallel, block.write, {})


class _Block:
    def __init__(self, out: VectorWriter, phase: DftPhase, scratch: Scratch) -> None:
        self.out, self.phase, self.math = out, phase, Butterflies(out.target.has_fma)
        self.length, self.width = index.extent(phase.inputs), lane_count(phase, out.target)
        self.lane = phase.lane or index.as_index(0)
        self.columns = -(-index.extent(self.lane) // self.width)
        self.rows = max(self.length, index.extent(phase.bins))
        # An odd number of elements keeps the columns from competing for the same cache sets.
        self.column_size = (self.rows | 1) * 2 * self.width
        self.array, self.start = scratch(phase.table.type, (self.columns + 1) * self.column_size)
        self.vector = lanes(self.width) if self.width > 1 else index.as_index(0)
        self.scratch = scratch
        self.radices = radices(self.length, out.target)
        self.tile = out.stack_array(self.array.type, 2 * self.width**2)
        self.square_loops = (
            index.variable("square_lane", min(self.width, index.extent(self.lane))),
            index.variable("square_row", self.width),
        )

    def places(self, column: index.Index, row: index.Index, lane: Expr) -> tuple[Load, ...]:
        at = index.linear([(self.start, 1), (column, self.column_size), (row, 2 * self.width)])
        return tuple(self.array.at(index.add(at, part * self.width, lane)) for part in (0, 1))

    def get(self, column: Expr, row: index.Index) -> Number:
        return Number(*map(self.out.pin, self.places(column, row, self.vector)))

    def put(self, column: Expr, row: index.Index, z: Number) -> None:
        for place, value in zip(self.places(column, row, self.vector), z.parts, strict=True):
            self.out.store(place, value)

    def write(self, at: Bindings, _: State) -> None:
        phase = self.phase.with_loops(at, ())
        first, *epilogue = phase.parts
        # After an odd number of passes, each column has moved into the one before it.
        moves = len(self.radices) % 2
        if index.extent(self.lane) % self.width:  # Stale lanes might be slow denormals.
            self.clear(self.array, self.start, (self.columns + 1) * self.column_size)
            self.clear(self.tile, 0, self.tile.size)
        self.load(first.values[:2])

        def transform(number: Expr, _: State) -> None:
            own, spare = index.add(number, 1), number if moves else index.as_index(0)
            source, target, stride = own, spare, 1
            for radix in self.radices:
                with self.out.scope():
                    self.write_pass(source, target, radix, stride)
                source, target, stride = target, source, stride * radix
            for row in range(self.length, self.rows):
                with self.out.scope():
                    self.put(source, row, self.get(source, row % self.length))

        self.out.repeat(self.columns, transform)
        kept = [Part(phase.spectrum, first.places)] if first.places else []
        self.store([*kept, *epilogue], 1 - moves)

    def clear(self, array: Array, start: index.Index, size: int) -> None:
        each = index.variable("cleared", size)
        zero = constant(0, array.type)
        write_loops(self.out, map_phase([each], array.at(index.add(start, each)), zero))

    def copy(self, loops: Sequence[Expr], parts: Sequence[Part], bindings: Bindings) -> None:
        write_loops(self.out, LoopPhase((), (), tuple(parts)).with_loops(bindings, loops))

    def copy_rows(
        self, row: Expr, parts: Sequence[Part], bindings: Bindings, accesses: Sequence[Load]
    ) -> None:
        """Copies a short run from each row, which no hardware prefetcher follows."""
        least = self.out.costs.streamed_caches * self.out.target.l2_bytes
        far = {x.array: x for x in accesses if x.array.nbytes > least and not index.loads(x.args)}
        onward = {row: index.add(row, self.out.costs.prefetched_rows)}
        ahead = [x.array.at(*index.substitute([x.position], onward)) for x in far.values()]
        phase = LoopPhase((), (), tuple(parts), prefetches=tuple(ahead))
        write_loops(self.out, phase.with_loops(bindings, [row, self.lane]))

    def by_lane(self, first: int, row: Expr) -> tuple[Load, ...]:
        column, lane = index.divide(self.lane, self.width)
        return self.places(index.add(column, first), row, lane)

    def load(self, values: tuple[Expr, ...]) -> None:
        row = self.phase.inputs
        if not goes_by_rows(index.loads(values), self.lane, row, self.width):
            self.copy_rows(row, [Part(values, self.by_lane(1, row))], {}, index.loads(values))
            return

        def square(column: Expr, top: Expr, at: Bindings) -> None:
            self.copy(self.square_loops, [Part(values, self.square(*self.square_loops))], at)
            for part in (0, 1):
                rows = [self.square(n, self.vector)[part] for n in range(self.width)]
                for n, vector in enumerate(transposed(rows)):
                    place = self.places(index.add(column, 1), index.add(top, n), self.vector)
                    self.out.store(place[part], vector)

        self.each_square(row, square)

    def store(self, parts: list[Part], first: int) -> None:
        row, spectrum = self.phase.bins, self.phase.spectrum
        accesses = [x for part in parts for x in (*part.places, *index.loads(part.values))]
        if not goes_by_rows(accesses, self.lane, row, self.width):
            bins: Bindings = dict(zip(spectrum, self.by_lane(first, row), strict=True))
            self.copy_rows(row, parts, bins, accesses)
            return

        def square(column: Expr, top: Expr, at: Bindings) -> None:
            for part in (0, 1):
                rows = [
                    self.places(index.add(column, first), index.add(top, n), self.vector)[part]
                    for n in range(self.width)
                ]
                for n, vector in enumerate(transposed(rows)):
                    self.out.store(self.square(n, self.vector)[part], vector)
            bins = dict(zip(spectrum, self.square(*self.square_loops), strict=True))
            self.copy(self.square_loops, parts, at | bins)

        self.each_square(row, square)

    def square(self, lane: index.Index, row: Expr) -> tuple[Load, ...]:
        """The place on the stack where a few elements of each transform lie along a vector."""
        at = index.scale(lane, 2 * self.width, row)
        return tuple(self.tile.at(index.add(at, part * self.width)) for part in (0, 1))

    def each_square(self, row: Expr, write: Callable[[Expr, Expr, Bindings], None]) -> None:
        (lane, step), width, count = self.square_loops, self.width, index.extent(row)

        def one(column: Expr, number: Expr) -> None:
            top = overlapping(number, width, count)
            with self.out.scope():
                at = {self.lane: index.scale(column, width, lane), row: index.add(top, step)}
                write(column, top, at)

        def down(column: Expr, _: State) -> None:
            self.out.repeat(-(-count // width), lambda number, _: one(column, number))

        self.out.repeat(self.columns, down)

    def root(self, power: index.Index) -> Number:
        parts = (self.phase.table.at(index.scale(power, 2, part)) for part in (0, 1))
        return Number(*(splat(part, self.width) for part in parts))

    def write_pass(self, source: Expr, target: Expr, radix: int, stride: int) -> None:
        """Takes `stride` interleaved transforms to `radix` times as many shorter ones."""
        distance, left = self.length // radix, self.length // radix // stride
        outer, member = index.variable("outer", left), index.variable("member", stride)

        def butterfly(at: Bindings, _: State) -> None:
            p, q = at.get(outer, outer), at.get(member, member)

            def get(j: index.Index) -> Number:
                return self.get(source, index.linear([(p, stride), (q, 1), (j, distance)]))

            def put(k: int | Expr, z: Number) -> None:
                if left > 1 and k != 0:
                    z = self.math.product(z, self.root(self.times(p, k, stride)))
                self.put(target, index.linear([(p, stride * radix), (q, 1), (k, stride)]), z)

            if radix > _LARGEST_UNROLLED_RADIX:
                self.long_butterfly(radix, get, put)
                return
            for k, z in enumerate(self.math.transform([get(j) for j in range(radix)])):
                put(k, z)

        self.out.nest(real_loops([outer, member]), butterfly, {})

    def times(self, p: Expr, k: int | Expr, stride: int) -> Expr:
        if isinstance(k, int):
            return index.scale(p, k * stride)
        product = index.as_integer(p) * index.as_integer(k) * stride
        return self.out.as_position(product, self.length)

    def long_butterfly(
        self,
        radix: int,
        get: Callable[[index.Index], Number],
        put: Callable[[int | Expr, Number], None],
    ) -> None:
        """As `Butterflies` does for an odd length, with the roots read from the table."""
        out, half, first = self.out, radix // 2, get(0)
        folded, start = self.scratch(self.array.type, 4 * half * self.width)

        def kept(j: Expr) -> list[Load]:
            at = index.linear([(start, 1), (j, 4 * self.width), (self.vector, 1)])
            return [folded.at(index.add(at, n * self.width)) for n in range(4)]

        def fold(j: Expr, total: State) -> State:
            a, b = get(index.add(j, 1)), get(index.scale(j, -1, radix - 1))
            both, difference = a + b, a - b
            for place, value in zip(kept(j), both.parts + difference.parts, strict=True):
                out.store(place, value)
            return [total[0] + both.re, total[1] + both.im]

        def two_bins(number: Expr, _: State) -> None:
            k = index.add(number, 1)

            def term(j: Expr, state: State) -> State:
                power = state[4] + index.as_integer(k)
                power = apply("arith.minui", power, power - radix)
                root = self.root(index.scale(out.as_position(power, radix), self.length // radix))
                cosines = self.math.scaled_sum(Number(*kept(j)[:2]), root.re, Number(*state[:2]))
                sines = self.math.scaled_sum(Number(*kept(j)[2:]), root.im, Number(*state[2:4]))
                return [cosines.re, cosines.im, sines.re, sines.im, power]

            zero = splat(constant(0, self.array.type), self.width)
            state = out.repeat(half, term, [first.re, first.im, zero, zero, constant(0, "i64")])
            mirror, own = quarter_turns(Number(*state[:2]), Number(*state[2:4]))
            put(k, own)
            put(index.scale(k, -1, radix), mirror)

        put(0, Number(*out.repeat(half, fold, [first.re, first.im])))
        out.repeat(half, two_bins)
