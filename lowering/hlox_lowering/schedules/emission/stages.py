"""Writes a stage of any kind."""

from hlox_lowering.schedules.emission.contraction import ContractionWriter
from hlox_lowering.schedules.emission.fourier import write_dft
from hlox_lowering.schedules.emission.inner_products import write_inner_products
from hlox_lowering.schedules.emission.loops import write_loops
from hlox_lowering.schedules.emission.radix_sort import write_radix_sort
from hlox_lowering.schedules.emission.scan import write_scan
from hlox_lowering.schedules.emission.scatter import write_scatter
from hlox_lowering.schedules.emission.selection import write_select
from hlox_lowering.schedules.emission.sorting import write_sort, write_topk
from hlox_lowering.schedules.emission.vector_writer import Scratch, VectorWriter
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.stage import (
    ContractionStage,
    DftStage,
    InnerProductStage,
    ScanStage,
    ScatterStage,
    SelectStage,
    SortStage,
    Stage,
    TopKStage,
)
from hlox_lowering.schedules.planning.sorting import digit_bits
from hlox_lowering.schedules.planning.tiling import plan_contraction


def write_stage(out: VectorWriter, stage: Stage, scratch: Scratch) -> None:
    with out.scope():
        match stage:
            case SortStage() if not out.is_plain and (bits := digit_bits(stage, out.target)):
                write_radix_sort(out, stage, bits, scratch)
            case SortStage():
                write_sort(out, stage, scratch)
            case SelectStage():
                write_select(out, stage, scratch)
            case TopKStage():
                write_topk(out, stage)
            case ContractionStage():
                plan = plan_contraction(normalized(stage), out.target, 1)
                writer = ContractionWriter(plan)
                out.repeat(plan.units, lambda unit, _: writer.write_unit(out, scratch, unit))
            case ScatterStage():
                write_scatter(out, stage)
            case DftStage():
                write_dft(out, stage, scratch)
            case InnerProductStage():
                write_inner_products(out, stage)
            case ScanStage():
                write_scan(out, stage)
            case _:
                write_loops(out, stage)
