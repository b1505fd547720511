"""Skips the costly arm of a select when no element chooses it.

`vmap` turns a `cond` or a `switch` into selects, which compute every branch.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hlox_dialect import ops, traits
from hlox_dialect.effects import calls_in
from hlox_dialect.element_types import S32
from hlox_dialect.graph import Function, Node, all_nodes, located
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import define, results, substituted, with_replaced
from hlox_lowering.graph.loops.driver import Scope, rewrite_functions
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

_COSTLY = {"while", "dot", "convolution", "matrix_routine"}
#: With fewer terms for each result, an op gains more from fusing with the select.
_FEWEST_TERMS = 24
#: The multiplications that must be at stake for each element of the condition.
_LEAST_WORK = 1 << 15
#: Each guard takes a walk over its function.
_MOST_GUARDS = 32
#: Guards nest this deep at most, together with the program's own computations.
_DEEPEST = 10


class Guard(NamedTuple):
    """Holds if any element of the condition has this value."""

    condition: Node
    value: bool


@tuning_pass("hlo-skip-unchosen")
def skip_unchosen(entry: Function, options: Options) -> Function:
    """Puts the products that only one arm of a select needs under a conditional."""

    def transform(function: Function, scope: Scope) -> Function:
        # A batched loop runs only while some lane chooses its next state.
        test = scope.callers[-1].attrs.get("condition") if scope.callers else None
        return _with_guards(function, len(scope.callers), bool(test and test.root.op == "reduce"))

    return rewrite_functions(entry, transform)


def _with_guards(function: Function, depth: int, is_batched_body: bool = False) -> Function:
    for _ in range(_MOST_GUARDS if depth + function.depth <= _DEEPEST else 0):
        found = _outermost_guard(function, function.root.operands if is_batched_body else ())
        if not found:
            break
        function = _guarded(function, *found, depth + 1)
    return function


def _work(node: Node, *, is_batched: bool) -> int:
    """The multiplications of a costly op. Under a batch of conditions, the op has a batch too."""
    if node.op == "while":
        inside = all_nodes(node.attrs["body"])
        return sum(_work(x, is_batched=is_batched) for x in inside if x.op != "while")
    if node.op == "dot" and (node.attrs["lhs_batch_dims"] or not is_batched):
        sizes, summed = node.operands[0].shape.dims, node.attrs["lhs_contracting_dims"]
        count, terms = node.shape.size, math.prod(sizes[a] for a in summed)
    elif node.op == "convolution" and not is_batched:
        kernel, features = node.operands[1].shape, node.attrs["dim_labels"].kernel[1:]
        count, terms = node.shape.size, math.prod(kernel.dims[a] for a in features)
    elif node.op == "matrix_routine":
        matrices = node.operands[0].shape
        count, terms = matrices.size, min(matrices.dims[1:], default=0)
    else:
        return 0
    return count * terms if terms >= _FEWEST_TERMS else 0


def _condition_of(select: Node) -> Node | None:
    """The condition, if it is a scalar or spans only the leading axes."""
    condition = select.operands[0]
    if condition.op == "broadcast":
        small, axes = condition.operands[0], condition.attrs["dimensions"]
        return small if tuple(axes) == tuple(range(len(axes))) else None
    return None if condition.shape.dims else condition


def _guards(function: Function, exempt: Iterable[Node]) -> dict[Node, tuple[Guard, ...]]:
    """For each node, the guards that all hold whenever it is needed. Outer ones come first."""
    found: dict[Node, tuple[Guard, ...]] = {function.root: ()}
    exempt = set(exempt)
    for node in reversed(function.nodes):
        own = found.setdefault(node, ())
        if own and (node.has(traits.CALLS_OUT) or any(map(calls_in, node.callees()))):
            own = found[node] = ()
        condition = _condition_of(node) if node.op == "select" and node not in exempt else None
        for position, x in enumerate(node.operands):
            here = (*own, Guard(condition, position == 1)) if condition and position else own
            if x not in found:
                found[x] = here[:_DEEPEST]
            elif found[x]:
                found[x] = tuple(guard for guard in found[x] if guard in here)
    return found


def _outermost_guard(function: Function, exempt: Iterable[Node]) -> tuple[Guard, set[Node]] | None:
    """A guard that is worth a test, and the nodes that are needed only under it."""
    costly = [x for x in reversed(function.nodes) if x.op in _COSTLY and _work(x, is_batched=False)]
    if not costly:
        return None
    guards, saved = _guards(function, exempt), Counter[Guard]()
    for node in costly:
        for guard in dict.fromkeys(guards[node]):
            saved[guard] += _work(node, is_batched=guard.condition.shape.size > 1)
    for guard, work in saved.items():
        if work >= _LEAST_WORK * guard.condition.shape.size > 0:
            return guard, {node for node, own in guards.items() if guard in own}
    return None


def _stages(function: Function, skipped: set[Node]) -> Iterator[list[Node]]:
    """Parts of the skipped nodes, none of which depends on itself through any other node."""
    #: Each skipped node, and the op whose stage it joins: a tuple's elements go with the tuple.
    inside: dict[Node, Node] = {}
    for node in function.nodes:
        maker = node.operands[0] if node.op == "get_tuple_element" else node
        if maker in skipped and maker.op != "parameter":
            inside[node] = maker
    later: dict[Node, int] = defaultdict(int)
    for node in reversed(function.nodes):
        for x in node.operands:
            later[x] = max(later[x], later[node] + (node in inside and x not in inside))
    stages = defaultdict(list)
    for node, maker in inside.items():
        stages[later[maker]].append(node)
    # Zeros stand in for what is skipped, and a loop might never end on them.
    for stage in stages.values():
        if any(x.has(traits.CONTROL_FLOW) or _work(x, is_batched=False) for x in stage):
            yield stage


def _is_copied(node: Node) -> bool:
    """Whether each side of a conditional makes the node for itself, at no cost."""
    return node.op == "tuple" or node.has(traits.VIEW) or node.has(traits.GENERATES)


def _guarded(function: Function, guard: Guard, skipped: set[Node], depth: int) -> Function:
    condition = Tensor(guard.condition)
    chosen = (condition if guard.value else ~condition).astype(S32)
    with located(guard.condition.location):
        if chosen.rank:
            chosen = chosen.reduce(ops.or_, 0, *range(chosen.rank)).reshape()
    replaced: dict[Node, Node] = {}
    for stage in _stages(function, skipped):
        members, inside = set(stage), {x for x in stage if not _is_copied(x)}
        used = (y for x in function.nodes if x not in members for y in x.operands)
        outputs = [x for x in _through_copies(used) if x in inside]
        needs = _through_copies(y for x in stage if x in inside for y in x.operands)
        inputs = [x for x in needs if x not in inside]
        made = _conditional(chosen.node, inputs, outputs, depth)
        replaced |= zip(outputs, results(made), strict=True)
    return with_replaced(function, replaced, replaced.get)


def _through_copies(nodes: Iterable[Node]) -> list[Node]:
    """The nodes that are not copied, and the like sources of those that are."""
    seen, waiting = dict[Node, None](), list(nodes)
    for node in waiting:
        if node not in seen:
            seen[node] = None
            waiting += node.operands if _is_copied(node) else ()
    return [x for x in seen if not _is_copied(x)]


def _conditional(
    selector: Node, inputs: Sequence[Node], outputs: Sequence[Node], depth: int
) -> Node:
    def computed(state: Node) -> Node:
        return ops.tuple_(*substituted(outputs, dict(zip(inputs, results(state), strict=True))))

    def zeros(_: Node) -> Node:
        return ops.tuple_(*(splat(0, x.shape) for x in outputs))

    nothing, state = ops.tuple_(), ops.tuple_(*inputs)
    chosen = _with_guards(define("chosen", [state.shape], computed), depth)
    branches = define("unchosen", [nothing.shape], zeros), chosen
    with located(outputs[0].location):
        return ops.conditional(selector, nothing, state, branch_computations=branches)
