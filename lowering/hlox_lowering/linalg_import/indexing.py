"""Reading a tensor at indices that depend on loops: a view where possible, or else a gather."""

from collections.abc import Sequence
from functools import reduce

from mlir import ir

from hlox_dialect.element_types import S64
from hlox_lowering.graph.tensor import Tensor, constant, maximum, minimum, zeros
from hlox_lowering.graph.tensor.indexing import gather
from hlox_lowering.graph.tensor.sizes import Size, Sizes, at_most, span
from hlox_lowering.graph.tensor.trace import require_at_most
from hlox_lowering.linalg_import.elements import (
    Element,
    Labelled,
    Linear,
    Read,
    described,
    linear_form,
)
from hlox_lowering.linalg_import.importer import Importer, Space
from hlox_lowering.linalg_import.memory import row_major_strides
from hlox_lowering.linalg_import.rules import imports
from hlox_lowering.linalg_import.scalars import ceiling_quotient, floor_quotient
from hlox_lowering.linalg_import.slices import sliced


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
    is_natural = form and form.shift is None and at_most(0, form.bounds(a.shape)[0])
    if isinstance(expr, ir.AffineFloorDivExpr):
        return a / b if is_natural else floor_quotient(a, b)
    return a % b if is_natural else a - floor_quotient(a, b) * b


@imports("affine.apply", "affine.min", "affine.max")
def _affine(importer: Importer, op: ir.Operation, *operands: Tensor) -> Tensor:
    map = op.attributes["map"].value
    values = [evaluated(x, operands[: map.n_dims], operands[map.n_dims :]) for x in map.results]
    return reduce(minimum if op.name == "affine.min" else maximum, values)


@imports("tensor.extract")
def _extract(importer: Importer, op: ir.Operation, x: Tensor, *indices: Tensor) -> Tensor:
    return read_at(x, indices, importer.space or Space((), ()))


def read_at(
    x: Tensor, indices: Sequence[Tensor], space: Space, *, must_fit: bool = False
) -> Tensor:
    """An index outside `x` is undefined in MLIR. Here it reads some element of `x`.

    With `must_fit`, as for an indexing map, it is an error where the sizes alone show it.
    """
    if x.size == 0:
        return zeros((), x.type)
    if not x.rank:
        return Tensor(x.node)
    forms = [form for index in indices if (form := linear_form(index))]
    fits = (_is_inside(*pair, space, must_fit) for pair in zip(forms, x.shape, strict=True))
    if len(forms) < x.rank or not all(fits):
        return _gathered(x, indices)
    view = _view(x, forms, space.sizes)
    found = view.arranged(range(len(space.sizes)), space.sizes) if view else _gathered(x, indices)
    element = Element(found)
    element.read = Read(element.node, x, forms, view)
    return element


def _is_inside(index: Linear, size: Size, space: Space, must_fit: bool) -> bool:
    low, high = index.bounds(space.sizes)
    if index.shift is None and must_fit:
        message = f"an indexing map goes from {low} to {high} along an axis of size {size}"
        require_at_most(0, low, message)
        require_at_most(high + 1, size, message)
        return True
    if index.shift is None:
        return at_most(0, low) and at_most(high + 1, size)
    if not isinstance(high - low, int) or max(map(abs, span(low))) >= 1 << 63:
        return False
    # A slice is clamped as a whole, which would move the points that a mask keeps.
    return at_most(high - low + 1, size) and (space.mask is None or not index.steps)


def _view(x: Tensor, indices: Sequence[Linear], sizes: Sizes) -> Labelled | None:
    loops = [loop for index in indices for loop in index.steps]
    if len(set(loops)) < len(loops) or any(len(index.steps) > 1 for index in indices):
        return None
    lows = [index.bounds(sizes)[0] for index in indices]
    starts = [n if i.shift is None else i.shift + n for i, n in zip(indices, lows, strict=True)]
    lengths = [next((sizes[loop] for loop in index.steps), 1) for index in indices]
    steps = [next(iter(index.steps.values()), 1) for index in indices]
    x = sliced(x, starts, lengths, [abs(step) for step in steps])
    x = x.reverse(*(axis for axis, step in enumerate(steps) if step < 0))
    return Labelled(x.reshape(*(sizes[loop] for loop in loops)), tuple(loops))


def _gathered(x: Tensor, indices: Sequence[Tensor]) -> Tensor:
    """If it is static, by one flat index, in whose arithmetic fusion finds the strides again."""
    if x.shape != x.dims:
        return gather(x, indices, range(x.rank), 0)
    terms = [
        minimum(maximum(index, 0), size - 1) * stride
        for index, size, stride in zip(indices, x.dims, row_major_strides(x.dims), strict=True)
        if size > 1
    ]
    position = sum(terms[1:], terms[0]) if terms else constant(0, S64)
    return gather(x.reshape(x.size), [position], [0], 0)
