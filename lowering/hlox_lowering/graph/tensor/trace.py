"""What an importer keeps while it builds a function: its run-time checks and what it knows.

With no `Trace` around, nothing is checked but what the ops check themselves.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import assertions, ops
from hlox_dialect.effects import keep_effects
from hlox_dialect.element_types import PRED, S32, S64, ElementType
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import constant
from hlox_lowering.graph.tensor.sizes import (
    Atom,
    Derived,
    Dim,
    Size,
    Symbol,
    at_most,
    bound,
    span,
    substituted,
    symbol,
    symbols_in,
    terms_of,
)

#: A size that may be larger than this has no bound worth the name.
_LARGEST_BOUND = 1 << 30
_current: ContextVar["Trace | None"] = ContextVar("trace", default=None)


class NeedsValue(Unimplemented):
    """The program needs, while it is imported, the values of these nodes."""

    nodes: Sequence[Node] = ()

    def of(self, nodes: Sequence[Node]) -> Self:
        self.nodes = nodes
        return self


class NeedsBound(NeedsValue):
    """A bound will do."""


class Trace:
    def __init__(self, data_bound: int | None = None) -> None:
        #: The bound of a size that is computed from data, where none follows from the program.
        self.data_bound = data_bound
        #: The values of small arrays, as numbers or as sizes. None is for an unknown one.
        self.values: dict[Node, NDArray[Any] | None] = {}
        #: The nodes that compute sizes.
        self.size_nodes: dict[tuple[Size, ElementType], Node] = {}
        #: What stands for each symbol that has been given the bound above.
        self.bounded: dict[Symbol, Size] = {}
        self._checks: dict[object, Node] = {}

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)

    def effect(self, node: Node) -> Node:
        """If the node has effects, it runs in its turn among the checks."""
        if node.has_effects:
            self._checks[node] = node
        return node

    def checked(self, root: Node) -> Node:
        """The value of `root`, once the checks so far have passed."""
        return keep_effects(root, self._checks.values())

    @contextmanager
    def nested(self) -> Iterator[None]:
        """For a branch or a loop's body, whose checks apply only if it runs."""
        outer, bounded, self._checks = self._checks, dict(self.bounded), {}
        try:
            yield
        finally:
            self._checks, self.bounded = outer, bounded


def current() -> Trace:
    """The trace that is being built, or one that forgets all."""
    return _current.get() or Trace()


def require(holds: Node, message: str, key: object = None) -> None:
    """Makes a run fail unless all the elements are true. Checks with one key are the same."""
    if (trace := _current.get()) and (key := key or holds) not in trace._checks:
        trace._checks[key] = assertions.require(holds, message)


def require_at_most(a: Size, b: Size, message: str) -> None:
    if at_most(b + 1, a):
        raise InvalidArgument(message)
    if not at_most(a, b):
        require(ops.compare(node_of(a), node_of(b), direction="LE"), message, ("LE", a - b))


def agreed(a: Size, b: Size, what: str = "axes") -> Size:
    """The size of two axes that must be equal. A run checks that, unless it is sure."""
    if a == b:
        return a
    message = f"{what} must have the same size, got {a} and {b}"
    if at_most(a + 1, b) or at_most(b + 1, a):
        raise InvalidArgument(message)
    if _current.get() is None:
        return min(a, b, key=lambda x: (bound(x), isinstance(x, int)))
    require(ops.compare(node_of(a), node_of(b), direction="EQ"), message, frozenset((a - b, b - a)))
    return min(a, b, key=lambda x: (bound(x), isinstance(x, Dim), len(repr(x))))


def size_of_axis(x: Node, axis: int, name: str = "", low: int = 0) -> Size:
    """A new symbol for the size of a bounded axis."""
    return symbol(ops.get_dimension_size(x, dimension=axis), low, x.shape.dims[axis], name)


def measured(count: Node, high: int, name: str) -> Size:
    """A symbol for a scalar that data decide, clamped to `high`.

    It is read from an axis, since the versions for smaller sizes follow axes.
    """
    carrier = ops.broadcast(constant(False, PRED), sizes=[high], dimensions=())
    sized = ops.set_dimension_size(carrier, _converted(count, S32), dimension=0)
    return size_of_axis(sized, 0, name)


def as_axis(size: Size) -> Size:
    """The size, with a bound that an axis can have."""
    if isinstance(size, int) or bound(size) <= _LARGEST_BOUND:
        return size
    trace = current()
    open = [x for x in dict.fromkeys(symbols_in(size)) if x.high > _LARGEST_BOUND]
    for x in (x for x in open if x not in trace.bounded):
        if (most := trace.data_bound) is None:
            raise NeedsBound("has a size that depends on data, with no bound").of(
                [x.node for x in open]
            )
        value = Dim((((x,), 1),))
        require_at_most(0, value, "a size that depends on data is negative")
        require_at_most(value, most, f"a size that depends on data is past its bound of {most}")
        trace.bounded[x] = measured(x.node, most, "a size from data")
    return substituted(size, trace.bounded.get)


def node_of(size: Size, type: ElementType = S64) -> Node:
    """The scalar that holds a size."""
    if not isinstance(size, Dim):
        return constant(size, type)
    trace = current()
    if (size, type) not in trace.size_nodes:
        inner = S32 if _magnitude(size) <= _LARGEST_BOUND else S64
        node = _converted(_computed(size, inner), type)
        trace.size_nodes[size, type], trace.values[node] = node, np.array(size, object)
    return trace.size_nodes[size, type]


def _converted(x: Node, type: ElementType) -> Node:
    return x if x.shape.element_type is type else ops.convert(x, to=type)


def _magnitude(size: Size) -> int:
    """No step in computing the size passes this."""
    total = 0
    for atoms, factor in terms_of(size):
        for x in atoms:
            parts = (x.a, x.b) if isinstance(x, Derived) else (x.low, x.high)
            factor *= max(1, *map(_magnitude, parts))
        total += abs(factor)
    return total


def _computed(size: Size, type: ElementType) -> Node:
    def term(atoms: Sequence[Atom], factor: int) -> Node:
        nodes = [_atom(x, type) for x in atoms]
        return reduce(
            ops.multiply, nodes if factor == 1 and nodes else [*nodes, constant(factor, type)]
        )

    return reduce(ops.add, [term(*each) for each in terms_of(size)] or [constant(0, type)])


def _atom(atom: Atom, type: ElementType) -> Node:
    if isinstance(atom, Symbol):
        return _converted(atom.node, type)
    a, b = _computed(atom.a, type), _computed(atom.b, type)
    if atom.op != "floor":
        return (ops.minimum if atom.op == "min" else ops.maximum)(a, b)
    if span(atom.a)[0] < 0 or span(atom.b)[0] < 0:
        a = ops.subtract(a, ops.remainder(ops.add(ops.remainder(a, b), b), b))
    return ops.divide(a, b)
