"""The pass that splits an op in a loop into an analysis of its fixed operands, and the rest."""

from hlox_dialect.graph import Function
from hlox_lowering.graph.tuning.invariants import scatters, tridiagonal  # noqa: F401
from hlox_lowering.graph.tuning.invariants.rules import RULES
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options


@tuning_pass("hlo-split-invariants")
def split_invariants(entry: Function, options: Options) -> Function:
    """Sorts a scatter's indices or factors a tridiagonal matrix before the loop that reuses it."""
    return RULES.apply(entry)
