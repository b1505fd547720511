"""Writes a product of narrow integers: register tiles of dot instructions, then the epilogue."""

import itertools
import math
from collections.abc import Sequence
from functools import cache, partial

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, constant, post_order
from hlox_lowering.schedules.emission.look_ahead import LookAhead, along_run
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.integer_products import (
    PMADDUBSW,
    PMADDWD,
    VPDPBUSD,
    IntegerProductPhase,
)
from hlox_lowering.schedules.form.lanes import lanes, shuffle, splat
from hlox_lowering.schedules.form.phases import LoopPhase, real_loops
from hlox_lowering.structured.writer import memref_type

#: By the lanes of sums: vpmaddubsw, and the pmaddwd that adds its halves.
_PAIRED_PRODUCTS = {
    4: ("x86.ssse3.pmadd.ub.sw.128", "x86.sse2.pmadd.wd"),
    8: ("x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd"),
    16: ("x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512"),
}


def write_integer_product(out: VectorWriter, phase: IntegerProductPhase, scratch: Scratch) -> None:
    loops, epilogue = (phase.row, phase.panel, phase.column), LoopPhase((), (), phase.parts[1:])
    sizes = index.extent(phase.row), index.extent(phase.panel), phase.padded_columns
    sums = epilogue.places[0]
    # The registers are stored as they are, if the epilogue does no more.
    is_direct = (
        [x for part in epilogue.parts for x in part.values] == [phase.total]
        and index.stride(sums.position, phase.column) == 1
        and index.extent(phase.column) == phase.padded_columns
    )
    if not is_direct:
        array, offset = scratch("i32", math.prod(sizes))
        sums = array.at(index.add(offset, index.flatten(loops, sizes)))

    def block(at: Bindings, _: State) -> None:
        def one_tile(tile: Expr, _: State) -> None:
            here = at | dict.fromkeys(real_loops([phase.tile]), tile)
            values, (own,) = (
                index.substitute(phase.parts[0].values, here),
                index.substitute([sums], here),
            )
            # LLVM would otherwise spill the sums to keep the constants of the code around them.
            with out.outlined("tile", [*values, own, tile]):
                _Tile(out, phase, values, own).write(tile)
            if not is_direct:
                write_loops(out, epilogue.with_loops({**here, phase.total: sums}, loops))

        (tiles,) = index.substitute([phase.parts[0].values[2]], at)
        out.repeat(index.extent(phase.tile), one_tile, stop=None if tiles.is_constant else tiles)

    out.nest(phase.parallel, block, {})


class _Tile:
    """A tile of rows by each panel of a block."""

    def __init__(
        self, out: VectorWriter, phase: IntegerProductPhase, values: Sequence[Expr], sums: Load
    ) -> None:
        self.out, self.phase, self.dot, self.width = out, phase, phase.dot, phase.width
        left, self.right, _, self.trips = values
        assert isinstance(left, Load)
        self.left, self.sums = left, sums
        self.view_type = f"memref<{left.array.size}x{left.type}, strided<[1], offset: ?>>"
        steps = {phase.panel, *phase.summed, phase.link, phase.field}
        atoms = index.terms(left.position)[0].items()
        self.offset = index.linear((x, n) for x, n in atoms if not steps.isdisjoint(x.vars))
        #: For each row, a view and how far into it the row starts.
        self.views: list[tuple[str, int]] = []
        self.words, self.halves, self.bytes = (
            f"vector<{phase.width * n}xi{32 // n}>" for n in (1, 2, 4)
        )
        self.zero = splat(constant(0, "i32"), phase.width)
        rows, height = index.extent(phase.row), phase.dot.rows
        self.rows = [[min(n + i, rows - 1) for i in range(height)] for n in range(0, rows, height)]
        self.columns = range(0, phase.padded_columns, phase.width // height)

    def write(self, tile: Expr) -> None:
        start, row = index.scale(self.offset, -1, self.left.position), self.phase.row
        view = cache(self.view)
        for number in range(index.extent(row)):
            (own,) = index.substitute([start], _real({row: index.as_index(number)}))
            distance = index.terms(own)[1]
            self.views.append((view(index.add(own, -distance)), distance))
        self.out.nest(real_loops([self.phase.panel]), partial(self.one_panel, tile), {})

    def one_panel(self, tile: Expr, at: Bindings, _: State) -> None:
        out, (outermost, *others) = self.out, self.phase.summed
        trips = self.known([self.trips], at)[0]

        fetch = self.next_block(tile, at) if self.phase.looks_ahead else None

        def one_step(at: Bindings, totals: State) -> State:
            if fetch:
                fetch(index.substitute([index.walk(self.phase.summed)], at)[0], 1)
            return self.add_products(at, totals)

        def trip(step: Expr, totals: State) -> State:
            here = at | dict.fromkeys(real_loops([outermost]), step)
            return out.nest(others, one_step, here, totals)

        zeros = [self.zero] * (len(self.rows) * len(self.columns))
        stop = None if trips.is_constant else trips
        totals = out.repeat(index.extent(outermost), trip, zeros, stop=stop)
        count = len(self.columns)
        for number, rows in enumerate(self.rows):
            for row, vectors in zip(
                rows, self.by_row(totals[number * count :][:count]), strict=True
            ):
                for first, vector in zip(self.columns[:: len(rows)], vectors, strict=True):
                    place = {self.phase.row: index.as_index(row)}
                    place[self.phase.column] = index.add(first, lanes(self.width))
                    out.store(index.substitute([self.sums], _real(at | place))[0], vector)

    def next_block(self, tile: Expr, at: Bindings) -> LookAhead:
        """Each tile fetches its share of the like panel of the next block."""
        phase, tiles = self.phase, index.extent(self.phase.tile)
        start = dict.fromkeys([*phase.summed, phase.link, phase.column], index.as_index(0))
        (first,) = self.known([self.right], at | start)
        assert isinstance(first, Load)
        panel = -(-phase.depth // self.dot.fields) * self.columns.stop
        onward = index.scale(tile, -(-panel // tiles), panel * index.extent(phase.panel))
        pace = -(-index.extent(phase.link) * self.columns.stop // tiles)
        return along_run(self.out, first, index.as_integer(onward), pace)

    def by_row(self, totals: State) -> list[State]:
        """An instruction that takes two rows leaves two columns of each in a vector."""
        if self.dot.rows == 1:
            return [totals]
        pairs = list(zip(totals[::2], totals[1::2], strict=True))
        return [[shuffle(*x, [n, n + 1, n + 4, n + 5]) for x in pairs] for n in (0, 2)]

    def known(self, roots: list[Expr], at: Bindings) -> list[Expr]:
        """At a point, with what planning's own tables hold taken to be in range."""
        out, roots = self.out, index.substitute(roots, _real(at))
        for _ in range(2):  # One table's entry says where another's is.
            looked_up = [x for x in post_order(roots) if _is_looked_up(x)]
            inner = [x for x in looked_up if not any(map(_is_looked_up, post_order(x.args)))]
            places = {x: out.as_position(x.args[0], index.bounds(x)[1] + 1) for x in inner}
            roots = index.substitute(roots, places) if places else roots
        return roots

    def add_products(self, at: Bindings, totals: State) -> State:
        out, phase, count = self.out, self.phase, len(self.columns)
        sums, pairs = [out.value(x) for x in totals], dict[int, str]()
        links, rows = range(index.extent(phase.link)), range(len(self.rows))

        @cache
        def factors(link: int) -> tuple[Expr, list[str]]:
            point = at | {phase.link: index.as_index(link), phase.field: index.as_index(0)}
            offset, right = self.known([self.offset, self.right], point)
            return offset, [self.right_words(right, first) for first in self.columns]

        # Either the weights of all the links stay in registers, or the 16-bit sums of all the rows.
        turns = sorted(itertools.product(links, rows), key=lambda x: x[len(links) <= 2])
        for link, row in turns:
            offset, vectors = factors(link)
            word = self.left_words(offset, self.rows[row])
            for number, vector in enumerate(vectors, row * count):
                if self.dot != PMADDUBSW:
                    sums[number] = self.multiplied(sums[number], word, vector)
                    continue
                name = _PAIRED_PRODUCTS[self.width][0]
                new = self.call(name, [word, vector], [self.bytes] * 2, self.halves)
                if link:
                    new = out.op(f"arith.addi {pairs[number]}, {new} : {self.halves}")
                pairs[number] = self.opaque(new) if 0 < link < links[-1] else new
                if link == links[-1]:
                    ones = out.constant(f"dense<1> : {self.halves}")
                    sums[number] = self.with_pairs(sums[number], new, ones)
        return [out.named(x, self.zero) for x in sums]

    @property
    def fields(self) -> str:
        return self.bytes if self.dot.bits == 8 else self.halves

    def right_words(self, right: Expr, first: int) -> str:
        count = self.width // self.dot.rows
        (words,) = index.substitute([right], {self.phase.column: index.add(first, lanes(count))})
        name, type = self.out.value(words), f"vector<{count}x{right.type}>"
        return self.out.op(f"vector.bitcast {name} : {type} to {self.fields}")

    def view(self, start: Expr) -> str:
        """The left factor from a row's start, so that a step's offset needs no addition."""
        array, offset = self.left.array, self.out.value(start)
        layout = f"offset: [{offset}], sizes: [{array.size}], strides: [1]"
        types = f"{memref_type(array)} to {self.view_type}"
        return self.out.op(
            f"memref.reinterpret_cast {self.out.arrays[array]} to {layout} : {types}"
        )

    def left_words(self, offset: Expr, rows: list[int]) -> str:
        """The word of each row, which need not be aligned, repeated to fill a vector."""
        out, names = self.out, []
        fields = f"vector<{self.dot.fields}x{self.left.type}>"
        word = f"vector<1x{self.dot.word_type}>"
        for view, distance in (self.views[row] for row in rows):
            address = f"{view}[{out.value(index.add(offset, distance))}] : {self.view_type}"
            name = out.op(f"vector.load {address}, {fields}")
            names.append(out.op(f"vector.bitcast {name} : {fields} to {word}"))
        picks = [0, 1] if len(rows) == 2 else [0] * self.width
        name, type = out.shuffled(names[0], names[-1], picks, word), self.dot.word_type
        return out.op(f"vector.bitcast {name} : vector<{len(picks)}x{type}> to {self.fields}")

    def call(self, name: str, args: list[str], types: list[str], result: str) -> str:
        signature = f"({', '.join(types)}) -> {result}"
        return self.out.op(f'llvm.call_intrinsic "llvm.{name}"({", ".join(args)}) : {signature}')

    def opaque(self, pairs: str) -> str:
        """LLVM would regroup a chain's sum as a tree, for which there are too few registers."""
        return self.out.op(f'llvm.inline_asm "", "=v,0" {pairs} : ({self.halves}) -> {self.halves}')

    def with_pairs(self, total: str, left: str, right: str) -> str:
        wide = self.call(
            _PAIRED_PRODUCTS[self.width][1], [left, right], [self.halves] * 2, self.words
        )
        return self.out.op(f"arith.addi {total}, {wide} : {self.words}")

    def multiplied(self, total: str, left: str, right: str) -> str:
        out, width = self.out, self.width
        if self.dot != PMADDWD:
            name = f"aarch64.neon.{self.dot.name}"
            name = f"x86.avx512.vpdpbusd.{32 * width}" if self.dot == VPDPBUSD else name
            return self.call(
                name, [total, left, right], [self.words, *[self.bytes] * 2], self.words
            )
        if out.target.has_mixed_pairs:  # LLVM is slow to find it in the form below.
            return self.with_pairs(total, left, right)
        # LLVM turns this form into pmaddwd, or into Arm's widening products.
        wide = f"vector<{2 * width}xi32>"
        left, right = (out.op(f"arith.extsi {x} : {self.halves} to {wide}") for x in (left, right))
        products = out.op(f"arith.muli {left}, {right} : {wide}")
        even, odd = (
            out.shuffled(products, products, [*range(n, 2 * width, 2)], wide) for n in (0, 1)
        )
        pairs = out.op(f"arith.addi {even}, {odd} : {self.words}")
        return out.op(f"arith.addi {total}, {pairs} : {self.words}")


def _real(at: Bindings) -> Bindings:
    """Without the loops of a single step, which are just zero."""
    return {var: value for var, value in at.items() if var.op == "var"}


def _is_looked_up(expr: Expr) -> bool:
    return isinstance(expr, index.Clamp) and isinstance(expr.args[0], Load)
