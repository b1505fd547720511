"""Writes a scatter. Updates apply in order, and each window is combined as vectors or skipped."""

from collections.abc import Sequence

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, compare, constant, select
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import State, VectorWriter
from hlox_lowering.schedules.form.stage import LoopStage, Part, ScatterStage, map_stage

#: The offsets of this many updates are found together, as vectors. Found one by one, each would
#: wait for the store before it.
_BATCH = 256


def write_scatter(out: VectorWriter, stage: ScatterStage) -> None:
    (part,), count, greatest, steps = stage.parts, stage.count, stage.greatest, stage.steps
    counter, window = (stage.inner[:1], stage.inner[1:]) if count > 1 else ((), stage.inner)
    size, updates = part.places[0].array.size, part.values[len(steps) :]
    offset = _offset(part.values[: len(steps)], greatest, steps, size)
    table = out.stack_array(offset.type, min(count, _BATCH))

    def at(first: Expr, number: Expr) -> dict[Expr, Expr]:
        return dict.fromkeys(counter, index.add(first, number))

    def write_batch(first: Expr, length: int) -> None:
        def update(number: Expr, _: State) -> None:
            found = out.fetch(table.at(number))
            with out.when(compare("sge", found, 0)):
                base = out.as_position(found, size)
                places = tuple(x.array.at(index.add(x.position, base)) for x in part.places)
                combined = stage.combiner(*places, *index.substitute(updates, at(first, number)))
                write_loops(out, LoopStage(window, (), (Part(tuple(combined), places),)))

        each = index.variable("update", length)
        (offsets,) = index.substitute([offset], at(first, each))
        write_loops(out, map_stage([each], table.at(each), offsets))
        out.repeat(length, update)

    out.repeat(count // _BATCH, lambda number, _: write_batch(index.scale(number, _BATCH), _BATCH))
    if rest := count % _BATCH:
        write_batch(index.as_index(count - rest), rest)


def _offset(
    starts: Sequence[Expr], greatest: Sequence[int], steps: Sequence[int], size: int
) -> Expr:
    """Where a window begins in an array of this size, or -1 if it is not all inside."""
    type = "i32" if size < 2**31 and all(x.type == "i32" for x in starts) else "i64"
    inside, offset = constant(1, "i1"), constant(0, type)
    for start, limit, step in zip(starts, greatest, steps, strict=True):
        start = resize(start, type, signed=True)
        inside, offset = inside & compare("ule", start, limit), offset + start * step
    return select(inside, offset, -1)
