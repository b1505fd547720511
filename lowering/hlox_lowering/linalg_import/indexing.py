"""Reading a tensor at indices that depend on loops: a view where possible, or else a gather."""

import math
from collections.abc import Sequence
from functools import reduce

from mlir import ir

from hlox_dialect.element_types import S64
from hlox_dialect.shape import Dims
from hlox_lowering.graph.tensor import Tensor, constant, maximum, minimum, zeros
from hlox_lowering.linalg_import.bits import take
from hlox_lowering.linalg_import.elements import (
    Element,
    Labelled,
    Linear,
    Read,
    described,
    linear_form,
)
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.rules import imports
from hlox_lowering.linalg_import.scalars import ceiling_quotient, floor_quotient


def evaluated(expr: ir.AffineExpr, dims: Sequence[Tensor], symbols: Sequence[Tensor]) -> Tensor:
    if isinstance(expr, ir.AffineDimExpr):
        return dims[expr.position]
    if isinstance(expr, ir.AffineSymbolExpr):
        return symbols[expr.position]
    if isinstance(expr, ir.AffineConstantExpr):
        return constant(expr.value, S64)
    a, b = (evaluated(side, dims, symbols) for side in (expr.lhs, expr.rhs))
    if isinstance(expr, ir.AffineAddExpr):
        return described(a + b, "arith.addi", (a, b))
    if isinstance(expr, ir.AffineMulExpr):
        return described(a * b, "arith.muli", (a, b))
    if isinstance(expr, ir.AffineCeilDivExpr):
        return ceiling_quotient(a, b)
    form = linear_form(a)
    is_natural = form and form.shift is None and form.bounds(a.dims)[0] >= 0
    if isinstance(expr, ir.AffineFloorDivExpr):
        return a / b if is_natural else floor_quotient(a, b)
    return a % b if is_natural else a - floor_quotient(a, b) * b


@imports("affine.apply", "affine.min", "affine.max")
def _affine(importer: Importer, op: ir.Operation, *operands: Tensor) -> Tensor:
    map = op.attributes["map"].value
    values = [evaluated(x, operands[: map.n_dims], operands[map.n_dims :]) for x in map.results]
    return reduce(minimum if op.name == "affine.min" else maximum, values)


@imports("tensor.extract", "memref.load")
def _extract(importer: Importer, op: ir.Operation, x: Tensor, *indices: Tensor) -> Tensor:
    return read_at(x, indices, importer.space or Space((), ()))


def read_at(x: Tensor, indices: Sequence[Tensor], space: Space) -> Tensor:
    """An index outside `x` is undefined in MLIR. Here it reads some element of `x`."""
    if not x.node.shape.size:
        return zeros((), x.type)
    if not x.rank:
        return Tensor(x.node)
    forms = [form for index in indices if (form := linear_form(index))]
    if len(forms) < x.rank or not all(map(_is_inside, forms, x.dims, [space] * x.rank)):
        return _gathered(x, indices)
    view = _view(x, forms, space.sizes)
    found = view.arranged(range(len(space.sizes)), space.sizes) if view else _gathered(x, indices)
    element = Element(found.node)
    element.read = Read(found.node, x, forms, view)
    return element


def _is_inside(index: Linear, size: int, space: Space) -> bool:
    low, high = index.bounds(space.sizes)
    if index.shift is None:
        return low >= 0 and high < size
    # A slice is clamped as a whole, which would move the points that a mask keeps.
    return high - low < size and abs(low) < 1 << 63 and (space.mask is None or not index.steps)


def _view(x: Tensor, indices: Sequence[Linear], sizes: Dims) -> Labelled | None:
    loops = [loop for index in indices for loop in index.steps]
    if len(set(loops)) < len(loops) or any(len(index.steps) > 1 for index in indices):
        return None
    bounds = [index.bounds(sizes) for index in indices]
    steps = [next(iter(index.steps.values()), 1) for index in indices]
    if any(index.shift is not None for index in indices):
        starts = [
            low if index.shift is None else index.shift + low
            for index, (low, _) in zip(indices, bounds, strict=True)
        ]
        x = x.block(starts, [high - low + 1 for low, high in bounds])
        bounds = [(0, high - low) for low, high in bounds]
    x = x[tuple(slice(a, b + 1, abs(step)) for (a, b), step in zip(bounds, steps, strict=True))]
    x = x.reverse(*(axis for axis, step in enumerate(steps) if step < 0))
    return Labelled(x.reshape(*(sizes[loop] for loop in loops)), tuple(loops))


def _gathered(x: Tensor, indices: Sequence[Tensor]) -> Tensor:
    """By one flat index, in whose arithmetic fusion finds the strides again."""
    strides = [math.prod(x.dims[axis + 1 :]) for axis in range(x.rank)]
    terms = [
        minimum(maximum(index, 0), size - 1) * stride
        for index, size, stride in zip(indices, x.dims, strides, strict=True)
        if size > 1
    ]
    position = sum(terms[1:], terms[0]) if terms else constant(0, S64)
    return take(x.reshape(x.node.shape.size), position)
