"""Writes the function that runs a program: its control flow, kernels, and small phases."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hlox_dialect.call_sites import CallSite
from hlox_lowering.passes import Unit
from hlox_lowering.report import KernelInfo
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.emission.blocks import BlockWriter
from hlox_lowering.schedules.emission.library import Library
from hlox_lowering.schedules.emission.vector_writer import Named, VectorWriter
from hlox_lowering.schedules.form.plans import (
    BlockPlan,
    ControlPlan,
    ProgramPlan,
    SideBySide,
    Step,
    Strand,
)
from hlox_lowering.structured.constants import Globals
from hlox_lowering.structured.program import Array, CallOut, Constant, Program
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
        self.parameters = set(program.parameters)
        #: The op that gives each constant.
        self.constants = {
            array: module_globals.reference(Constant(array, value))
            for array, value in plan.constants.items()
            if array in self.used
        }
        out.arrays.update((array, out.op(text)) for array, text in self.constants.items())
        #: Those of the functions that are written.
        self.texts: list[str] = []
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
        self.texts.insert(0, "\n".join([head, *out.prologue, *out.lines, "return", "}"]))

    def allocate(self, array: Array, role: str = "") -> None:
        attributes = role and f'{{hlox.role = "{role}"}}'
        self.out.arrays[array] = self.out.op(f"memref.alloc() {attributes} : {memref_type(array)}")

    def write_step(self, step: Step) -> None:
        if isinstance(step, CallOut):
            self.write_call_out(step)
        elif isinstance(step, SideBySide):
            self.write_side_by_side(step)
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

    def write_side_by_side(self, step: SideBySide) -> None:
        """A call of a declaration, which `lower-to-llvm` makes a launch of the strands."""
        out, name = self.out, f"strands_{len(self.infos)}"
        needed = {self.counters}.union(*(strand.arrays for strand in step.blocks))
        arrays = [x for x in out.arrays if x in needed and x not in self.constants]
        # An array whose address a call has seen lives in memory, so the launch gets copies.
        small = (x for x in arrays if self.suits_registers(x) and x is not self.counters)
        copies = {x: replace(x) for x in small if x not in self.parameters}
        for array, copy in copies.items():
            self.allocate(copy)
            self.copy(out.arrays[array], out.arrays[copy], array)
        self.texts.append(self.strands_function(f"{name}_task", step, arrays, needed))
        # A profile's times add up only if nothing overlaps.
        threads = 1 if self.options.profile else step.threads
        job = f"hlox.tasks = {len(step.blocks)}, hlox.threads = {threads}"
        types = ", ".join(map(memref_type, arrays))
        out.functions.declare(name, f"({types}) attributes {{hlox.strands = @{name}_task, {job}}}")
        names = ", ".join(out.arrays[copies.get(x, x)] for x in arrays)
        out.line(f"func.call @{name}({names}) : ({types}) -> ()")
        for array, copy in copies.items():
            if any(array in strand.writes for strand in step.blocks):
                self.copy(out.arrays[copy], out.arrays[array], array)

    def strands_function(
        self, name: str, step: SideBySide, arrays: list[Array], needed: set[Array]
    ) -> str:
        """It takes the number of a strand, and then the arrays."""
        outer, out = self.out, VectorWriter(self.options, name, self.kernels.functions)
        self.out, out.unrolls = out, True
        out.arrays.update((array, out.fresh()) for array in arrays)
        parameters = "".join(
            f", {out.arrays[a]}: {memref_type(a)} {{llvm.noalias}}" for a in arrays
        )
        out.arrays.update((x, out.op(text)) for x, text in self.constants.items() if x in needed)
        out.line("scf.index_switch %strand")
        for number, strand in enumerate(step.blocks):
            with out.region("default" if strand is step.blocks[-1] else f"case {number}"):
                self.write_strand(strand, arrays)
                out.line("scf.yield")
        self.out = outer
        linkage = "attributes {llvm.linkage = #llvm.linkage<internal>}"
        head = f"func.func private @{name}(%strand: index{parameters}) {linkage} {{"
        return "\n".join([head, *out.prologue, *out.lines, "return", "}"])

    def write_strand(self, strand: Strand, arrays: list[Array]) -> None:
        """Its small results stay in registers, and so off the cache lines of other strands'."""
        out = self.out
        homes = {x: out.arrays[x] for x in arrays if x in strand.writes and self.suits_registers(x)}
        for array, home in homes.items():
            self.copy(home, out.arrays[out.on_stack(array)], array)
        self.write(strand)
        for array, home in homes.items():
            self.copy(out.arrays[array], home, array)

    def copy(self, source: str, target: str, like: Array) -> None:
        type = memref_type(like)
        self.out.line(f"memref.copy {source}, {target} : {type} to {type}")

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
