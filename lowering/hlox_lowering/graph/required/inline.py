"""Replaces every call with its callee's body."""

from functools import cache, partial

from hlox_dialect.errors import IndirectLocation, Location, ResourceExhausted
from hlox_dialect.graph import Function, Node
from hlox_dialect.limits import MAX_INLINED_OPS
from hlox_lowering.graph.functions import interpret, reachable, with_callees, with_root
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass


def _no_calls(node: Node) -> str | None:
    return "must not remain" if node.op == "call" else None


@graph_pass("hlo-inline", leaves=_no_calls)
def inline(entry: Function, options: Options) -> Function:
    """Inlines every call."""
    check_growth(entry)

    @cache
    def without_calls(function: Function) -> Function:
        return with_root(function, interpret(function, function.parameters, step))

    def step(node: Node, operands: list[Node], call_site: Location | None = None) -> Node:
        if call_site and isinstance(node.location, IndirectLocation):
            node = Node(node.op, node.operands, node.attrs, node.shape, call_site, node.name)
        if node.op == "call":
            return interpret(
                node.attrs["to_apply"], operands, partial(step, call_site=node.location)
            )
        return with_callees(node.with_operands(operands), without_calls)

    return without_calls(entry)


def check_growth(entry: Function) -> None:
    """A few lines of nested calls can stand for exponentially many ops."""
    sizes: dict[Function, int] = {}
    for function in reachable(entry):
        sizes[function] = len(function.nodes) + sum(
            sizes[callee] for node in function.nodes if node.attrs for callee in node.callees()
        )
    if sizes[entry] > MAX_INLINED_OPS:
        raise ResourceExhausted(
            f"@{entry.name} has {sizes[entry]:,} ops once its calls are inlined; "
            f"the limit is {MAX_INLINED_OPS:,}",
            entry.root.location,
        )
