"""Converts a lowered unit between its two forms: an MLIR module, and `Program`s."""

from collections.abc import Iterator
from contextlib import contextmanager

from hlox_lowering.legality import Dialects
from hlox_lowering.passes import FIRST_STAGE, Unit
from hlox_lowering.scalar.pool import Pool, own_pool
from hlox_lowering.structured.printer import store_programs
from hlox_lowering.structured.program import Program

_ON_BUFFERS = Dialects(("linalg", "memref"))


def as_module(unit: Unit) -> None:
    """Prints, parses and verifies the programs, if the unit has nothing else."""
    if unit.programs is not None and unit.lowered is None:
        with own_pool(unit.pool):
            store_programs(unit, unit.programs)
        _ON_BUFFERS.check(unit.module, unit.written, "after bufferize")


@contextmanager
def as_programs(unit: Unit, stage: str) -> Iterator[list[Program]]:
    """The programs of this stage, in their pool. They are read unless the last pass left them."""
    from hlox_lowering.structured.reader import load_programs

    if unit.programs is None or unit.stage != stage or not unit.is_pristine:
        as_module(unit)
        unit.pool = Pool()
        with own_pool(unit.pool):
            unit.programs = load_programs(unit, on_buffers=stage != FIRST_STAGE)
    with own_pool(unit.pool):
        yield unit.programs
