"""Sorts a long row by integer keys, in buckets that each fit a core's cache.

Samples of the keys give the buckets' bounds. Each piece of the row moves its elements to their
buckets, in order, and each bucket then has a radix sort. So an element changes cores only once.
"""

from functools import partial

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, apply, cast, compare, constant, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.radix_sort import RadixSort, element_types
from hlox_lowering.schedules.emission.team import Team, number_of
from hlox_lowering.schedules.emission.vector_writer import Bindings, State
from hlox_lowering.schedules.form.phases import LoopPhase, Part, map_phase
from hlox_lowering.schedules.form.teams import SampleSortPlan

#: With so many samples for each bucket, few have over twice their share.
_SAMPLES_PER_BUCKET = 8
#: A thread has spare room of its own, which stays in its cache, for so many times a bucket's share.
_SPARE_SHARES = 3
#: A sample's place in its stretch of the row comes from a hash, so that no period misleads.
_GOLDEN_RATIO = 0x9E3779B1
#: Pieces' counts are a multiple of so many apart, so that they share no cache line.
_COUNTS_APART = 32


def write_sample_sort(team: Team, plan: SampleSortPlan) -> None:
    _SampleSort(team, plan).write()


class _SampleSort:
    """The columns hold the rows as they come, then the rows by buckets, then the spare room."""

    def __init__(self, team: Team, plan: SampleSortPlan) -> None:
        self.team, self.out, self.plan, self.phase = team, team.out, plan, plan.phase
        self.length, self.rows, self.buckets = plan.phase.length, plan.phase.parallel, plan.buckets
        self.piece = index.variable("piece", -(-self.length // plan.piece))
        self.bucket = index.variable("bucket", plan.buckets)
        rows, self.stride = index.volume(self.rows), plan.buckets + -plan.buckets % _COUNTS_APART
        self.half, self.spare = rows * self.length, _SPARE_SHARES * self.length // plan.buckets
        size = 2 * self.half + team.threads * self.spare
        columns = [(team.shared(x, size), index.as_index(0)) for x in element_types(plan.phase)]
        self.radix = RadixSort(team.out, plan.phase, plan.digit_bits, columns)
        self.homes = team.shared("i16", self.half)
        self.counts = team.shared("i32", rows * index.extent(self.piece) * self.stride)
        #: For each row: where its buckets start, and their least words as a search tree from 1.
        self.starts = team.shared("i32", rows * (plan.buckets + 1))
        self.trees = team.shared("i64", rows * plan.buckets)

    def write(self) -> None:
        team, out, pieces = self.team, self.out, (*self.rows, self.piece)
        sort_buckets = team.launcher("buckets", (*self.rows, self.bucket), self.sort_bucket)
        out.nest(self.rows, self.take_samples, {})
        sort_buckets()
        out.nest(self.rows, self.plant_tree, {})
        team.each("count", pieces, self.count_piece)
        out.nest(self.rows, self.place_buckets, {})
        team.each("move", pieces, self.move_piece)
        sort_buckets()

    def base(self, at: Bindings) -> Expr:
        return index.scale(number_of(at, self.rows), self.length)

    def start(self, at: Bindings, bucket: index.Index) -> Load:
        return self.starts.at(index.scale(number_of(at, self.rows), self.buckets + 1, bucket))

    def count(self, at: Bindings, bucket: Expr) -> Load:
        piece = number_of(at, (*self.rows, self.piece))
        return self.counts.at(index.scale(piece, self.stride, bucket))

    def node(self, at: Bindings, number: Expr) -> Load:
        node = self.out.as_position(number, self.buckets)
        return self.trees.at(index.scale(number_of(at, self.rows), self.buckets, node))

    def element(self, at: Bindings, column: Expr) -> list[Expr]:
        found = self.radix.element(at, self.out.as_position(column, self.length))
        return [self.out.fetch(x) for x in legalize([*found], self.out.target)]

    def take_samples(self, at: Bindings, _: State) -> None:
        """They become the whole of the first bucket, so that the result gets their order."""
        out, count = self.out, _SAMPLES_PER_BUCKET * self.buckets

        def sample(number: Expr, _: State) -> None:
            n, gap = index.as_integer(number), self.length // count
            column = n * gap + ((n * n * _GOLDEN_RATIO & 2**32 - 1) * gap >> 32)
            places = self.radix.places(self.half, self.base(at), number)
            for place, value in zip(places, self.element(at, column), strict=True):
                out.store(place, value)

        out.repeat(count, sample)
        out.store(self.start(at, 0), constant(0, "i32"))
        ends = self.start(at, index.add(self.bucket, 1))
        write_loops(out, map_phase([self.bucket], ends, constant(count, "i32")))

    def plant_tree(self, at: Bindings, _: State) -> None:
        out, buckets = self.out, self.buckets

        def plant(number: Expr, _: State) -> None:
            node = index.as_integer(number)
            height = apply("math.ctlz", node) - (65 - buckets.bit_length())
            bucket = out.as_position((2 * node + 1 << height) - buckets, buckets)
            found, _value = self.radix.result(at, index.scale(bucket, _SAMPLES_PER_BUCKET), number)
            out.store(self.node(at, node), self.element(at, out.fetch(found))[0])

        out.repeat(buckets, plant, start=1)

    def count_piece(self, at: Bindings) -> None:
        out, radix, base = self.out, self.radix, self.base(at)

        def search(numbers: list[Expr], _: State) -> None:
            words = [out.fetch(radix.places(first, n)[0]) for n in numbers]

            def descend(_: Expr, nodes: State) -> State:
                pairs = zip(nodes, words, strict=True)
                tests = [compare("ult", word, self.node(at, node)) for node, word in pairs]
                # To the right unless it is less: a compare, and a subtraction with borrow.
                pairs = zip(nodes, tests, strict=True)
                return [2 * node + 1 - cast("arith.extui", x, "i64") for node, x in pairs]

            roots = [constant(1, "i64")] * len(words)
            leaves = out.repeat(self.buckets.bit_length() - 1, descend, roots)
            for number, leaf in zip(numbers, leaves, strict=True):
                home = leaf - self.buckets
                out.store(
                    self.homes.at(index.add(first, number)), cast("arith.trunci", home, "i16")
                )

        def tally(numbers: list[Expr], _: State) -> None:
            for counter in [self.counter(at, index.add(first, n)) for n in numbers]:
                radix.next_of(counter)

        write_loops(out, map_phase([self.bucket], self.count(at, self.bucket), constant(0, "i32")))
        self.team.on_piece(
            at[self.piece], self.plan.piece, self.length, partial(radix.fill, at, base=base)
        )
        first, count = self.span(at)
        # Apart, since a search could not start until the counts before it have been stored.
        radix.sweep(count, 1, radix.batch, search)
        radix.sweep(count, 1, radix.batch, tally)

    def counter(self, at: Bindings, position: Expr) -> Load:
        """A piece's count for the bucket of an element."""
        return self.count(at, self.out.as_position(self.homes.at(position), self.buckets))

    def span(self, at: Bindings) -> tuple[Expr, Expr]:
        """Where a piece starts in the columns, and its length as an i64."""
        start = index.scale(at[self.piece], self.plan.piece)
        count = apply("arith.minsi", self.length - index.as_integer(start), self.plan.piece)
        return index.add(self.base(at), start), count

    def place_buckets(self, at: Bindings, _: State) -> None:
        """Each count becomes the sum of those of its bucket in the earlier pieces."""
        out, bucket = self.out, self.bucket
        sizes = self.start(at, index.add(bucket, 1))

        def add_piece(piece: Expr, _: State) -> None:
            count = self.count({**at, self.piece: piece}, bucket)
            part = Part((sizes, sizes + count), (count, sizes))
            write_loops(out, LoopPhase((bucket,), (), (part,)))

        def accumulate(number: Expr, total: State) -> State:
            end = out.fetch(total[0] + (place := self.start(at, index.add(number, 1))))
            out.store(place, end)
            return [end]

        write_loops(out, map_phase([bucket], sizes, constant(0, "i32")))
        out.repeat(index.extent(self.piece), add_piece)
        out.repeat(self.buckets, accumulate, [constant(0, "i32")])

    def move_piece(self, at: Bindings) -> None:
        out, slots, (first, count) = self.out, self.count(at, self.bucket), self.span(at)
        write_loops(out, map_phase([self.bucket], slots, slots + self.start(at, self.bucket)))
        target = index.add(self.half, self.base(at))
        self.radix.move(first, target, count, lambda n, _: self.counter(at, index.add(first, n)))

    def sort_bucket(self, at: Bindings) -> None:
        out, radix, worker = self.out, self.radix, self.team.worker()
        start, end = (out.fetch(self.start(at, index.add(at[self.bucket], n))) for n in (0, 1))
        rank, count = (
            out.as_position(start, self.length + 1),
            resize(end - start, "i64", signed=True),
        )
        unsorted = index.as_integer(index.add(self.base(at), rank))
        own = index.as_integer(index.scale(worker, self.spare, 2 * self.half))
        spare = select(compare("sle", count, self.spare), own, unsorted)
        size = radix.passes << radix.bits
        counts = self.team.shared("i32", self.team.threads * size), index.scale(worker, size)

        def store(numbers: list[Expr], _: State) -> None:
            for number in numbers:
                out.store(*radix.result(at, index.add(rank, number), index.add(source, number)))

        with out.when(compare("ne", count, 0)):
            source = radix.sort(counts, unsorted + self.half, spare, count)
            radix.sweep(count, out.target.vector_bytes // 4, 1, store)
