"""Turns a run of stages between control flow into groups, each of which becomes a kernel."""

import itertools
from collections import Counter
from collections.abc import Callable

from hlox_lowering.options import Options
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.schedules.form.stage import ContractionStage, Stage
from hlox_lowering.schedules.planning.grouping import group_stages
from hlox_lowering.schedules.planning.merging import merge_stages, without_dead_stores
from hlox_lowering.schedules.planning.products import as_contractions, with_operands_ready
from hlox_lowering.schedules.planning.splitting import in_levels, with_better_layouts
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.tiling import is_product


def plan_run(
    stages: list[Stage],
    local: set[Array],
    temporaries: Temporaries,
    fits_inline: Callable[[Stage], bool],
    options: Options,
) -> list[Group | Stage]:
    """The groups, and the stages to write in line. Nothing outside the run uses `local` arrays."""
    if not options.tuned:
        return [Group((stage,)) for stage in stages]

    def is_shared(array: Array) -> bool:
        return array not in local

    stages = without_dead_stores(merge_stages(stages, is_product), is_shared)
    stages = [normalized(stage) for stage in stages]
    inline = {id(stage) for stage in stages if fits_inline(stage)}
    stages = as_contractions(stages, lambda stage: id(stage) not in inline, is_shared)
    planned: list[Stage] = []
    for stage in stages:
        if id(stage) in inline:
            new = [stage]
        elif isinstance(stage, ContractionStage):
            new = [with_operands_ready(stage, temporaries, options.target)]
        else:
            new = in_levels(with_better_layouts(stage, temporaries, options), temporaries, options)
        planned += [*temporaries.pending, *new]
        temporaries.pending.clear()

    local = local.union(temporaries.made)
    users = Counter(array for stage in planned for array in stage.arrays if array in local)
    steps: list[Group | Stage] = []
    for is_inline, run in itertools.groupby(planned, lambda stage: id(stage) in inline):
        members = list(run)
        steps += members if is_inline else group_stages(members, users, options)
    return steps
