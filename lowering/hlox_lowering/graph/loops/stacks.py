"""The carries that a loop writes a piece at a time and never reads, as a scan does its outputs."""

from collections import Counter

from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.linear import Sums
from hlox_lowering.graph.loops.ranges import carry_index


def stacks_of(loop: Loop) -> list[int]:
    """The update of each is a `dynamic_update_slice` of the carry itself."""
    written = [
        index
        for index, write in enumerate(loop.updates)
        if write.op == "dynamic_update_slice" and carry_index(write.operands[0]) == index
    ]
    if not written:
        return []
    reads = [x for node in loop.body.nodes for x in node.operands] + loop.condition.nodes
    uses, carries = Counter(reads), Counter(map(carry_index, reads))
    return [index for index in written if carries[index] == uses[loop.updates[index]] == 1]


def filled_stacks(loop: Loop) -> list[int]:
    """Those of which every element is written, so that it does not matter what they start as."""
    sums = Sums(loop)

    def is_filled(index: int) -> bool:
        stack, piece, *starts = loop.updates[index].operands
        axes = zip(stack.shape.dims, piece.shape.dims, starts, strict=True)
        cut = [(size, part, start) for size, part, start in axes if part != size]
        if [(size, part) for size, part, _ in cut] != [(loop.trips, 1)]:
            return False
        ((size, _, start),) = cut
        # A narrow start that wraps takes the same steps, but over a shorter range.
        return sums.step(start) in (1, -1) and loop.ranges.of(start) == (0, size - 1)

    return list(filter(is_filled, stacks_of(loop)))
