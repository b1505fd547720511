"""Decides between which collectives each op of a block runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from hlox._jax.backend.stubs import is_array
from hlox._jax.modules import blocks, operations

ELEMENT = "stablehlo.get_tuple_element"


def captured_by(ops: Iterable[Any]) -> list[Any]:
    """The values that the ops, or those inside them, take from elsewhere."""
    inside = [inner for op in ops for inner in operations(op)]
    own = {x for op in inside for x in op.results}
    own.update(x for op in inside for block in blocks(op) for x in block.arguments)
    return list(dict.fromkeys(x for op in inside for x in op.operands if x not in own))


def stages(ops: list[Any], kept: set[Any]) -> list[tuple[list[Any], list[Any]]]:
    """Orders the ops as stages, each of some computation and then some of the runtime's ops.

    The runtime's ops come as early as they can, so that independent collectives share a stage.
    The computation comes as late as it can, to fuse with its users, unless that holds more memory.
    """
    makers = {x: op for op in ops for x in op.results}
    sources = {op: [makers[x] for x in captured_by([op]) if x in makers] for op in ops}
    stage: dict[Any, int] = {}
    for op in ops:
        earliest = (stage[x] + (x in kept and op not in kept) for x in sources[op])
        stage[op] = max(earliest, default=0)
    latest = dict.fromkeys(ops, max(stage.values(), default=0))
    for op in reversed(ops):
        if op not in kept:
            stage[op] = latest[op]
        for source in sources[op]:
            latest[source] = min(latest[source], stage[op])
    _hasten(ops, sources, kept, stage)
    # An op's hash follows its operands, so no set of ops is of use once the first stage is cut out.
    groups: dict[int, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for op in ops:
        if op.name == ELEMENT:  # A call of ours takes and gives no tuple.
            stage[op] = stage[sources[op][0]]
        groups[stage[op]][op in kept].append(op)
    return [groups[number] for number in sorted(groups)]


def _hasten(
    ops: list[Any], sources: dict[Any, list[Any]], kept: set[Any], stage: dict[Any, int]
) -> None:
    """An op that is smaller than what waits for it, like a weight's gradient, runs once it can.

    It takes along the ops that only it uses.
    """
    users = Counter(x for op in ops for x in set(sources[op]))
    size = {op: sum(math.prod(x.type.shape) for x in op.results if is_array(x.type)) for op in ops}
    trees: dict[Any, tuple[list[Any], set[Any]]] = {}
    for op in (op for op in ops if op not in kept):
        tree, waiting = [op], set()
        for x in set(sources[op]):
            branch, leaves = trees.pop(x) if x in trees and users[x] == 1 else ([], {x})
            tree += branch
            waiting |= leaves
        ready = max((stage[x] + (x in kept) for x in waiting), default=stage[op])
        if ready < stage[op] and size[op] < sum(size[x] for x in waiting):
            stage.update(dict.fromkeys(tree, ready))
        else:
            trees[op] = tree, waiting
