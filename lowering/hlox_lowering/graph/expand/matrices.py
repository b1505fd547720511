"""Triangular solves and the Cholesky, LU and QR factorizations.

Each is a loop over blocks, in which most of the work is a matrix product, around a loop over the
columns of one block. Shapes in a loop are fixed, so masks pick out the part that is still active.
All the work is in f64 or c128, on arrays of three axes: batch, row and column.
"""

import math

from hlox_dialect import ops
from hlox_dialect.element_types import C128, F64, S32, S64
from hlox_dialect.graph import Node
from hlox_lowering.graph.expand.rules import expands
from hlox_lowering.graph.tensor import (
    Operand,
    Tensor,
    iota,
    loop,
    maximum,
    minimum,
    sqrt,
    where,
    zeros,
)

BLOCK = 32
_ROW, _COLUMN = 1, 2


def _working(a: Tensor) -> Tensor:
    return a.reshape(math.prod(a.dims[:-2]), *a.dims[-2:]).astype(
        C128 if a.type.is_complex else F64
    )


def _restored(node: Node, *arrays: Tensor) -> list[Tensor]:
    shapes = node.shape.leaves()
    return [x.astype(s.element_type).reshape(*s.dims) for x, s in zip(arrays, shapes, strict=True)]


def _rows(a: Tensor) -> Tensor:
    return iota([a.dims[_ROW], 1], 0)


def _columns(a: Tensor) -> Tensor:
    return iota([a.dims[_COLUMN]], 0)


def _transposed(a: Tensor) -> Tensor:
    return a.transpose(0, 2, 1)


def _adjoint(a: Tensor) -> Tensor:
    return _transposed(a).conj()


def _blocks(size: int) -> tuple[int, int]:
    """How many blocks cover `size`, and their size."""
    count = -(-size // BLOCK)
    return count, -(-size // count)


def _with_identity(a: Tensor, size: int) -> Tensor:
    """A square matrix, continued to this size with ones on the diagonal."""
    if size == a.dims[_ROW]:
        return a
    wide = a.pad_to(a.dims[0], size, size)
    return where((_rows(wide) == _columns(wide)) & (_rows(wide) >= a.dims[_ROW]), 1, wide)


def _solve(a: Tensor, b: Tensor, *, unit: bool = False, lower: bool = True) -> Tensor:
    """x with a x = b, reading one triangle of a."""
    if not lower:
        return _solve(a.reverse(_ROW, _COLUMN), b.reverse(_ROW), unit=unit).reverse(_ROW)
    batch, size, width = b.dims
    if size == 1:
        return b if unit else b / a
    count, block = _blocks(size) if size > BLOCK else (size, 1)

    def substitute(index: Tensor, x: Tensor, a: Tensor, b: Tensor) -> list[Tensor]:
        start = index * block
        rows = a.along(_ROW, start, block)
        rest = b.along(_ROW, start, block) - where(_columns(rows) < start, rows, 0) @ x
        return [x.updated(_ROW, start, _solve(rows.along(_COLUMN, start, block), rest, unit=unit))]

    a, b = _with_identity(a, count * block), b.pad_to(batch, count * block, width)
    return loop(count, substitute, [zeros(b.dims, b.type)], [a, b])[0][:, :size]


@expands(ops.triangular_solve)
def triangular_solve(
    node: Node,
    a: Tensor,
    b: Tensor,
    *,
    left_side: bool,
    lower: bool,
    unit_diagonal: bool,
    transpose_a: str,
) -> list[Tensor]:
    a, b = _working(a), _working(b)
    if transpose_a == "ADJOINT":
        a = a.conj()
    if (transpose_a == "NO_TRANSPOSE") != left_side:
        a, lower = _transposed(a), not lower
    x = _solve(a, b if left_side else _transposed(b), unit=unit_diagonal, lower=lower)
    return _restored(node, x if left_side else _transposed(x))


def _cholesky(a: Tensor) -> Tensor:
    """From the lower triangle. The diagonal is NaN from the first pivot that is not positive."""
    size = a.dims[_ROW]
    if size == 1:
        return where(a.real > 0, sqrt(a.real), math.nan).astype(a.type)
    count, block = _blocks(size) if size > BLOCK else (size, 1)

    def next_columns(index: Tensor, factor: Tensor, a: Tensor) -> list[Tensor]:
        start = index * block
        panel = a.along(_COLUMN, start, block) - factor @ _adjoint(factor.along(_ROW, start, block))
        corner = _cholesky(panel.along(_ROW, start, block))
        panel = _adjoint(_solve(corner, _adjoint(panel))).updated(_ROW, start, corner)
        return [factor.updated(_COLUMN, start, where(_rows(panel) >= start, panel, 0))]

    a = _with_identity(a, count * block)
    return loop(count, next_columns, [zeros(a.dims, a.type)], [a])[0][:, :size, :size]


@expands(ops.cholesky)
def cholesky(node: Node, a: Tensor, *, lower: bool, partial: bool = False) -> list[Tensor]:
    factor = _cholesky(_working(a) if lower else _adjoint(_working(a)))
    if not partial:
        factor = where(factor[:, -1:, -1:].real > 0, factor, math.nan)
    if not lower:
        factor = _adjoint(factor)
    rows, columns = _rows(factor), _columns(factor)
    return _restored(node, where(rows >= columns if lower else rows <= columns, factor, 0))


def _take_rows(a: Tensor, rows: Tensor) -> Tensor:
    """Row rows[b, i, 0] of matrix b, for each i."""
    taken = ops.gather(
        a.node,
        rows.node,
        offset_dims=(_COLUMN,),
        collapsed_slice_dims=(_ROW,),
        start_index_map=(_ROW,),
        operand_batching_dims=(0,),
        start_indices_batching_dims=(0,),
        index_vector_dim=_COLUMN,
        slice_sizes=(1, 1, a.dims[_COLUMN]),
    )
    return Tensor(taken)


def _swap_rows(a: Tensor, first: Tensor, second: Tensor) -> Tensor:
    others = where(_rows(a) == second, a.along(_ROW, first), a)
    return where(_rows(a) == first, _take_rows(a, second), others)


def _pivot_row(column: Tensor, first: Tensor, height: int) -> Tensor:
    """The first row from `first` on with the largest |re| + |im|, or with a NaN."""
    rows = _rows(column)
    size = abs(column.real) + abs(column.imag) if column.type.is_complex else abs(column)
    size = where((rows >= first) & (rows < height), size, -1)
    is_largest = (size == size.reduce(ops.maximum, -1, _ROW)) | (size != size)
    return where(is_largest, rows, height).reduce(ops.minimum, height, _ROW)


def _padded_for_blocks(a: Tensor) -> tuple[Tensor, int, int]:
    batch, height, width = a.dims
    count, block = _blocks(min(height, width))
    return a.pad_to(batch, max(height, count * block), max(width, count * block)), count, block


@expands(ops.lu)
def lu(node: Node, a: Tensor) -> list[Tensor]:
    batch, height, width = _working(a).dims
    steps = min(height, width)
    a, count, block = _padded_for_blocks(_working(a))

    def eliminate(
        j: Tensor, panel: Tensor, order: Tensor, pivots: Tensor, start: Tensor
    ) -> list[Tensor]:
        row, rows, columns = start + j, _rows(panel), _columns(panel)
        chosen = _pivot_row(panel.along(_COLUMN, j), row, height)
        panel = _swap_rows(panel, row, chosen)
        column, top = panel.along(_COLUMN, j), panel.along(_ROW, row)
        pivot = top.along(_COLUMN, j)
        multipliers = where(pivot == 0, column, column / pivot)
        below = where(columns == j, multipliers, panel - multipliers * top)
        panel = where((rows > row) & (columns >= j), below, panel)
        return [panel, _swap_rows(order, row, chosen), pivots.updated(_ROW, row, chosen)]

    def next_block(index: Tensor, a: Tensor, pivots: Tensor) -> list[Tensor]:
        start = index * block
        state = [a.along(_COLUMN, start, block), iota([*a.dims[:2], 1], _ROW), pivots]
        panel, order, pivots = loop(minimum(steps - start, block), eliminate, state, [start])
        if block == a.dims[_COLUMN]:
            return [panel, pivots]
        a = _take_rows(a, order).updated(_COLUMN, start, panel)
        top, is_right = a.along(_ROW, start, block), _columns(a) >= start + block
        top = where(is_right, _solve(panel.along(_ROW, start, block), top, unit=True), top)
        a = where(is_right & (_rows(a) >= start + block), a - panel @ top, a)
        return [a.updated(_ROW, start, top), pivots]

    a, pivots = loop(count, next_block, [a, zeros([batch, steps, 1], S32)])
    return _restored(node, a[:, :height, :width], pivots)


def _reflectors(panel: Tensor, start: Operand) -> Tensor:
    """The vectors that are stored below the diagonal, which begins at row `start`."""
    diagonal = _columns(panel) + start
    return where(_rows(panel) > diagonal, panel, (_rows(panel) == diagonal).astype(panel.type))


def _reflect(vectors: Tensor, taus: Tensor, a: Tensor, *, first_to_last: bool) -> Tensor:
    """Applies I - tau v v^H for each column v, all at once; `taus` is a column."""
    weights = taus * (_adjoint(vectors) @ a)
    overlaps = taus * (_adjoint(vectors) @ vectors)
    return a - vectors @ _solve(overlaps, weights, unit=True, lower=first_to_last)


def _norm(column: Tensor) -> Tensor:
    size = abs(column)
    scale = maximum(size.reduce(ops.maximum, 0, _ROW), 2.0**-1022)
    size = size / scale
    return scale * sqrt((size * size).reduce(ops.add, 0, _ROW))


@expands(ops.qr)
def qr(node: Node, a: Tensor) -> list[Tensor]:
    batch, height, width = _working(a).dims
    steps = min(height, width)
    a, count, block = _padded_for_blocks(_working(a))

    def annihilate(j: Tensor, panel: Tensor, taus: Tensor, start: Tensor) -> list[Tensor]:
        row, rows, columns = start + j, _rows(panel), _columns(panel)
        column = panel.along(_COLUMN, j)
        alpha, below = column.along(_ROW, row), where(rows > row, column, 0)
        is_done = (abs(below).reduce(ops.maximum, 0, _ROW) == 0) & (alpha.imag == 0)
        norm = _norm(where(rows >= row, column, 0))
        beta = where(alpha.real.bitcast(S64) < 0, norm, -norm).astype(panel.type)
        tau = where(is_done, 0, (beta - alpha) / beta)
        vector = where(rows == row, 1, below / (alpha - beta))
        reflected = _reflect(vector, tau.conj(), where(rows >= row, panel, 0), first_to_last=True)
        reflected = where(columns == j, where(rows == row, beta, vector), reflected)
        panel = where(~is_done & (rows >= row) & (columns >= j), reflected, panel)
        return [panel, taus.updated(_ROW, j, tau)]

    def next_block(index: Tensor, a: Tensor, all_taus: Tensor) -> list[Tensor]:
        start = index * block
        state = [a.along(_COLUMN, start, block), zeros([batch, block, 1], a.type)]
        panel, taus = loop(minimum(steps - start, block), annihilate, state, [start])
        if block < a.dims[_COLUMN]:
            reflected = _reflect(_reflectors(panel, start), taus.conj(), a, first_to_last=True)
            a = where((_rows(a) >= start) & (_columns(a) >= start), reflected, a)
        return [a.updated(_COLUMN, start, panel), all_taus.updated(_ROW, start, taus)]

    a, taus = loop(count, next_block, [a, zeros([batch, count * block, 1], a.type)])
    return _restored(node, a[:, :height, :width], taus[:, :steps])


@expands(ops.householder_product)
def householder_product(node: Node, a: Tensor, taus: Tensor) -> list[Tensor]:
    a, taus = _working(a), _working(taus[..., None])
    (batch, height, _), steps = a.dims, taus.dims[_ROW]
    q = (_rows(a) == _columns(a)).astype(a.type).broadcast(a.dims)
    if not steps:
        return _restored(node, q)
    count, block = _blocks(steps)

    def previous_block(index: Tensor, q: Tensor, vectors: Tensor, taus: Tensor) -> list[Tensor]:
        start = (count - 1 - index) * block
        vectors, taus = vectors.along(_COLUMN, start, block), taus.along(_ROW, start, block)
        return [_reflect(vectors, taus, q, first_to_last=False)]

    vectors = _reflectors(a[..., :steps], 0).pad_to(batch, height, count * block)
    invariants = [vectors, taus.pad_to(batch, count * block, 1)]
    return _restored(node, *loop(count, previous_block, [q], invariants))
