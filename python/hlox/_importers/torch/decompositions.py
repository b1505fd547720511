"""PyTorch's own decompositions, for the ops that have no rule."""

from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch._decomp import decomposition_table

from hlox._importers.torch import rules  # noqa: F401 (it fills the table)
from hlox._importers.torch.table import rule_of

Decompositions = dict[Any, Callable[..., Any]]


@cache
def decompositions() -> Decompositions:
    """One for an op that mutates would bring mutation into a functional graph."""
    return {
        op: decompose
        for op, decompose in decomposition_table.items()
        if isinstance(op, torch._ops.OpOverload) and not (op._schema.is_mutable or rule_of(op))
    }


def export_decompositions() -> Decompositions:
    """An export also keeps the ops that autograd sees through, such as `linear`.

    Those that stay whole here would otherwise merge and split axes, which bounded ones do dearly.
    """
    aten = torch.ops.aten
    whole = (aten.linear.default, aten.matmul.default, aten.scaled_dot_product_attention.default)
    composites = {
        op: decompose
        for op, decompose in torch.export.default_decompositions().items()
        if op not in whole and op._can_decompose()
    }
    return {op: f for op, f in decompositions().items() if op not in whole} | composites
