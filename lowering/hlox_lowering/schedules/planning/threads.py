"""How many threads a piece of work is worth, and how it is shared between them."""

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.target import Target

#: With this many pieces for each thread, it matters little if some have one more.
EVEN_PIECES = 4


def threads_for(cycles: float, options: Options) -> int:
    worthwhile = int(cycles // cost_model(options.target).parallel_launch) + 1
    return min(options.threads, worthwhile) if options.tuned else 1


def tasks_for(threads: int, target: Target) -> int:
    return threads * cost_model(target).tasks_per_thread if threads > 1 else 1


def shares_evenly(pieces: int, threads: int) -> bool:
    return pieces >= EVEN_PIECES * threads or pieces % threads == 0
