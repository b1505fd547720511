"""An array that a loop fills, updates and reads on each trip is filled once, and then restored."""

from hlox_dialect import ops, traits
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.functions import apply, define, interpret, remake, results, users_of
from hlox_lowering.graph.tuning.updates.windows import (
    are_small,
    distinct,
    history,
    is_large,
    is_update,
    window_of,
)


def with_scratch_carried(loop: Node) -> Node:
    body, condition = loop.attrs["body"], loop.attrs["condition"]
    chains = _scratch_updates(body)
    if not chains:
        return loop
    count = len(loop.shape.elements)
    filled = [chain[-1].operands[0] for chain in chains]
    init = ops.tuple_(*loop.operands[0].operands, *filled)

    def new_body(state: Node) -> Node:
        carries = results(state)
        starts = dict(zip((chain[-1] for chain in chains), carries[count:], strict=True))
        new: dict[Node, Node] = {}

        def step(node: Node, operands: list[Node]) -> Node:
            new[node] = node.with_operands(
                [starts[node], *operands[1:]] if node in starts else operands
            )
            return new[node]

        root, restored = interpret(body, [ops.tuple_(*carries[:count])], step), []
        for chain, fill in zip(chains, filled, strict=True):
            array = new[chain[0]]
            for window in distinct(window_of(new[update]) for update in chain):
                array = window.write(array, splat(fill.operands[0], window.sizes))
            restored.append(array)
        return ops.tuple_(*root.operands, *restored)

    def new_condition(state: Node) -> Node:
        return apply(condition, [ops.tuple_(*results(state)[:count])])

    made = remake(
        loop,
        [init],
        body=define(body.name, [init.shape], new_body),
        condition=define(condition.name, [init.shape], new_condition),
    )
    return ops.tuple_(*results(made)[:count])


def _scratch_updates(body: Function) -> list[list[Node]]:
    """Chains of small updates of a constant array, latest first, of which only parts are read."""
    users = users_of(body)
    chains = []
    for last in filter(is_update, body.nodes):
        *updates, base = history(last)
        others = [user for update in updates for user in users[update] if user not in updates]
        if (
            is_large(base)
            and known_scalar(base) is not None
            and all(user.has(traits.EXTRACTS) for user in others)
            and are_small(distinct(map(window_of, updates)), base.shape)
        ):
            chains.append(updates)
    return chains
