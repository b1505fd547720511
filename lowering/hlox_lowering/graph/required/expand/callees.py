"""`map`, and the ops that call a function on scalars which is more than elementwise code."""

import math
from collections.abc import Sequence
from typing import Any

from hlox_dialect import ops
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.core_form import is_scalar_code
from hlox_lowering.graph.functions import apply, remake, results
from hlox_lowering.graph.required.expand.pooling import padded, tap_at
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.required.expand.scalarize import MAX_ELEMENTS, scalarized
from hlox_lowering.graph.tensor import Tensor, loop, on_arrays, zeros


@expands(ops.map_)
def map_(node: Node, *xs: Tensor, to_apply: Function) -> list[Tensor]:
    return _at_each_index(to_apply, xs)


def _at_each_index(function: Function, xs: Sequence[Tensor]) -> list[Tensor]:
    dims, size = xs[0].dims, math.prod(xs[0].dims)

    if code := scalarized(function):
        return on_arrays(code, xs)
    outputs = [zeros([size], leaf.element_type) for leaf in function.root.shape.leaves()]

    def one_element(index: Tensor, *state: Tensor) -> list[Tensor]:
        scalars = [x.along(0, index)[0].node for x in state[len(outputs) :]]
        values = results(apply(function, scalars))
        return [
            out.updated(0, index, Tensor(x)[None]) for out, x in zip(state, values, strict=False)
        ]

    return [
        x.reshape(*dims) for x in loop(size, one_element, outputs, [x.reshape(size) for x in xs])
    ]


def _with_scalar_code(node: Node) -> list[Tensor] | None:
    code = scalarized(node.attrs["to_apply"])
    if code is None:
        return None
    return [Tensor(x) for x in results(remake(node, node.operands, to_apply=code))]


@expands(ops.reduce)
def reduce(
    node: Node, *operands: Tensor, dimensions: tuple[int, ...], to_apply: Function
) -> list[Tensor] | None:
    """The last resort is a reduction over windows that span the reduced axes."""
    if is_scalar_code(to_apply):
        return None
    if made := _with_scalar_code(node):
        return made
    dims, x = next(node.shape.leaves()).dims, operands[0]
    if 0 in x.dims:
        return [init.broadcast(dims) for init in operands[len(operands) // 2 :]]
    window = Window.of(tuple(size if a in dimensions else 1 for a, size in enumerate(x.dims)))
    totals = ops.reduce_window(*node.operands, window=window, to_apply=to_apply)
    return [Tensor(total).reshape(*dims) for total in results(totals)]


@expands(ops.reduce_window)
def reduce_window(
    node: Node, *operands: Tensor, window: Window, to_apply: Function
) -> list[Tensor] | None:
    """The last resort is a loop over the window's taps."""
    if is_scalar_code(to_apply):
        return None
    if made := _with_scalar_code(node):
        return made
    count, dims = len(operands) // 2, next(node.shape.leaves()).dims
    inits = operands[count:]

    def one_tap(tap: Tensor, *state: Tensor) -> list[Tensor]:
        taps = [tap_at(x, window, dims, tap) for x in state[count:]]
        return _at_each_index(to_apply, [*state[:count], *taps])

    inputs = [padded(x, init, window) for x, init in zip(operands, inits, strict=False)]
    return loop(math.prod(window.size), one_tap, [init.broadcast(dims) for init in inits], inputs)


@expands(ops.scatter)
@expands(ops.sort)
def needs_scalar_code(node: Node, *operands: Tensor, **attrs: Any) -> list[Tensor] | None:
    if is_scalar_code(attrs["to_apply"]):
        return None
    if made := _with_scalar_code(node):
        return made
    raise Unimplemented(
        f"'hlo.{node.op}' op calls {attrs['to_apply']}, which must be elementwise code, with no "
        f"loop and at most views and reductions of arrays of up to {MAX_ELEMENTS} elements",
        node.location,
    )
