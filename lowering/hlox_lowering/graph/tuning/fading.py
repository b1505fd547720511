"""Keeps denormals out of the products of linear recurrences, on CPUs that are slow with them.

A gradient that flows back through many steps fades, and spends dozens of trips among the denormals.
While it is that small, it is scaled up by a power of two before its product, and down after.
"""

import math
from collections.abc import Container

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F32, S32
from hlox_dialect.graph import Function, Node
from hlox_lowering.cost_model import cost_model
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import LoopRules, Replacement
from hlox_lowering.graph.loops.ranges import carry_index
from hlox_lowering.graph.tensor import Tensor, constant, where
from hlox_lowering.graph.tuning.simplify.driver import tuning_pass
from hlox_lowering.options import Options

#: Scaled, the smallest denormal is 2^-101, and the largest element is too small to overflow a sum.
_FADED, _LIFT = 2.0**-80, 2.0**48
#: Scaling costs a few ops for each element going in or out, so each must meet this many weights.
_FEWEST_WEIGHTS = 32


_RULES = LoopRules()


@tuning_pass("hlo-scale-fading-products")
def scale_fading_products(entry: Function, options: Options) -> Function:
    """Scales up the state of a linear recurrence for its product, when it is nearly denormal."""
    is_needed = cost_model(options.target).has_slow_denormals and not options.flush_denormals
    return _RULES.apply(entry) if is_needed else entry


@_RULES.on("dot")
def _scale_fading_product(dot: Node, loop: Loop) -> Replacement | None:
    side = _changing_side(dot, loop.invariants)
    if side is None or not _is_on_linear_path(dot, loop):
        return None
    return Replacement(_scaled_product(dot, side))


def _is_on_linear_path(dot: Node, loop: Loop) -> bool:
    """Whether linear ops lead from a changing carry to the product, and from there to a carry."""
    before: set[Node] = set()
    after = {dot}
    for node in loop.body.nodes:
        if carry_index(node) is not None and node not in loop.invariants:
            before.update([node] * (node.shape.element_type is F32))
        elif _is_linear(node):
            for reached in (before, after):
                reached.update([node] * (not reached.isdisjoint(node.operands)))
    return dot in before and loop.body.root in after


def _is_linear(node: Node) -> bool:
    return node.has(traits.PARTWISE) or node.op in ("multiply", "dot", "tuple")


def _changing_side(dot: Node, fixed: Container[Node]) -> int | None:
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
