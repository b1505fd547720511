"""Writes long chains of arithmetic, such as polynomials, a step of several at a time.

A core looks only some dozens of instructions ahead, so it cannot overlap such chains for itself.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence

from hlox_lowering.scalar.expr import Expr, constant, post_order
from hlox_lowering.schedules.emission.vector_writer import VectorWriter
from hlox_lowering.schedules.form.lanes import lane_of

#: LLVM may reorder the instructions of so many steps.
_STEPS_PER_FENCE = 4


def write_side_by_side(out: VectorWriter, roots: Sequence[Expr], chains: int) -> None:
    ops = [x for x in post_order(roots, lambda x: x.type == "index") if lane_of(x)]
    if any(x.op in ("rarely", "libm") for x in ops):
        return  # What lies behind a branch must stay there.
    zero = out.value(constant(0, "i64"))
    for number, step in enumerate(_steps([x for x in ops if "." in x.op], chains), 1):
        for op in step:
            out.value(op)
        if number % _STEPS_PER_FENCE == 0:
            # LLVM would undo the order to save registers, but it moves nothing across this.
            out.line(f'llvm.call_intrinsic "llvm.fake.use"({zero}) : (i64) -> ()')


def _steps(ops: Sequence[Expr], count: int) -> Iterator[list[Expr]]:
    """Each has the first ops, up to `count`, whose operands earlier steps have computed."""
    numbers = {op: number for number, op in enumerate(ops)}
    waiting = {op: {x for x in op.args if x in numbers} for op in ops}
    users = defaultdict(list)
    for op in ops:
        for operand in waiting[op]:
            users[operand].append(op)
    ready = [numbers[op] for op in ops if not waiting[op]]
    while ready:
        step = [ops[heapq.heappop(ready)] for _ in range(min(count, len(ready)))]
        yield step
        for op in step:
            for user in users[op]:
                waiting[user].remove(op)
                if not waiting[user]:
                    heapq.heappush(ready, numbers[user])
