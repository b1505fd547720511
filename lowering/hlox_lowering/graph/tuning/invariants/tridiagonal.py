"""A tridiagonal solve with a fixed matrix, as in implicit time steps: the factors are kept."""

import math

from hlox_dialect import ops
from hlox_dialect.element_types import PRED
from hlox_dialect.graph import Node
from hlox_lowering.graph.loops.analysis import Loop
from hlox_lowering.graph.loops.driver import Replacement
from hlox_lowering.graph.tensor import Tensor, elementwise, loop, where, zeros
from hlox_lowering.graph.tuning.invariants.rules import RULES

#: A shorter system is not worth two more loops.
_FEWEST_ROWS = 32


@RULES.on("matrix_routine")
def as_substitutions(node: Node, around: Loop) -> Replacement | None:
    """Only for one right side. The routine's vectors share its divisions among several."""
    if node.attrs["name"] != "tridiagonal_solve" or node.attrs["is_complex"]:
        return None
    *diagonals, b = node.operands
    rows = b.shape.dims[1]
    if b.shape.size != rows or rows < _FEWEST_ROWS or diagonals - around.invariants.keys():
        return None
    factors = _factors(*(Tensor(x).reshape(rows) for x in diagonals))
    x = _solution(Tensor(b).reshape(rows), *factors)
    return Replacement(ops.tuple_(x.reshape(*b.shape.dims).node), [x.node for x in factors])


def _at(x: Tensor, i: Tensor) -> Tensor:
    return x.along(0, i).reshape()


def _put(x: Tensor, i: Tensor, value: Tensor) -> Tensor:
    return x.updated(0, i, value.reshape(1))


def _minus_product(x: Tensor, a: Tensor, b: Tensor) -> Tensor:
    return elementwise(ops.fma, -a, b, x)


def _factors(below: Tensor, diagonal: Tensor, above: Tensor) -> list[Tensor]:
    """For each row: if it swaps with the next, its multiplier, its pivot, and two scaled elements.

    A row of zeros past the end makes the last step like the others.
    """
    (rows,), type = diagonal.dims, diagonal.type
    following = [x.pad_to(rows) for x in (below[1:], diagonal[1:], above[1:-1])]

    def eliminate(i: Tensor, first: Tensor, second: Tensor, *arrays: Tensor) -> list[Tensor]:
        old, new = [first, second, first.splat(0)], [_at(x, i) for x in arrays[5:]]
        swaps = abs(new[0]) > abs(first)
        top = [where(swaps, x, y) for x, y in zip(new, old, strict=True)]
        other = [where(swaps, y, x) for x, y in zip(new, old, strict=True)]
        multiplier = other[0] / top[0]
        rest = [_minus_product(other[n], multiplier, top[n]) for n in (1, 2)]
        found = swaps, multiplier, top[0], top[1] / top[0], top[2] / top[0]
        return [*rest, *(_put(x, i, value) for x, value in zip(arrays, found, strict=False))]

    blank = [zeros([rows], PRED), *[zeros([rows], type)] * 4]
    swaps, multipliers, pivots, near, far = loop(
        rows, eliminate, [diagonal[0], above[0], *blank], following
    )[2:]
    is_singular = (pivots == 0).reduce(ops.or_, False, 0)
    return [swaps, multipliers, where(is_singular, math.nan, pivots), near, far]


def _solution(
    b: Tensor, swaps: Tensor, multipliers: Tensor, pivots: Tensor, near: Tensor, far: Tensor
) -> Tensor:
    """Each row waits for just one multiply-add of the row before."""
    (rows,), zero = b.dims, zeros([], b.type)

    def forwards(i: Tensor, latest: Tensor, y: Tensor, *arrays: Tensor) -> list[Tensor]:
        following, swaps, multiplier = (_at(x, i) for x in arrays)
        top, other = where(swaps, following, latest), where(swaps, latest, following)
        return [_minus_product(other, multiplier, top), _put(y, i, top)]

    def backwards(
        trip: Tensor, latest: Tensor, earlier: Tensor, x: Tensor, near: Tensor, far: Tensor
    ) -> list[Tensor]:
        i = rows - 1 - trip
        value = _minus_product(_at(x, i), _at(far, i), earlier)
        value = _minus_product(value, _at(near, i), latest)
        return [value, latest, _put(x, i, value)]

    y = loop(rows, forwards, [b[0], b.splat(0)], [b[1:].pad_to(rows), swaps, multipliers])[1]
    return loop(rows, backwards, [zero, zero, y / pivots], [near, far])[2]
