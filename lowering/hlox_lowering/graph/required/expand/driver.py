"""The pass that expands composite ops."""

from functools import cache

from hlox_dialect import traits
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.functions import with_callees
from hlox_lowering.graph.required.expand import (  # noqa: F401
    bits,
    callees,
    decompositions,
    fft,
    matrices,
    pooling,
    products,
    random,
    scan,
    trivial,
)
from hlox_lowering.graph.required.expand.rules import RULES
from hlox_lowering.graph.required.expand.unused_vectors import without_unused_vectors
from hlox_lowering.graph.rewriting import rewrite_fully
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

_FOR_OTHER_PASSES = (traits.STRUCTURAL, traits.COMPLEX_PART, traits.RUN_TIME_SIZE)


def _no_composites(node: Node) -> str | None:
    if node.has(traits.CORE) or any(map(node.has, _FOR_OTHER_PASSES)):
        return None
    return "is not a core op, so it needs an expansion; it must not remain"


@graph_pass("hlo-expand", leaves=_no_composites)
def expand(entry: Function, options: Options) -> Function:
    """Writes composite ops, such as FFTs and factorizations, in terms of simpler ones."""

    @cache
    def needs_work(function: Function) -> bool:
        return any(x.op in RULES for x in function.nodes) or any(map(needs_work, function.callees))

    @cache
    def expanded(function: Function) -> Function:
        if function in done or not needs_work(function):
            return function
        done.add(result := rewrite_fully(without_unused_vectors(function), rule))
        return result

    def rule(node: Node) -> Node | None:
        new = with_callees(node, expanded)
        return _expand_node(node) if new is node else new

    done: set[Function] = set()
    return expanded(entry)


def _expand_node(node: Node) -> Node | None:
    if node.op not in RULES:
        return None
    if any(leaf.dynamic_axes for x in (node, *node.operands) for leaf in x.shape.leaves()):
        raise InvalidArgument(
            f"'hlo.{node.op}' op has a dynamic shape; run --hlo-static-shapes first", node.location
        )
    return RULES[node.op](node)
