"""Writes a running reduction."""

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.emission.loops import legalized, write_loops
from hlox_lowering.schedules.emission.vector_writer import Bindings, State, VectorWriter
from hlox_lowering.schedules.form.lanes import shuffle, splat
from hlox_lowering.schedules.form.stage import ScanStage, Stage
from hlox_lowering.schedules.planning.loops import scans_along_lanes


def write_scan(out: VectorWriter, stage: ScanStage) -> None:
    (_write_prefixes if not out.is_plain and scans_along_lanes(stage) else write_loops)(out, stage)


def _write_prefixes(out: VectorWriter, stage: Stage) -> None:
    """Scans each vector in a logarithmic number of shifts, and carries its last lane on."""
    (part,), (step,) = legalized(stage, out.target).parts, stage.inner
    reducer, width = part.reducer, out.target.vector_bytes * 8 // bit_width(part.values[0].type)
    assert reducer
    identity = splat(reducer.identities[0], width)

    def row(at: Bindings, _: State) -> None:
        def advance(pieces: list[Expr], carry: State) -> State:
            for piece in pieces:
                (value,) = index.substitute(part.values, {**at, step: piece})
                (place,) = index.substitute(part.places, {**at, step: piece})
                value = splat(value, width)
                for shift in (1 << level for level in range(width.bit_length() - 1)):
                    earlier = shuffle(identity, value, range(width - shift, 2 * width - shift))
                    (value,) = reducer.function(earlier, value)
                out.store(place, reducer.function(*carry, value)[0])
                carry = reducer.function(*carry, shuffle(value, value, [width - 1] * width))
            return carry

        out.sweep(
            index.extent(step), width, 1, advance, [splat(part.inits[0], width)], narrows=False
        )

    out.nest(stage.parallel, row, {})
