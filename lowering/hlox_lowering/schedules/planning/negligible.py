"""Finds the kernels that take too little of a program's time to be worth LLVM's optimizing.

They hold up to half of a real program's code. Their plans, and so their bits, stay the same.
"""

from collections import defaultdict

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group
from hlox_lowering.schedules.planning.steps import (
    GUESSED_INNER_TRIPS,
    kernel_cycles,
    least_cycles,
    likely_trips,
)
from hlox_lowering.schedules.planning.threads import threads_for
from hlox_lowering.structured.program import MatrixRoutine, While

KernelStep = Group | MatrixRoutine

#: Together they take at most this share of the time. Unoptimized, they take a few times that.
_NEGLIGIBLE_SHARE = 0.003
#: What a kernel takes however little it computes.
_CALL_CYCLES = 50
#: The estimate of a factorization or a solve is at peak speed, which a small one is far from.
_MATRIX_MARGIN = 16


def negligible_kernels(body: BlockPlan, options: Options) -> set[KernelStep]:
    survey = _Survey(options)
    if options.tuned:
        survey.judge([body])
    return survey.negligible - survey.optimized


class _Survey:
    def __init__(self, options: Options) -> None:
        self._options = options
        self.negligible: set[KernelStep] = set()
        self.optimized: set[KernelStep] = set()

    def judge(self, blocks: list[BlockPlan]) -> float:
        """Compares the kernels of blocks that run equally often, and gives the time of one run."""
        spent: dict[KernelStep, float] = defaultdict(float)
        total = sum(self._cycles(block, 1, spent) for block in blocks)
        so_far = 0.0
        for step in sorted(spent, key=spent.__getitem__):
            so_far += spent[step]
            (self.negligible if so_far < _NEGLIGIBLE_SHARE * total else self.optimized).add(step)
        return total

    def _cycles(self, block: BlockPlan, runs: int, spent: dict[KernelStep, float]) -> float:
        """Those of so many runs by the quickest branches. `spent` counts every branch as taken."""
        options, total = self._options, 0.0
        for step in block.steps:
            if isinstance(step, KernelStep):
                cycles = kernel_cycles(step, options) + _CALL_CYCLES
                own = cost_model(options.target).shared_cycles(cycles, threads_for(cycles, options))
                spent[step] += runs * own * (1 if isinstance(step, Group) else _MATRIX_MARGIN)
                total += runs * own
            elif isinstance(step, Phase):
                total += runs * least_cycles([step], options.target)
            elif isinstance(step, ControlPlan):
                total += self._control(step, runs, spent)
        return total

    def _control(self, step: ControlPlan, runs: int, spent: dict[KernelStep, float]) -> float:
        loop, threads = step.statement, step.sharing.threads if step.sharing else 1
        if not isinstance(loop, While):
            return min(self._cycles(branch, runs, spent) for branch in step.blocks)
        if loop.trips is not None:
            return sum(self._cycles(x, runs * loop.trips, spent) for x in step.blocks) / threads
        # It may run for so long that nothing outside it makes one of its kernels negligible.
        trips = min(likely_trips(loop), GUESSED_INNER_TRIPS)
        return runs * trips * self.judge(step.blocks) / threads
