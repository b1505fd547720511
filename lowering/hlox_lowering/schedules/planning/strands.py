"""Runs independent steps side by side, if each of them would keep to one thread.

A strand is a series of such steps: small kernels, serial ones, or whole loops. No strand touches
what another writes, so their order cannot show. Calls out and fences stay where they are.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import (
    BlockPlan,
    ControlPlan,
    ProgramPlan,
    SideBySide,
    Step,
    Strand,
)
from hlox_lowering.schedules.planning.steps import SerialCycles, Summaries, Summary
from hlox_lowering.schedules.planning.threads import threads_for
from hlox_lowering.structured.program import While, tested_by

#: How many steps are looked at together, which keeps planning linear.
_WINDOW = 128
#: Work is minor beside a step that takes so many times as long.
_MINOR_RATIO = 16
#: What two strands would both need runs before them if it is this small a part of either.
_COMMON_SHARE = 0.25
#: A smaller share of a block's time is not worth compiling another function.
_LEAST_GAIN = 0.01
#: More strands than threads make up for wrong estimates, but each has its own temporaries.
_STRANDS_PER_THREAD = 2
#: Steps that change places may hold the temporaries of so many of the largest step at once.
_MOST_FOOTPRINTS = 4


@dataclass(eq=False)
class _Node:
    step: Step
    summary: Summary
    #: Sets of a block's steps have a bit for each.
    bit: int
    ancestors: int
    temporaries: set[Array]


@dataclass(eq=False)
class _Chain:
    """Steps that one thread would run in their order."""

    nodes: list[_Node] = field(default_factory=list)
    bits: int = 0
    cycles: float = 0

    def add(self, nodes: Iterable[_Node]) -> "_Chain":
        for node in nodes:
            self.nodes.append(node)
            self.bits |= node.bit
            self.cycles += node.summary.cycles
        return self

    def part(self, bits: int) -> "_Chain":
        return _Chain().add(node for node in self.nodes if node.bit & bits)

    @property
    def steps(self) -> list[Step]:
        return [node.step for node in sorted(self.nodes, key=lambda node: node.bit)]


def side_by_side(plan: ProgramPlan, options: Options, serial_cycles: SerialCycles) -> None:
    if options.tuned and options.threads > 1:
        temporaries = {array for block in plan.body.walk() for array in block.temporaries}
        planner = _Planner(options, Summaries(options, serial_cycles), temporaries)
        planner.block(plan.body, set(), False)


class _Planner:
    def __init__(self, options: Options, summaries: Summaries, temporaries: set[Array]) -> None:
        self.options, self.summaries, self.temporaries = options, summaries, temporaries
        self.costs = cost_model(options.target)

    def block(self, plan: BlockPlan, kept: set[Array], in_loop: bool) -> None:
        """`kept` are arrays that are read after the block's steps. Outer blocks come first."""
        if len(plan.steps) > 1:
            self.regroup(plan, kept, in_loop)
        for step in plan.steps:
            if isinstance(step, ControlPlan) and not step.sharing:
                is_inner = in_loop or isinstance(step.statement, While)
                for block in step.blocks:
                    self.block(block, {x.array for x in tested_by(step.statement)}, is_inner)

    def regroup(self, plan: BlockPlan, kept: set[Array], in_loop: bool) -> None:
        summaries = [self.summaries.of(step, in_loop) for step in plan.steps]
        total = sum(x.cycles for x in summaries)
        least_gain = max(self.costs.launch_cycles(2), _LEAST_GAIN * total)
        serial = [x.cycles for x in summaries if x.is_serial]
        if sum(serial) - max(serial, default=0) < least_gain:
            return
        nodes, users = self.graph(plan.steps, summaries)
        owned = {x: users[x] for x in plan.temporaries if x in users and x not in kept}
        calls = (number + n for number, x in enumerate(summaries) if x.has_calls for n in (0, 1))
        steps: list[Step] = []
        for start, end in itertools.pairwise(sorted({0, *plan.fences, *calls, len(nodes)})):
            steps += self.arranged(nodes[start:end], owned, least_gain)
        forks = (step for step in steps if isinstance(step, SideBySide))
        moved = {x for fork in forks for strand in fork.blocks for x in strand.temporaries}
        plan.steps, plan.fences = steps, []
        plan.temporaries = [x for x in plan.temporaries if x not in moved]

    def graph(
        self, steps: Sequence[Step], summaries: Sequence[Summary]
    ) -> tuple[list[_Node], dict[Array, int]]:
        """The nodes, and for each array those that use it."""
        nodes, users = [], defaultdict[Array, int](int)
        # What a step that reads an array has to follow, and what one that writes it has to.
        before_read, before_write = defaultdict[Array, int](int), defaultdict[Array, int](int)
        for number, (step, summary) in enumerate(zip(steps, summaries, strict=True)):
            bit, ancestors, arrays = 1 << number, 0, summary.reads | summary.writes
            for array in arrays:
                ancestors |= (before_write if array in summary.writes else before_read)[array]
            for array in arrays:
                users[array] |= bit
                before_write[array] |= ancestors | bit
            before_read.update(dict.fromkeys(summary.writes, ancestors | bit))
            nodes.append(_Node(step, summary, bit, ancestors, arrays & self.temporaries))
        return nodes, users

    def arranged(
        self, waiting: list[_Node], owned: dict[Array, int], least_gain: float
    ) -> Iterator[Step]:
        """The steps keep their order, except around a `SideBySide`."""
        while len(waiting) > 1:
            window = self.within_memory(waiting[:_WINDOW])
            before, chains, after = self.divided(window)
            total = sum(chain.cycles for chain in chains)
            threads = min(len(chains), threads_for(total, self.options))
            longest = max((chain.cycles for chain in _packed(chains, threads)), default=0)
            if total - longest - self.costs.launch_cycles(threads) >= least_gain:
                yield from before.steps
                packed = _packed(chains, _STRANDS_PER_THREAD * threads)
                yield SideBySide([_strand(chain, owned) for chain in packed], threads)
                waiting = after.nodes + waiting[len(window) :]
                continue
            # What had to wait may have company further on, and so may the end of the window.
            done = window.index(after.nodes[0]) if after.nodes else len(window)
            done = min(done, -(-len(window) // 2)) if len(window) < len(waiting) else done
            done = max(done, len(chains) // 2)
            yield from (node.step for node in waiting[:done])
            waiting = waiting[done:]
        yield from (node.step for node in waiting)

    def within_memory(self, window: list[_Node]) -> list[_Node]:
        """As many of the steps as may have all their temporaries at once."""
        largest = max(_bytes(node.temporaries) for node in window)
        left = max(self.costs.last_cache_bytes, _MOST_FOOTPRINTS * largest)
        seen: set[Array] = set()
        for number, node in enumerate(window):
            left -= _bytes(node.temporaries - seen)
            seen |= node.temporaries
            if left < 0:
                return window[:number]
        return window

    def divided(self, window: Sequence[_Node]) -> tuple[_Chain, list[_Chain], _Chain]:
        """What runs first, the chains that can then run side by side, and what needs those."""
        launch = self.costs.launch_cycles(2)
        longest = max((x.summary.cycles for x in window if x.summary.is_serial), default=0)
        minor = max(launch, longest / _MINOR_RATIO)
        before, after = _Chain(), _Chain()
        chains: list[_Chain] = []

        def run_first(chain: _Chain, part: _Chain) -> None:
            before.add(part.nodes)
            rest = chain.part(~part.bits)
            chains[chains.index(chain) : chains.index(chain) + 1] = [rest] * bool(rest.nodes)

        for node in window:
            if node.ancestors & after.bits:
                after.add([node])
                continue
            needed = {x: x.part(node.ancestors) for x in chains if x.bits & node.ancestors}
            if not node.summary.is_serial:
                is_ready = sum(part.cycles for part in needed.values()) <= minor
                for chain, part in needed.items() if is_ready else ():
                    run_first(chain, part)
                (before if is_ready else after).add([node])
                continue
            for chain, part in list(needed.items()):
                others = sum(x.cycles for x in chains) - chain.cycles
                if _is_common(part, chain, node.summary.cycles, others, launch):
                    run_first(chain, needed.pop(chain))
            *smaller, joined = sorted(needed, key=lambda chain: chain.cycles) or [_Chain()]
            if sum(chain.cycles for chain in smaller) > minor:
                after.add([node])
                continue
            joined.add([*(x for chain in smaller for x in chain.nodes), node])
            chains[:] = [*(chain for chain in chains if chain not in needed), joined]
        for chain in [x for x in chains if all(isinstance(y.step, Phase) for y in x.nodes)]:
            run_first(chain, chain)
        return before, chains, after


def _is_common(part: _Chain, chain: _Chain, cycles: float, others: float, launch: float) -> bool:
    """Whether a step that needs only this part of a chain should run beside the rest of it.

    The part then runs first, and no longer beside the other chains.
    """
    is_small = part.cycles <= _COMMON_SHARE * max(chain.cycles, cycles)
    pays = min(chain.cycles - part.cycles, cycles) > max(launch, min(part.cycles, others))
    return part.bits != chain.bits and (is_small or pays)


def _packed(chains: Sequence[_Chain], count: int) -> list[_Chain]:
    """At most so many chains of about equal length, the longest first."""
    packed = [_Chain() for _ in range(min(count, len(chains)))]
    loads = [(0.0, 0, number) for number in range(len(packed))]
    for chain in sorted(chains, key=lambda chain: -chain.cycles):
        least = packed[number := loads[0][2]].add(chain.nodes)
        heapq.heapreplace(loads, (least.cycles, len(least.nodes), number))
    return sorted(packed, key=lambda chain: -chain.cycles)


def _strand(chain: _Chain, owned: dict[Array, int]) -> Strand:
    """`owned` has the users of each temporary that could move into a strand."""
    own = [array for array, users in owned.items() if not users & ~chain.bits]
    writes = {array for node in chain.nodes for array in node.summary.writes}
    arrays = writes.union(*(node.summary.reads for node in chain.nodes))
    return Strand(own, chain.steps, arrays=arrays, writes=writes)


def _bytes(arrays: Iterable[Array]) -> int:
    return sum(array.nbytes for array in arrays)
