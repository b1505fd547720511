"""The pass that gives every loop nest a schedule, and writes the function that runs them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from hlox_lowering.legality import Dialects
from hlox_lowering.passes import Unit, module_pass
from hlox_lowering.report import KernelInfo
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr, intern
from hlox_lowering.scalar.legalize import legalize
from hlox_lowering.schedules.functions import Call, KernelFunctions, source_ops
from hlox_lowering.schedules.loops import write_loops
from hlox_lowering.schedules.planner import plan_run
from hlox_lowering.schedules.stage import Stage, stage_of
from hlox_lowering.schedules.temporaries import Hoisting, Temporaries
from hlox_lowering.schedules.vector_plan import plan_vectors, weight
from hlox_lowering.schedules.vector_writer import VectorWriter
from hlox_lowering.structured.constants import Globals
from hlox_lowering.structured.program import (
    Array,
    Block,
    Constant,
    Empty,
    Nest,
    Program,
    Routine,
    Switch,
    While,
    blocks_of,
    defined,
    read,
    walk,
)
from hlox_lowering.writer import memref_type, quoted

#: In and around loops, a stage of up to this many instructions is unrolled in place, with its
#: arrays in registers, until the function has used up its allowance.
_LARGEST_INLINE_STAGE = 600
_INLINE_ALLOWANCE = 5000
_LARGEST_STACK_ARRAY = 1024


@module_pass("schedule", leaves=Dialects(("memref", "vector")))
def schedule(unit: Unit) -> None:
    """Turns linalg on memrefs into kernels: tiled, packed, vectorized and split over threads."""
    from hlox_lowering.structured.reader import load_programs

    programs = load_programs(unit, on_buffers=True)
    functions, module_globals = KernelFunctions(unit.options), Globals({})
    unit.kernels = []
    entries = [_Entry(unit, program, functions, module_globals).text for program in programs]
    lines = [*module_globals.lines, *entries, *functions.lines, *sorted(functions.declarations)]
    unit.replace_module(lines, module_globals.external)


@dataclass
class _Plan:
    """A block: its temporaries, and its steps."""

    temporaries: list[Array] = field(default_factory=list)
    steps: "list[Call | Stage | _Control]" = field(default_factory=list)


@dataclass
class _Control:
    statement: While | Switch
    blocks: list[_Plan]


def _used(statement: Nest | Routine | While | Switch) -> set[Array]:
    inside = (s for block in blocks_of(statement) for s in walk(block))
    return {*read(statement), *(array for s in (statement, *inside) for array in defined(s))}


class _Entry:
    def __init__(
        self, unit: Unit, program: Program, functions: KernelFunctions, module_globals: Globals
    ) -> None:
        self.options, self.kernels, self.functions = unit.options, unit.kernels, functions
        statements = list(walk(program.body))
        self.constants: dict[Array, NDArray[Any]] = {
            s.result: s.value for s in statements if isinstance(s, Constant)
        }
        self.allowance = _INLINE_ALLOWANCE
        self.passed: set[Array] = set()
        self.used: set[Array] = set()
        has_loops = any(isinstance(statement, While) for statement in statements)
        plan = self.plan(program.body, None, has_loops)

        self.out = out = VectorWriter(self.options, program.name)
        out.unrolls = True
        out.arrays.update((array, out.fresh()) for array in program.parameters)
        for array, value in self.constants.items():
            if array in self.used:
                out.arrays[array] = out.op(module_globals.reference(Constant(array, value)))
        self.counters = Array("i64", (2 * self.count_sites(plan) + 2,))
        if self.options.profile:
            self.allocate(self.counters, '{hlox.role = "counters"}')
            out.declarations.add("func.func private @hlox.clock() -> i64")
        self.write(plan)
        functions.declarations |= out.declarations
        parameters = ", ".join(
            f"{out.arrays[a]}: {memref_type(a)} {{llvm.noalias}}" for a in program.parameters
        )
        attributes = f"attributes {{hlox.results = {program.result_count}}}"
        head = f"func.func @{quoted(program.name)}({parameters}) {attributes} {{"
        self.text = "\n".join([head, *out.prologue, *out.lines, "return", "}"])

    def count_sites(self, plan: _Plan) -> int:
        return sum(
            1 + sum(map(self.count_sites, getattr(step, "blocks", ()))) for step in plan.steps
        )

    def fits_inline(self, stage: Stage) -> bool:
        if stage.kind != "loops" or stage.points > 8 * _LARGEST_INLINE_STAGE:
            return False
        plan = plan_vectors(stage, self.options.target, in_registers=True)
        size = max(2 * plan.cycles, weight(stage))
        if size > min(
            _LARGEST_INLINE_STAGE if stage.points > plan.width else self.allowance, self.allowance
        ):
            return False
        self.allowance -= int(size)
        return True

    def plan(self, block: Block, hoisting: Hoisting | None, has_loops: bool) -> _Plan:
        plan = _Plan([s.result for s in block.statements if isinstance(s, Empty)])
        runs: list[list[Stage] | While | Switch] = [[]]
        for statement in block.statements:
            if isinstance(statement, While | Switch):
                runs += [statement, []]
            elif isinstance(statement, Nest | Routine) and isinstance(runs[-1], list):
                runs[-1].append(stage_of(statement))
        used = [
            {a for s in run for a in s.arrays} if isinstance(run, list) else _used(run)
            for run in runs
        ]
        users, declared = (
            Counter(array for arrays in used for array in arrays),
            set(plan.temporaries),
        )
        for run, arrays in zip(runs, used, strict=True):
            if isinstance(run, list):
                local = {
                    array
                    for array in arrays & declared
                    if users[array] == 1 and array not in self.used
                }
                self.plan_run(plan, run, local, hoisting, has_loops)
                continue
            test = run.condition if isinstance(run, While) else run.selector
            self.used.update(load.attr for load in index.loads([test]))
            inside = (
                s for inner in blocks_of(run) for s in walk(inner) if not isinstance(s, Constant)
            )
            own = (
                Hoisting({a for s in inside for a in defined(s)})
                if isinstance(run, While)
                else None
            )
            blocks = [self.plan(inner, own or hoisting, has_loops) for inner in blocks_of(run)]
            if own and own.stages:
                plan.temporaries += [stage.places[0].attr for stage in own.stages]
                self.plan_run(plan, own.stages, set(), None, has_loops)
            plan.steps.append(_Control(run, blocks))
        return plan

    def plan_run(
        self,
        plan: _Plan,
        stages: list[Stage],
        local: set[Array],
        hoisting: Hoisting | None,
        has_loops: bool,
    ) -> None:
        def fits_inline(stage: Stage) -> bool:
            return has_loops and self.fits_inline(stage)

        temporaries = Temporaries(self.constants, hoisting)
        for step in plan_run(stages, local, temporaries, fits_inline, self.options):
            if isinstance(step, Stage):
                self.used |= step.arrays
                plan.steps.append(step)
            else:
                plan.steps.append(call := self.functions.call(step))
                self.passed.update(call.arrays)
                self.used.update(call.arrays)
        plan.temporaries += temporaries.made

    def allocate(self, array: Array, attributes: str = "") -> None:
        self.out.arrays[array] = self.out.op(f"memref.alloc() {attributes} : {memref_type(array)}")

    def write(self, plan: _Plan) -> None:
        out = self.out
        for array in filter(self.used.__contains__, plan.temporaries):
            if array in self.passed or array.nbytes > _LARGEST_STACK_ARRAY:
                self.allocate(array)
            else:
                out.on_stack(array)
        for step in plan.steps:
            if isinstance(step, Stage):
                write_loops(out, step)
            elif isinstance(step, Call):
                for array in step.scratch:
                    self.allocate(array, '{hlox.role = "scratch"}')
                arrays = step.arrays + step.scratch
                names = ", ".join(out.arrays[array] for array in arrays)
                types = ", ".join(map(memref_type, arrays))
                with self.recorded(step.info):
                    out.line(f"func.call @{step.info.name}({names}) : ({types}) -> ()")
            elif isinstance(step.statement, While):
                self.write_loop(step.statement, *step.blocks)
            else:
                with out.scope():
                    out.line(f"scf.index_switch {self.scalar(step.statement.selector)}")
                for number, branch in enumerate(step.blocks):
                    with out.region("default" if branch is step.blocks[-1] else f"case {number}"):
                        self.write(branch)
                        out.line("scf.yield")

    def scalar(self, expr: Expr) -> str:
        return self.out.value(legalize([expr], self.options.target)[0])

    def write_loop(self, loop: While, test: _Plan, body: _Plan) -> None:
        out = self.out
        inline = tuple(step for step in (*test.steps, *body.steps) if isinstance(step, Stage))
        with self.recorded(KernelInfo("loop", "while", 0, 0, source_ops(*inline))):
            with out.region("scf.while () : () -> ()"):
                self.write(test)
                out.line(f"scf.condition({self.scalar(loop.condition)})")
            with out.region("do"):
                self.write(body)
                out.line("scf.yield")

    @contextmanager
    def recorded(self, info: KernelInfo) -> Iterator[None]:
        """Lists what is written inside as a kernel, and times it if a profile is wanted."""
        out, slot = self.out, 2 * len(self.kernels)
        self.kernels.append(info)

        def clock() -> Expr:
            return intern("named", "i64", (), out.op("func.call @hlox.clock() : () -> i64"))

        start = clock() if self.options.profile else None
        yield
        if start:
            for place, gain in (
                (self.counters.at(slot), clock() - start),
                (self.counters.at(slot + 1), 1),
            ):
                out.store(place, out.fetch(place) + gain)
