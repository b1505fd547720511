"""Takes several trips of an elementwise loop at once.

They fuse, or run a tile at a time in one kernel, so the arrays pass through memory once for all.
That pays only for cheap ops: a chain of divisions or gathers is slower than a pass for each.
"""

from hlox_dialect import ops, traits
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.core_form import is_elementwise
from hlox_lowering.graph.functions import apply, results, with_replaced
from hlox_lowering.graph.loops.analysis import Loop, is_loop
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.tensor import Tensor, loop
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: The ops on whole arrays in the joined trips. They wait for each other, so more gain nothing.
_MOST_OPS = 64


@tuning_pass("hlo-join-trips")
def join_trips(entry: Function, options: Options) -> Function:
    """Unrolls the elementwise loops whose arrays do not fit in the cache."""

    def transform(function: Function, scope: Scope) -> Function:
        def improved(node: Node) -> Node | None:
            return _joined(Loop(node, scope.ranges), options.target.l2_bytes)

        return with_replaced(function, filter(is_loop, function.nodes), improved)

    return rewrite_functions(entry, transform)


def _joined(old: Loop, cache_bytes: int) -> Node | None:
    changing = [x for n, x in enumerate(old.updates) if n not in old.unchanged]
    if not old.trips or sum(x.shape.nbytes for x in changing) <= cache_bytes:
        return None
    if not all(_is_pointwise(node, old) for node in old.body.nodes[1:-1]):
        return None
    work = sum(x.has(traits.ELEMENTWISE) and x.shape.rank > 0 for x in old.body.nodes)
    if (count := min(old.trips, _MOST_OPS // max(work, 1))) < 2:
        return None

    def after(trips: int, state: list[Tensor]) -> list[Tensor]:
        for _ in range(trips):
            state = [*map(Tensor, results(apply(old.body, [ops.tuple_(*(x.node for x in state))])))]
        return state

    def several_trips(_: Tensor, *state: Tensor) -> list[Tensor]:
        return after(count, list(state))

    state = loop(old.trips // count, several_trips, [Tensor(x) for x in old.inits])
    return ops.tuple_(*(x.node for x in after(old.trips % count, state)))


def _is_pointwise(node: Node, around: Loop) -> bool:
    """Whether an element takes about one instruction, on the same element of what changes."""
    if node.op == "get_tuple_element" or node in around.invariants:
        return True
    if node.op == "dynamic_slice":
        return node.operands[0] in around.invariants
    if node.has(traits.RESIZES):
        return node.operands[0].shape.size in (1, node.shape.size)
    return is_elementwise(node) and (node.has(traits.CHEAP) or node.shape.size == 1)
