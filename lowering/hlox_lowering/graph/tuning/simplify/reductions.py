"""A sum over far axes and a short last one, as a group norm takes, in two steps."""

import itertools
import math

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import only_op
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: A longer run of neighbours fills vectors and cache lines by itself.
_LONGEST_RUN = 16
#: So many runs pay for storing one of each, and for a second loop.
_FEWEST_RUNS = 32


@simplifies("reduce")
def sum_far_axes_first(node: Node) -> Node | None:
    """The first step then adds whole rows."""
    reducer, axes = node.attrs["to_apply"], set(node.attrs["dimensions"])
    if only_op(reducer) != "add":
        return None
    (x, init), dims = node.operands, node.operands[0].shape.dims
    last = list(itertools.takewhile(axes.__contains__, reversed(range(len(dims)))))
    run, far = math.prod(dims[axis] for axis in last), sorted(axes.difference(last))
    if not 1 < run <= _LONGEST_RUN or math.prod(dims[axis] for axis in far) < _FEWEST_RUNS:
        return None
    # Narrow floats are summed in f32 and rounded only once, and the init is used twice.
    type = x.shape.element_type
    if (type.is_float and type.bits < 32) or known_scalar(init) != 0:
        return None
    rows = ops.reduce(x, init, dimensions=far, to_apply=reducer)
    near = range(rows.shape.rank - len(last), rows.shape.rank)
    return ops.reduce(rows, init, dimensions=near, to_apply=reducer)
