"""Writes the steps of a block: its control flow, its kernels' calls, and its small phases."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from hlox_lowering.report import KernelInfo
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.library import Library
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import VectorWriter
from hlox_lowering.schedules.form.phases import Phase, joined_sources
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group, SideBySide, Step
from hlox_lowering.structured.locations import location_text
from hlox_lowering.structured.program import Array, CallOut, MatrixRoutine, While
from hlox_lowering.structured.writer import memref_type

#: LLVM can keep an array on the stack in registers, which a larger one would not fit.
_LARGEST_STACK_ARRAY = 1024


class BlockWriter(ABC):
    def __init__(
        self, out: VectorWriter, kernels: Library, used: set[Array], passed: set[Array]
    ) -> None:
        self.out, self.kernels, self.used, self.passed = out, kernels, used, passed
        out.unrolls = True

    @abstractmethod
    def allocate(self, array: Array, role: str = "") -> None: ...

    def recorded(self, info: KernelInfo) -> AbstractContextManager[None]:
        return nullcontext()

    def suits_registers(self, array: Array) -> bool:
        return array not in self.passed and array.nbytes <= _LARGEST_STACK_ARRAY

    def write(self, plan: BlockPlan) -> None:
        for array in filter(self.used.__contains__, plan.temporaries):
            if self.suits_registers(array):
                self.out.on_stack(array)
            else:
                self.allocate(array)
        for step in plan.steps:
            self.write_step(step)

    def write_step(self, step: Step) -> None:
        out = self.out
        assert not isinstance(step, CallOut | SideBySide)
        if isinstance(step, Phase):
            write_loops(out, step)
        elif isinstance(step, Group | MatrixRoutine):
            self.write_call(*self.kernels.call(step))
        elif isinstance(step.statement, While):
            self.write_loop(step.statement, step)
        else:
            with out.scope():
                out.line(f"scf.index_switch {self.scalar(step.statement.selector)}")
            for number, branch in enumerate(step.blocks):
                with out.region("default" if branch is step.blocks[-1] else f"case {number}"):
                    self.write(branch)
                    out.line("scf.yield")

    def write_call(
        self, info: KernelInfo, arrays: Sequence[Array], scratch: Sequence[Array]
    ) -> None:
        for array in scratch:
            self.allocate(array, "scratch")
        names = ", ".join(self.out.arrays[array] for array in (*arrays, *scratch))
        types = ", ".join(map(memref_type, (*arrays, *scratch)))
        with self.recorded(info):
            place = location_text(info.sources)
            self.out.line(f"func.call @{info.name}({names}) : ({types}) -> () {place}")

    def scalar(self, expr: Expr) -> str:
        return self.out.value(legalize([expr], self.out.target)[0])

    def write_loop(self, loop: While, plan: ControlPlan) -> None:
        out, (test, body) = self.out, plan.blocks
        inline = tuple(step for step in (*test.steps, *body.steps) if isinstance(step, Phase))
        with self.recorded(KernelInfo("loop", "while", 0, 0, joined_sources(*inline))):
            with out.region("scf.while () : () -> ()"):
                self.write(test)
                out.line(f"scf.condition({self.scalar(loop.condition)})")
            with out.region("do", "" if plan.sharing else loop.attributes):
                self.write_body(plan)
                out.line("scf.yield")

    def write_body(self, loop: ControlPlan) -> None:
        self.write(loop.blocks[1])
