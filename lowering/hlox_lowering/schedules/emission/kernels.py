"""Plans a kernel, and writes it as MLIR functions."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.options import Options
from hlox_lowering.report import Interface
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.emission.contraction import ContractionWriter
from hlox_lowering.schedules.emission.functions import Functions
from hlox_lowering.schedules.emission.phases import write_in_pieces, write_phase
from hlox_lowering.schedules.emission.rows import RowsWriter
from hlox_lowering.schedules.emission.team import Team
from hlox_lowering.schedules.emission.vector_writer import Scratch, VectorWriter
from hlox_lowering.schedules.form.kernels import Kernel
from hlox_lowering.schedules.form.matrices import MatrixProblem
from hlox_lowering.schedules.form.phases import ContractionPhase
from hlox_lowering.schedules.form.plans import (
    ContractionPlan,
    Group,
    KernelPlan,
    RowsPlan,
    WavefrontPlan,
    WholePlan,
)
from hlox_lowering.schedules.form.teams import TeamPlan
from hlox_lowering.schedules.planning.kernels import plan_kernel
from hlox_lowering.schedules.planning.threads import tasks_for
from hlox_lowering.structured.locations import location_text
from hlox_lowering.structured.writer import memref_type


def write_kernel(kernel: Kernel, number: int, options: Options) -> tuple[Functions, Interface]:
    """The function to call is named after the kernel's kind and this number."""
    functions = Functions()
    if isinstance(kernel.work, Group):
        return functions, _write_group(functions, kernel, kernel.work, number, options)
    return functions, _write_matrices(functions, kernel, kernel.work, number, options)


def _write_matrices(
    functions: Functions, kernel: Kernel, problem: MatrixProblem, number: int, options: Options
) -> Interface:
    from hlox_lowering.schedules.emission.matrices.kernel import MatrixKernel
    from hlox_lowering.schedules.emission.matrices.procedure import ProcedureWriter
    from hlox_lowering.schedules.planning.matrices import plan_matrices

    plan = plan_matrices(problem, options)
    out = ProcedureWriter(options, f"{problem.op}_{number}", functions)
    scratch = MatrixKernel(out, plan, [replace(x) for x in kernel.arrays]).scratch
    touched = sum(array.nbytes for array in kernel.arrays)
    return Interface(problem.op, plan.flops, touched, plan.threads, _shapes(scratch))


def _write_group(
    functions: Functions, kernel: Kernel, group: Group, number: int, options: Options
) -> Interface:
    plan, arrays = plan_kernel(group, options), kernel.arrays
    name, units, threads = f"{plan.name}_{number}", plan.units, plan.threads
    tasks = min(units, tasks_for(threads, options.target))
    out = VectorWriter(options, name, functions)
    out.arrays.update((array, f"%arg{position}") for position, array in enumerate(arrays))
    worker, task = out.variable("%worker", threads), out.variable("%task", tasks)
    reserved: list[Array] = []

    def reserve(array: Array) -> Array:
        out.arrays[array] = f"%scratch{len(reserved)}"
        reserved.append(array)
        return array

    def scratch(type: str, size: int) -> tuple[Array, Expr]:
        size += -size % (ALIGNMENT * 8 // bit_width(type))
        offset = index.scale(worker, size if threads > 1 else 0)
        return reserve(Array(type, (size * threads,))), offset

    is_task = threads > 1 and not isinstance(plan, TeamPlan | WavefrontPlan)
    for table in group.tables:
        (reserve if isinstance(plan, TeamPlan) else out.on_stack)(table)
    for phase in group.preludes:
        write_phase(out, phase, scratch)
    if isinstance(plan, TeamPlan):
        write_in_pieces(Team(out, threads, [*arrays, *reserved], reserve), plan)
    elif isinstance(plan, WavefrontPlan):
        from hlox_lowering.schedules.emission.wavefronts import write_wavefront

        write_wavefront(Team(out, threads, [*arrays], reserve), plan)
    elif tasks == units and is_task:
        _unit_writer(out, plan, scratch)(task)
    else:
        write_unit = _unit_writer(out, plan, scratch)
        ends = [index.div(index.scale(task, units, n * units), tasks) for n in (0, 1)]
        start, stop = ends if is_task else (0, None)
        out.repeat(units, lambda unit, _: write_unit(unit), start=start, stop=stop)
    parameters = [
        f"{out.arrays[a]}: {memref_type(a)} {{llvm.noalias}}" for a in (*arrays, *reserved)
    ]
    if is_task:
        functions.launch(name, (*arrays, *reserved), tasks, threads)
        name, parameters = f"{name}_task", [*parameters, "%task: index", "%worker: index"]
    functions.define(name, parameters, [*out.prologue, *out.lines], location_text(kernel.sources))
    phases = group.preludes + group.phases
    touched = sum(
        min(a.size, max((s.points for s in phases if a in s.arrays), default=1)) * a.itemsize
        for a in arrays
    )
    flops = sum(s.points * (2 if isinstance(s, ContractionPhase) else s.operations) for s in phases)
    return Interface(plan.name, flops, touched, threads, _shapes(reserved))


def _shapes(arrays: Sequence[Array]) -> tuple[tuple[str, int], ...]:
    return tuple((array.type, array.size) for array in arrays)


def _unit_writer(out: VectorWriter, plan: KernelPlan, scratch: Scratch) -> Callable[[Expr], None]:
    if isinstance(plan, ContractionPlan):
        return partial(ContractionWriter(plan).write_unit, out, scratch)
    if isinstance(plan, RowsPlan):
        return RowsWriter(out, plan, scratch).write_unit
    assert isinstance(plan, WholePlan)
    return lambda _: write_phase(out, plan.phase, scratch)
