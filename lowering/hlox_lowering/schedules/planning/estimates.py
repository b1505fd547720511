"""How long a stage takes on one thread."""

import math

from hlox_lowering.cost_model import cost_model
from hlox_lowering.schedules.form.stage import (
    ContractionStage,
    DftStage,
    InnerProductStage,
    SelectStage,
    SortStage,
    Stage,
)
from hlox_lowering.schedules.planning.fourier import dft_cycles
from hlox_lowering.schedules.planning.inner_products import inner_product_cycles
from hlox_lowering.schedules.planning.sorting import sort_cycles
from hlox_lowering.schedules.planning.tiling import choose_tiling
from hlox_lowering.schedules.planning.vectors import plan_vectors
from hlox_lowering.target import Target


def cycles_of(stage: Stage, target: Target) -> float:
    if isinstance(stage, ContractionStage):
        tiling = choose_tiling(stage, target)
        return tiling.cycles if tiling else math.inf
    if isinstance(stage, DftStage):
        return dft_cycles(stage, target)
    costs, cycles = cost_model(target), plan_vectors(stage, target).cycles
    if isinstance(stage, InnerProductStage):
        cycles = inner_product_cycles(stage, target)
    if isinstance(stage, SortStage):
        cycles += sort_cycles(stage, target)
    if isinstance(stage, SelectStage):
        cycles += stage.points * costs.selected_element
    touched = sum(min(array.size, stage.points) * array.itemsize for array in stage.arrays)
    return max(cycles, touched / costs.bytes_per_cycle)
