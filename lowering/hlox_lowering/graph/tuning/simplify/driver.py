"""Applies the simplification rules until none fits, and merges equal nodes."""

from collections.abc import Callable, Hashable
from functools import partial, wraps
from weakref import WeakSet

from hlox_dialect.graph import Function, Node, reachable
from hlox_dialect.traits import CALLS
from hlox_lowering.graph.folding import fold
from hlox_lowering.graph.loops.analysis import Loop, is_loop, with_callees_in_range
from hlox_lowering.graph.loops.ranges import Ranges
from hlox_lowering.graph.rewriting import rewrite_fully
from hlox_lowering.graph.tuning.simplify import (  # noqa: F401
    algebra,
    conditions,
    convolutions,
    folding,
    indexing,
    loops,
    pieces,
    reductions,
    repeats,
    views,
    windows,
)
from hlox_lowering.graph.tuning.simplify.liveness import drop_dead_results
from hlox_lowering.graph.tuning.simplify.rules import rules_for
from hlox_lowering.options import Options
from hlox_lowering.passes import GraphPass, graph_pass

#: Constants up to this size are compared by value, and larger ones by identity.
COMPARED_BYTES = 1 << 16
#: The functions that have been simplified. After a later pass, only those that it changed are.
_SIMPLE = WeakSet[Function]()


@graph_pass("hlo-simplify")
def simplify(entry: Function, options: Options) -> Function:
    """Folds constants, merges equal ops and views, tidies loops and removes dead code."""
    result = drop_dead_results(_Simplifier().simplified(entry, Ranges()))
    _SIMPLE.update(reachable(result))
    return result


def tuning_pass(name: str) -> Callable[[GraphPass], GraphPass]:
    """Registers a graph pass whose result is simplified, if it has changed anything."""

    def register(transform: GraphPass) -> GraphPass:
        @wraps(transform)
        def run(entry: Function, options: Options) -> Function:
            new = transform(entry, options)
            return entry if new is entry else simplify(new, options)

        return graph_pass(name)(run)

    return register


class _Simplifier:
    def __init__(self) -> None:
        self._done: dict[Hashable, Function] = {}
        self._by_structure: dict[Hashable, Function] = {}

    def simplified(self, function: Function, ranges: Ranges) -> Function:
        """Equal functions give one object, so that the ops that call them can merge."""
        if function in _SIMPLE:
            return function
        key = function, ranges.carries
        if key not in self._done:
            is_static = not any(node.shape.dynamic_axes for node in function.nodes)
            rule = partial(self._improve, ranges, is_static)
            result = rewrite_fully(function, rule, _attribute_key)
            self._done[key] = self._by_structure.setdefault(_structure(result), result)
            _SIMPLE.add(self._done[key])
        return self._done[key]

    def _improve(self, ranges: Ranges, is_static: bool, node: Node) -> Node | None:
        if node.op in CALLS.ops:
            # Constants enter a loop first, so that its body is simplified only once.
            if is_loop(node) and (better := loops.with_constants_inside(Loop(node, ranges))):
                return better
            if (better := with_callees_in_range(node, ranges, self.simplified)) is not node:
                return better
        if not is_static and any(x.shape.dynamic_axes for x in (node, *node.operands)):
            return None
        if better := fold(node):
            return better
        for rule, takes_ranges in rules_for(node.op):
            if better := rule(node, ranges) if takes_ranges else rule(node):
                return better
        if is_loop(node) and (better := loops.with_invariants_outside(Loop(node, ranges))):
            # What stays in the body is as simple as it was.
            _SIMPLE.update(better.operands[0].operands[0].callees())
        return better


def _attribute_key(node: Node) -> Hashable:
    if node.op == "opt_barrier":  # It is there to keep equal work apart.
        return node
    if node.op != "constant":
        return frozenset(node.attrs.items()) if node.attrs else None
    value = node.attrs["value"]
    return node.shape, value.tobytes() if value.nbytes <= COMPARED_BYTES else id(value)


def _structure(function: Function) -> Hashable:
    position = {node: index for index, node in enumerate(function.nodes)}
    return position[function.root], *(
        (node.op, tuple([position[x] for x in node.operands]), _attribute_key(node))
        for node in function.nodes
    )
