"""The phase that each statement on buffers becomes."""

from functools import singledispatch

from hlox_lowering.scalar import index
from hlox_lowering.schedules.form.phases import (
    DftPhase,
    LoopPhase,
    Part,
    Phase,
    ScanPhase,
    ScatterPhase,
    SelectPhase,
    SortPhase,
    TopKPhase,
    real_loops,
)
from hlox_lowering.schedules.form.reducers import analyse_reducer
from hlox_lowering.structured.program import Dft, Nest, Routine, Scan, Scatter, Select, Sort, TopK


@singledispatch
def phase_of(statement: Nest | Routine) -> Phase:
    raise NotImplementedError(f"no phase is registered for {type(statement).__name__}")


@phase_of.register
def _nest(nest: Nest) -> Phase:
    loops, count = index.loop_variables(nest.sizes), len(nest.parallel_sizes)
    places = tuple(result.at(nest.written) for result in nest.results)
    inner = real_loops(loops[count:])
    reducer = analyse_reducer(nest.combiner, nest.values, inner) if nest.combiner else None
    part = Part(nest.values, places, reducer, nest.inits)
    return LoopPhase(real_loops(loops[:count]), inner, (part,), source=nest.source)


@phase_of.register
def _scan(scan: Scan) -> Phase:
    outer, step, inner = index.loop_variables(scan.sizes)
    along = index.scale(step, -1, index.extent(step) - 1) if scan.backwards else step
    at = index.flatten((outer, along, inner), scan.sizes)
    assert scan.function
    reducer, count = analyse_reducer(scan.function, (), ()), len(scan.results)
    values, places = (tuple(x.at(at) for x in xs) for xs in (scan.inputs[:count], scan.results))
    part = Part(values, places, reducer, tuple(init.at(0) for init in scan.inputs[count:]))
    parallel = real_loops((outer, inner))
    return ScanPhase(parallel, (step,), (part,), scan.is_associative, source=scan.source)


@phase_of.register
def _dft(dft: Dft) -> Phase:
    (*inputs, table), (before, _, after) = dft.inputs, dft.sizes
    outer, step, inner = index.loop_variables(dft.sizes)
    bins = index.variable("bin", dft.results[0].size // (before * after))
    values = [x.at(index.flatten((outer, step, inner), dft.sizes)) for x in inputs]
    at = index.flatten((outer, bins, inner), (before, index.extent(bins), after))
    part = Part((*values, table.at(0)), tuple(x.at(at) for x in dft.results))
    return DftPhase(real_loops((outer, inner)), (step,), (part,), step, bins, source=dft.source)


@phase_of.register
def _scatter(scatter: Scatter) -> Phase:
    starts, updates = scatter.inputs[: len(scatter.steps)], scatter.inputs[len(scatter.steps) :]
    count = updates[0].size // index.volume(index.loop_variables(scatter.window))
    sizes = (count, *scatter.window)
    loops = index.loop_variables(sizes)
    values = [x.at(loops[0]) for x in starts] + [x.at(index.flatten(loops, sizes)) for x in updates]
    offset = index.linear(zip(loops[1:], scatter.strides, strict=True))
    part = Part(tuple(values), tuple(x.at(offset) for x in scatter.results))
    assert scatter.function
    limits = count, scatter.greatest, scatter.steps
    return ScatterPhase(
        (), real_loops(loops), (part,), scatter.function, *limits, source=scatter.source
    )


@phase_of.register
def _ranking(ranking: Sort | TopK) -> Phase:
    (result,), length = ranking.results, ranking.length
    rows = ranking.inputs[0].size // length
    kept = result.size // rows
    row, column, rank = index.loop_variables((rows, length, kept))
    values = tuple(x.at(index.scale(row, length, column)) for x in ranking.inputs)
    part = Part(values, (result.at(index.scale(row, kept, rank)),))
    common = real_loops([row]), real_loops([column]), (part,), length, kept
    if isinstance(ranking, Sort):
        return SortPhase(*common, ranking.function, source=ranking.source)
    return TopKPhase(*common, source=ranking.source)


@phase_of.register
def _select(select: Select) -> Phase:
    (keys, rows, ranks), length = select.inputs, select.length
    query, column = index.loop_variables((ranks.size, length))
    row = index.clamp(rows.at(query), keys.size // length - 1)
    values = keys.at(index.scale(row, length, column)), ranks.at(query)
    part = Part(values, (select.results[0].at(query),))
    return SelectPhase(real_loops([query]), (column,), (part,), length, source=select.source)
