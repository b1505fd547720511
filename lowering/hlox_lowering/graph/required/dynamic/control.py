"""Dynamic sizes through loops, branches and scans, whose computations take and give them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import apply, remake, results
from hlox_lowering.graph.required.dynamic.bounded import (
    Bounded,
    fitted,
    least,
    masked,
    moved,
    replaced,
    smallest,
)
from hlox_lowering.graph.required.dynamic.reductions import identity_of
from hlox_lowering.graph.required.dynamic.values import (
    Value,
    flattened,
    holding,
    leaves,
    pack,
    unflattened,
    unpack,
)
from hlox_lowering.graph.tensor import Tensor, loop, where, zeros


class Traced(NamedTuple):
    """A computation on packed parameters, whose result is not yet packed."""

    name: str
    parameters: tuple[Node, ...]
    result: Value

    def giving(self, shape: Shape) -> Function:
        return Function(self.name, self.parameters, pack(self.result, shape))


#: Takes a computation, the shapes at which its arguments are held, and whether it is a loop's body.
Tracer = Callable[[Function, tuple[Shape, ...], bool], Traced]

#: How often a loop's state is held a little longer before it is held at its bounds.
_MOST_WIDENINGS = 2


def _settled(declared: Shape, init: Value, step: Callable[[Shape], Value]) -> Shape:
    """The shape at which a loop holds its state. `step` gives the next state from one so held."""
    seen = [init]
    for _ in range(_MOST_WIDENINGS):
        state = holding(declared, *seen)
        seen.append(step(state))
        if holding(declared, *seen) == state:
            return state
    return declared


def _while(trace: Tracer, node: Node, init: Value) -> Value:
    body, test = node.attrs["body"], node.attrs["condition"]
    state = _settled(node.shape, init, lambda shape: trace(body, (shape,), True).result)
    callees = {
        "body": trace(body, (state,), True).giving(state),
        "condition": trace(test, (state,), False).giving(test.root.shape),
    }
    return unpack(remake(node, [pack(init, state)], **callees), state)


def _conditional(trace: Tracer, node: Node, selector: Bounded, *operands: Value) -> Value:
    branches = node.attrs["branch_computations"]
    taken = [holding(f.parameters[0].shape, x) for f, x in zip(branches, operands, strict=True)]
    traced = [trace(f, (shape,), False) for f, shape in zip(branches, taken, strict=True)]
    shape = holding(node.shape, *(branch.result for branch in traced))
    new = [branch.giving(shape) for branch in traced]
    packed = [selector.data, *map(pack, operands, taken)]
    return unpack(remake(node, packed, branch_computations=new), shape)


def _scan(trace: Tracer, node: Node, *operands: Bounded) -> Value:
    count = len(operands) - node.attrs["num_carries"]
    made = _cumulative(node, *operands) if count == 1 and len(operands) == 2 else None
    made = made or _stepwise(trace, node, operands[:count], list(operands[count:]))
    return made if node.shape.is_tuple else made[0]


def _cumulative(node: Node, x: Bounded, init: Bounded) -> list[Bounded] | None:
    """A running sum or the like stays a static scan, which has a faster form than a loop."""
    step, axis = node.attrs["to_apply"], node.attrs["dimension"]
    returned = step.root.operands
    if step.root.op != "tuple" or len(returned) != 2 or returned[0] is not returned[1]:
        return None
    identity = identity_of(step, returned[0])
    if identity is None or not all(p.shape.is_static for p in step.parameters):
        return None
    totals, last = results(remake(node, [masked(x.data, x.sizes, identity), init.data]))
    return [Bounded(totals, x.only([axis])), Bounded(last, {})]


def _slice_at(x: Bounded, axis: int, index: Tensor | int) -> Bounded:
    others = other_axes(x.data.shape, (axis,))
    data = Tensor(fitted(x.data, replaced(x.dims, {axis: max(x.dims[axis], 1)}))).along(axis, index)
    sizes = moved(x.sizes, others, range(len(others)))
    return Bounded(data.reshape(*(x.dims[a] for a in others)).node, sizes)


def _stepwise(
    trace: Tracer, node: Node, inputs: Sequence[Bounded], carries: list[Bounded]
) -> list[Bounded]:
    """A loop over the live slices. The outputs' slices take the least of their sizes."""
    step, axis = node.attrs["to_apply"], node.attrs["dimension"]
    declared = [parameter.shape for parameter in step.parameters]
    steps = Tensor(least(*(x.size(axis) for x in inputs)))
    firsts = [_slice_at(x, axis, _index(node, steps, 0)) for x in inputs]
    slice_shapes = tuple(map(holding, declared, firsts))

    def carried(state: Shape) -> Value:
        made = leaves(trace(step, (*slice_shapes, *state.elements), False).result)
        return made[len(made) - len(carries) :]

    state = _settled(Shape.tuple_of(declared[len(inputs) :]), carries, carried)
    shapes = (*slice_shapes, *state.elements)
    traced = trace(step, shapes, False)
    given = list(map(holding, step.root.shape.leaves(), leaves(traced.result)))
    count = len(given) - len(carries)
    result = Shape.tuple_of([*given[:count], *state.elements])
    function = traced._replace(result=leaves(traced.result)).giving(result)

    def stepped(*arguments: Bounded) -> list[Bounded]:
        return unpack(apply(function, map(pack, arguments, shapes)), result)

    # The outputs' sizes start as the first step's. If there is none, it is tried on zeros.
    firsts = [Bounded(where(steps > 0, Tensor(x.data), 0).node, x.sizes) for x in firsts]
    length = min(x.dims[axis] for x in inputs)
    outputs = [
        Bounded(
            zeros((*y.dims[:axis], length, *y.dims[axis:]), y.data.shape.element_type).node, y.sizes
        )
        for y in stepped(*firsts, *carries)[:count]
    ]
    models = [*outputs, *unpack(pack(carries, state), state)]

    def scan_step(trip: Tensor, *flat: Tensor) -> list[Tensor]:
        values, index = unflattened([*models, *inputs], flat), _index(node, flat[-1], trip)
        slices = [_slice_at(x, axis, index) for x in values[len(models) :]]
        made = stepped(*slices, *values[count : len(models)])
        for number, (old, new) in enumerate(zip(values[:count], made, strict=False)):
            unit = Tensor(new.data)[(slice(None),) * axis + (None,)]
            data = Tensor(old.data).updated(axis, index, unit)
            made[number] = Bounded(data.node, smallest([old.sizes, new.sizes]))
        return flattened(made)

    flat = flattened(models)
    if length:
        flat = loop(steps, scan_step, flat, [*flattened(inputs), steps])
    made = unflattened(models, flat)
    is_dynamic = any(axis in x.sizes for x in inputs)
    for number, y in enumerate(made[:count]):
        sizes = {own + (own >= axis): size for own, size in y.sizes.items()}
        made[number] = Bounded(y.data, {**sizes, axis: steps.node} if is_dynamic else sizes)
    return made


def _index(node: Node, steps: Tensor, trip: Tensor | int) -> Tensor | int:
    return steps - 1 - trip if node.attrs["is_reverse"] else trip


CONTROL_RULES: dict[str, Callable[..., Value]] = {
    "while": _while,
    "conditional": _conditional,
    "scan": _scan,
}
