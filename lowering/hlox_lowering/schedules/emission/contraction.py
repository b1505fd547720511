"""Writes a matrix product or convolution: packed, register-tiled, with its consumer fused in.

Wherever a size is not a whole number of blocks, the last block is moved back to end with it. A few
results are then computed twice, to the same values, and there is no code for remainders.
"""

from dataclasses import dataclass, replace
from functools import partial

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, compare, constant, select
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.look_ahead import (
    LookAhead,
    along_run,
    down_rows,
    fetch_tile,
    step_distance,
)
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.nibbles import looked_up
from hlox_lowering.schedules.emission.streaming import prefetch_ahead, vectors_per_trip
from hlox_lowering.schedules.emission.summation import added, summed_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, Scratch, State, VectorWriter
from hlox_lowering.schedules.form.lanes import lanes, splat
from hlox_lowering.schedules.form.normalize import overlapping
from hlox_lowering.schedules.form.phases import LoopPhase, map_phase, real_loops, total_of
from hlox_lowering.schedules.form.plans import PACKED_COLUMN, ContractionPlan
from hlox_lowering.schedules.planning.inner_products import largest_load
from hlox_lowering.schedules.planning.residency import is_far
from hlox_lowering.schedules.planning.tiling import (
    in_memory_order,
    is_widened_for_packing,
    is_woven,
    steps_per_trip,
)


@dataclass(frozen=True)
class _Pass:
    """One block of the summed loops, with its vectors packed."""

    scalars: Expr
    vectors: Expr
    number: Expr
    #: The steps that the last pass shares with the one before it, and leaves out.
    skipped: Expr
    #: Where the vectors were packed from.
    source: Expr


def _at_start(load: Load, loops: list[Expr]) -> Load:
    return index.substitute([load], dict.fromkeys(real_loops(loops), index.as_index(0)))[0]


class ContractionWriter:
    def __init__(self, plan: ContractionPlan) -> None:
        phase, tiling, blocking = plan.phase, plan.tiling, plan.blocking
        self.phase, self.tiling, self.blocking, self.roles = phase, tiling, blocking, tiling.roles
        self.plan, self.total = plan, total_of(phase.parts[0])
        self.row_count = index.volume(self.roles.rows)
        self.column_count = index.extent(self.roles.column)
        self.block_columns = blocking.panels * tiling.tile_columns
        self.all_tiles = -(-self.row_count // tiling.tile_rows)
        self.passes = -(-index.extent(phase.inner[0]) // blocking.depth)
        column_blocks = index.variable("column_block", -(-self.column_count // self.block_columns))
        row_blocks = index.variable("row_block", -(-self.all_tiles // blocking.tiles))
        self.blocks = (*self.roles.batch, column_blocks, row_blocks)
        # A thread's units are neighbours. So it keeps to its part of the larger factor, and if that
        # is the scalars, to the rows that it has in the kernels before and after.
        is_prepacked = index.name_of(self.roles.column) == PACKED_COLUMN
        self.is_by_rows = self.row_count > self.column_count and not is_prepacked
        self.panel = index.variable("panel", blocking.panels)
        self.column = index.variable("column", tiling.tile_columns)
        self.tile_row = index.variable("tile", tiling.tile_rows)
        self.step = index.variable("depth", blocking.depth)
        self.summed = [var for var in (self.step, *phase.inner[1:]) if var.op == "var"]

    def write_unit(self, out: VectorWriter, scratch: Scratch, unit: Expr) -> None:
        if self.is_by_rows:
            order = (*self.roles.batch, self.blocks[-1], self.blocks[-2])
            *batch, row_block, column_block = index.digits_for(unit, order)
        else:
            *batch, column_block, row_block = index.digits_for(unit, self.blocks)
        first = overlapping(column_block, self.block_columns, self.column_count)
        within_block = index.scale(self.panel, self.tiling.tile_columns, self.column)
        at = dict(zip(self.roles.batch, batch, strict=True))
        at[self.roles.column] = index.add(first, within_block)
        tiles, depth, outermost = self.blocking.tiles, self.blocking.depth, self.phase.inner[0]
        # Between passes, the sums of all the tiles have to be kept.
        tile_size = self.tiling.tile_rows * self.block_columns
        sums, offset = scratch(self.total.type, tile_size * (tiles if self.passes > 1 else 1))

        def one_pass(number: Expr, _: State) -> None:
            start = overlapping(number, depth, index.extent(outermost))
            point = {**at, outermost: index.add(start, self.step)}
            scalars, vectors = index.substitute([self.roles.scalars, self.roles.vectors], point)
            packed = self.pack(out, scratch, vectors) if self.tiling.packs else vectors
            skipped = index.linear([(number, depth), (start, -1)])

            def one_tile(tile: Expr, _: State) -> None:
                among_all = index.scale(row_block, tiles, tile)
                top = overlapping(among_all, self.tiling.tile_rows, self.row_count)
                digits = index.digits_for(index.add(top, self.tile_row), self.roles.rows)
                rows = dict(zip(self.roles.rows, digits, strict=True))
                home = index.scale(tile, tile_size if self.passes > 1 else 0, offset)
                row_start = index.scale(self.tile_row, self.block_columns, home)
                place = sums.at(index.add(row_start, within_block))
                if direct := self.direct_place():
                    (place,) = index.substitute([direct], at | rows)
                (own,) = index.substitute([scalars], rows)
                streamed = self.streamed_scalars(out, own)
                if not isinstance(own, Load):
                    own = self.widen(out, scratch, own, self.tile_row, prefetches=not streamed)
                this = _Pass(own, packed, number, skipped, vectors)
                far = self.far_in_epilogue(out, at | rows)

                def one_panel(panel: Expr, _: State) -> None:
                    turn = index.scale(tile, self.blocking.panels, panel)
                    ahead = self.next_vectors(out, this, row_block, turn)
                    if streamed and not ahead:
                        ahead = self.next_scalars(out, streamed, panel)
                    for x in index.substitute(far, {self.panel: panel}):
                        fetch_tile(out, x, self.tile_row, self.column)
                    self.multiply(out, this, panel, place, ahead)

                # LLVM would otherwise spill the sums to keep the constants of the code around them.
                captured = [own, packed, number, skipped, vectors, tile, row_block, place]
                with out.outlined("tile", [*captured, streamed or own, *far]):
                    out.repeat(self.blocking.panels, one_panel)
                if not direct:
                    with out.when(compare("eq", index.as_integer(number), self.passes - 1)):
                        self.finish(out, at | rows, place)

            remaining = index.clamp(index.scale(row_block, -tiles, self.all_tiles), tiles)
            out.repeat(tiles, one_tile, stop=remaining if self.all_tiles % tiles else None)

        out.repeat(self.passes, one_pass)

    def direct_place(self) -> Load | None:
        """Where the registers can be stored as they are, if the epilogue does no more."""
        (place, *others), values = self.phase.places, self.phase.parts[1].values
        is_copy = values == (self.total,) and not others and self.passes == 1
        return place if is_copy and index.stride(place.position, self.roles.column) == 1 else None

    def next_vectors(
        self, out: VectorWriter, this: _Pass, row_block: Expr, turn: Expr
    ) -> LookAhead | None:
        """Has the next block of vectors in the cache by the time it is needed."""
        loads, blocking = index.loads([this.source]), self.blocking
        is_packed = index.name_of(self.roles.column) == PACKED_COLUMN
        if len(loads) != 1 or not (self.tiling.packs or is_packed):
            return None
        (load,) = loads
        distance = step_distance(load.position, self.summed)
        if (
            blocking.tiles > out.costs.most_tiles_prefetching
            or not is_far(load.array, self.phase, out.target)
            or not distance
            or index.stride(load.position, self.column) != 1
        ):
            return None
        first = _at_start(load, [*self.summed, self.panel, self.column])
        steps = index.volume(self.summed)
        if not is_packed:
            onward = distance * steps if self.passes > 1 else self.block_columns
            lines = self.block_columns * load.array.itemsize // out.costs.line_bytes + 1
            ahead = load.array.at(index.add(first.position, onward))
            return down_rows(out, ahead, distance, turn, lines)
        # The blocks lie one after another, and the tiles that use one share out the next.
        turns, back = blocking.tiles * blocking.panels, constant(0, "i64")
        if self.passes == 1:
            turn, turns = index.scale(row_block, turns, turn), self.all_tiles * blocking.panels
        else:
            is_last = compare("eq", index.as_integer(this.number), self.passes - 1)
            last_block = index.extent(self.blocks[-1]) - 1
            is_used_again = compare("slt", index.as_integer(row_block), last_block)
            whole = constant(distance * index.volume(self.phase.inner), "i64")
            back = select(is_last & is_used_again, whole, 0)
        pace = -(-distance // turns)
        onward_by = index.as_integer(index.scale(turn, pace * steps, distance * steps)) - back
        return along_run(out, first, onward_by, pace)

    def streamed_scalars(self, out: VectorWriter, scalars: Expr) -> Load | None:
        """The load behind a tile's scalars, if it is one run of a large matrix, read once."""
        load, loops = largest_load(scalars), real_loops([self.tile_row, *self.summed])
        if isinstance(scalars, Load):
            is_dense = step_distance(load.position, loops) == 1
        else:
            row = index.stride(load.position, self.tile_row) or 0
            is_dense = 0 < row <= index.volume(self.summed) and not index.loads(load.args)
        is_few = self.column_count <= out.costs.most_panels_prefetching * self.tiling.tile_columns
        is_short = index.volume(self.summed) * load.array.itemsize <= out.costs.short_row_bytes
        if not (is_few or (is_short and isinstance(scalars, Load))):
            return None
        return load if is_dense and is_far(load.array, self.phase, out.target) else None

    def next_scalars(self, out: VectorWriter, load: Load, panel: Expr) -> LookAhead:
        """The steps of all the panels fetch the next tile of rows."""
        steps = index.volume(self.summed)
        size = self.tiling.tile_rows * (index.stride(load.position, self.tile_row) or steps)
        first = _at_start(load, [self.tile_row, *self.summed])
        share = -(-size // self.blocking.panels)
        onward = index.as_integer(index.scale(panel, share, size))
        return along_run(out, first, onward, -(-share // steps))

    def far_in_epilogue(self, out: VectorWriter, at: Bindings) -> list[Load]:
        """What a tile's epilogue would wait for, if the sum is short enough for that to matter."""
        epilogue = LoopPhase((), (), self.phase.parts[1:])
        far = [
            x
            for x in dict.fromkeys([*epilogue.loads, *epilogue.places])
            if is_far(x.array, self.phase, out.target)
            and index.stride(x.position, self.roles.column) == 1
            and not index.loads(x.args)
        ]
        return index.substitute(far, at) if self.passes == 1 else []

    def widen(
        self, out: VectorWriter, scratch: Scratch, factor: Expr, row: Expr, prefetches: bool = True
    ) -> Load:
        """Computes a few rows of a factor along the sum. They then stay in the L1 cache."""
        layout, width = [row, *self.summed], self.tiling.width
        array, offset = scratch(factor.type, index.volume(layout))
        place = array.at(index.add(offset, index.walk(layout)))
        *outer, swept = real_loops(layout)
        (value,), size = legalize([factor], out.target), index.extent(swept)

        def one_row(at: Bindings, _: State) -> None:
            def trip(pieces: list[Expr], _: State) -> None:
                point = {**at, swept: pieces[0]}
                if prefetches:
                    prefetch_ahead(out, self.phase, factor, point, row, width * len(pieces))
                for piece in pieces:
                    point[swept] = piece
                    own, wide = index.substitute([place], point), index.substitute([value], point)
                    out.store(own[0], looked_up(wide[0], out.target))

            out.sweep(size, width, vectors_per_trip(factor, size, width, out.target), trip)

        with out.scope():
            out.nest(outer, one_row, {})
        return place

    def pack(self, out: VectorWriter, scratch: Scratch, vectors: Expr) -> Expr:
        has_taps = is_woven(self.phase, self.roles)
        summed = in_memory_order(self.summed, vectors) if has_taps else self.summed
        layout = [self.panel, *summed, self.column]
        sizes = [index.extent(var) for var in layout]
        sizes[-1] += -sizes[-1] % self.tiling.width
        array, offset = scratch(vectors.type, index.volume(layout[:-1]) * sizes[-1])
        place = array.at(index.add(offset, index.flatten(layout, sizes)))
        if is_widened_for_packing(self.phase, self.roles):
            self.pack_widened(out, scratch, vectors, place)
            return place
        positions = [load.position for load in index.loads([vectors])]
        is_transposed = any(index.stride(p, var) == 1 for p in positions for var in self.summed)
        order = layout if is_transposed else [*self.summed, self.panel, self.column]
        if has_taps:
            order = [*in_memory_order(layout[:-1], vectors), self.column]
        write_loops(out, map_phase(order, place, vectors))
        return place

    def pack_widened(self, out: VectorWriter, scratch: Scratch, vectors: Expr, place: Load) -> None:
        """Widens a vector's worth of columns at a time, and transposes them from the cache."""
        columns, width = self.tiling.tile_columns, min(self.tiling.width, self.tiling.tile_columns)
        strip = index.variable("strip", -(-columns // width))
        member = index.variable("member", width)

        def one_strip(at: Bindings, _: State) -> None:
            first = overlapping(at.get(strip, strip), width, columns)
            at = {**at, self.column: index.add(first, member)}
            wide = self.widen(out, scratch, index.substitute([vectors], at)[0], member)
            own = index.substitute([place], at)[0]
            write_loops(out, map_phase([*self.summed, member], own, wide))

        out.nest(real_loops([self.panel, strip]), one_strip, {})

    def multiply(
        self, out: VectorWriter, this: _Pass, panel: Expr, place: Load, look_ahead: LookAhead | None
    ) -> None:
        """Adds one pass of products to a register tile."""
        part, width, columns = self.phase.parts[0], self.tiling.width, self.tiling.tile_columns
        pieces = [
            index.add(at, lanes(width, min(width, columns - at))) for at in range(0, columns, width)
        ]

        def across(expr: index.Kept) -> list[index.Kept]:
            return [
                index.substitute([expr], {self.panel: panel, self.column: x})[0] for x in pieces
            ]

        def down(exprs: list[index.Kept]) -> list[index.Kept]:
            numbers = map(index.as_index, range(self.tiling.tile_rows))
            return [
                x for number in numbers for x in index.substitute(exprs, {self.tile_row: number})
            ]

        scalars, vectors = down([this.scalars]), across(legalize([this.vectors], out.target)[0])
        places = down(across(place))
        is_first = compare("eq", index.as_integer(this.number), 0)
        assert part.reducer
        (zero,) = part.reducer.identities
        init = splat(part.inits[0] if part.inits else zero, width)
        # Each pass starts from zero too, and is added to those before it.
        start = init if self.passes == 1 else select(is_first, init, splat(zero, width))
        zeros = [splat(zero, width)] * len(places)
        *outer, innermost = self.step, *self.phase.inner[1:]
        unroll, blocks = steps_per_trip(self.plan, out.target), self.plan.blocks
        if blocks and blocks.level == len(outer):
            blocks = replace(blocks, trips=blocks.trips // unroll)
        trip = index.variable("trip", index.extent(innermost) // unroll)
        loops = summed_loops(out, len(outer) + 1, blocks, zeros, added)
        if not this.skipped.is_constant:
            loops[0] = partial(loops[0], start=index.div(this.skipped, 1 if outer else unroll))

        def add_products(at: Bindings, totals: State) -> State:
            assert part.reducer
            right = [out.pin(x) for x in index.substitute(vectors, at)]
            left = index.substitute(scalars, at)
            products = (part.values[0].with_args((x, y)) for x in left for y in right)
            pairs = zip(totals, products, strict=True)
            return [
                part.reducer.step([so_far], [product], out.target)[0] for so_far, product in pairs
            ]

        def one_trip(at: Bindings, totals: State) -> State:
            steps = [at | {innermost: index.scale(at[trip], unroll, n)} for n in range(unroll)]
            if look_ahead:
                look_ahead(index.substitute([index.walk(self.summed)], steps[0])[0], unroll)
            for step in steps:
                totals = [out.pin(x) for x in add_products(step, totals)]
            return totals

        with out.scope():
            totals = out.nest([*outer, trip], one_trip, {}, [start] * len(places), loops)
            if self.passes > 1:
                pairs = zip(places, totals, strict=True)
                totals = [select(is_first, total, place + total) for place, total in pairs]
            for place, value in zip(places, totals, strict=True):
                out.store(place, value)

    def finish(self, out: VectorWriter, at: Bindings, place: Expr) -> None:
        """Runs the epilogue on a tile of rows."""
        epilogue = LoopPhase((), (), self.phase.parts[1:])
        bindings = {**at, self.total: place}
        write_loops(out, epilogue.with_loops(bindings, (self.tile_row, self.panel, self.column)))
