"""A branch that makes a sparse array gives only its small parts, and the caller joins them."""

from collections.abc import Sequence
from typing import Any

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node, post_order
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.functions import remake, results
from hlox_lowering.graph.tensor import Tensor, where
from hlox_lowering.graph.tuning.updates.sparse import SparseArrays
from hlox_lowering.graph.tuning.updates.windows import is_large


def with_sparse_results_outside(conditional: Node) -> Node:
    branches = conditional.attrs["branch_computations"]
    sparse = SparseArrays()
    for node in (node for branch in branches for node in branch.nodes if is_large(node)):
        sparse.learn(node)
    columns = list(zip(*(branch.root.operands for branch in branches), strict=True))
    moved = {
        position: column
        for position, column in enumerate(columns)
        if all(map(sparse.knows, column)) and any(map(sparse.windows, column))
    }
    if not moved:
        return conditional
    steps = sparse.steps_to([x for column in moved.values() for x in column])
    parts = [
        x
        for x in dict.fromkeys(x for step in steps for x in step.operands)
        if not sparse.knows(x) and x.op != "constant"
    ]
    made = remake(
        conditional,
        conditional.operands,
        branch_computations=tuple(_also_giving(branch, parts) for branch in branches),
    )
    given = results(made)
    new = _replayed(steps, dict(zip(parts, given[len(columns) :], strict=True)))
    selector = Tensor(conditional.operands[0])
    for position, column in moved.items():
        chosen = Tensor(new[column[-1]])
        for number, x in enumerate(column[:-1]):
            chosen = where(selector == number, Tensor(new[x]), chosen)
        given[position] = chosen.node
    return ops.tuple_(*given[: len(columns)])


def _also_giving(branch: Function, parts: Sequence[Node]) -> Function:
    """Zeros stand in for the parts of the other branches."""
    own = set(post_order([branch.root]))
    extra = [x if x in own else splat(0, x.shape) for x in parts]
    return Function(branch.name, branch.parameters, ops.tuple_(*branch.root.operands, *extra))


def _replayed(steps: Sequence[Node], new: dict[Node, Node]) -> dict[Node, Node]:
    """Equal fills become one, so that the branches' results are seen as versions of it."""
    fills: dict[Any, Node] = {}
    for step in steps:
        new[step] = remake(step, [new.get(x) or remake(x, []) for x in step.operands])
        if (value := known_scalar(step)) is not None:
            new[step] = fills.setdefault((step.shape, repr(value)), new[step])
    return new
