"""Finds what phases read from memory, because the work between two uses empties the caches."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.phases import Phase
from hlox_lowering.target import Target


def with_cold_bytes(
    phases: Sequence[Phase], is_free: Callable[[Phase], bool], target: Target
) -> list[Phase]:
    """The phases are taken to run again and again, as a model's layers do for each token."""
    swept = [[x for x in phase.arrays if x.size <= 2 * phase.points] for phase in phases]
    last_use: dict[Array, int] = {}
    traffic, marked = 0, list(phases)
    for _ in range(2):
        for number, (phase, arrays) in enumerate(zip(phases, swept, strict=True)):
            horizon = traffic - cost_model(target).last_cache_bytes
            traffic += sum(array.nbytes for array in arrays)
            cold = [x for x in arrays if x in phase.reads and last_use.get(x, traffic) < horizon]
            last_use.update(dict.fromkeys(arrays, traffic))
            size = sum(x.nbytes for x in cold if x.nbytes > target.l1_bytes)
            if size and is_free(phase):
                marked[number] = replace(phase, cold_bytes=size)
    return marked


def is_far(array: Array, phase: Phase, target: Target) -> bool:
    """Whether the phase should ask for the array ahead of time."""
    is_cold = phase.cold_bytes >= array.nbytes > target.l1_bytes
    return is_cold or 2 * array.nbytes > target.l2_bytes
