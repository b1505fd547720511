"""A quick way to the ops inside an op."""

import itertools
from typing import Any


def operations_in(parent: Any) -> list[list[Any]]:
    """The ops of each region.

    Iterating over a block would make a view of each op, and import its dialect's Python module.
    """
    from mlir import ir

    found: list[ir.Operation] = []
    enter, skip = ir.WalkResult.ADVANCE, ir.WalkResult.SKIP

    def visit(op: ir.Operation) -> ir.WalkResult:
        found.append(op)
        return skip if len(found) > 1 else enter

    parent.walk(visit, ir.WalkOrder.PRE_ORDER)
    if len(parent.regions) == 1:
        return [found[1:]]
    counts = (sum(len(block.operations) for block in x.blocks) for x in parent.regions)
    ends = itertools.accumulate(counts, initial=1)
    return [found[start:end] for start, end in itertools.pairwise(ends)]
