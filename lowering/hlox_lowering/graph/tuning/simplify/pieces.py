"""Joins pieces that are padded with zeros and summed, as the gradient of a split is."""

from typing import NamedTuple

from hlox_dialect import ops
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar, splat
from hlox_lowering.graph.tuning.simplify.rules import simplifies

#: Keeps the time linear in a long chain of sums.
_MOST_PIECES = 16
_PLACING = ("pad", "dynamic_update_slice")


class _Piece(NamedTuple):
    starts: tuple[int, ...]
    values: Node
    #: The scalar around it, which is a zero of either sign.
    zero: Node


def _as_piece(node: Node) -> _Piece | None:
    if node.op == "pad":
        (values, zero), starts = node.operands, node.attrs["low"]
        if any(node.attrs["interior"]):
            return None
    elif node.op == "dynamic_update_slice" and node.operands[0].op == "broadcast":
        zero, values = node.operands[0].operands[0], node.operands[1]
        starts = tuple(map(known_scalar, node.operands[2:]))
    else:
        return None
    return _Piece(starts, values, zero) if known_scalar(zero) == 0 and None not in starts else None


@simplifies("add")
def join_padded_pieces(node: Node) -> Node | None:
    """They must fill the array, one after the other along an axis."""
    if not any(x.op in _PLACING for x in node.operands):
        return None
    terms, pieces, dims = list(node.operands), [], node.shape.dims
    for term in terms:
        if term.op == "add" and len(terms) < 2 * _MOST_PIECES - 2:
            terms += term.operands
        elif piece := _as_piece(term):
            pieces.append(piece)
        else:
            return None
    pieces.sort(key=lambda piece: piece.starts)
    axis, end = next((a for a, start in enumerate(pieces[-1].starts) if start), 0), 0
    for starts, values, zero in pieces:
        own = values.shape.dims
        is_next = starts == tuple(end * (a == axis) for a in range(len(dims)))
        is_whole = all(own[a] == dims[a] for a in range(len(dims)) if a != axis)
        if not (dims and is_next and is_whole and zero is pieces[0].zero):
            return None
        end += own[axis]
    if end != dims[axis]:
        return None
    # Adding the zero turns -0 into +0, as the sum did.
    parts = (ops.add(x.values, splat(x.zero, x.values.shape.dims)) for x in pieces)
    return ops.concatenate(*parts, dimension=axis)
