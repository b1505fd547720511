"""Writes a phase of any kind. The writers that few programs need are imported on first use."""

from hlox_lowering.schedules.emission.contraction import ContractionWriter
from hlox_lowering.schedules.emission.inner_products import write_inner_products
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.team import Team
from hlox_lowering.schedules.emission.vector_writer import Scratch, VectorWriter
from hlox_lowering.schedules.form.integer_products import IntegerProductPhase
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    DftPhase,
    InnerProductPhase,
    Phase,
    ScanPhase,
    ScatterPhase,
    SelectPhase,
    SortPhase,
    TopKPhase,
)
from hlox_lowering.schedules.form.teams import (
    NetworkPlan,
    SampleSortPlan,
    ScatterPlan,
    SharedScanPlan,
    TeamPlan,
)
from hlox_lowering.schedules.planning.sorting import digit_bits
from hlox_lowering.schedules.planning.tiling import plan_contraction


def write_phase(out: VectorWriter, phase: Phase, scratch: Scratch) -> None:
    with out.scope():
        match phase:
            case SortPhase() if not out.is_plain and (bits := digit_bits(phase, out.target)):
                from hlox_lowering.schedules.emission.radix_sort import write_radix_sort

                write_radix_sort(out, phase, bits, scratch)
            case SortPhase():
                from hlox_lowering.schedules.emission.sorting import write_sort

                write_sort(out, phase, scratch)
            case SelectPhase():
                from hlox_lowering.schedules.emission.selection import write_select

                write_select(out, phase, scratch)
            case TopKPhase():
                from hlox_lowering.schedules.emission.sorting import write_topk

                write_topk(out, phase)
            case ContractionPhase():
                plan = plan_contraction(normalized(phase), out.target, 1)
                writer = ContractionWriter(plan)
                out.repeat(plan.units, lambda unit, _: writer.write_unit(out, scratch, unit))
            case ScatterPhase():
                from hlox_lowering.schedules.emission.scatter import write_scatter

                write_scatter(out, phase)
            case DftPhase():
                from hlox_lowering.schedules.emission.fourier import write_dft

                write_dft(out, phase, scratch)
            case InnerProductPhase():
                write_inner_products(out, phase)
            case IntegerProductPhase():
                from hlox_lowering.schedules.emission.integer_products import write_integer_product

                write_integer_product(out, phase, scratch)
            case ScanPhase():
                from hlox_lowering.schedules.emission.scan import write_scan

                write_scan(out, phase)
            case _:
                write_loops(out, phase)


def write_in_pieces(team: Team, plan: TeamPlan) -> None:
    match plan:
        case SampleSortPlan():
            from hlox_lowering.schedules.emission.sample_sort import write_sample_sort

            write_sample_sort(team, plan)
        case NetworkPlan():
            from hlox_lowering.schedules.emission.sorting import write_shared_sort

            write_shared_sort(team, plan)
        case SharedScanPlan():
            from hlox_lowering.schedules.emission.scan import write_shared_scan

            write_shared_scan(team, plan)
        case ScatterPlan():
            from hlox_lowering.schedules.emission.shared_scatter import write_shared_scatter

            write_shared_scatter(team, plan)
