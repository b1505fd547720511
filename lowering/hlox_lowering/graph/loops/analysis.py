"""What can be known about a loop before it runs: its invariants, counters and trips."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from hlox_dialect import ops, traits
from hlox_dialect.effects import can_speculate
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.functions import users_of, with_callees
from hlox_lowering.graph.loops.ranges import (
    MIRRORED,
    Bounds,
    Ranges,
    carry_index,
    is_integral,
    limits_of,
)


class Exit(NamedTuple):
    """The loop goes on only while `carry <direction> limit`. The limit is in the condition."""

    carry: int
    direction: str
    limit: Node


def is_loop(node: Node) -> bool:
    """Whether it is a `while` that passes a plain tuple of static arrays, as `Loop` needs."""
    return (
        node.op == "while"
        and node.operands[0].op == node.attrs["body"].root.op == "tuple"
        and all(x.is_array and not x.dynamic_axes for x in node.shape.elements)
    )


class Loop:
    """`outside` has the ranges of the function that holds the loop."""

    def __init__(self, node: Node, outside: Ranges | None = None) -> None:
        self.node, self.outside = node, outside or Ranges()
        self.body: Function = node.attrs["body"]
        self.condition: Function = node.attrs["condition"]
        self.inits, self.updates = node.operands[0].operands, self.body.root.operands
        #: The carries that every trip hands on as they are.
        self.unchanged = {n for n, update in enumerate(self.updates) if carry_index(update) == n}

    def carry(self, index: int) -> Node:
        """A new node of the body, which reads this carry."""
        return ops.get_tuple_element(self.body.parameters[0], index=index)

    @cached_property
    def users(self) -> dict[Node, list[Node]]:
        return users_of(self.body)

    @cached_property
    def invariants(self) -> dict[Node, None]:
        """The nodes of the body that could as well be computed before the loop, in order."""
        found: dict[Node, None] = {}
        for node in self.body.nodes[1:-1]:
            if all(map(found.__contains__, node.operands)):
                stays = node.op in ("tuple", "opt_barrier") or node.has(traits.CONTROL_FLOW)
                if not stays and can_speculate(node):
                    found[node] = None
            elif carry_index(node) in self.unchanged:
                found[node] = None
        return found

    @cached_property
    def fixed_ranges(self) -> Ranges:
        """What holds in the condition, too: only the unchanged carries have bounds."""
        known = (n in self.unchanged and is_integral(x) for n, x in enumerate(self.inits))
        pairs = zip(self.inits, known, strict=True)
        return Ranges([self.outside.of(x) if is_known else None for x, is_known in pairs])

    @cached_property
    def steps(self) -> dict[int, int]:
        """For each counter, a scalar integer that moves by a constant, that constant."""
        found = {}
        for index, update in enumerate(self.updates):
            if update.op in ("add", "subtract") and is_integral(update) and not update.shape.dims:
                carry, amount = update.operands
                if update.op == "add" and carry_index(amount) == index:
                    carry, amount = amount, carry
                if carry_index(carry) == index and (step := self.fixed_ranges.value(amount)):
                    found[index] = step if update.op == "add" else -step
        return found

    @cached_property
    def exit(self) -> Exit | None:
        """A comparison of a counter that is the condition, or one of the terms of its `and`."""
        tests = [self.condition.root]
        for test in tests:
            if test.op == "and":
                tests += [x for x in test.operands if x not in tests]
            elif test.op == "compare":
                (x, y), direction = test.operands, test.attrs["direction"]
                for counter, relation, limit in (x, direction, y), (y, MIRRORED[direction], x):
                    if (index := carry_index(counter)) is not None and index in self.steps:
                        return Exit(index, relation, limit)
        return None

    @cached_property
    def most_trips(self) -> int | None:
        """None unless a counter surely ends the loop before it wraps."""
        if self.exit is None:
            return None
        (index, direction, limit), step = self.exit, self.steps[self.exit.carry]
        sign = 1 if step > 0 else -1
        first = self.outside.of(self.inits[index])[step < 0]
        end = self.fixed_ranges.of(limit)[step > 0]
        if direction == "NE":
            trips, rest = divmod(end - first, step)
            return trips if self._has_constant_ends and trips >= 0 and not rest else None
        if direction[0] != ("L" if step > 0 else "G"):
            return None
        end += sign * (direction[1] == "E")
        trips = max(0, -((first - end) // step))
        last = first + trips * step if self._has_constant_ends else end - sign + step
        least, greatest = limits_of(limit.shape.element_type)
        return trips if least <= last <= greatest else None

    @property
    def _has_constant_ends(self) -> bool:
        assert self.exit
        first = self.outside.value(self.inits[self.exit.carry])
        return None not in (first, self.fixed_ranges.value(self.exit.limit))

    @cached_property
    def trips(self) -> int | None:
        is_exact = self.exit and self.condition.root.op == "compare" and self._has_constant_ends
        return self.most_trips if is_exact else None

    @cached_property
    def ranges(self) -> Ranges:
        """Those in the body."""
        carries: list[Bounds | None] = list(self.fixed_ranges.carries)
        if self.exit and self.most_trips:
            for index, step in self.steps.items():
                starts = self.outside.of(self.inits[index])
                # The tested counter has fewer trips left, the later it starts.
                first = starts[(step < 0) == (index == self.exit.carry)]
                last = first + (self.most_trips - 1) * step
                if index == self.exit.carry and starts[0] < starts[1]:
                    last = self.fixed_ranges.of(self.exit.limit)[step > 0]
                    last -= (1 if step > 0 else -1) * (self.exit.direction[1] == "T")
                    starts = first, first
                least, greatest = limits_of(self.inits[index].shape.element_type)
                if least <= last <= greatest:
                    carries[index] = min(*starts, last), max(*starts, last)
        return Ranges(carries)


def ranges_in_branches(conditional: Node, outside: Ranges) -> Iterator[Ranges]:
    passed = (x.operands if x.op == "tuple" else () for x in conditional.operands[1:])
    return (Ranges([outside.of(x) if is_integral(x) else None for x in xs]) for xs in passed)


def with_callees_in_range(
    node: Node, outside: Ranges, replace: Callable[[Function, Ranges], Function]
) -> Node:
    """As `with_callees`, where each callee comes with what its caller knows of its parameter."""
    if is_loop(node):
        loop = Loop(node, outside)
        known = {"condition": loop.fixed_ranges, "body": loop.ranges}
        inside: Iterator[Ranges] = (known[key] for key in node.attrs)
    elif node.op == "conditional":
        inside = ranges_in_branches(node, outside)
    else:
        return with_callees(node, lambda callee: replace(callee, Ranges()))
    return with_callees(node, lambda callee: replace(callee, next(inside)))
