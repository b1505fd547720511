"""Which nodes of a graph share memory."""

import operator

import torch
from torch import fx


def is_view(node: fx.Node) -> bool:
    """Whether it gives the memory of its first argument, or a list of parts of that."""
    if node.target is operator.getitem:
        return is_view(node.args[0])
    return isinstance(node.target, torch._ops.OpOverload) and (
        node.target.is_view or node.target is torch.ops.aten._unsafe_view.default
    )


def base_of(node: fx.Node) -> fx.Node:
    while is_view(node):
        node = node.args[0]
    return node
