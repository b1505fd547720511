"""An array that a loop fills, updates and reads on each trip is filled once, and then restored."""

from dataclasses import replace

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.functions import users_of
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.editing import with_edits
from hlox_lowering.graph.tuning.updates.windows import (
    are_small,
    distinct,
    history,
    is_large,
    is_update,
    window_of,
)


def with_scratch_carried(loop: Loop) -> Node:
    replaced, carried = {}, {}
    for chain in _scratch_updates(loop.body):
        fill, *rest = chain[-1].operands
        restored, scratch = chain[0], replace(fill)  # Others may read the fill itself.
        for window in distinct(map(window_of, chain)):
            restored = window.write(restored, splat(fill.operands[0], window.sizes))
        replaced[chain[-1]] = chain[-1].with_operands([scratch, *rest])
        carried[scratch] = fill, restored
    return with_edits(loop, replaced, carried) if carried else loop.node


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
