"""Removes nested tuples and tokens, so that loops and branches pass flat lists of arrays."""

from collections.abc import Iterator
from functools import cache
from typing import Union

from hlox_dialect import ops, traits
from hlox_dialect.element_types import PRED, S32
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant
from hlox_lowering.graph.functions import define, interpret, remake, results, with_callees
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: An array, or the parts of a tuple. A token has no parts.
Tree = Union[Node, "tuple[Tree, ...]"]

#: A larger array may be an activation. What is made of it again must then not outlive its trip.
_LARGEST_UNBARRED_BYTES = 1 << 14


def _no_nesting(node: Node) -> str | None:
    return "must not remain" if node.has(traits.STRUCTURAL) and not node.has(traits.CORE) else None


@graph_pass("hlo-flatten-tuples", leaves=_no_nesting)
def flatten_tuples(entry: Function, options: Options) -> Function:
    """Flattens tuples, and drops tokens."""
    shapes = [parameter.shape for parameter in entry.parameters]

    def build(*parameters: Node) -> Node:
        arrays = iter(parameters)
        arguments = [_nest(shape, arrays) for shape in shapes]
        return _flat(interpret(entry, arguments, _Flattener().step))

    return define(entry.name, [array for shape in shapes for array in _arrays(shape)], build)


def _arrays(shape: Shape) -> list[Shape]:
    return [leaf for leaf in shape.leaves() if leaf.is_array]


def _nest(shape: Shape, arrays: Iterator[Node]) -> Tree:
    if shape.is_array:
        return next(arrays)
    return tuple(_nest(part, arrays) for part in shape.elements) if shape.is_tuple else ()


def _leaves(tree: Tree) -> Iterator[Node]:
    if isinstance(tree, Node):
        yield tree
    else:
        for part in tree:
            yield from _leaves(part)


def _flat(tree: Tree) -> Node:
    return ops.tuple_(*_leaves(tree))


def _split(node: Node) -> Tree:
    return node if node.shape.is_array else tuple(map(_split, results(node)))


def _join(tree: Tree) -> Node:
    return tree if isinstance(tree, Node) else ops.tuple_(*map(_join, tree))


class _Flattener:
    def __init__(self) -> None:
        self.region = cache(self._region)
        self.same_signature = cache(self._same_signature)

    def _region(self, function: Function, is_condition: bool = False) -> Function:
        shape = function.parameters[0].shape

        def build(parameter: Node) -> Node:
            root = interpret(function, [_nest(shape, iter(results(parameter)))], self.step)
            return root if is_condition else _flat(root)

        return define(function.name, [Shape.tuple_of(_arrays(shape))], build)

    def _same_signature(self, function: Function) -> Function:
        root = interpret(function, map(_split, function.parameters), self.step)
        return Function(function.name, function.parameters, _join(root))

    def step(self, node: Node, operands: list) -> Tree:
        attrs = node.attrs
        match node.op:
            case "tuple":
                return tuple(operands)
            case "get_tuple_element":
                return operands[0][attrs["index"]]
            case "opt_barrier":
                if not any(_leaves(operands[0])):
                    return operands[0]
                made = remake(node, [_flat(operands[0])])
            case "after_all":
                return ()
            case "end_effects":
                return node.with_operands(operands)
            case "call":
                return interpret(attrs["to_apply"], operands, self.step)
            case "while":
                condition, body = self.region(attrs["condition"], True), self.region(attrs["body"])
                body = _with_invariants_unbarred(body)
                made = remake(node, [_flat(operands[0])], condition=condition, body=body)
            case "conditional":
                branches = tuple(map(self.region, attrs["branch_computations"]))
                inputs = [_branch_index(operands[0]), *map(_flat, operands[1:])]
                made = remake(node, inputs, branch_computations=branches)
            case _:
                # Always a copy: inlining can leave one constant in several functions.
                copy = Node(node.op, tuple(operands), attrs, node.shape, node.location, node.name)
                return _split(with_callees(copy, self.same_signature))
        return _nest(node.shape, iter(results(made)))


def _with_invariants_unbarred(body: Function) -> Function:
    """Lets a loop's small fixed arrays pass by its barriers, so that their work is hoisted."""
    if not any(node.op == "opt_barrier" for node in body.nodes):
        return body
    fixed = {x for position, x in enumerate(body.root.operands) if carry_index(x) == position}

    def unbarred(node: Node) -> Node:
        if node.op != "get_tuple_element" or node.operands[0].op != "opt_barrier":
            return node
        given = node.operands[0].operands[0].operands
        x = given[node.attrs["index"]]
        passes = x in fixed and x.shape.nbytes <= _LARGEST_UNBARRED_BYTES
        return x if passes and not fixed.issuperset(given) else node

    return rewrite(body, unbarred)


def _branch_index(selector: Node) -> Node:
    if selector.shape.element_type is not PRED:
        return selector
    return ops.select(selector, constant(0, S32), constant(1, S32))
