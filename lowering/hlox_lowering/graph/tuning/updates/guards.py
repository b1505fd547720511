"""A choice between versions of one array is made only where they can differ."""

from collections.abc import Mapping, Sequence

from hlox_dialect import ops, traits
from hlox_dialect.element_types import S64
from hlox_dialect.graph import Node, post_order
from hlox_lowering.graph.functions import substituted
from hlox_lowering.graph.tensor import Tensor, where
from hlox_lowering.graph.tuning.updates.windows import (
    are_small,
    assigned,
    distinct,
    history,
    uniform_value,
    window_of,
)


def guarded_update(select: Node, uses: Mapping[Node, int]) -> Node | None:
    """`select(p, a, b)` as updates, if `a` and `b` are one array with different updates."""
    predicate, *arms = select.operands
    first, second = map(history, arms)
    base = next((x for x in first if x in second), None)
    if base is None:
        return None
    first, second = first[: first.index(base)], second[: second.index(base)]
    if len(first) < len(second):
        predicate, first, second = _negated(predicate), second, first
    if not first:
        return base
    if len(first) == 1 and not second and uses[first[0]] == 1:
        return _masked(first[0], predicate) or _patched(predicate, first, second, base)
    return _patched(predicate, first, second, base)


def _negated(predicate: Node) -> Node:
    scalar = uniform_value(predicate)
    return predicate.with_operands([ops.not_(scalar)]) if scalar else ops.not_(predicate)


def _masked(update: Node, predicate: Node) -> Node | None:
    """The one update, changed to do nothing where the predicate is false."""
    x, window, scalar = update.operands[0], window_of(update), uniform_value(predicate)
    if update.op == "scatter" and scalar and update.attrs["scatter_dims_to_operand_dims"]:
        indices = Tensor(update.operands[1])
        indices = indices if indices.type.kind == "signed" else indices.astype(S64)
        skipped = where(Tensor(scalar), indices, -1)
        return ops.scatter(x, skipped.node, update.operands[2], **update.attrs)
    values = assigned(update)
    if values is None or not are_small((window,), x.shape):
        return None
    return window.write(x, ops.select(window.read(predicate), values, window.read(x)))


def _patched(
    predicate: Node, first: Sequence[Node], second: Sequence[Node], base: Node
) -> Node | None:
    """Makes the updates as they are, since others may read them, and then corrects the windows.

    The first arm is undone before the second is made, so that one buffer holds each in turn.
    """
    windows = distinct(map(window_of, (*first, *second)))
    if not are_small(windows, base.shape):
        return None
    result, other = first[0], base
    if second:
        for window in distinct(map(window_of, first)):
            result = window.write(result, window.read(base))
        if (rebased := _rebased(second, result)) is None:
            return None
        result = other = rebased
    for window in windows:
        result = window.write(result, ops.select(*map(window.read, (predicate, first[0], other))))
    return result


def _rebased(updates: Sequence[Node], base: Node) -> Node | None:
    """The updates, and what they compute from one another, on an array equal to their own base."""
    earliest = updates[-1]
    given = {earliest: earliest.with_operands([base, *earliest.operands[1:]])}
    if len(updates) == 1:
        return given[earliest]
    whole = [node for node in post_order([updates[0]]) if node.has(traits.TAKES_TUPLES)]
    rebased, *copies = substituted([updates[0], *whole], given)
    return rebased if copies == whole else None  # A loop or a call must not run twice.
