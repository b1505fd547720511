"""Finds what stages read from memory, because the work between two uses empties the caches."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.stage import Stage
from hlox_lowering.target import Target


def with_cold_bytes(
    stages: Sequence[Stage], is_free: Callable[[Stage], bool], target: Target
) -> list[Stage]:
    """The stages are taken to run again and again, as a model's layers do for each token."""
    swept = [[x for x in stage.arrays if x.size <= 2 * stage.points] for stage in stages]
    last_use: dict[Array, int] = {}
    traffic, marked = 0, list(stages)
    for _ in range(2):
        for number, (stage, arrays) in enumerate(zip(stages, swept, strict=True)):
            horizon = traffic - cost_model(target).last_cache_bytes
            traffic += sum(array.nbytes for array in arrays)
            cold = [x for x in arrays if x in stage.reads and last_use.get(x, traffic) < horizon]
            last_use.update(dict.fromkeys(arrays, traffic))
            size = sum(x.nbytes for x in cold if x.nbytes > target.l1_bytes)
            if size and is_free(stage):
                marked[number] = replace(stage, cold_bytes=size)
    return marked


def is_far(array: Array, stage: Stage, target: Target) -> bool:
    """Whether the stage should ask for the array ahead of time."""
    is_cold = stage.cold_bytes >= array.nbytes > target.l1_bytes
    return is_cold or 2 * array.nbytes > target.l2_bytes
