"""Kernels as MLIR functions. Equal groups of stages share one, which is written only once."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.options import Options
from hlox_lowering.report import KernelInfo, Sources
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Expr, bit_width
from hlox_lowering.schedules.emission.contraction import ContractionWriter
from hlox_lowering.schedules.emission.functions import Functions
from hlox_lowering.schedules.emission.matrices.kernel import MatrixKernel
from hlox_lowering.schedules.emission.matrices.procedure import ProcedureWriter
from hlox_lowering.schedules.emission.rows import RowsWriter
from hlox_lowering.schedules.emission.stages import write_stage
from hlox_lowering.schedules.emission.vector_writer import Scratch, VectorWriter
from hlox_lowering.schedules.form.matrices import MatrixProblem
from hlox_lowering.schedules.form.plans import (
    ContractionPlan,
    Group,
    KernelPlan,
    RowsPlan,
    WholePlan,
)
from hlox_lowering.schedules.form.stage import ContractionStage, joined_sources
from hlox_lowering.schedules.planning.kernels import plan_kernel
from hlox_lowering.schedules.planning.matrices import plan_matrices
from hlox_lowering.schedules.planning.threads import tasks_for
from hlox_lowering.structured.locations import location_text
from hlox_lowering.structured.program import MatrixRoutine
from hlox_lowering.structured.writer import memref_type


@dataclass(frozen=True)
class Call:
    arrays: tuple[Array, ...]
    #: Per-thread memory, which is passed after the arrays.
    scratch: tuple[Array, ...]
    info: KernelInfo


class KernelFunctions:
    def __init__(self, options: Options, functions: Functions) -> None:
        self.options, self.functions = options, functions
        #: The symbol of each distinct call out of compiled code.
        self.calls_out: dict[str, str] = {}
        self._written: dict[Group | MatrixProblem, Call] = {}
        self._stand_in = cache(lambda number, type, dims: Array(type, dims))

    def call(self, group: Group) -> Call:
        stand_ins: dict[Array, Array] = {}

        def renamed(access: Load) -> Expr:
            array = access.array
            if array not in stand_ins:
                stand_ins[array] = self._stand_in(len(stand_ins), array.type, array.dims)
            return stand_ins[array].at(*access.args)

        stages, preludes = (
            tuple(replace(stage.with_accesses(renamed), source=()) for stage in stages)
            for stages in (group.stages, group.preludes)
        )
        general = Group(
            stages, group.rows, preludes, tuple(stand_ins[array] for array in group.private)
        )
        arrays = tuple(array for array in stand_ins if array not in group.private)
        sources = joined_sources(*group.preludes, *group.stages)
        if general not in self._written:
            self._written[general] = self._write(
                general, tuple(stand_ins[array] for array in arrays), sources
            )
        written = self._written[general]
        info = replace(written.info, sources=sources)
        return Call(arrays, tuple(map(replace, written.scratch)), info)

    def call_on_matrices(self, routine: MatrixRoutine) -> Call:
        problem, arrays = MatrixProblem.of(routine), routine.inputs + routine.results
        if problem not in self._written:
            plan, symbol = (
                plan_matrices(problem, self.options),
                f"{problem.op}_{len(self._written)}",
            )
            out = ProcedureWriter(self.options, symbol, self.functions)
            kernel = MatrixKernel(out, plan, [replace(x) for x in arrays])
            touched = sum(array.nbytes for array in arrays)
            info = KernelInfo(symbol, problem.op, plan.flops, touched, (), plan.threads > 1)
            self._written[problem] = Call((), tuple(kernel.scratch), info)
        written = self._written[problem]
        info = replace(written.info, sources=routine.source)
        return Call(arrays, tuple(map(replace, written.scratch)), info)

    def _write(self, group: Group, arrays: tuple[Array, ...], sources: Sources) -> Call:
        """`sources` are those of its first use."""
        plan = plan_kernel(group, self.options)
        symbol, units, threads = f"{plan.name}_{len(self._written)}", plan.units, plan.threads
        tasks = min(units, tasks_for(threads, self.options.target))
        out = VectorWriter(self.options, symbol, self.functions)
        out.arrays.update((array, f"%arg{number}") for number, array in enumerate(arrays))
        worker, task = out.variable("%worker", threads), out.variable("%task", tasks)
        reserved: list[Array] = []

        def scratch(type: str, size: int) -> tuple[Array, Expr]:
            size += -size % (ALIGNMENT * 8 // bit_width(type))
            array = Array(type, (size * threads,))
            out.arrays[array] = f"%scratch{len(reserved)}"
            reserved.append(array)
            return array, index.scale(worker, size if threads > 1 else 0)

        for table in group.tables:
            out.on_stack(table)
        for stage in group.preludes:
            write_stage(out, stage, scratch)
        write_unit = _unit_writer(out, plan, scratch)
        if threads == 1:
            out.repeat(units, lambda unit, _: write_unit(unit))
        elif tasks == units:
            write_unit(task)
        else:
            start, stop = (index.div(index.scale(task, units, n * units), tasks) for n in (0, 1))
            out.repeat(units, lambda unit, _: write_unit(unit), start=start, stop=stop)
        parameters = [
            f"{out.arrays[a]}: {memref_type(a)} {{llvm.noalias}}" for a in (*arrays, *reserved)
        ]
        name = symbol
        if threads > 1:
            name = f"{symbol}_task"
            parameters += ["%task: index", "%worker: index"]
            self.functions.launch(symbol, (*arrays, *reserved), tasks, threads)
        self.functions.define(name, parameters, [*out.prologue, *out.lines], location_text(sources))
        stages = group.preludes + group.stages
        touched = sum(
            min(a.size, max(s.points for s in stages if a in s.arrays)) * a.itemsize for a in arrays
        )
        flops = sum(
            s.points * (2 if isinstance(s, ContractionStage) else s.operations) for s in stages
        )
        return Call(
            arrays,
            tuple(reserved),
            KernelInfo(symbol, plan.name, flops, touched, (), threads > 1),
        )


def _unit_writer(out: VectorWriter, plan: KernelPlan, scratch: Scratch) -> Callable[[Expr], None]:
    if isinstance(plan, ContractionPlan):
        return partial(ContractionWriter(plan).write_unit, out, scratch)
    if isinstance(plan, RowsPlan):
        return RowsWriter(out, plan, scratch).write_unit
    assert isinstance(plan, WholePlan)
    return lambda _: write_stage(out, plan.stage, scratch)
