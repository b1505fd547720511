"""Drops the tuple elements that nothing reads: carries, branch values, results of variadic ops."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from hlox_dialect import ops, traits
from hlox_dialect.graph import Function, Node, post_order
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import (
    is_flat,
    one_or_tuple,
    reachable,
    remake,
    replaced_callees,
    substituted,
    with_callees,
)


def drop_dead_results(entry: Function) -> Function:
    functions = reachable(entry)
    if not any(x.shape.is_tuple and x is not entry.root for f in functions for x in f.nodes):
        return entry
    liveness = _Liveness(functions)

    @cache
    def pruned(function: Function) -> Function:
        new: dict[Node, Node] = {}
        #: For each tuple that lost elements, the new position of each one left.
        positions: dict[Node, dict[int, int]] = {}
        for node in function.nodes:
            if node not in liveness.nodes and node.op != "parameter":
                continue
            kept = liveness.kept(node) if node.shape.is_tuple else []
            if node.shape.is_tuple and len(kept) < len(node.shape.elements):
                positions[node] = {old: position for position, old in enumerate(kept)}
            if node.op == "get_tuple_element" and (source := node.operands[0]) in positions:
                index = positions[source][node.attrs["index"]]
                is_alone = new[source].shape.is_array
                new[node] = new[source] if is_alone else remake(node, [new[source]], index=index)
            elif node.op == "parameter" and node in positions:
                new[node] = remake(
                    node, [], shape=Shape.tuple_of(node.shape.elements[i] for i in kept)
                )
            elif node.op == "tuple":
                new[node] = remake(node, [new[node.operands[i]] for i in kept])
            elif node.has(traits.CONTROL_FLOW):
                operands = [new[x] for x in node.operands]
                new[node] = remake(node, operands, **replaced_callees(node, pruned))
            elif node.has(traits.COMBINES) and node in positions:
                new[node] = _narrowed(node, [new[x] for x in _operands_for(node, kept)], kept)
            else:
                new[node] = with_callees(
                    node.with_operands([new[x] for x in node.operands]), pruned
                )
        return Function(
            function.name, tuple(new[p] for p in function.parameters), new[function.root]
        )

    return pruned(entry)


class _Liveness:
    """Finds the live nodes and tuple elements. Tuples that must match in shape live alike."""

    def __init__(self, functions: Sequence[Function]) -> None:
        self.nodes: set[Node] = set()
        self._elements: defaultdict[Node, set[int]] = defaultdict(set)
        self._alike: defaultdict[Node, list[Node]] = defaultdict(list)
        for function in functions:
            for node in function.nodes:
                if node.has(traits.CONTROL_FLOW) and is_flat(node):
                    self._link(node)
        self._work: list[tuple[Node, int | None]] = []
        self._need_signature(functions[-1])
        while self._work:
            self._visit(*self._work.pop())

    def kept(self, node: Node) -> list[int]:
        return sorted(self._elements[node])

    def _link(self, node: Node) -> None:
        if node.op == "while":
            body, condition = node.attrs["body"], node.attrs["condition"]
            others = (node.operands[0], body.root, *body.parameters, *condition.parameters)
            pairs = [(node, other) for other in others]
        else:
            branches = node.attrs["branch_computations"]
            pairs = [(node, branch.root) for branch in branches]
            pairs += zip(node.operands[1:], [b.parameters[0] for b in branches], strict=True)
        for one, other in pairs:
            self._alike[one].append(other)
            self._alike[other].append(one)

    def _need_whole(self, node: Node) -> None:
        self._work.append((node, None))
        if node.shape.is_tuple:
            self._work += [(node, index) for index in range(len(node.shape.elements))]

    def _need_signature(self, function: Function) -> None:
        for node in (function.root, *function.parameters):
            self._need_whole(node)

    def _visit(self, node: Node, index: int | None) -> None:
        """Marks a node, or one of its elements, and asks for all that it depends on."""
        if index is not None:
            if index not in self._elements[node]:
                self._elements[node].add(index)
                self._work += [(other, index) for other in self._alike[node]]
                self._need_element(node, index)
        elif node not in self.nodes:
            self.nodes.add(node)
            self._need_operands(node)

    def _need_element(self, node: Node, index: int) -> None:
        if node.op == "tuple":
            self._need_whole(node.operands[index])
        elif node.has(traits.COMBINES):
            self._work += [(x, None) for x in _operands_for(node, [index])]
            self._work += [(node, other) for other in _inputs_read(node, index)]

    def _need_operands(self, node: Node) -> None:
        if node.op == "get_tuple_element":
            self._work += [(node.operands[0], None), (node.operands[0], node.attrs["index"])]
            self._need_whole(node)
        elif node.has(traits.CONTROL_FLOW) and is_flat(node):
            self._work += [(x, None) for x in node.operands]
            self._work += [(callee.root, None) for callee in node.callees()]
        elif node.op != "tuple":
            if not node.has(traits.COMBINES) or node.shape.is_array:
                for operand in node.operands:
                    self._need_whole(operand)
                if node.op != "parameter" and node.shape.is_tuple:
                    self._need_whole(node)
            for callee in node.callees():
                self._need_signature(callee)


def _operands_for(node: Node, kept: Sequence[int]) -> list[Node]:
    """The operands of a variadic op that has only these results."""
    count = len(node.shape.elements)
    first = [node.operands[i] for i in kept]
    if node.op == "sort":
        return first
    indices = node.operands[count:-count]
    return [*first, *indices, *(node.operands[i - count] for i in kept)]


def _input_of(node: Node, number: int) -> int:
    """Which input a parameter of the op's callee belongs to."""
    return number // 2 if node.op == "sort" else number % len(node.shape.elements)


def _inputs_read(node: Node, index: int) -> set[int]:
    callee = node.attrs["to_apply"]
    if node.op != "sort" and callee.root.op != "tuple":
        return set(range(len(node.shape.elements)))
    root = callee.root if node.op == "sort" else callee.root.operands[index]
    return {_input_of(node, x.attrs["number"]) for x in post_order([root]) if x.op == "parameter"}


def _narrowed(node: Node, operands: Sequence[Node], kept: Sequence[int]) -> Node:
    callee = node.attrs["to_apply"]
    root = (
        callee.root if node.op == "sort" else one_or_tuple([callee.root.operands[i] for i in kept])
    )
    old = [p for p in callee.parameters if _input_of(node, p.attrs["number"]) in kept]
    new = {p: ops.parameter(number=number, shape=p.shape) for number, p in enumerate(old)}
    narrowed = Function(callee.name, tuple(new.values()), *substituted([root], new))
    return remake(node, operands, to_apply=narrowed)
