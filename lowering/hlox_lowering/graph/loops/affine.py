"""Recognizes the integer arrays that count along their axes, such as `i + 2 * arange(n)`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import constant, known_scalar
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.loops.ranges import LARGEST_TABLE, Ranges, is_integral
from hlox_lowering.graph.tensor import Tensor

#: Index arithmetic is shallow, and a search of all paths through it must stay quick.
_DEEPEST = 8


class Affine(NamedTuple):
    #: A scalar: the first element.
    first: Node
    #: What a step along each axis adds. It is 0 for an axis of size 1.
    strides: tuple[int, ...]


def as_affine(node: Node, ranges: Ranges, depth: int = 0) -> Affine | None:
    """None, too, if the count may wrap."""
    found = _wrapping(node, ranges, depth) if is_integral(node) and node.shape.size else None
    if found is None or not any(found.strides):
        return found
    (low, high), longest = ranges.of(node), max(map(abs, found.strides))
    # A step that wrapped would have to cross more than the whole range.
    return found if high - low + longest < 1 << node.shape.element_type.bits else None


def matching_axes(axes: Sequence[int], old: Sequence[int], new: Sequence[int]) -> list[int] | None:
    """Where these axes go in a reshape from `old` to `new`; None if it splits or merges one."""
    by_position = {(math.prod(new[:axis]), size): axis for axis, size in enumerate(new)}
    positions = [(math.prod(old[:axis]), old[axis]) for axis in axes]
    return [by_position[p] for p in positions] if by_position.keys() >= set(positions) else None


def _wrapping(node: Node, ranges: Ranges, depth: int) -> Affine | None:
    dims, type = node.shape.dims, node.shape.element_type

    def placed(first: Node, axes: Sequence[int], strides: Sequence[int]) -> Affine:
        given = dict(zip(axes, strides, strict=True))
        return Affine(first, tuple(given.get(a, 0) * (size > 1) for a, size in enumerate(dims)))

    if node.shape.size == 1:
        return placed(Tensor(node).reshape().node, (), ())
    if node.op == "iota":
        return placed(constant(0, type), [node.attrs["iota_dimension"]], [1])
    if node.op == "constant":
        return _table(node) if node.shape.size <= LARGEST_TABLE and type.bits <= 64 else None
    if depth == _DEEPEST or node.op not in _OPS:
        return None
    find = as_affine if node.op == "convert" else _wrapping
    parts = []
    for operand in node.operands:
        if (part := find(operand, ranges, depth + 1)) is None:
            return None
        parts.append(part)
    x, (first, strides) = node.operands[0], parts[0]
    if node.op == "broadcast":
        return placed(first, node.attrs["dimensions"], strides)
    if node.op == "reshape":
        counted = [axis for axis, stride in enumerate(strides) if stride]
        axes = matching_axes(counted, x.shape.dims, dims)
        return None if axes is None else placed(first, axes, [strides[a] for a in counted])
    factors = _OPS[node.op] or [known_scalar(y) or 0 for y in reversed(node.operands)]
    if node.op == "multiply" and any(
        any(part.strides) and not factor for part, factor in zip(parts, factors, strict=True)
    ):
        return None
    steps = np.dot(np.array(factors, object), np.array([part.strides for part in parts], object))
    return Affine(remake(node, [part.first for part in parts]), tuple(steps))


#: For arithmetic with fixed factors, the factor of each operand.
_OPS = {"add": [1, 1], "subtract": [1, -1], "negate": [-1], "convert": [1]}
_OPS |= {"multiply": [], "broadcast": [], "reshape": []}


def _table(node: Node) -> Affine | None:
    values, strides = node.attrs["value"].astype(np.int64), []
    for axis in range(values.ndim):
        steps = np.diff(values, axis=axis)
        strides.append(int(steps.flat[0]) if steps.size else 0)
        if (steps != strides[-1]).any():
            return None
    return Affine(constant(node.attrs["value"].flat[0], node.shape.element_type), tuple(strides))
