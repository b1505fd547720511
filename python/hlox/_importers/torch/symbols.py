"""PyTorch's symbolic sizes, which are SymPy expressions, as ours."""

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import torch

from hlox._importers.torch.tensors import type_of
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.signature import Axis, Program
from hlox_lowering.graph.tensor.sizes import Size, ceiling, larger, product, smaller
from hlox_lowering.graph.tensor.trace import agreed

#: The least and the greatest value of each expression that a parameter's size or value may be.
Ranges = Mapping[Any, tuple[int, int]]

_FUNCTIONS: dict[str, Any] = {
    "Add": lambda *xs: sum(xs),
    "Mul": lambda *xs: product(xs),
    "Pow": lambda x, n: product([x] * n),
    "Max": lambda *xs: reduce(larger, xs),
    "Min": lambda *xs: reduce(smaller, xs),
    "CeilDiv": ceiling,
    **dict.fromkeys(("FloorDiv", "CleanDiv"), operator.floordiv),
    **dict.fromkeys(("Mod", "PythonMod"), operator.mod),
}


def expression(size: Any) -> Any:
    """A SymPy expression for a size that varies, and otherwise the int."""
    if not isinstance(size, torch.SymInt):
        return size
    return int(size.node.expr) if size.node.expr.is_number else size.node.expr


class Symbols:
    def __init__(self) -> None:
        self.known: dict[Any, Size] = {}

    def size(self, size: Any) -> Size | None:
        """None unless it follows from the expressions that are known."""
        expr = expression(size)
        if isinstance(expr, int) or expr.is_Integer:
            return int(expr)
        if expr not in self.known:
            make, parts = _FUNCTIONS.get(type(expr).__name__), list(map(self.size, expr.args))
            if make is None or None in parts or (expr.is_Pow and not expr.exp.is_positive):
                return None
            self.known[expr] = make(*parts)
        return self.known[expr]

    def shape(self, sizes: Sequence[Any]) -> list[Size] | None:
        found = [n for n in map(self.size, sizes) if n is not None]
        return found if len(found) == len(sizes) else None

    def parameter(
        self, program: Program, sizes: Sequence[Any], dtype: torch.dtype, ranges: Ranges, name: str
    ) -> Tensor:
        """Its axes of one symbol define that. Pass it to `related` once all are declared."""
        exprs = list(map(expression, sizes))
        ends = [(n, n) if isinstance(n, int) else ranges[n] for n in exprs]
        pairs = zip(exprs, ends, strict=True)
        axes = [low if low == high else Axis(str(n), high, low) for n, (low, high) in pairs]
        x = program.parameter(type_of(dtype), axes, name)
        for expr, size in zip(exprs, x.shape, strict=True):
            if getattr(expr, "is_Symbol", False):
                self.known.setdefault(expr, size)
        return x

    def related(self, x: Tensor, sizes: Sequence[Any]) -> Tensor:
        """A parameter whose axes such as `2 * n` are known to follow their symbols."""
        return Tensor(x.node, list(map(self.tied, x.shape, sizes)))

    def tied(self, own: Size, size: Any) -> Size:
        """A size of a parameter's, in terms of the symbols if it follows from them."""
        expr = expression(size)
        if self.size(expr) is None and len(expr.free_symbols) == 1:
            offset, term = expr.as_coeff_Add()
            factor, symbol = term.as_coeff_Mul()
            if symbol.is_Symbol and factor > 0:
                self.known[symbol] = (own - int(offset)) // int(factor)
        if (derived := self.size(expr)) is None:
            return self.known.setdefault(expr, own)
        agreed(derived, own, f"an axis and {size}")
        return derived
