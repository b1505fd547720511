"""Eigenvalues and singular values alone take a fraction of the work that their vectors do."""

from hlox_dialect import ops
from hlox_dialect.graph import Function, Node, rewrite
from hlox_lowering.graph.constants import splat
from hlox_lowering.graph.functions import through_tuple, with_replaced
from hlox_lowering.graph.required.expand.decompositions import eigenvalues
from hlox_lowering.graph.tensor import Tensor

#: Which result of each op is the values.
_VALUES = {"eigh": 1, "svd": 0}


def without_unused_vectors(function: Function) -> Function:
    if not any(node.op in _VALUES for node in function.nodes):
        return function
    function = rewrite(function, through_tuple)
    needed = {function.root}.union(
        x
        for node in function.nodes
        for x in node.operands
        if node.op != "get_tuple_element" or node.attrs["index"] != _VALUES.get(x.op)
    )
    alone = [x for x in function.nodes if x.op in _VALUES and x not in needed and _is_plain(x)]
    return with_replaced(function, alone, _values_alone)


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
