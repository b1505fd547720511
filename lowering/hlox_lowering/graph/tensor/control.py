"""Loops and branches."""

from collections.abc import Callable, Sequence

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph import constants
from hlox_lowering.graph.functions import define, interpret, remake, results
from hlox_lowering.graph.tensor.core import Tensor, constant, index_type


def on_arrays(scalar_code: Function, xs: Sequence[Tensor]) -> list[Tensor]:
    """Applies elementwise code on scalars at each index of arrays of the same sizes."""

    def step(node: Node, operands: list[Node]) -> Node:
        is_constant = node.op == "constant"
        return constants.splat(node, xs[0].dims) if is_constant else remake(node, operands)

    return [Tensor(x) for x in results(interpret(scalar_code, [x.node for x in xs], step))]


def loop(
    count: int | Tensor,
    step: Callable[..., Sequence[Tensor]],
    carries: Sequence[Tensor],
    invariants: Sequence[Tensor] = (),
) -> list[Tensor]:
    """Repeats `carries = step(index, *carries, *invariants)`. `step` may read no other array."""
    if isinstance(count, int):
        if count == 0:
            return list(carries)
        count = constant(count, index_type(count))
    init = ops.tuple_(*(x.node for x in (constant(0, count.type), count, *carries, *invariants)))

    def condition(state: Node) -> Node:
        index, limit = map(Tensor, results(state)[:2])
        return (index < limit).node

    def body(state: Node) -> Node:
        index, limit, *values = map(Tensor, results(state))
        updated = (index + 1, limit, *step(index, *values), *values[len(carries) :])
        return ops.tuple_(*(x.node for x in updated))

    made = ops.while_(
        init,
        condition=define("more_steps", [init.shape], condition),
        body=define(step.__name__.strip("_"), [init.shape], body),
    )
    return [Tensor(x) for x in results(made)[2 : 2 + len(carries)]]
