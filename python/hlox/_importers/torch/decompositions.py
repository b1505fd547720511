"""PyTorch's own decompositions, for the ops that have no rule."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import torch
from torch._decomp import decomposition_table

from hlox._importers.torch import rules  # noqa: F401 (it fills the table)
from hlox._importers.torch.table import rule_of

Decompositions = dict[Any, Callable[..., Any]]

_LIKE_THEIR_NAMES = """add sub mul div neg abs sign reciprocal sqrt rsqrt pow exp log lerp clamp_min
clamp_max max"""


@cache
def decompositions() -> Decompositions:
    """One for an op that mutates would bring mutation into a functional graph."""
    return {
        op: decompose
        for op, decompose in (*decomposition_table.items(), *_for_each())
        if isinstance(op, torch._ops.OpOverload) and not (op._schema.is_mutable or rule_of(op))
    }


def _for_each() -> Iterator[tuple[Any, Callable[..., Any]]]:
    """The ops on lists that optimizers use, as one op for each tensor."""

    def each(single: Callable[..., Any], *args: Any, **kwargs: Any) -> list[Any]:
        count = max(len(x) for x in args if isinstance(x, list))
        columns = (x if isinstance(x, list) else [x] * count for x in args)
        return [single(*row, **kwargs) for row in zip(*columns, strict=True)]

    singles = {
        **{name: getattr(torch, name) for name in _LIKE_THEIR_NAMES.split()},
        "addcmul": lambda x, a, b, value=1: x + value * a * b,
        "addcdiv": lambda x, a, b, value=1: x + value * a / b,
        "maximum": torch.clamp_min,
        "minimum": torch.clamp_max,
        "norm": torch.linalg.vector_norm,
        "copy": torch.ops.aten.copy,
        "zero": torch.zeros_like,
    }
    for name, single in singles.items():
        packet = getattr(torch.ops.aten, f"_foreach_{name}")
        for overload in packet.overloads():
            if not (name.startswith("addc") and overload == "Tensor"):  # It packs its factors.
                yield getattr(packet, overload), partial(each, single)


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
