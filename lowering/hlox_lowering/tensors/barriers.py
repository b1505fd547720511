"""Optimization barriers, which keep what `jax.checkpoint` computes again apart and late.

The graph passes have merged nothing across one. Here it passes its operands on as they are, with no
copy, and becomes a place in the order of statements.
"""

import bisect
from collections.abc import Collection, Sequence

from hlox_dialect import traits
from hlox_dialect.effects import with_calls_first
from hlox_dialect.graph import Function, Node
from hlox_lowering.structured.program import (
    Array,
    Constant,
    Fence,
    Statement,
    defined,
    has_effects,
    read,
    updated,
)
from hlox_lowering.tensors.order import is_product

#: Smaller arrays are not worth a store or a kernel more: they stay in registers or the first cache.
_SMALLEST_GUARDED_BYTES = 1 << 14
#: A summary's operands are more than so many times its results.
_SUMMARY_RATIO = 4


class Barriers:
    """A function without its barriers, and what they ask of its statements."""

    def __init__(self, function: Function) -> None:
        self.function = function
        #: The nodes, in an order in which all that enters a barrier precedes all that leaves it.
        self.nodes = with_calls_first(function)
        #: What must be stored. Computed again after the barrier, it would keep its operands alive.
        self.stored: set[Node] = set()
        #: For each node, the barriers before it in that order, and the last that it depends on.
        self._passed: dict[Node, int] = {}
        self._awaited: dict[Node, int] = {}
        if any(node.op == "opt_barrier" for node in self.nodes):
            self._remove()

    def _remove(self) -> None:
        new: dict[Node, Node] = {}
        awaited: dict[Node, int] = {}
        count = 0
        for node in self.nodes:
            count += node.op == "opt_barrier"
            awaited[node] = max((awaited[x] for x in node.operands), default=0)
            operands = [new[x] for x in node.operands]
            if node.op == "opt_barrier":
                new[node], awaited[node] = operands[0], count
            elif node.op == "get_tuple_element" and operands[0].op == "tuple":
                new[node] = operands[0].operands[node.attrs["index"]]
                self.stored.update(_worth_storing(new[node]))
            else:
                made = new[node] = node.with_operands(operands)
                self._passed[made], self._awaited[made] = count, awaited[node]
        self.nodes, old = list(self._passed), self.function
        self.function = Function(old.name, old.parameters, new[old.root])

    def in_order(self, makers: dict[Statement, Node], yields: Collection[Array]) -> list[Statement]:
        """The statements of these nodes. Before each barrier comes whatever frees memory there."""
        statements = list(makers)
        if not self._passed or not any(map(_is_large, statements)):
            return statements
        sizes = {
            array: array.nbytes * (array not in yields and not isinstance(statement, Constant))
            for statement in statements
            for array in defined(statement)
        }
        inputs = {s: {x for x in (*read(s), *updated(s)) if x in sizes} for s in statements}
        passed = [self._passed[node] for node in makers.values()]
        ordered: list[Statement] = []
        waiting = dict.fromkeys(statements)
        for phase in sorted(set(passed)):
            due = [s for s in statements[: bisect.bisect(passed, phase)] if s in waiting]
            for statement in due:
                del waiting[statement]
            able = [s for s in waiting if self._awaited[makers[s]] <= phase]
            early = _freeing(able, waiting, inputs, sizes)
            for statement in early:
                del waiting[statement]
            ordered += _with_summaries_early([*due, *early], inputs, sizes)
            if waiting and any(map(_is_large, due + early)):
                ordered.append(Fence((), ()))
        return ordered


def _is_large(statement: Statement) -> bool:
    arrays = () if isinstance(statement, Constant) else (*defined(statement), *read(statement))
    return any(array.nbytes >= _SMALLEST_GUARDED_BYTES for array in arrays)


def _worth_storing(node: Node) -> list[Node]:
    """The array behind an operand of a barrier. A view costs nothing, so it stays one."""
    while node.has(traits.VIEW) or node.op == "dynamic_slice":
        whole = node.operands[0]
        is_given = whole.op in ("parameter", "constant") or (
            whole.op == "get_tuple_element" and whole.operands[0].op == "parameter"
        )
        if 2 * node.shape.size <= whole.shape.size and not is_given:
            break
        node = whole
    is_large = node.shape.nbytes >= _SMALLEST_GUARDED_BYTES
    return [node] if is_large and not node.has(traits.GENERATES) else []


def _freeing(
    able: Sequence[Statement],
    waiting: Collection[Statement],
    inputs: dict[Statement, set[Array]],
    sizes: dict[Array, int],
) -> list[Statement]:
    """Of the statements that could run now, those that free memory, and what they need."""
    missing = {array for statement in waiting for array in defined(statement)}
    ready: dict[Statement, None] = {}
    for statement in able:
        if missing.isdisjoint(inputs[statement]) and not has_effects(statement):
            ready[statement] = None
            missing.difference_update(defined(statement))
    kept = {array for s in waiting if s not in ready for array in inputs[s]}
    chosen: list[Statement] = []
    needed: set[Array] = set()
    for statement in reversed(ready):
        made, freed = (
            sum(sizes[x] for x in xs) for xs in (defined(statement), inputs[statement] - kept)
        )
        if freed > made or not needed.isdisjoint(defined(statement)):
            chosen.append(statement)
            needed |= inputs[statement]
        else:
            kept |= inputs[statement]
    return chosen[::-1]


def _with_summaries_early(
    statements: Sequence[Statement], inputs: dict[Statement, set[Array]], sizes: dict[Array, int]
) -> list[Statement]:
    """Moves what makes little of much, as a weight's gradient does, up to its operands.

    It stops before a product, since what follows one may become its epilogue.
    """
    ranks: dict[Statement, tuple[int, int]] = {}
    ready: dict[Array, int] = {}
    products = [n for n, statement in enumerate(statements) if is_product(statement)]
    for position, statement in enumerate(statements):
        made, taken = (sum(sizes[x] for x in xs) for xs in (defined(statement), inputs[statement]))
        first = bisect.bisect_left(
            products, max((ready.get(x, 0) for x in inputs[statement]), default=0)
        )
        is_summary = _SUMMARY_RATIO * made < taken and not has_effects(statement)
        if is_summary and first < len(products) and products[first] < position:
            ranks[statement] = products[first], 0
        else:
            ranks[statement] = position, 1
        ready.update(dict.fromkeys(defined(statement), sum(ranks[statement])))
    return sorted(statements, key=ranks.__getitem__)
