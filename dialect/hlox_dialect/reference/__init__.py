"""What each op means, in NumPy. Nothing here is shared with the lowering, which it checks.

A value is an ndarray, a tuple of values, or None for a token. A dynamic array is an ndarray at its
run-time size. Results may be read-only, or views of the arguments.
"""

from hlox_dialect.reference import (  # noqa: F401 (importing a family registers its rules)
    contraction,
    control,
    decompositions,
    elementwise,
    indexing,
    linear_algebra,
    matrix_routines,
    movement,
    random,
    reduction,
    sorting,
)
from hlox_dialect.reference.calls import evaluate_with_callbacks
from hlox_dialect.reference.interpreter import RULES, Value, evaluate, evaluate_node
from hlox_dialect.reference.state import one_run

__all__ = ["RULES", "Value", "evaluate", "evaluate_node", "evaluate_with_callbacks", "one_run"]
