"""Loops and branches."""

from collections.abc import Callable, Sequence

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.element_types import S32, S64
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.graph import Function, Node, post_order
from hlox_dialect.shape import Shape
from hlox_lowering.graph import constants
from hlox_lowering.graph.functions import define, interpret, remake, results
from hlox_lowering.graph.tensor.core import Tensor, constant, index_type, zeros
from hlox_lowering.graph.tensor.layout import bounds, fitted
from hlox_lowering.graph.tensor.sizes import Size, bound, symbol, symbols_in
from hlox_lowering.graph.tensor.trace import (
    agreed,
    as_axis,
    current,
    measured,
    node_of,
    size_of_axis,
)

Body = Callable[..., Sequence[Tensor]]


def on_arrays(scalar_code: Function, xs: Sequence[Tensor]) -> list[Tensor]:
    """Applies elementwise code on scalars at each index of arrays of the same sizes."""

    def step(node: Node, operands: list[Node]) -> Node:
        is_constant = node.op == "constant"
        return constants.splat(node, xs[0].dims) if is_constant else remake(node, operands)

    return [Tensor(x) for x in results(interpret(scalar_code, [x.node for x in xs], step))]


def loop(
    count: int | Tensor,
    step: Callable[..., Sequence[Tensor]],
    carries: Sequence[Tensor],
    invariants: Sequence[Tensor] = (),
) -> list[Tensor]:
    """Repeats `carries = step(index, *carries, *invariants)`. `step` may read no other array."""
    if isinstance(count, int):
        if count == 0:
            return list(carries)
        count = constant(count, index_type(count))
    init = ops.tuple_(*(x.node for x in (constant(0, count.type), count, *carries, *invariants)))

    def condition(state: Node) -> Node:
        index, limit = map(Tensor, results(state)[:2])
        return (index < limit).node

    def body(state: Node) -> Node:
        index, limit, *values = map(Tensor, results(state))
        updated = (index + 1, limit, *step(index, *values), *values[len(carries) :])
        return ops.tuple_(*(x.node for x in updated))

    made = ops.while_(
        init,
        condition=define("more_steps", [init.shape], condition),
        body=define(step.__name__.strip("_"), [init.shape], body),
    )
    return [Tensor(x) for x in results(made)[2 : 2 + len(carries)]]


def cond(selector: Tensor, *branches: Body) -> list[Tensor]:
    """The results of one of some functions of no arguments, which may use any tensor or size.

    True picks the first of two, and an s32 out of range the last. An axis on whose size they
    differ becomes a bounded one.
    """
    start, trace, made, checks = ops.tuple_(), current(), [], []
    for branch in branches:
        with trace.nested():
            made.append(list(branch()))
            checks.append(trace.checked(ops.tuple_()))
        if [(x.type, x.rank) for x in made[0]] != [(x.type, x.rank) for x in made[-1]]:
            raise InvalidArgument(f"branches must give like arrays, got {made[0]} and {made[-1]}")
    sizes = [list(zip(*(x.shape for x in xs), strict=True)) for xs in zip(*made, strict=True)]
    operands, functions = [], []
    for arrays, check in zip(made, checks, strict=True):
        root = _after(check, ops.tuple_(*map(_beside, arrays, sizes)))
        captured = _captured([root], start)
        operands.append(ops.tuple_(*captured))
        functions.append(_closed("branch", captured, root))
    chosen = ops.conditional(selector.reshape().node, *operands, branch_computations=functions)
    return [
        Tensor(x, [n[0] if len(set(n)) == 1 else size_of_axis(x, a) for a, n in enumerate(along)])
        for x, along in zip(results(trace.effect(chosen)), sizes, strict=True)
    ]


def _after(checks: Node, value: Node) -> Node:
    if checks.op == "tuple":
        return value
    return ops.get_tuple_element(ops.tuple_(checks, value), index=1)


def _beside(x: Tensor, sizes: Sequence[Sequence[Size]]) -> Node:
    """In a shape that can hold any of the sizes given for each axis."""
    high = [max(bounds(along)) - own for along, own in zip(sizes, x.dims, strict=True)]
    zeros, node = [0] * x.rank, x.node
    if any(high):
        node = ops.pad(node, constant(0, x.type).node, low=zeros, high=high, interior=zeros)
    for axis, size in enumerate(x.shape):
        if len(set(sizes[axis])) > 1:
            node = ops.set_dimension_size(node, node_of(size, S32), dimension=axis)
    return node


def while_loop(test: Callable[..., Tensor], body: Body, init: Sequence[Tensor]) -> list[Tensor]:
    """Repeats `state = body(*state)` while `test(*state)`. Both may use any tensor or size."""
    start, trace = ops.tuple_(), current()
    state = [Tensor(ops.parameter(number=0, shape=x.node.shape), x.shape) for x in init]
    with trace.nested():
        goes_on = trace.checked(test(*state).reshape().node)
    with trace.nested():
        made = list(body(*state))
        if [(x.type, x.rank) for x in made] != [(x.type, x.rank) for x in init]:
            raise InvalidArgument(f"a loop's body must give arrays like {list(init)}, got {made}")
        updated = [_resized(y, x.shape) for x, y in zip(init, made, strict=True)]
        checks = trace.checked(ops.tuple_())
    own = [x.node for x in state]
    captured = _captured([goes_on, checks, *updated], start)
    root = _after(checks, ops.tuple_(*updated, *captured))
    final = ops.while_(
        ops.tuple_(*(x.node for x in init), *captured),
        condition=_closed("goes_on", own + captured, goes_on),
        body=_closed("step", own + captured, root),
    )
    return [Tensor(y, x.shape) for x, y in zip(init, results(trace.effect(final)), strict=False)]


def scan(
    step: Body, carries: Sequence[Tensor], count: Size, goes_on: Callable[..., Tensor] | None = None
) -> list[Tensor]:
    """The last carries, then the other results of `step(index, *carries)` stacked over the trips.

    `step` gives the next carries first. It runs `count` times, or while `goes_on(*carries)`.
    """
    trace, own = current(), len(carries)

    def stepped(index: Tensor, *state: Tensor) -> Sequence[Tensor]:
        trace.values[index.node] = np.array(symbol(index.node, 0, max(bound(count) - 1, 0), "i"))
        return step(index, *state)

    def placeholder(x: Tensor) -> Tensor:
        return Tensor(ops.parameter(number=0, shape=x.node.shape), x.shape)

    first = constant(0, S64)
    with trace.nested():
        slices = stepped(*map(placeholder, (first, *carries)))[own:]
    if slices:
        count = as_axis(count)
    inner = (x.node for y in slices for size in y.shape for x in symbols_in(size))
    if any(x.op == "parameter" and x.serial > first.node.serial for x in post_order([*inner])):
        raise Unimplemented("cannot stack arrays whose sizes change from trip to trip")

    def test(index: Tensor, *state: Tensor) -> Tensor:
        return (index < count) & goes_on(*state[:own]) if goes_on else index < count

    def body(index: Tensor, *state: Tensor) -> list[Tensor]:
        made = stepped(index, *state[:own])
        pairs = zip(state[own:], made[own:], strict=True)
        return [index + 1, *made[:own], *(x.updated(0, index, y[None]) for x, y in pairs)]

    init = [first, *carries, *(zeros((count, *x.shape), x.type) for x in slices)]
    trips, *made = while_loop(test, body, init) if bound(count) > 0 else init
    if goes_on and slices:
        done = measured(trips.node, bound(count), "trips")
        made[own:] = [
            Tensor(fitted(x.node, (done, *x.shape[1:]), [0]), (done, *x.shape[1:]))
            for x in made[own:]
        ]
    return made


def _resized(x: Tensor, shape: Sequence[Size]) -> Node:
    for size, wanted in zip(x.shape, shape, strict=True):
        agreed(size, wanted, "an array that a loop carries and its next value")
    return Tensor(x.node, shape).node


def _captured(roots: Sequence[Node], start: Node) -> list[Node]:
    """What the roots use that was made before `start`. Constants and sizes are made again."""
    seen, stack, found = set[Node](), list(roots), []
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            if node.serial < start.serial and not _is_made_again(node):
                found.append(node)
            else:
                stack += node.operands
    return found


def _is_made_again(root: Node) -> bool:
    stack, seen = [root], set()
    while stack:
        if (node := stack.pop()) in seen or node.op == "get_dimension_size":
            continue
        is_scalar_code = node.has(traits.ELEMENTWISE) and not node.shape.dims
        if not (is_scalar_code or node.has(traits.VIEW) or node.has(traits.GENERATES)):
            return False
        seen.add(node)
        stack += node.operands
    return True


def _closed(name: str, inputs: Sequence[Node], root: Node) -> Function:
    """The function of a tuple of the inputs."""
    state = ops.parameter(number=0, shape=Shape.tuple_of(x.shape for x in inputs))
    new = dict(zip(inputs, results(state), strict=True))
    for node in post_order([root], stop=new.__contains__):
        new[node] = node.with_operands([new[x] for x in node.operands])
    return Function(name, (state,), new[root])
