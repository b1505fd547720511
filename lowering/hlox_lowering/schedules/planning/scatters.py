"""Decides how many threads divide the target of a scatter between them."""

from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.phases import Part, ScatterPhase
from hlox_lowering.schedules.form.plans import KernelPlan, RowsPlan, WholePlan
from hlox_lowering.schedules.planning.threads import threads_for

#: A window of so many elements takes longer than a mispredicted branch.
WIDE_WINDOW = 32
#: Every owner reads all the indices, so more of them than this gain nothing.
_MOST_OWNERS = 8
#: Owners find their ranges from samples of the indices, which takes at least a batch of them.
_FEWEST_UPDATES = 256


def plan_scatter(phase: ScatterPhase, options: Options) -> KernelPlan:
    costs, window = cost_model(options.target), index.volume(phase.window)
    bytes = window * sum(place.array.itemsize for place in phase.places)
    cycles = phase.count * (costs.scattered_update + 2 * bytes / costs.bytes_per_cycle)
    owners = min(threads_for(cycles, options), _MOST_OWNERS)
    if owners == 1 or phase.count < _FEWEST_UPDATES or _may_overlap_in_part(phase):
        return WholePlan(phase.name, 1, 1, phase)
    owner = index.variable("owner", owners)
    parts = (*phase.parts, Part((index.as_integer(owner),), ()))
    shared = replace(phase, parallel=(owner,), parts=parts, owners=owners)
    return RowsPlan(phase.name, owners, owners, (shared,), 1, ())


def _may_overlap_in_part(phase: ScatterPhase) -> bool:
    """Whether windows at different offsets can share an element: one runs along an indexed axis."""
    position = phase.places[0].position
    spans = [(index.stride(position, var) or 0, index.extent(var)) for var in phase.window]
    return any(
        greatest and stride <= step < stride * extent
        for stride, extent in spans
        for step, greatest in zip(phase.steps, phase.greatest, strict=True)
    )
