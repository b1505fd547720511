"""Writes a map that reads across the rows that it writes, in squares transposed in registers."""

from collections.abc import Callable, Sequence

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.lanes import lanes, transposed
from hlox_lowering.schedules.form.normalize import overlapping
from hlox_lowering.schedules.form.phases import Part, Phase
from hlox_lowering.schedules.form.plans import VectorPlan

Store = Callable[[VectorWriter, Sequence[Part], Sequence[Bindings]], None]


def write_transposing(out: VectorWriter, phase: Phase, plan: VectorPlan, store: Store) -> None:
    """A block of squares is gathered on the stack, and then finished row by row."""
    var, across, size = plan.var, plan.across, plan.width
    assert var and across
    height, length = plan.block
    lane = lanes(size)
    row, column = index.variable("block_row", height), index.variable("block_column", length)
    blocks = {load: out.stack_array(load.type, height * length) for load in plan.transposed}
    gathered = {load: x.at(index.scale(row, length, column)) for load, x in blocks.items()}
    parts = phase.transformed(
        lambda roots: legalize(index.substitute(roots, gathered), out.target)
    ).parts
    costs = cost_model(out.target)
    streamed = [x for x in blocks if x.array.nbytes > costs.near_bytes and not index.loads(x.args)]
    # No hardware prefetcher follows as many rows as a block has.
    along_rows = [
        x
        for x in phase.loads
        if x.array.nbytes > out.target.l2_bytes
        and not index.loads(x.args)
        and index.stride(x.position, var) == 1
        and across in x.vars
    ]
    sides = ((across, height), (var, length))
    counters = [
        index.variable(f"{index.name_of(v)}_block", -(-index.extent(v) // side))
        for v, side in sides
    ]
    squares = [index.variable(f"{index.name_of(v)}_square", side // size) for v, side in sides]

    def block(at: Bindings, _: State) -> None:
        top, left = (
            overlapping(at.get(c, c), side, index.extent(v))
            for c, (v, side) in zip(counters, sides, strict=True)
        )

        def gather(inside: Bindings, _: State) -> None:
            down, right = (index.scale(inside.get(x, x), size) for x in squares)
            for load, array in blocks.items():
                points = (
                    {**at, var: index.add(left, right, n), across: index.add(top, down, lane)}
                    for n in range(size)
                )
                columns = legalize([load], out.target)
                vectors = transposed([index.substitute(columns, point)[0] for point in points])
                for number, vector in enumerate(vectors):
                    place = index.scale(index.add(down, number), length, index.add(right, lane))
                    out.store(array.at(place), vector)

        def finish(number: Expr, _: State) -> None:
            def piece(square: Expr, _: State) -> None:
                inside = index.scale(square, size, lane)
                point = {row: number, column: inside, across: index.add(top, number)}
                store(out, parts, [{**at, **point, var: index.add(left, inside)}])

            for x in along_rows:
                for step in range(0, length, costs.line_bytes // x.array.itemsize):
                    ahead = {across: index.add(top, number), var: index.add(left, length, step)}
                    out.prefetch(x.array, index.substitute([x.position], {**at, **ahead})[0])
            out.repeat(length // size, piece)

        def prefetch(number: Expr, _: State) -> None:
            """A row of the next block."""
            for load in streamed:
                line = costs.line_bytes // load.array.itemsize
                for step in range(0, height + 1, line):
                    ahead = {var: index.add(left, length, number), across: index.add(top, step)}
                    out.prefetch(load.array, index.substitute([load.position], at | ahead)[0])

        if streamed:
            out.repeat(length, prefetch)
        out.nest([x for x in reversed(squares) if x.op == "var"], gather, {})
        out.repeat(height, finish)

    others = [loop for loop in phase.parallel if loop not in (var, across)]
    out.nest(others + [counter for counter in counters if counter.op == "var"], block, {})
