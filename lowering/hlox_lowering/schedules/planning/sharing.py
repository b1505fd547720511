"""Decides which loops have their trips shared between threads."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.access import Array, Load
from hlox_lowering.scalar.expr import Compare, Expr, apply, compare
from hlox_lowering.scalar.values import resize
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import BlockPlan, ControlPlan, Group, Sharing
from hlox_lowering.schedules.planning.independence import independent_counters, phases_in, tested_in
from hlox_lowering.schedules.planning.steps import Summaries, kernel_cycles, likely_trips
from hlox_lowering.schedules.planning.threads import EVEN_PIECES, tasks_for, threads_for
from hlox_lowering.structured.program import CallOut, MatrixRoutine, While

#: Nothing can interrupt a launch, so it is given some tenths of a second of work.
_LAUNCH_CYCLES = 1 << 29
#: Each thread has its own temporaries. They may fill so many L2 caches.
_MOST_PRIVATE_CACHES = 4


def share_loops(block: BlockPlan, options: Options) -> Iterator[Array]:
    """Marks the outermost loops that are worth it. Gives the arrays that their launches take."""
    for step in block.steps:
        if not isinstance(step, ControlPlan):
            continue
        if isinstance(step.statement, While):
            step.sharing = _sharing(step.statement, *step.blocks, options=options)
        if step.sharing:
            for inner in step.blocks[1].walk():
                inner.steps = [
                    replace(x, is_serial=True) if isinstance(x, Group) else x for x in inner.steps
                ]
            yield from step.sharing.arguments
        else:
            for inner in step.blocks:
                yield from share_loops(inner, options)


def _sharing(loop: While, test: BlockPlan, body: BlockPlan, *, options: Options) -> Sharing | None:
    trips, blocks = likely_trips(loop), list(body.walk())
    if not 2 * EVEN_PIECES <= trips < math.inf:
        return None
    if any(isinstance(x, CallOut | MatrixRoutine) for block in blocks for x in block.steps):
        return None
    if not (counters := independent_counters(body)):
        return None
    groups = [x for block in blocks for x in block.steps if isinstance(x, Group)]
    own = {x for block in blocks for x in block.temporaries}
    hidden = {x for group in groups for x in group.private}
    summaries = Summaries(options, partial(kernel_cycles, options=options), is_generous=True)
    cycles = 1 + sum(summaries.of(step, in_loop=True).cycles for step in body.steps)
    threads = threads_for(trips * cycles, options) if cycles <= _LAUNCH_CYCLES else 1
    if (
        threads == 1
        or trips < EVEN_PIECES * threads
        or sum(x.nbytes for x in own - hidden) > _MOST_PRIVATE_CACHES * options.target.l2_bytes
        or (left := _trips_left(loop, test, body, counters)) is None
    ):
        return None
    batch = max(int(_LAUNCH_CYCLES / cycles), tasks_for(threads, options.target))
    batch = min(batch, loop.trips or loop.most_trips or batch)
    accesses = [x for phase in phases_in(body) for x in phase.loads + phase.places]
    accesses += [*tested_in(body), *index.loads([left])]
    arguments = (x.array for x in accesses if x.array not in own and x.array not in hidden)
    count = apply("arith.minui", left, batch)
    return Sharing(counters, count, batch, threads, tuple(dict.fromkeys(arguments)), cycles)


def _trips_left(
    loop: While, test: BlockPlan, body: BlockPlan, counters: dict[Array, int]
) -> Expr | None:
    """Where the test has passed, if all that it does is to compare a counter with a fixed limit."""
    phase = test.steps[0] if len(test.steps) == 1 else None
    if not isinstance(phase, Phase) or len(phase.places) != 1 or not phase.is_map:
        return None
    (value,) = phase.parts[0].values
    if value.op != "arith.extui" or loop.condition is not compare("ne", phase.places[0], 0):
        return None
    if not isinstance(less := value.args[0], Compare) or less.predicate[1:] not in ("lt", "le"):
        return None
    counter, limit = less.args
    step = counters.get(counter.array, 0) if isinstance(counter, Load) else 0
    read = {x.array for x in index.loads([limit])}
    if step <= 0 or any(read & x.writes for x in phases_in(body)):
        return None
    ahead = resize(limit - counter, "i64", signed=False) - (less.predicate[1:] == "lt")
    return apply("arith.divui", ahead, step) + 1
