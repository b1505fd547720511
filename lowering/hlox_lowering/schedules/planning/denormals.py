"""Keeps denormals out of the products of a sum that is weighted by exponentials.

The tails of a Gaussian kernel put one in most vectors.
"""

from collections import Counter
from dataclasses import replace

from hlox_lowering.cost_model import cost_model
from hlox_lowering.scalar.expr import Expr, apply
from hlox_lowering.schedules.form.phases import LoopPhase, Part, Phase
from hlox_lowering.target import Target


def with_weighted_exponentials(phase: Phase, target: Target) -> Phase:
    is_sum = isinstance(phase, LoopPhase) and any(map(_sums, phase.parts))
    if not (is_sum and cost_model(target).has_slow_denormals):
        return phase
    uses = Counter(arg for expr in phase.computed for arg in expr.args)
    uses.update(value for part in phase.parts for value in part.values)

    def weighted(term: Expr) -> Expr:
        for factor, weight in (term.args, term.args[::-1]) if term.op == "arith.mulf" else ():
            # Another user, or another weight for the same exponential, would compute it again.
            if factor.op == "math.exp" and uses[factor] == 1 and weight.vars <= factor.vars:
                return apply("math.weighted_exp", factor.args[0], weight)
        return term

    parts = (
        replace(x, values=tuple(map(weighted, x.values))) if _sums(x) else x for x in phase.parts
    )
    return replace(phase, parts=tuple(parts))


def _sums(part: Part) -> bool:
    return bool(part.reducer and part.reducer.is_sum)
