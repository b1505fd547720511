"""Finds the strides in a gather whose indices are arithmetic on iotas, as those of linalg are.

Such a gather is a view, which no array of indices has to exist for.
"""

from collections.abc import Callable, Sequence

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import integer_range, known_scalar
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr

At = tuple[Expr, ...]
#: Longer chains of arithmetic are computed as the integers that they are.
_DEEPEST = 100


class Positions:
    """`viewed` gives the index in a view's operand, and `opaque` an element as a plain integer."""

    def __init__(
        self, viewed: Callable[[Node, At], At | None], opaque: Callable[[Node, At], Expr]
    ) -> None:
        self._viewed, self._opaque = viewed, opaque
        self._known: dict[tuple[Node, At], Expr | None] = {}

    def of(self, node: Node, at: Sequence[Expr], depth: int = 0) -> Expr | None:
        """The element of an integer array as an index, if no step on the way to it can wrap."""
        key, type = (node, tuple(at)), node.shape.element_type
        if key not in self._known:
            found = self._rule(*key, depth + 1) if depth < _DEEPEST and type.is_integer else None
            values = range(max(integer_range(type).start, -(2**62)), 2 ** min(type.bits - 1, 62))
            fits = found is not None and all(x in values for x in index.bounds(found))
            self._known[key] = found if fits else None
        return self._known[key]

    def _rule(self, node: Node, at: At, depth: int) -> Expr | None:
        if (known := known_scalar(node)) is not None:
            return index.as_index(known) if abs(known) < 2**62 else None
        if node.op == "iota":
            return at[node.attrs["iota_dimension"]]
        if node.op == "convert":
            return self.of(node.operands[0], at, depth)
        if node.has(traits.VIEW):
            source = self._viewed(node, at)
            return None if source is None else self.of(node.operands[0], source, depth)
        if node.op == "minimum":
            return self._clamped(node, at, depth)
        if node.op not in ("add", "subtract", "multiply", "divide", "remainder"):
            return None
        a, b = (self.of(x, at, depth) for x in node.operands)
        if a is None or b is None:
            return None
        if node.op in ("add", "subtract"):
            return index.scale(b, 1 if node.op == "add" else -1, a)
        if node.op == "multiply" and a.is_constant:
            a, b = b, a
        if not b.is_constant:
            return None
        number = index.bounds(b)[0]
        if node.op == "multiply":
            return index.scale(a, number)
        is_natural = number > 0 and index.bounds(a)[0] >= 0
        return index.divide(a, number)[node.op == "remainder"] if is_natural else None

    def _clamped(self, node: Node, at: At, depth: int) -> Expr | None:
        """`minimum(maximum(x, 0), greatest)` has bounds whatever x is."""
        raised, greatest = _with_scalar(node)
        if greatest is None or not 0 <= greatest < 2**62 or raised.op != "maximum":
            return None
        x, least = _with_scalar(raised)
        if least != 0:
            return None
        return index.clamp(self.of(x, at, depth) or self._opaque(x, at), greatest)


def _with_scalar(node: Node) -> tuple[Node, int | None]:
    a, b = node.operands
    return (b, known_scalar(a)) if known_scalar(b) is None else (a, known_scalar(b))
