"""How long a phase takes on one thread."""

import math

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar.pool import memoized
from hlox_lowering.schedules.form.integer_products import IntegerProductPhase
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    DftPhase,
    InnerProductPhase,
    Phase,
    SelectPhase,
    SortPhase,
)
from hlox_lowering.schedules.planning.fourier import dft_cycles
from hlox_lowering.schedules.planning.inner_products import inner_product_cycles
from hlox_lowering.schedules.planning.sorting import sort_cycles
from hlox_lowering.schedules.planning.tiling import choose_tiling
from hlox_lowering.schedules.planning.vectors import plan_vectors
from hlox_lowering.target import Target


@memoized
def cycles_of(phase: Phase, target: Target) -> float:
    if isinstance(phase, ContractionPhase):
        tiling = choose_tiling(phase, target)
        return tiling.cycles if tiling else math.inf
    if isinstance(phase, IntegerProductPhase):
        return phase.points * phase.cycles_per_point
    if isinstance(phase, DftPhase):
        return dft_cycles(phase, target)
    costs, cycles = cost_model(target), plan_vectors(phase, target).cycles
    if isinstance(phase, InnerProductPhase):
        cycles = inner_product_cycles(phase, target)
    if isinstance(phase, SortPhase):
        cycles += sort_cycles(phase, target)
    if isinstance(phase, SelectPhase):
        cycles += phase.points * costs.selected_element
    touched = sum(min(array.size, phase.points) * array.itemsize for array in phase.arrays)
    return max(cycles, touched / costs.bytes_per_cycle)
