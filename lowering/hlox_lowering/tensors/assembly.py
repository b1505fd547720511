"""Concatenations and pads, written piece by piece into their result."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from hlox_dialect import traits
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims
from hlox_lowering.scalar import index
from hlox_lowering.scalar.expr import Expr
from hlox_lowering.structured.program import Empty, Insertion
from hlox_lowering.tensors.context import Context, array_of, copied
from hlox_lowering.tensors.elements import At

#: From this size, a kernel for each piece takes less time than a choice in each lane.
_LARGE = 1 << 15
#: Rows this short are written out in full by their schedule, which leaves nothing to choose.
_SHORT_ROW = 8
#: Rows this long are chosen whole, at no cost.
_LONG_ROW = 16
#: How deep concatenations inside concatenations are taken apart.
_DEEPEST = 4
#: How many ops back from a pad its convolution is sought: enough for a norm and an activation.
_LONGEST_EPILOGUE = 8


class _Piece(NamedTuple):
    #: A scalar fills the piece.
    source: Node
    offsets: Dims
    sizes: Dims

    def element(self, at: At) -> Expr:
        return copied(self.source, at[: self.source.shape.rank])


def is_better_in_pieces(node: Node) -> bool:
    """Whether an op that could be computed element by element should not be, if it is stored."""
    if node.op not in ("concatenate", "pad") or node.shape.size < _LARGE:
        return False
    row = node.shape.dims[-1]
    if row <= _SHORT_ROW and row != node.operands[0].shape.dims[-1]:
        return False
    if node.op == "concatenate":
        return True
    edges = list(zip(node.attrs["low"], node.attrs["high"], strict=True))
    if any(node.attrs["interior"]) or min(map(min, edges)) < 0 or not node.operands[0].shape.size:
        return False
    last = max((axis for axis, edge in enumerate(edges) if any(edge)), default=0)
    return math.prod(node.shape.dims[last + 1 :]) < _LONG_ROW or _follows_product(node.operands[0])


def _follows_product(node: Node, steps: int = _LONGEST_EPILOGUE) -> bool:
    """Whether a convolution could write it as its epilogue, and so straight into a larger array."""
    if node.op == "convolution":
        return node.attrs["feature_group_count"] == 1
    is_step = steps > 0 and node.has(traits.ELEMENTWISE)
    return is_step and any(_follows_product(x, steps - 1) for x in set(node.operands))


def assemble(context: Context, node: Node) -> None:
    target = array_of(node.shape)
    context.emit(Empty(target))
    pieces = [x for x in _pieces(context, node, (0,) * node.shape.rank, 0) if math.prod(x.sizes)]
    for number, piece in enumerate(pieces, 1):
        into = Insertion(target, tuple(map(index.as_index, piece.offsets)), (1,) * len(piece.sizes))
        target = context.array(node) if number == len(pieces) else replace(target)
        context.insert(target, into, piece.sizes, piece.element)


def _pieces(context: Context, node: Node, corner: Dims, depth: int) -> Iterator[_Piece]:
    if depth and (depth > _DEEPEST or node in context.arrays or not is_better_in_pieces(node)):
        yield _Piece(node, corner, node.shape.dims)
    elif node.op == "concatenate":
        axis = node.attrs["dimension"]
        for x in node.operands:
            yield from _pieces(context, x, corner, depth + 1)
            corner = _with(corner, axis, corner[axis] + x.shape.dims[axis])
    else:
        (x, filler), sizes = node.operands, node.shape.dims
        for axis, (low, high) in enumerate(zip(node.attrs["low"], node.attrs["high"], strict=True)):
            start, size = corner[axis] + low, x.shape.dims[axis]
            yield _Piece(filler, corner, _with(sizes, axis, low))
            yield _Piece(filler, _with(corner, axis, start + size), _with(sizes, axis, high))
            corner, sizes = _with(corner, axis, start), _with(sizes, axis, size)
        yield from _pieces(context, x, corner, depth + 1)


def _with(dims: Dims, axis: int, value: int) -> Dims:
    return (*dims[:axis], value, *dims[axis + 1 :])
