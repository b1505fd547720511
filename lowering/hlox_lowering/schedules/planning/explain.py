"""A program's plan as text, which is what `xla-opt --emit=plan` prints."""

from collections.abc import Collection, Iterable, Iterator

from hlox_lowering.options import Options
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.integer_products import IntegerProductPhase
from hlox_lowering.schedules.form.matrices import BatchPlan, BlockedPlan, MatrixPlan, MatrixProblem
from hlox_lowering.schedules.form.normalize import normalized
from hlox_lowering.schedules.form.phases import (
    ContractionPhase,
    DftPhase,
    InnerProductPhase,
    LoopPhase,
    Phase,
    ScanPhase,
    SortPhase,
)
from hlox_lowering.schedules.form.plans import (
    PACKED_COLUMN,
    BlockPlan,
    Blocks,
    ContractionPlan,
    Group,
    RowsPlan,
    SideBySide,
    WavefrontPlan,
    WholePlan,
)
from hlox_lowering.schedules.form.teams import SampleSortPlan, ScatterPlan, TeamPlan
from hlox_lowering.schedules.planning.fourier import lane_count, radices
from hlox_lowering.schedules.planning.inner_products import lanes_of_sum
from hlox_lowering.schedules.planning.kernels import plan_kernel
from hlox_lowering.schedules.planning.loops import plain_loops, plan_loops
from hlox_lowering.schedules.planning.matrices import plan_matrices
from hlox_lowering.schedules.planning.scans import plan_scan
from hlox_lowering.schedules.planning.sorting import digit_bits, pass_count
from hlox_lowering.schedules.planning.tiling import plan_contraction
from hlox_lowering.structured.program import CallOut, MatrixRoutine, While


def explain(
    plan: BlockPlan, negligible: Collection[Group | MatrixRoutine], options: Options
) -> Iterator[str]:
    """A line for each step, with its phases or its blocks indented below it."""
    for step in plan.steps:
        if isinstance(step, Phase):
            yield f"inline {_phase(step, options, in_registers=True)}"
        elif isinstance(step, Group | MatrixRoutine):
            head, *phases = _kernel(step, options)
            yield head + " negligible" * (step in negligible)
            yield from indented(phases)
        elif isinstance(step, CallOut):
            yield f"call {step.kind} {step.target!r}: {step.signature}"
        elif isinstance(step, SideBySide):
            yield f"side by side: threads={step.threads}"
            for strand in step.blocks:
                yield from indented(["strand", *indented(explain(strand, negligible, options))])
        else:
            is_loop = isinstance(step.statement, While)
            names = ["while", "do"] if is_loop else [f"case {n}" for n in range(len(step.blocks))]
            if step.sharing:
                names[1] += f" shared: threads={step.sharing.threads} batch={step.sharing.batch}"
            for name, block in zip(names, step.blocks, strict=True):
                yield name
                yield from indented(explain(block, negligible, options))


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def _kernel(group: Group | MatrixRoutine, options: Options) -> list[str]:
    if isinstance(group, MatrixRoutine):
        return [_matrices(plan_matrices(MatrixProblem.of(group), options))]
    plan = plan_kernel(group, options)
    head = f"kernel {plan.name}: threads={plan.threads} units={plan.units}"
    lines = [f"prelude {_phase(phase, options)}" for phase in group.preludes]
    match plan:
        case WholePlan():
            lines.append(_phase(plan.phase, options))
        case SampleSortPlan():
            head += f" pieces buckets={plan.buckets}"
            lines.append(_sort(plan.phase, plan.digit_bits))
        case TeamPlan():
            head += f" pieces {_owners(plan)}" if isinstance(plan, ScatterPlan) else " pieces"
            lines.append(_phase(plan.phase, options))
        case ContractionPlan():
            lines.append(_line(plan.phase, _contraction(plan)))
        case RowsPlan():
            row, own = plan.phases[0].parallel[0], index.variable("row", plan.tile)
            head += f" rows={index.extent(row)} tile={plan.tile} private={len(plan.private)}"
            for phase in plan.phases:
                tile = phase.with_loops({row: own}, (own, *phase.parallel[1:]))
                lines.append(_phase(tile, options))
        case WavefrontPlan(wavefront=front):
            head += f" chunk={front.tiles.chunk} tile={front.tiles.tile} steps={front.tiles.steps}"
            head += f" lag={front.per_step.lag}" * bool(front.steps)
            for phase, rows, skew in zip(plan.phases, front.rows, front.skews, strict=True):
                one = _phase(phase.with_loops({}, phase.parallel[rows > 1 :]), options)
                lines.append(f"rows={rows} lag={skew.lag} gap={skew.gap} {one}")
    return [head, *lines]


def _phase(phase: Phase, options: Options, *, in_registers: bool = False) -> str:
    if isinstance(phase, ContractionPhase):
        phase = normalized(phase)
        return _line(phase, _contraction(plan_contraction(phase, options.target, 1)))
    if isinstance(phase, ScanPhase):
        phase = normalized(phase)
        scan = plan_scan(phase, options)
        return _line(phase, f"{_lanes(scan.var, scan.width)} cascade={scan.levels}")
    if isinstance(phase, InnerProductPhase):
        lanes = _lanes(phase.summed[-1], lanes_of_sum(phase, options.target))
        tile = f"{index.extent(phase.row)}x{index.extent(phase.column)}"
        return _line(phase, f"{lanes} tile={tile}{' spread' * phase.is_spread}")
    if isinstance(phase, IntegerProductPhase):
        tile = f"{index.extent(phase.row)}x{index.extent(phase.column)}"
        return _line(phase, f"{phase.dot.name} tile={tile}")
    if isinstance(phase, DftPhase):
        passes = "x".join(map(str, radices(index.extent(phase.inputs), options.target)))
        return _line(
            phase, f"{_lanes(phase.lane, lane_count(phase, options.target))} radices={passes}"
        )
    if isinstance(phase, SortPhase) and options.tuned:
        return _sort(phase, digit_bits(phase, options.target))
    if not isinstance(phase, LoopPhase):
        return _line(phase, "")
    phase = normalized(phase)
    plan = plan_loops(phase, options.target, in_registers=in_registers)
    plan = plan if options.tuned else plain_loops(phase)
    vectors = plan.vectors
    words = [_lanes(vectors.var, vectors.width)]
    words += [f"transposing={_loop(vectors.across)}"] if vectors.across else []
    words += [f"unroll={plan.unroll}"] * (plan.unroll > 1) + [f"ways={plan.ways}"] * (plan.ways > 1)
    words += [f"paired={_loop(plan.paired)}"] if plan.paired else []
    return _line(phase, " ".join(words) + _blocks(plan.blocks))


def _sort(phase: SortPhase, bits: int | None) -> str:
    return _line(phase, f"digits={pass_count(phase, bits)}x{bits}" if bits else "")


def _owners(plan: ScatterPlan) -> str:
    if plan.has_copies:
        return "copies"
    return f"buckets={plan.buckets}" if plan.buckets else f"readers={plan.readers}"


def _contraction(plan: ContractionPlan) -> str:
    tiling, blocking, column = plan.tiling, plan.blocking, plan.tiling.roles.column
    is_prepacked = index.name_of(column) == PACKED_COLUMN
    block = blocking.tiles * tiling.tile_rows, blocking.panels * tiling.tile_columns, blocking.depth
    return (
        f"{_lanes(column, tiling.width)} "
        f"tile={tiling.tile_rows}x{tiling.tile_columns} block={'x'.join(map(str, block))} "
        f"packing={'ahead' if is_prepacked else 'blocks' if tiling.packs else 'none'}"
        f"{_blocks(plan.blocks)}"
    )


def _lanes(var: Expr | None, width: int) -> str:
    return f"vector={_loop(var)} width={width}" if var else "scalar"


def _blocks(blocks: Blocks | None) -> str:
    return f" summed={blocks.trips}" if blocks else ""


def _matrices(plan: MatrixPlan) -> str:
    head = f"kernel {plan.problem.op}: threads={plan.threads}"
    if isinstance(plan, BatchPlan):
        return f"{head} lanes={plan.lanes}{' unrolled' * plan.is_unrolled}"
    assert isinstance(plan, BlockedPlan)
    if plan.goes_by_columns:
        return f"{head} by-columns width={plan.width}"
    words = [f"tile={plan.tile_rows}x{plan.panel} block={plan.block}"]
    words += [f"strips={plan.strips}"] * plan.problem.has_right_sides + ["tiles"] * plan.in_tiles
    words += [f"band={plan.band}"] * bool(plan.band)
    return " ".join([head, *words, *["in-place"] * (not plan.packs), *["shared"] * plan.is_shared])


def _loop(var: Expr) -> str:
    return f"{index.name_of(var)}:{index.extent(var)}"


def _line(phase: Phase, decisions: str) -> str:
    loops = " ".join(map(_loop, phase.parallel))
    loops += f" | {' '.join(map(_loop, phase.inner))}" if phase.inner else ""
    head = f"{phase.name} [{loops.strip()}] {decisions}".strip()
    return f"{head}  // {'; '.join(dict.fromkeys(x.label for x in phase.source))}"
