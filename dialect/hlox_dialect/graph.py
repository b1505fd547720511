"""The `hlo` dialect in memory: immutable nodes, the functions that they form, and rewriting."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from hlox_dialect.errors import Error, Location
from hlox_dialect.shape import Shape
from hlox_dialect.traits import CALLS, CALLS_OUT, Trait

current_location: ContextVar[Location | None] = ContextVar("location", default=None)


class located:
    """Gives this location to the nodes made inside, and to any error there that has none."""

    __slots__ = ("_location", "_token")

    def __init__(self, location: Location | None) -> None:
        self._location = location

    def __enter__(self) -> "located":
        self._token = current_location.set(self._location)
        return self

    def move_to(self, location: Location | None) -> None:
        """For a walk over many nodes, this is quicker than to leave and enter again."""
        if location is not self._location:
            self._location = location
            current_location.set(location)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        current_location.reset(self._token)
        if isinstance(error, Error) and error.location is None:
            error.location = self._location
            error.args = error.message, error.location


@dataclass(eq=False, slots=True, repr=False)
class Node:
    """One op applied to its operands. Make one by calling the op: `ops.add(x, y)`."""

    op: str
    operands: "tuple[Node, ...]"
    attrs: Mapping[str, Any]
    shape: Shape
    location: Location | None = None
    #: The instruction's name in the file that it came from, for messages.
    name: str = ""
    #: Greater for a node that was made later.
    serial: int = field(default_factory=itertools.count().__next__, init=False)

    def has(self, trait: Trait) -> bool:
        return self.op in trait.ops

    @property
    def has_effects(self) -> bool:
        """Whether it must run, and in its place, though no value depends on that."""
        if self.op in CALLS_OUT.ops:
            shapes = (*(x.shape for x in self.operands), *self.shape.leaves())
            return self.attrs["has_side_effect"] or any(shape.is_token for shape in shapes)
        return self.op in CALLS.ops and any(callee.has_effects for callee in self.callees())

    def with_operands(self, operands: "Sequence[Node]") -> "Node":
        """The same op on other operands of the same shapes."""
        if tuple(operands) == self.operands:
            return self
        return Node(self.op, tuple(operands), self.attrs, self.shape, self.location, self.name)

    def callees(self) -> "Iterator[Function]":
        for value in self.attrs.values():
            if isinstance(value, Function):
                yield value
            elif isinstance(value, tuple) and value and isinstance(value[0], Function):
                yield from value

    def __repr__(self) -> str:
        return f"<{self.shape} {self.op}>"


@dataclass(eq=False, repr=False)
class Function:
    """A computation: its `parameter` nodes, in order, and its result."""

    name: str
    parameters: tuple[Node, ...]
    root: Node

    @cached_property
    def nodes(self) -> list[Node]:
        """The parameters, then all that the root needs, with operands before their users."""
        return post_order([*self.parameters, self.root])

    @cached_property
    def callees(self) -> "list[Function]":
        """The functions that its ops call, once each."""
        calls = (node for node in self.nodes if node.op in CALLS.ops)
        return list(dict.fromkeys(callee for node in calls for callee in node.callees()))

    @cached_property
    def has_effects(self) -> bool:
        return any(node.has_effects for node in self.nodes)

    @cached_property
    def depth(self) -> int:
        """The number of computations in the longest chain of calls that starts with this one."""
        return 1 + max((callee.depth for callee in self.callees), default=0)

    def __repr__(self) -> str:
        return f"@{self.name}"


def post_order(roots: Sequence[Node], stop: Callable[[Node], bool] | None = None) -> list[Node]:
    """All that the roots need, operands first. It leaves out, and ends at, what `stop` accepts."""
    done: dict[Node, None] = {}
    for root in itertools.filterfalse(stop, roots) if stop else roots:
        stack = [(root, iter(root.operands))]
        while stack:
            for operand in stack[-1][1]:
                if operand not in done and not (stop and stop(operand)):
                    stack.append((operand, iter(operand.operands)))
                    break
            else:
                done[stack.pop()[0]] = None
    return list(done)


def reachable(entry: Function) -> list[Function]:
    """The entry and every function under it, once each, callees first."""
    found: dict[Function, None] = {}

    def visit(function: Function) -> None:
        if function not in found:
            for callee in function.callees:
                visit(callee)
            found[function] = None

    visit(entry)
    return list(found)


def all_nodes(*entries: Function) -> Iterator[Node]:
    """Those of the functions, and of every function under them."""
    return (node for entry in entries for function in reachable(entry) for node in function.nodes)


def rewrite(function: Function, rule: Callable[[Node], Node]) -> Function:
    """Replaces each node with `rule(node)`, of the same shape; its operands are already new."""
    new: dict[Node, Node] = {parameter: parameter for parameter in function.parameters}
    with located(None) as place:
        for node in function.nodes[len(new) :]:
            place.move_to(node.location)
            new[node] = rule(node.with_operands([new[x] for x in node.operands]))
    root = new[function.root]
    return function if root is function.root else Function(function.name, function.parameters, root)
