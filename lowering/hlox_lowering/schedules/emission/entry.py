"""Writes the function that runs a program: its control flow, kernels, and small phases."""

from collections.abc import Iterator
from contextlib import contextmanager

from hlox_dialect.call_sites import CallSite
from hlox_lowering.passes import Unit
from hlox_lowering.report import KernelInfo
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.emission.library import Library
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.vector_writer import Named, VectorWriter
from hlox_lowering.schedules.form.kernels import Kernel
from hlox_lowering.schedules.form.phases import Phase, joined_sources
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group, ProgramPlan
from hlox_lowering.structured.constants import Globals
from hlox_lowering.structured.locations import location_text
from hlox_lowering.structured.program import (
    Array,
    CallOut,
    Constant,
    MatrixRoutine,
    Program,
    While,
)
from hlox_lowering.structured.writer import memref_type, quoted

#: LLVM can keep an array on the stack in registers, which a larger one would not fit.
_LARGEST_STACK_ARRAY = 1024


class EntryWriter:
    def __init__(
        self,
        unit: Unit,
        program: Program,
        plan: ProgramPlan,
        kernels: Library,
        module_globals: Globals,
    ) -> None:
        self.options, self.infos, self.kernels = unit.options, unit.kernels, kernels
        self.used, self.passed = plan.used, plan.passed
        self.out = out = VectorWriter(self.options, program.name, kernels.functions)
        out.unrolls = True
        out.arrays.update((array, out.fresh()) for array in program.parameters)
        for array, value in plan.constants.items():
            if array in self.used:
                out.arrays[array] = out.op(module_globals.reference(Constant(array, value)))
        #: The counters of the kernels whose code is being written, outermost first.
        self.timed: list[int] = []
        self.counters = Array("i64", (2 * _count_steps(plan.body) + 2,))
        if self.options.profile:
            self.allocate(self.counters, '{hlox.role = "counters"}')
            out.functions.declare("hlox.clock", "() -> i64")
        self.write(plan.body)
        parameters = ", ".join(
            f"{out.arrays[a]}: {memref_type(a)} {{llvm.noalias}}" for a in program.parameters
        )
        attributes = f"attributes {{hlox.results = {program.result_count}}}"
        head = f"func.func @{quoted(program.name)}({parameters}) {attributes} {{"
        self.text = "\n".join([head, *out.prologue, *out.lines, "return", "}"])

    def allocate(self, array: Array, attributes: str = "") -> None:
        self.out.arrays[array] = self.out.op(f"memref.alloc() {attributes} : {memref_type(array)}")

    def write(self, plan: BlockPlan) -> None:
        out = self.out
        for array in filter(self.used.__contains__, plan.temporaries):
            if array in self.passed or array.nbytes > _LARGEST_STACK_ARRAY:
                self.allocate(array)
            else:
                out.on_stack(array)
        for step in plan.steps:
            if isinstance(step, Phase):
                write_loops(out, step)
            elif isinstance(step, Group | MatrixRoutine):
                self.write_call(Kernel.of(step))
            elif isinstance(step, CallOut):
                self.write_call_out(step)
            elif isinstance(step.statement, While):
                self.write_loop(step.statement, *step.blocks)
            else:
                with out.scope():
                    out.line(f"scf.index_switch {self.scalar(step.statement.selector)}")
                for number, branch in enumerate(step.blocks):
                    with out.region("default" if branch is step.blocks[-1] else f"case {number}"):
                        self.write(branch)
                        out.line("scf.yield")

    def write_call(self, kernel: Kernel) -> None:
        info, scratch = self.kernels.call(kernel)
        for array in scratch:
            self.allocate(array, '{hlox.role = "scratch"}')
        arrays = (*kernel.arrays, *scratch)
        names = ", ".join(self.out.arrays[array] for array in arrays)
        types = ", ".join(map(memref_type, arrays))
        with self.recorded(info):
            place = location_text(info.sources)
            self.out.line(f"func.call @{info.name}({names}) : ({types}) -> () {place}")

    def write_call_out(self, call: CallOut) -> None:
        """A call of a declaration, which `lower-to-llvm` defines and gives a status."""
        arrays = call.buffers()
        names = ", ".join(self.out.arrays[array] for array in arrays)
        types = ", ".join(map(memref_type, arrays))
        site = ", ".join(f"{name} = {quoted(getattr(call, name))}" for name in CallSite._fields)
        rest = f"({types}) attributes {{hlox.site = {{{site}}}}}"
        symbols = self.kernels.calls_out
        symbol = symbols.setdefault(rest, f"hlox.call_{len(symbols)}")
        self.out.functions.declare(symbol, rest)
        touched = sum(array.nbytes for array in set(arrays))
        with self.recorded(KernelInfo(call.target, "call", 0, touched, call.source)):
            self.out.line(f"func.call @{symbol}({names}) : ({types}) -> ()")

    def scalar(self, expr: Expr) -> str:
        return self.out.value(legalize([expr], self.options.target)[0])

    def write_loop(self, loop: While, test: BlockPlan, body: BlockPlan) -> None:
        out = self.out
        inline = tuple(step for step in (*test.steps, *body.steps) if isinstance(step, Phase))
        with self.recorded(KernelInfo("loop", "while", 0, 0, joined_sources(*inline))):
            with out.region("scf.while () : () -> ()"):
                self.write(test)
                out.line(f"scf.condition({self.scalar(loop.condition)})")
            with out.region("do", loop.attributes):
                self.write(body)
                out.line("scf.yield")

    @contextmanager
    def recorded(self, info: KernelInfo) -> Iterator[None]:
        """Lists what is written inside as a kernel, and times it if a profile is wanted."""
        out, slot = self.out, 2 * len(self.infos)
        self.infos.append(info)

        def clock() -> Expr:
            return Named.make("named", "i64", (), out.op("func.call @hlox.clock() : () -> i64"))

        if not self.options.profile:
            yield
            return
        start = clock()
        self.timed.append(slot)
        yield
        self.timed.pop()
        spent = clock() - start
        # A loop's time leaves out that of its kernels.
        gains: list[tuple[int, Expr | int]] = [(slot, spent), (slot + 1, 1)]
        gains += [(loop, 0 - spent) for loop in self.timed[-1:]]
        for place, gain in gains:
            out.store(self.counters.at(place), out.fetch(self.counters.at(place)) + gain)


def _count_steps(plan: BlockPlan) -> int:
    inner = (block for step in plan.steps if isinstance(step, ControlPlan) for block in step.blocks)
    return len(plan.steps) + sum(map(_count_steps, inner))
