"""How the scalars of a loop's body change from one trip to the next."""

from collections import Counter
from collections.abc import Hashable

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.ranges import carry_index, is_integral

#: The factor of each atom in a sum, which wraps as its node's type does. None stands for 1.
Sum = frozenset[tuple[Hashable, int]]
#: Deeper arithmetic is taken as an atom.
_DEEPEST = 12


class Sums:
    """Writes scalars in a normal form, so that equal forms of one type have equal values."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._known: dict[tuple[Node, bool], Sum] = {}

    def step(self, node: Node) -> int | None:
        """What each trip adds to the integer, if that is a constant."""
        now, later = dict(self.of(node)), dict(self.of(node, is_next=True))
        step = later.pop(None, 0) - now.pop(None, 0)
        return step if now == later else None

    def of(self, node: Node, depth: int = 0, *, is_next: bool = False) -> Sum:
        """The node's value on this trip or on the next, in terms of this trip's values."""
        if (node, is_next) not in self._known:
            self._known[node, is_next] = self._derive(node, depth + 1, is_next)
        return self._known[node, is_next]

    def _derive(self, node: Node, depth: int, is_next: bool) -> Sum:
        if (index := carry_index(node)) is not None:
            return self.of(self._loop.updates[index], depth) if is_next else _atom(index)
        if node.op == "constant" and is_integral(node):
            return _added((_atom(None), known_scalar(node)))
        if depth > _DEEPEST or not node.has(traits.ELEMENTWISE):
            return _atom((node, is_next and node not in self._loop.invariants))
        sums = [self.of(x, depth, is_next=is_next) for x in node.operands]
        types = [x.shape.element_type for x in (node, *node.operands)]
        if all(type.is_integer and type.bits >= types[0].bits for type in types):
            if node.op in _SIGNS:
                return _added(*zip(sums, _SIGNS[node.op], strict=True))
            for x, other in zip(node.operands, sums[::-1], strict=True):
                if node.op == "multiply" and x.op == "constant":
                    return _added((other, known_scalar(x)))
        return _atom((node.op, *node.attrs.values(), *types, *sums))


_SIGNS = {"add": (1, 1), "subtract": (1, -1), "negate": (-1,), "convert": (1,)}


def _atom(key: Hashable) -> Sum:
    return frozenset([(key, 1)])


def _added(*multiples: tuple[Sum, int]) -> Sum:
    total = Counter[Hashable]()
    for terms, factor in multiples:
        total.update({atom: factor * own for atom, own in terms})
    # An op that cancels stays in the form: it may be a call, which must not move out of the loop.
    return frozenset((atom, n) for atom, n in total.items() if n or isinstance(atom, tuple))
