"""Keeps denormals out of the products of linear recurrences, on CPUs that are slow with them.

A gradient that flows back through many steps fades, and spends dozens of trips among the denormals.
While it is that small, it is scaled up by a power of two before its product, and down after.
"""

import math
from functools import cache, reduce
from operator import or_

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32, S32
from hlox_dialect.graph import Function, Node, rewrite
from hlox_lowering.cost_model import cost_model
from hlox_lowering.graph.functions import is_flat, remake, with_callees
from hlox_lowering.graph.tensor import Tensor, constant, where
from hlox_lowering.graph.tuning.simplify.counters import carry_index
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: Scaled, the smallest denormal is 2^-101, and the largest element is too small to overflow a sum.
_FADED, _LIFT = 2.0**-80, 2.0**48
#: Scaling costs a few ops for each element going in or out, so each must meet this many weights.
_FEWEST_WEIGHTS = 32


@graph_pass("hlo-scale-fading-products")
def scale_fading_products(entry: Function, options: Options) -> Function:
    """Scales up the state of a linear recurrence for its product, when it is nearly denormal."""
    if options.flush_denormals or not cost_model(options.target).has_slow_denormals:
        return entry

    @cache
    def visit(function: Function) -> Function:
        has_control = any(node.has(traits.CONTROL_FLOW) for node in function.nodes)
        return rewrite(function, visit_control) if has_control else function

    def visit_control(node: Node) -> Node:
        if not node.has(traits.CONTROL_FLOW):
            return node
        node = with_callees(node, visit)
        if node.op == "while" and is_flat(node):
            body = node.attrs["body"]
            return with_callees(node, lambda callee: _scaled(body) if callee is body else callee)
        return node

    return visit(entry)


def _scaled(body: Function) -> Function:
    if not (fading := _fading_products(body)):
        return body
    new: dict[Node, Node] = {}
    for node in body.nodes:
        made = node.with_operands([new[x] for x in node.operands])
        new[node] = _scaled_product(made, fading[node]) if node in fading else made
    return Function(body.name, body.parameters, new[body.root])


def _fading_products(body: Function) -> dict[Node, int]:
    """The products of fixed weights on a linear path between carries, and their other operand."""
    if not any(node.op == "dot" for node in body.nodes):
        return {}
    fixed: set[Node] = set()
    #: For each node that is linear in a changing carry, the products on the way.
    paths: dict[Node, frozenset[Node]] = {}
    found = {}
    for node in body.nodes[1:]:
        if (index := carry_index(node)) is not None:
            if carry_index(body.root.operands[index]) == index:
                fixed.add(node)
            elif node.shape.element_type is F32:
                paths[node] = frozenset()
        elif fixed.issuperset(node.operands):
            fixed.add(node)
        elif (linear := [paths[x] for x in node.operands if x in paths]) and _is_linear(node):
            paths[node] = reduce(or_, linear)
            if node.op == "dot" and (side := _changing_side(node, fixed)) is not None:
                found[node] = side
                paths[node] |= {node}
    return {node: found[node] for node in paths.get(body.root, ())}


def _is_linear(node: Node) -> bool:
    return node.has(traits.PARTWISE) or node.op in ("multiply", "dot", "tuple")


def _changing_side(dot: Node, fixed: set[Node]) -> int | None:
    side = int(dot.operands[0] in fixed)
    state, weights = dot.operands[side].shape, dot.operands[1 - side]
    depth = math.prod(state.dims[a] for a in dot.attrs[f"{'lr'[side]}hs_contracting_dims"])
    is_reused = dot.shape.size * depth >= _FEWEST_WEIGHTS * max(state.size, dot.shape.size, 1)
    is_f32 = state.element_type is dot.shape.element_type is F32
    return side if weights in fixed and is_reused and is_f32 else None


def _scaled_product(dot: Node, side: int) -> Node:
    state = Tensor(dot.operands[side])
    # As integers, which take one instruction to compare, and among which NaN is the largest.
    sizes = abs(state).bitcast(S32)
    largest = sizes.reduce(ops.maximum, 0, *range(state.rank)).reshape()
    is_faded = largest < int(np.float32(_FADED).view(np.int32))
    up, down = (where(is_faded, constant(x, F32), 1) for x in (_LIFT, 1 / _LIFT))
    operands = list(dot.operands)
    operands[side] = (state * up).node
    return (Tensor(remake(dot, operands)) * down).node
