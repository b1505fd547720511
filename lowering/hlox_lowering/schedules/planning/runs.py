"""Turns a run of phases between control flow into groups, each of which becomes a kernel."""

import itertools
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from hlox_lowering.options import Options
from hlox_lowering.scalar.access import Array
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    DftPhase,
    InnerProductPhase,
    LoopPhase,
    Phase,
)
from hlox_lowering.schedules.form.plans import Group
from hlox_lowering.schedules.planning.fourier import fuse_dfts, with_lanes
from hlox_lowering.schedules.planning.grouping import group_phases
from hlox_lowering.schedules.planning.inner_products import as_inner_product
from hlox_lowering.schedules.planning.integer_products import as_integer_product
from hlox_lowering.schedules.planning.loops import order_of_loops, with_short_loop_unrolled
from hlox_lowering.schedules.planning.merging import merge_phases, without_dead_stores
from hlox_lowering.schedules.planning.products import (
    as_contractions,
    with_operands_ready,
    with_transposing_apart,
)
from hlox_lowering.schedules.planning.residency import with_cold_bytes
from hlox_lowering.schedules.planning.splitting import in_levels, in_runs, with_better_layouts
from hlox_lowering.schedules.planning.sweeps import in_shared_sweeps
from hlox_lowering.schedules.planning.temporaries import Temporaries
from hlox_lowering.schedules.planning.tiling import is_product, order_of_contraction
from hlox_lowering.schedules.planning.wavefronts.series import chains_in
from hlox_lowering.target import Target


def plan_run(
    phases: list[Phase],
    local: set[Array],
    temporaries: Temporaries,
    fits_inline: Callable[[Phase], bool],
    options: Options,
) -> list[Group | Phase]:
    """The groups, and the phases to write in line. Nothing outside the run uses `local` arrays."""
    if not options.tuned:
        return [Group((phase,)) for phase in phases]

    phases = without_dead_stores(merge_phases(phases, is_product), lambda x: x not in local)

    def between(start: int, stop: int) -> list[Group | Phase]:
        others = {x for phase in (*phases[:start], *phases[stop:]) for x in phase.arrays}
        return _in_groups(phases[start:stop], local - others, temporaries, fits_inline, options)

    steps: list[Group | Phase] = []
    done = 0
    for chain in chains_in(phases, local, temporaries, options):
        steps += [*between(done, chain.start), chain.group]
        done = chain.stop
    return steps + between(done, len(phases))


def _in_groups(
    phases: list[Phase],
    local: set[Array],
    temporaries: Temporaries,
    fits_inline: Callable[[Phase], bool],
    options: Options,
) -> list[Group | Phase]:
    def is_shared(array: Array) -> bool:
        return array not in local

    phases = [normalized(phase) for phase in fuse_dfts(phases, is_shared, options.target)]
    inline = set(filter(fits_inline, phases))

    def is_free(phase: Phase) -> bool:
        return phase not in inline

    target = options.target
    swept = in_shared_sweeps(phases, is_free, temporaries, target)
    phases = without_dead_stores(swept, is_shared) if len(swept) > len(phases) else swept
    phases = [
        new
        for phase in phases
        for new in (_as_product(phase, temporaries, target) if is_free(phase) else [phase])
    ]
    planned: list[Phase] = []
    for phase in with_cold_bytes(as_contractions(phases, is_free, is_shared), is_free, target):
        if not is_free(phase) or isinstance(phase, InnerProductPhase):
            new = [phase]
        elif isinstance(phase, DftPhase):
            new = [with_lanes(phase, target)]
        elif in_words := as_integer_product(phase, temporaries, options):
            new = [in_words]
        elif isinstance(phase, ContractionPhase):
            product, *after = with_transposing_apart(phase, temporaries, target)
            new = [_ordered(with_operands_ready(product, temporaries, target), target), *after]
        else:
            phase = with_short_loop_unrolled(phase, target)
            levels = in_levels(with_better_layouts(phase, temporaries, target), temporaries, target)
            new = [_ordered(level, target) for level in levels]
        planned += [*temporaries.take_pending(), *new]

    local = local.union(temporaries.made)
    users = Counter(array for phase in planned for array in phase.arrays if array in local)
    steps: list[Group | Phase] = []
    for is_inline, run in itertools.groupby(planned, inline.__contains__):
        members = list(run)
        steps += members if is_inline else group_phases(members, users, options)
    return steps


def _as_product(phase: Phase, temporaries: Temporaries, target: Target) -> list[Phase]:
    """The phase in the form that suits it if it is a sum of products, after the copies for that."""
    phase = as_inner_product(phase, temporaries, target)
    if not is_product(phase):
        return [*temporaries.take_pending(), phase]
    return [*temporaries.take_pending(), *in_runs(phase, temporaries)]


def _ordered(phase: Phase, target: Target) -> Phase:
    """Fixes how the phase's sums round before threads come into it, so that they cannot matter."""
    if not (phase.rounds and phase.inner and isinstance(phase, LoopPhase | ContractionPhase)):
        return phase
    phase = normalized(phase)
    choose = order_of_loops if isinstance(phase, LoopPhase) else order_of_contraction
    return replace(phase, order=choose(phase, target))
