"""Cuts long sums into blocks, since rounding errors grow with each chain of additions."""

from collections.abc import Sequence

from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.schedules.form.plans import Blocks

#: The longest chain of additions in a plain sum, and in a matrix product, which needs nearly all
#: the registers and so pays more for each block.
SUM_BLOCK = 32
PRODUCT_BLOCK = 128


def may_go_in_blocks(phase: Phase) -> bool:
    return phase.rounds and all(reducer.identities for reducer in phase.reducers)


def blocks_of_sum(phase: Phase, trips: Sequence[int], longest: int) -> Blocks | None:
    """Where to cut nested loops of these lengths, so that no block is much over `longest` steps."""
    if not may_go_in_blocks(phase):
        return None
    inside = 1
    for level, count in reversed(list(enumerate(trips))):
        if 2 * inside * count > 3 * longest:
            wanted = max(1, longest // inside)
            exact = [n for n in range(wanted * 5 // 4, wanted * 5 // 8, -1) if count % n == 0]
            even = -(-count // -(-count // wanted))
            return Blocks(level, min(exact, key=lambda n: abs(n - wanted), default=even))
        inside *= count
    return None
