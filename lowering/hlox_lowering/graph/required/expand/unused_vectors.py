"""Eigenvalues and singular values alone take a fraction of the work that their vectors do."""

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node, located, rewrite
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.required.expand.decompositions import eigenvalues
from hlox_lowering.graph.tensor import Tensor

#: Which result of each op is the values.
_VALUES = {"eigh": 1, "svd": 0}


def without_unused_vectors(function: Function) -> Function:
    if not any(node.op in _VALUES for node in function.nodes):
        return function
    function = rewrite(function, _through_tuples)
    needed = {function.root}.union(
        x
        for node in function.nodes
        for x in node.operands
        if node.op != "get_tuple_element" or node.attrs["index"] != _VALUES.get(x.op)
    )
    new: dict[Node, Node] = {}
    for node in function.nodes:
        new[node] = node.with_operands([new[x] for x in node.operands])
        if node.op in _VALUES and node not in needed and _is_plain(node):
            with located(node.location):
                new[node] = _values_alone(new[node])
    return Function(function.name, function.parameters, new[function.root])


def _through_tuples(node: Node) -> Node:
    if node.op == "get_tuple_element" and node.operands[0].op == "tuple":
        return node.operands[0].operands[node.attrs["index"]]
    return node


def _is_plain(node: Node) -> bool:
    return node.operands[0].shape.is_static and node.operands[0].shape.size > 0


def _values_alone(node: Node) -> Node:
    (a,), results = node.operands, [splat(0, leaf) for leaf in node.shape.leaves()]
    if node.op == "eigh":
        values = eigenvalues(Tensor(a), **node.attrs).node
    else:
        values = ops.get_tuple_element(ops.svd(a, **{**node.attrs, "vectors": "none"}), index=0)
    results[_VALUES[node.op]] = values
    return ops.tuple_(*results)
