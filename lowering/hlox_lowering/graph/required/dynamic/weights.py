"""Lays constant weights out so that all the versions of a product share one copy of them.

A product with a few rows reads a matrix as it is, if the matrix lies along the sum, and one with
many rows reads a packed copy. Once the matrix lies across the sum, both read the packed copy.
"""

from functools import cache

import numpy as np

from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import F32, F64
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Dims

#: A second copy of a smaller matrix does not matter, and a larger one is never packed.
_PACKED_BYTES = range(16 << 10, (64 << 20) + 1)


def is_packed_constant(x: Node) -> bool:
    while x.op == "transpose":
        x = x.operands[0]
    is_wide = x.op == "constant" and x.shape.element_type in (F32, F64)
    return is_wide and x.shape.nbytes in _PACKED_BYTES


def with_weights_across_sums(function: Function) -> Function:
    @cache
    def across(x: Node, summed: Dims) -> Node:
        if x.op == "transpose":
            sources = tuple(x.attrs["dimensions"][axis] for axis in summed)
            return x.with_operands([across(x.operands[0], sources)])
        if x.shape.rank - 1 not in summed or len(summed) == x.shape.rank:
            return x
        order = [*summed, *other_axes(x.shape, summed)]
        moved = ops.constant(value=frozen_copy(x.attrs["value"].transpose(order)))
        return ops.transpose(moved, dimensions=np.argsort(order).tolist())

    def replace(node: Node) -> Node:
        if node.op != "dot" or node.shape.is_static:
            return node
        operands = [
            across(x, node.attrs[f"{side}_contracting_dims"]) if is_packed_constant(x) else x
            for x, side in zip(node.operands, ("lhs", "rhs"), strict=True)
        ]
        return node.with_operands(operands)

    return rewrite(function, replace)
