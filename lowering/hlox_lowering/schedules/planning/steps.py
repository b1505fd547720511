"""What a step of a plan touches, and about how long it takes."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.matrices import MatrixProblem
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import ControlPlan, Group, Step
from hlox_lowering.schedules.planning.estimates import cycles_of
from hlox_lowering.schedules.planning.kernels import plan_kernel
from hlox_lowering.schedules.planning.vectors import weight
from hlox_lowering.structured.program import CallOut, MatrixRoutine, While, tested_by
from hlox_lowering.target import Target

#: A greater bound on a loop's trips comes from its counter's type alone, and says nothing.
_MOST_TRIPS = 1 << 30
#: Up to so many trips, a loop is taken to make half of those that it may.
_LIKELY_RUN = 512
#: What a loop's unknown trips count as. One inside another is often a short search.
_GUESSED_TRIPS, GUESSED_INNER_TRIPS = 1000, 8

#: The cycles of a kernel that runs on one thread, or None for one that runs on several.
SerialCycles = Callable[[Group | MatrixRoutine], float | None]


class Summary(NamedTuple):
    #: What it only writes may be among these too.
    reads: set[Array]
    writes: set[Array]
    cycles: float
    #: Whether it keeps to one thread.
    is_serial: bool
    #: Whether it calls out, which has to happen in order and on the caller's thread.
    has_calls: bool = False


def likely_trips(loop: While) -> float:
    """A triangle has half of its bound, but the bound of a ragged loop is that of all its runs."""
    if loop.trips is not None:
        return loop.trips
    most = loop.most_trips
    if most is None or most > _MOST_TRIPS:
        return math.inf
    return min(most / 2, max(_LIKELY_RUN, 4 * math.sqrt(most)))


def kernel_cycles(kernel: Group | MatrixRoutine, options: Options) -> float:
    """Those on one thread."""
    if isinstance(kernel, Group):
        return sum(cycles_of(phase, options.target) for phase in kernel.preludes + kernel.phases)
    from hlox_lowering.schedules.planning.matrices import plan_matrices

    flops = plan_matrices(MatrixProblem.of(kernel), options).flops
    return flops * kernel.inputs[0].itemsize / options.target.vector_bytes


def least_cycles(phases: Iterable[Phase], target: Target) -> float:
    """With every lane in use."""
    instructions = 0
    for phase in phases:
        lanes = target.vector_bytes // max(x.array.itemsize for x in phase.places)
        instructions += -(-phase.points // lanes) * weight(phase, target)
    return instructions / cost_model(target).ops_per_cycle


def planned_serial_cycles(options: Options, kernel: Group | MatrixRoutine) -> float | None:
    """`SerialCycles` for kernels that are not going to be written."""
    from hlox_lowering.schedules.planning.matrices import plan_matrices

    if isinstance(kernel, Group):
        threads = plan_kernel(kernel, options).threads
    else:
        threads = plan_matrices(MatrixProblem.of(kernel), options).threads
    return kernel_cycles(kernel, options) if threads == 1 else None


class Summaries:
    """Generous ones take the longest branch, and give a loop with no bound an endless time."""

    def __init__(
        self, options: Options, serial_cycles: SerialCycles, *, is_generous: bool = False
    ) -> None:
        self._options, self._serial_cycles, self._is_generous = options, serial_cycles, is_generous
        self._costs = cost_model(options.target)
        self._known: dict[int, Summary] = {}

    def of(self, step: Step, in_loop: bool) -> Summary:
        if id(step) not in self._known:
            self._known[id(step)] = self._summary(step, in_loop)
        return self._known[id(step)]

    def _summary(self, step: Step, in_loop: bool) -> Summary:
        target = self._options.target
        if isinstance(step, Phase):
            return Summary(step.reads, step.writes, least_cycles([step], target), True)
        if isinstance(step, ControlPlan):
            return self._control(step, in_loop)
        if isinstance(step, CallOut):
            return Summary(set(step.inputs), set(step.results), 0, False, True)
        if isinstance(step, Group):
            phases = step.preludes + step.phases
            reads = step.arguments
            writes = {x for phase in phases for x in phase.writes}.difference(step.private)
        else:
            assert isinstance(step, MatrixRoutine)
            phases, reads, writes = (), set(step.inputs), set(step.results)
        if (cycles := self._serial_cycles(step)) is not None:
            return Summary(reads, writes, cycles, True)
        shared = self._costs.shared_cycles(least_cycles(phases, target), self._options.threads)
        return Summary(reads, writes, shared, False)

    def _control(self, step: ControlPlan, in_loop: bool) -> Summary:
        statement, is_inner = step.statement, in_loop or isinstance(step.statement, While)
        blocks = [[self.of(x, is_inner) for x in block.steps] for block in step.blocks]
        each = [sum(x.cycles for x in block) for block in blocks]
        cycles = max(each) if self._is_generous else min(each)
        if isinstance(statement, While):
            trips = likely = likely_trips(statement)
            if statement.trips is None and not self._is_generous:
                trips = min(likely, GUESSED_INNER_TRIPS if in_loop else _GUESSED_TRIPS)
            cycles = trips * max(sum(each), self._costs.fma_latency) if trips else 0
            if trips < likely and not in_loop:  # It may be all that the program does.
                cycles += 2 * self._costs.parallel_launch
        inside = [x for block in blocks for x in block]
        return Summary(
            {x.array for x in tested_by(statement)}.union(*(x.reads for x in inside)),
            {array for x in inside for array in x.writes},
            cycles / step.sharing.threads if step.sharing else cycles,
            not step.sharing and all(x.is_serial for x in inside),
            any(x.has_calls for x in inside),
        )
