"""How many threads a piece of work is worth, and how it is shared between them."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.target import Target

#: With this many pieces for each thread, it matters little if some have one more.
EVEN_PIECES = 4


def threads_for(cycles: float, options: Options) -> int:
    """All threads, or a half, a quarter and so on, so that neighbouring kernels often agree.

    Each thread then finds in its own cache the part of an array that it had before.
    """
    costs, most = cost_model(options.target), options.threads
    if not options.tuned or cycles < costs.parallel_launch:
        return 1
    counts = (-(-most >> halvings) for halvings in range(most.bit_length() + 1))
    return min(counts, key=lambda threads: costs.shared_cycles(cycles, threads))


def tasks_for(threads: int, target: Target) -> int:
    return threads * cost_model(target).tasks_per_thread if threads > 1 else 1


def shares_evenly(pieces: int, threads: int) -> bool:
    return pieces >= EVEN_PIECES * threads or pieces % threads == 0
