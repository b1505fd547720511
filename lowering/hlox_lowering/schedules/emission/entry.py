"""Writes the function that runs a program: its control flow, kernels, and small phases."""

from collections.abc import Iterator
from contextlib import contextmanager

from hlox_dialect.call_sites import CallSite
from hlox_lowering.passes import Unit
from hlox_lowering.report import KernelInfo
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.emission.blocks import BlockWriter
from hlox_lowering.schedules.emission.library import Library
from hlox_lowering.schedules.emission.vector_writer import Named, VectorWriter
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group, ProgramPlan
from hlox_lowering.structured.constants import Globals
from hlox_lowering.structured.program import Array, CallOut, Constant, MatrixRoutine, Program
from hlox_lowering.structured.writer import memref_type, quoted


class EntryWriter(BlockWriter):
    def __init__(
        self,
        unit: Unit,
        program: Program,
        plan: ProgramPlan,
        kernels: Library,
        module_globals: Globals,
    ) -> None:
        self.options, self.infos = unit.options, unit.kernels
        out = VectorWriter(self.options, program.name, kernels.functions)
        super().__init__(out, kernels, plan.used, plan.passed)
        out.arrays.update((array, out.fresh()) for array in program.parameters)
        for array, value in plan.constants.items():
            if array in self.used:
                out.arrays[array] = out.op(module_globals.reference(Constant(array, value)))
        #: The counters of the kernels whose code is being written, outermost first.
        self.timed: list[int] = []
        self.counters = Array("i64", (2 * _count_steps(plan.body) + 2,))
        if self.options.profile:
            self.allocate(self.counters, "counters")
            out.functions.declare("hlox.clock", "() -> i64")
        self.write(plan.body)
        parameters = ", ".join(
            f"{out.arrays[a]}: {memref_type(a)} {{llvm.noalias}}" for a in program.parameters
        )
        attributes = f"attributes {{hlox.results = {program.result_count}}}"
        head = f"func.func @{quoted(program.name)}({parameters}) {attributes} {{"
        self.text = "\n".join([head, *out.prologue, *out.lines, "return", "}"])

    def allocate(self, array: Array, role: str = "") -> None:
        attributes = role and f'{{hlox.role = "{role}"}}'
        self.out.arrays[array] = self.out.op(f"memref.alloc() {attributes} : {memref_type(array)}")

    def write_step(self, step: Phase | Group | MatrixRoutine | CallOut | ControlPlan) -> None:
        if isinstance(step, CallOut):
            self.write_call_out(step)
        else:
            super().write_step(step)

    def write_body(self, loop: ControlPlan) -> None:
        if not (sharing := loop.sharing):
            return super().write_body(loop)
        from hlox_lowering.schedules.emission.shared_trips import TripsWriter, advanced

        out, name = self.out, f"trips_{len(self.infos)}"
        trips = TripsWriter(name, loop.blocks[1], sharing, self.kernels, self.used, self.options)
        self.write_call(trips.info, sharing.arguments, trips.scratch)
        count = out.fetch(sharing.count)
        for counter, step in sharing.counters.items():
            out.store(counter.at(0), advanced(counter, step, count))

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
    return sum(len(x.steps) + sum(map(_is_shared, x.steps)) for x in plan.walk())


def _is_shared(step: object) -> bool:
    return isinstance(step, ControlPlan) and step.sharing is not None
