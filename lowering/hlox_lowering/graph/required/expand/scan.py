"""Scans: a cumulative `reduce_window` where the step is one associative op, or else a loop."""

from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.attributes import Window
from hlox_lowering.graph.constants import known_scalar, neutral_element
from hlox_lowering.graph.functions import apply, define, results
from hlox_lowering.graph.required.expand.rules import expands
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, loop, zeros


@expands(ops.scan)
def scan(
    node: Node,
    *operands: Tensor,
    dimension: int,
    num_carries: int,
    is_reverse: bool,
    to_apply: Function,
) -> list[Tensor]:
    count, length = len(operands) - num_carries, operands[0].dims[dimension]
    if count == num_carries == 1 and length:
        totals = _cumulative(operands[0], operands[1], dimension, is_reverse, to_apply)
        if totals is not None:
            last = totals.along(dimension, 0 if is_reverse else length - 1)
            return [totals, last.reshape(*operands[1].dims)]
    shapes = list(node.shape.leaves())
    outputs = [zeros(s.dims, s.element_type) for s in shapes[: len(shapes) - num_carries]]

    def scan_step(trip: Tensor, *state: Tensor) -> list[Tensor]:
        index = length - 1 - trip if is_reverse else trip
        slices = [
            x.along(dimension, index).reshape(*parameter.shape.dims)
            for x, parameter in zip(state[len(shapes) :], to_apply.parameters, strict=False)
        ]
        arguments = (*slices, *state[len(outputs) : len(shapes)])
        values = [Tensor(x) for x in results(apply(to_apply, [x.node for x in arguments]))]
        for i in range(len(outputs)):
            unit = values[i][(slice(None),) * dimension + (None,)]
            values[i] = state[i].updated(dimension, index, unit)
        return values

    return loop(length, scan_step, [*outputs, *operands[count:]], operands[:count])


def _cumulative(
    x: Tensor, init: Tensor, axis: int, is_reverse: bool, step: Function
) -> Tensor | None:
    returned = step.root.operands
    if step.root.op != "tuple" or len(returned) != 2 or returned[0] is not returned[1]:
        return None
    total = returned[0]
    if not total.has(traits.COMMUTATIVE):
        return None
    if set(total.operands) != set(step.parameters) or x.type.is_complex:
        return None
    op, neutral = OPS[total.op], neutral_element(total.op, x.type)
    if neutral is None:
        return None
    # Only the widest floats: a narrow sum depends too much on where it is rounded.
    if x.type.is_float and (x.type.bits < 32 or known_scalar(init.node) != neutral):
        return None
    size = tuple(extent if a == axis else 1 for a, extent in enumerate(x.dims))
    padding = {"pad_high" if is_reverse else "pad_low": tuple(extent - 1 for extent in size)}
    start = constant(known_scalar(init.node) if x.type.is_float else neutral, x.type).node
    reducer = define(op.name, [start.shape] * 2, op)
    window = Window.of(size, **padding)
    totals = Tensor(ops.reduce_window(x.node, start, window=window, to_apply=reducer))
    if x.type.is_float:
        return totals
    return elementwise(op, init[(slice(None),) * axis + (None,)], totals)
