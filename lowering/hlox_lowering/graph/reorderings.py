"""Ops that reorder the elements along some axes, each by one rule for an axis of any size.

The rule serves static axes, where it is fused as index arithmetic, and bounded ones alike.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims
from hlox_lowering import extensions

#: An int, or an s64 scalar `Tensor` where the axis is bounded.
Size = Any


class Order(NamedTuple):
    """Element i of the result is element `start + step * i`, modulo the size if it `wraps`."""

    start: Size
    step: int = 1
    wraps: bool = False


Rule = TypeVar("Rule", bound=Callable[..., Order])
RULES: dict[str, Callable[..., Order]] = {}


def reorders(op: OpDef) -> Callable[[Rule], Rule]:
    """Registers `rule(size, **attributes)` for an op with the trait REORDERS."""

    def register(rule: Rule) -> Rule:
        extensions.note(rule)
        RULES[op.name] = rule
        return rule

    return register


def reordered_axes(node: Node) -> Dims:
    return node.attrs["dimensions"] if "dimensions" in node.attrs else (node.attrs["dimension"],)


def order_of(node: Node, size: Size) -> Order:
    return RULES[node.op](size, **node.attrs)


@reorders(ops.reverse)
def reverse(size: Size, *, dimensions: Dims) -> Order:
    return Order(start=size - 1, step=-1)
