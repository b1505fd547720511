"""Decides whether threads share the rows of a routine that has too few to go round."""

from hlox_lowering.options import Options
from hlox_lowering.schedules.form.phases import ScanPhase, SortPhase
from hlox_lowering.schedules.form.plans import Group, KernelPlan
from hlox_lowering.schedules.form.teams import TeamPlan
from hlox_lowering.schedules.planning.estimates import cycles_of
from hlox_lowering.schedules.planning.scans import plan_shared_scan
from hlox_lowering.schedules.planning.sorting import plan_shared_sort

#: Cutting rows into pieces adds work, so it must employ so many times the threads.
_GAIN_OF_PIECES = 2


def in_pieces(group: Group, plan: KernelPlan, options: Options) -> KernelPlan:
    """The plan by rows, unless one by pieces is better."""
    phase, fewest = group.phases[0], _GAIN_OF_PIECES * plan.threads
    if group.rows or fewest > options.threads or not options.tuned:
        return plan
    team: TeamPlan | None = None
    if isinstance(phase, SortPhase):
        team = plan_shared_sort(phase, options)
    elif isinstance(phase, ScanPhase):
        team = plan_shared_scan(phase, cycles_of(phase, options.target), options)
    return team if team and team.threads >= fewest else plan
