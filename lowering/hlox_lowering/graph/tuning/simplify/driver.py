"""Applies the simplification rules until none fits, and merges equal nodes."""

from collections.abc import Hashable

from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.rewriting import rewrite_fully
from hlox_lowering.graph.tuning.simplify import (  # noqa: F401
    algebra,
    conditions,
    convolutions,
    folding,
    indexing,
    loops,
    orders,
    repeats,
    views,
)
from hlox_lowering.graph.tuning.simplify.liveness import drop_dead_results
from hlox_lowering.graph.tuning.simplify.rules import rules_for
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: Constants up to this size are compared by value, and larger ones by identity.
COMPARED_BYTES = 1 << 16


@graph_pass("hlo-simplify")
def simplify(entry: Function, options: Options) -> Function:
    """Folds constants, merges equal ops and views, tidies loops and removes dead code."""
    return drop_dead_results(_Simplifier().simplified(entry))


class _Simplifier:
    def __init__(self) -> None:
        self._done: dict[Function, Function] = {}
        self._by_structure: dict[Hashable, Function] = {}

    def simplified(self, function: Function) -> Function:
        """Equal functions give one object, so that the ops that call them can merge."""
        if function not in self._done:
            result = rewrite_fully(function, _improve, self.simplified, _attribute_key)
            result = self._by_structure.setdefault(_structure(result), result)
            self._done[function] = self._done[result] = result
        return self._done[function]


def _improve(node: Node) -> Node | None:
    if node.shape.dynamic_axes or any(x.shape.dynamic_axes for x in node.operands):
        return None
    for rule in (folding.fold, *rules_for(node.op)):
        if better := rule(node):
            return better
    return None


def _attribute_key(node: Node) -> Hashable:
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
