"""Plans a whole function: each run of phases between control flow, and what leaves its loops."""

from collections import Counter
from functools import partial

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.phases import LoopPhase, Phase
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group, ProgramPlan
from hlox_lowering.schedules.form.statements import phase_of
from hlox_lowering.schedules.planning.calls import with_calls_on_copies
from hlox_lowering.schedules.planning.negligible import negligible_kernels
from hlox_lowering.schedules.planning.rotation import with_rotation
from hlox_lowering.schedules.planning.runs import plan_run
from hlox_lowering.schedules.planning.sharing import share_loops
from hlox_lowering.schedules.planning.temporaries import Hoisting, Temporaries
from hlox_lowering.schedules.planning.vectors import plan_vectors, weight
from hlox_lowering.schedules.planning.wavefronts.series import TimeTiles, time_tiles
from hlox_lowering.structured.program import (
    Block,
    CallOut,
    Constant,
    Empty,
    Fence,
    MatrixRoutine,
    Nest,
    Program,
    Routine,
    Switch,
    While,
    blocks_of,
    defined,
    read,
    tested_by,
    walk,
)

#: In and around loops, a phase of up to this many instructions is unrolled in place, with its
#: arrays in registers, until the function has used up its allowance.
_LARGEST_INLINE_PHASE = 600
#: With more points, a phase cannot be that short, and needs no estimate.
_MOST_INLINE_POINTS = 4800
#: More bytes than this stay in no registers, so a loop in a kernel does as well.
_LONGEST_INLINE_ACCESS = 1024
#: In instructions. LLVM's time grows faster than the size of a function.
_INLINE_ALLOWANCE = 5000
#: What runs once has an allowance of its own, so that it takes nothing from the loops.
_ALLOWANCE_OUTSIDE_LOOPS = 1000
#: A phase this small is no longer than the call of a kernel.
_FREE_INLINE_PHASE = 12

#: What ends a run of phases.
Barrier = While | Switch | CallOut | MatrixRoutine


def plan_program(program: Program, options: Options) -> ProgramPlan:
    planner = _Planner(program, options)
    body = planner.block(program.body, None)
    if planner.has_loops and options.tuned and options.threads > 1:
        planner.passed.update(share_loops(body, options))
    negligible = negligible_kernels(body, options)
    return ProgramPlan(body, planner.constants, planner.used, planner.passed, negligible)


def _used(statement: Barrier | Fence) -> set[Array]:
    inside = (s for block in blocks_of(statement) for s in walk(block))
    return {*read(statement), *(array for s in (statement, *inside) for array in defined(s))}


def _hoisting(loop: While, outer: Hoisting | None) -> Hoisting:
    inside = (s for x in blocks_of(loop) for s in walk(x) if not isinstance(s, Constant))
    return Hoisting({array for s in inside for array in defined(s)}, outer)


def _declared(block: Block) -> list[Array]:
    return [s.result for s in block.statements if isinstance(s, Empty)]


class _Planner:
    def __init__(self, program: Program, options: Options) -> None:
        self.options = options
        statements = list(walk(program.body))
        self.constants = {s.result: s.value for s in statements if isinstance(s, Constant)}
        self.has_loops = any(isinstance(statement, While) for statement in statements)
        self.panels: dict[object, int] = {}
        self.allowances = {True: _INLINE_ALLOWANCE, False: _ALLOWANCE_OUTSIDE_LOOPS}
        self.passed: set[Array] = set()
        self.used: set[Array] = set()

    def fits_inline(self, in_loop: bool, phase: Phase) -> bool:
        if not (self.has_loops and isinstance(phase, LoopPhase)):
            return False
        if phase.points > _MOST_INLINE_POINTS:
            return False
        spans = (index.volume(x.vars) * x.array.itemsize for x in phase.loads + phase.places)
        if max(spans) > _LONGEST_INLINE_ACCESS:
            return False
        target = self.options.target
        plan = plan_vectors(phase, target, in_registers=True)
        size = max(cost_model(target).ops_per_cycle * plan.cycles, weight(phase, target))
        if phase.points > plan.width and size > _LARGEST_INLINE_PHASE:
            return False
        if size > max(self.allowances[in_loop], _FREE_INLINE_PHASE):
            return False
        self.allowances[in_loop] -= int(size)
        return True

    def block(self, block: Block, hoisting: Hoisting | None) -> BlockPlan:
        block = with_calls_on_copies(block, self.constants, hoisting) if hoisting else block
        plan = BlockPlan(_declared(block))
        runs: list[list[Phase] | Barrier | Fence] = [[]]
        for statement in block.statements:
            if isinstance(statement, Barrier | Fence):
                runs += [statement, []]
            elif isinstance(statement, Nest | Routine) and isinstance(runs[-1], list):
                runs[-1].append(phase_of(statement))
        used = [
            {a for s in run for a in s.arrays} if isinstance(run, list) else _used(run)
            for run in runs
        ]
        users = Counter(array for arrays in used for array in arrays)
        declared = set(plan.temporaries)
        for run, arrays in zip(runs, used, strict=True):
            if isinstance(run, list):
                local = {x for x in arrays & declared if users[x] == 1 and x not in self.used}
                self.run(plan, run, local, hoisting)
            elif isinstance(run, Fence):
                plan.fences.append(len(plan.steps))
            elif isinstance(run, CallOut | MatrixRoutine):
                plan.steps.append(run)
                self.passed |= arrays
                self.used |= arrays
            else:
                self.control(plan, run, hoisting)
        return plan

    def control(self, plan: BlockPlan, statement: While | Switch, outer: Hoisting | None) -> None:
        self.used.update(load.array for load in tested_by(statement))
        own = _hoisting(statement, outer) if isinstance(statement, While) else None
        temporaries = Temporaries({}, own, self.panels)
        tiles = None
        if isinstance(statement, While) and (
            tiles := time_tiles(statement, temporaries, self.options)
        ):
            plan.temporaries += _declared(statement.body) + temporaries.made
            self.add(plan, [tiles.reset])
            blocks = [self.block(statement.test, own), self.deferring(tiles, own)]
        else:
            if isinstance(statement, While) and self.options.tuned:
                rotated = with_rotation(statement)
                statement, own = rotated, own if rotated is statement else _hoisting(rotated, outer)
            blocks = [self.block(inner, own or outer) for inner in blocks_of(statement)]
        if own and own.phases:
            plan.temporaries += [phase.places[0].array for phase in own.phases]
            self.run(plan, own.phases, set(), None)
        plan.steps.append(ControlPlan(statement, blocks))
        self.add(plan, [tiles.group] if tiles else [])

    def deferring(self, tiles: TimeTiles, hoisting: Hoisting | None) -> BlockPlan:
        """The body of a loop whose time steps wait, and then share a pass over the grid."""
        due = BlockPlan()
        self.add(due, [tiles.group, tiles.reset])
        body = BlockPlan(steps=[ControlPlan(Switch(tiles.is_due, ()), [BlockPlan(), due])])
        self.run(body, tiles.trip, set(), hoisting)
        return body

    def run(
        self, plan: BlockPlan, phases: list[Phase], local: set[Array], hoisting: Hoisting | None
    ) -> None:
        constants = self.constants if self.options.rearranges_constants else {}
        temporaries = Temporaries(constants, hoisting, self.panels)
        fits_inline = partial(self.fits_inline, hoisting is not None)
        self.add(plan, plan_run(phases, local, temporaries, fits_inline, self.options))
        plan.temporaries += temporaries.made

    def add(self, plan: BlockPlan, steps: list[Group | Phase]) -> None:
        for step in steps:
            plan.steps.append(step)
            if isinstance(step, Group):
                self.passed |= step.arguments
            self.used |= step.arguments if isinstance(step, Group) else step.arrays
