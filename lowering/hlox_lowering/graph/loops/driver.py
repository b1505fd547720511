"""The one walk over the functions of loops and branches, and the tables of rules on loops."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from types import MappingProxyType
from typing import NamedTuple

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node, located, reachable
from hlox_lowering.graph.functions import with_replaced
from hlox_lowering.graph.loops.analysis import Loop, is_loop, with_callees_in_range
from hlox_lowering.graph.loops.editing import Carried, hoisted, with_edits
from hlox_lowering.graph.loops.ranges import Ranges


class Scope(NamedTuple):
    """Where a function runs."""

    #: The loops and conditionals around it, outermost first.
    callers: tuple[Node, ...]
    ranges: Ranges

    @property
    def in_loop(self) -> bool:
        return any(caller.op == "while" for caller in self.callers)


def rewrite_functions(
    entry: Function,
    transform: Callable[[Function, Scope], Function],
    *,
    outermost_first: bool = False,
) -> Function:
    """Transforms the entry and the functions of its control flow, by default innermost first.

    A transform that changes nothing gives its function back, and then so does this.
    """

    def visit(function: Function, scope: Scope) -> Function:
        def with_inner(node: Node) -> Node:
            def inner(callee: Function, ranges: Ranges) -> Function:
                return visit(callee, Scope((*scope.callers, node), ranges))

            return with_callees_in_range(node, scope.ranges, inner)

        function = transform(function, scope) if outermost_first else function
        control = [node for node in function.nodes if node.op in traits.CONTROL_FLOW.ops]
        function = with_replaced(function, control, with_inner)
        return function if outermost_first else transform(function, scope)

    return visit(entry, Scope((), Ranges()))


def rewrite_loops(entry: Function, transform: Callable[[Loop], Node | None]) -> Function:
    """Replaces each loop for which there is a new node, innermost first."""

    def in_function(function: Function, scope: Scope) -> Function:
        loops = filter(is_loop, function.nodes)
        return with_replaced(function, loops, lambda x: transform(Loop(x, scope.ranges)))

    return rewrite_functions(entry, in_function)


class Replacement(NamedTuple):
    node: Node
    #: The parts of it that are invariant, and must be computed before the loop.
    once: Sequence[Node] = ()
    #: The parts of it that are new carries.
    carried: Carried = MappingProxyType({})


LoopRule = Callable[[Node, Loop], Replacement | None]


class LoopRules:
    """A table of rules for the nodes that change from trip to trip, in loops that may be long."""

    def __init__(self, fewest_trips: int = 0) -> None:
        self._fewest_trips = fewest_trips
        self._rules: defaultdict[str, list[LoopRule]] = defaultdict(list)

    def on(self, *names: str) -> Callable[[LoopRule], LoopRule]:
        """Registers a rule for the ops of these names."""

        def register(rule: LoopRule) -> LoopRule:
            for name in names:
                self._rules[name].append(rule)
            return rule

        return register

    def apply(self, entry: Function) -> Function:
        if not any(node.op in self._rules for f in reachable(entry)[:-1] for node in f.nodes):
            return entry
        return rewrite_loops(entry, self._in_loop)

    def _in_loop(self, loop: Loop) -> Node:
        found: dict[Node, Replacement] = {}
        if loop.most_trips is not None and loop.most_trips < self._fewest_trips:
            return loop.node
        for node in (
            x for x in loop.body.nodes if x.op in self._rules and x not in loop.invariants
        ):
            with located(node.location):
                made = (rule(node, loop) for rule in self._rules[node.op])
                if replacement := next(filter(None, made), None):
                    found[node] = replacement
        if not found:
            return loop.node
        carried = dict(hoisted(loop, (x for made in found.values() for x in made.once)))
        for replacement in found.values():
            carried |= replacement.carried
        return with_edits(loop, {node: made.node for node, made in found.items()}, carried)
