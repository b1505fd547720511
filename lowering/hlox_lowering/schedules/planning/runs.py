"""Turns a run of stages between control flow into groups, each of which becomes a kernel."""

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from hlox_lowering.options import Options
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.schedules.form.stage import (
    ContractionStage,
    DftStage,
    InnerProductStage,
    LoopStage,
    Stage,
)
from hlox_lowering.schedules.planning.denormals import with_weighted_exponentials
from hlox_lowering.schedules.planning.fourier import fuse_dfts, with_lanes
from hlox_lowering.schedules.planning.grouping import group_stages
from hlox_lowering.schedules.planning.inner_products import as_inner_product
from hlox_lowering.schedules.planning.integer_products import with_packed_words
from hlox_lowering.schedules.planning.loops import order_of_loops, with_short_loop_unrolled
from hlox_lowering.schedules.planning.merging import merge_stages, without_dead_stores
from hlox_lowering.schedules.planning.products import as_contractions, with_operands_ready
from hlox_lowering.schedules.planning.residency import with_cold_bytes
from hlox_lowering.schedules.planning.splitting import in_levels, in_runs, with_better_layouts
from hlox_lowering.schedules.planning.sweeps import in_shared_sweeps
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.terms import with_terms_stored
from hlox_lowering.schedules.planning.tiling import is_product, order_of_contraction
from hlox_lowering.target import Target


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
    stages = [normalized(stage) for stage in fuse_dfts(stages, is_shared, options.target)]
    stages = with_terms_stored(stages, temporaries)
    inline = {id(stage) for stage in stages if fits_inline(stage)}

    def is_free(stage: Stage) -> bool:
        return id(stage) not in inline

    target = options.target
    stages = in_shared_sweeps(stages, is_free, temporaries, target)
    stages = [
        new
        for stage in stages
        for new in (_as_product(stage, temporaries, target) if is_free(stage) else [stage])
    ]
    planned: list[Stage] = []
    for stage in with_cold_bytes(as_contractions(stages, is_free, is_shared), is_free, target):
        if not is_free(stage) or isinstance(stage, InnerProductStage):
            new = [stage]
        elif isinstance(stage, DftStage):
            new = [with_lanes(stage, target)]
        elif isinstance(stage, ContractionStage):
            new = [_ordered(with_operands_ready(stage, temporaries, target), target)]
        else:
            stage = with_short_loop_unrolled(stage, target)
            levels = in_levels(with_better_layouts(stage, temporaries, target), temporaries, target)
            new = [_ordered(level, target) for level in levels]
        planned += [*temporaries.take_pending(), *new]

    local = local.union(temporaries.made)
    users = Counter(array for stage in planned for array in stage.arrays if array in local)
    steps: list[Group | Stage] = []
    for is_inline, run in itertools.groupby(planned, lambda stage: id(stage) in inline):
        members = list(run)
        steps += members if is_inline else group_stages(members, users, options)
    return steps


def _as_product(stage: Stage, temporaries: Temporaries, target: Target) -> list[Stage]:
    """The stage in the form that suits it if it is a sum of products, after the copies for that."""
    stage = as_inner_product(with_weighted_exponentials(stage, target), temporaries, target)
    if not is_product(stage):
        return [*temporaries.take_pending(), stage]
    stage = with_packed_words(stage, temporaries, target)
    return [*temporaries.take_pending(), *in_runs(stage, temporaries)]


def _ordered(stage: Stage, target: Target) -> Stage:
    """Fixes how the stage's sums round before threads come into it, so that they cannot matter."""
    if not (stage.rounds and stage.inner and isinstance(stage, LoopStage | ContractionStage)):
        return stage
    stage = normalized(stage)
    choose = order_of_loops if isinstance(stage, LoopStage) else order_of_contraction
    return replace(stage, order=choose(stage, target))
