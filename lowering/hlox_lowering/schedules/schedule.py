"""The pass that plans every loop nest, and writes the kernels and the function that runs them."""

from functools import partial

from hlox_lowering.legality import Dialects
from hlox_lowering.passes import Unit, module_pass
from hlox_lowering.schedules.emission.entry import EntryWriter
from hlox_lowering.schedules.emission.library import Library
from hlox_lowering.schedules.planning.program import plan_program
from hlox_lowering.schedules.planning.steps import planned_serial_cycles
from hlox_lowering.schedules.planning.strands import side_by_side
from hlox_lowering.structured.constants import Globals
from hlox_lowering.structured.forms import as_programs

SCHEDULED = Dialects(("memref", "vector"))


@module_pass("schedule", leaves=SCHEDULED, follows="bufferize")
def schedule(unit: Unit) -> None:
    """Turns linalg on memrefs into kernels: tiled, packed, vectorized and split over threads."""
    programs, unit.programs = unit.programs or (), None
    kernels, module_globals = Library(unit), Globals({})
    unit.kernels = []
    functions = []
    for program in programs:
        plan = plan_program(program, unit.options)
        kernels.expect(plan)
        side_by_side(plan, unit.options, kernels.serial_cycles)
        functions += EntryWriter(unit, program, plan, kernels, module_globals).texts
    functions += kernels.finish(len(unit.kernels))
    lines = [*module_globals.lines, *functions]
    unit.replace_module(lines, module_globals.external)


def plan_text(unit: Unit) -> str:
    """What `schedule` would decide for a unit that is on memrefs."""
    from hlox_lowering.schedules.planning.explain import explain, indented

    lines = []
    with as_programs(unit, "bufferize") as programs:
        for program in programs:
            plan = plan_program(program, unit.options)
            side_by_side(plan, unit.options, partial(planned_serial_cycles, unit.options))
            steps = explain(plan.body, plan.negligible, unit.options)
            lines += [f"function {program.name}", *indented(steps)]
    return "".join(f"{line}\n" for line in lines)
