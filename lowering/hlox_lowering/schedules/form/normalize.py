"""Reshapes a phase's loops to suit its accesses: no divisions, and runs as long as possible."""

import math

from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.schedules.form.phases import AnyPhase, ContractionPhase, LoopPhase, Phase


def normalized(phase: AnyPhase) -> AnyPhase:
    """Only the parallel loops of a routine, or of a sum whose order is fixed, may change."""
    while found := _divided_loop(phase):
        phase = split(phase, *found)
    return _merged(phase)


def _free_loops(phase: Phase) -> tuple[Expr, ...]:
    is_free = isinstance(phase, LoopPhase | ContractionPhase) and not phase.order
    return phase.variables if is_free else phase.parallel


def split(phase: AnyPhase, var: Expr, low_size: int) -> AnyPhase:
    name, size = index.name_of(var), index.extent(var)
    high, low = index.variable(f"{name}h", size // low_size), index.variable(f"{name}l", low_size)
    loops = (spliced(x, var, high, low) for x in (phase.parallel, phase.inner))
    return phase.with_loops({var: index.scale(high, low_size, low)}, *loops)


def spliced(loops: tuple[Expr, ...], old: Expr, *new: Expr) -> list[Expr]:
    return [x for loop in loops for x in (new if loop is old else (loop,))]


def _divided_loop(phase: Phase) -> tuple[Expr, int] | None:
    """A loop that a quotient or remainder cuts into whole pieces, and the size of those."""
    loops = _free_loops(phase)
    for expr in phase.computed:
        if isinstance(expr, index.Division):
            for atom, factor in index.terms(expr.args[0])[0].items():
                period, size = expr.divisor // math.gcd(expr.divisor, factor), index.extent(atom)
                if atom in loops and 1 < period < size and size % period == 0:
                    return atom, period
    return None


def _merged(phase: AnyPhase) -> AnyPhase:
    loops = set(_free_loops(phase))
    uses = [index.terms(e)[0] for e in phase.computed if e.op == "sum"]
    direct = [arg for e in phase.computed if e.op != "sum" for arg in e.args]
    uses += [{var: 1} for var in loops.intersection([*direct, *(p.position for p in phase.places)])]
    bindings: dict[Expr, Expr] = {}

    def continues(outer: Expr, var: Expr) -> bool:
        return all(use.get(outer, 0) == use.get(var, 0) * index.extent(var) for use in uses)

    def merge(variables: tuple[Expr, ...]) -> list[Expr]:
        runs: list[list[Expr]] = []
        for var in variables:
            if runs and var in loops and continues(runs[-1][-1], var):
                runs[-1].append(var)
            else:
                runs.append([var])
        merged = [index.variable(index.name_of(run[-1]), index.volume(run)) for run in runs]
        for run, var in zip(runs, merged, strict=True):
            if len(run) > 1:
                bindings.update(dict.fromkeys(run, index.as_index(0)) | {run[-1]: var})
        return merged

    parallel, inner = merge(phase.parallel), merge(phase.inner)
    return phase.with_loops(bindings, parallel, inner) if bindings else phase


def overlapping(trip: Expr, step: int, size: int) -> Expr:
    """Where a piece starts, if the last one is moved back to end with the loop."""
    return index.clamp(index.scale(trip, step), size - step)
