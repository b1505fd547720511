"""Writes a unit of work that takes a tile of rows through a series of phases."""

from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Load
from hlox_lowering.scalar.expr import Expr, compare
from hlox_lowering.schedules.emission.phases import write_phase
from hlox_lowering.schedules.emission.vector_writer import Scratch, VectorWriter
from hlox_lowering.schedules.form.plans import RowsPlan


class RowsWriter:
    def __init__(self, out: VectorWriter, plan: RowsPlan, scratch: Scratch) -> None:
        self.out, self.plan, self.scratch = out, plan, scratch
        self.row = plan.phases[0].parallel[0]
        self.count = index.extent(self.row)
        self.homes = {x: scratch(x.type, x.size // self.count * plan.tile) for x in plan.private}

    def write_unit(self, unit: Expr) -> None:
        out, tile = self.out, self.plan.tile
        whole, rest = divmod(self.count, tile)
        if not rest:
            self._write_tile(index.scale(unit, tile), tile)
            return
        is_whole = compare("slt", index.as_integer(unit), whole)
        with out.when(is_whole):
            self._write_tile(index.scale(out.variable(out.value(unit), whole), tile), tile)
        with out.when(~is_whole):
            self._write_tile(index.as_index(self.count - rest), rest)

    def _write_tile(self, start: Expr, size: int) -> None:
        own = index.variable("own_row", size)

        def relocated(access: Load) -> Expr:
            if access.array not in self.homes:
                return access
            (array, offset), length = self.homes[access.array], access.array.size // self.count
            moves = [(access.position, 1), (self.row, -length), (own, length), (offset, 1)]
            return array.at(index.linear(moves))

        for phase in self.plan.phases:
            phase = phase.with_accesses(relocated) if self.homes else phase
            tile = phase.with_loops({self.row: index.add(start, own)}, (own, *phase.parallel[1:]))
            write_phase(self.out, tile, self.scratch)
