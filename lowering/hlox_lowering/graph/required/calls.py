"""The pass that puts calls out of compiled code on plain buffers, and their effects in order.

Each call with an effect takes a value, the *world*, and gives the next. Loops and branches pass it
along, and the entry's result depends on the last. So no later pass needs to know of effects to
keep them: it cannot drop, merge or reorder them without changing what a value depends on.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from hlox_dialect import ops
from hlox_dialect.call_sites import CallSite, site_of
from hlox_dialect.effects import calls_in, keep_effects
from hlox_dialect.element_types import U8
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Function, Node, located
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import (
    define,
    interpret,
    remake,
    results,
    with_callees,
)
from hlox_lowering.graph.tensor import Tensor, constant, elementwise, stack, zeros
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass


@graph_pass("hlo-lower-calls")
def lower_calls(entry: Function, options: Options) -> Function:
    """Puts custom calls on plain buffers, and makes the order of their effects a dependency."""
    if not calls_in(entry):
        return entry

    @cache
    def on_buffers(function: Function) -> Function:
        made: list[Node] = []

        def step(node: Node, operands: list[Node]) -> Node:
            node = with_callees(node.with_operands(operands), on_buffers)
            call, value = _call_on_buffers(node) if node.op == "custom_call" else (node, node)
            made.append(call)
            return value

        root = interpret(function, function.parameters, step)
        return Function(function.name, function.parameters, keep_effects(root, made))

    entry = on_buffers(entry)
    if not entry.has_effects:
        return entry
    with located(entry.root.location):
        root, world = _Ordering().run(entry, entry.parameters, constant(0, U8).node)
        return Function(entry.name, entry.parameters, ops.tuple_(root, ops.end_effects(world)))


def call_on_buffers(
    site: CallSite, operands: Sequence[Node], **attrs: object
) -> tuple[Node, list[Node]]:
    """The call and its result's leaves, which like the operands are as the signature has them."""
    buffers = [_as_stored(x, shape).node for x, shape in zip(operands, site.operands, strict=True)]
    shapes = Shape.tuple_of(map(_stored_shape, site.results))
    call = ops.call_out(*buffers, shapes=shapes, **site._asdict(), **attrs)
    return call, list(map(_as_value, map(Tensor, results(call)), site.results))


def _call_on_buffers(node: Node) -> tuple[Node, Node]:
    call, leaves = call_on_buffers(
        site_of(node),
        node.operands,
        has_side_effect=node.has_effects,
        aliases=node.attrs["aliases"],
    )
    call.name = node.name
    return call, _nested(node.shape, iter(leaves))


def _nested(shape: Shape, leaves: Iterator[Node]) -> Node:
    if shape.is_tuple:
        return ops.tuple_(*(_nested(element, leaves) for element in shape.elements))
    return next(leaves)


def _stored_shape(shape: Shape) -> Shape:
    """A row-major real array of the same bytes. A token has none."""
    if shape.is_token:
        return Shape.array(U8, [0])
    dims, type = [shape.dims[axis] for axis in reversed(shape.layout)], shape.element_type
    return Shape.array(type.real, [*dims, 2] if type.is_complex else dims)


def _as_stored(x: Node, shape: Shape) -> Tensor:
    if shape.is_token:
        return zeros([0], U8)
    array = Tensor(x).transpose(*reversed(shape.layout))
    return stack([array.real, array.imag], -1) if array.type.is_complex else array


def _as_value(stored: Tensor, shape: Shape) -> Node:
    if shape.is_token:
        return ops.after_all()
    if shape.element_type.is_complex:
        stored = elementwise(ops.complex_, stored[..., 0], stored[..., 1])
    return stored.transpose(*map(shape.layout[::-1].index, range(shape.rank))).node


class _Ordering:
    def __init__(self) -> None:
        self.with_world = cache(self._with_world)

    def run(self, function: Function, arguments: Sequence[Node], world: Node) -> tuple[Node, Node]:
        """A copy of the function's body: its result, and the world after it."""

        def step(node: Node, operands: list[Node]) -> Node:
            nonlocal world
            if not node.has_effects:
                return node.with_operands(operands)
            value, world = self.ordered(node, operands, world)
            return value

        root = interpret(function, arguments, step)
        return root, world

    def _with_world(self, function: Function) -> Function:
        """A function of a tuple of its arguments and the world, to its result and the world."""

        def build(parameter: Node) -> Node:
            *arguments, world = results(parameter)
            return ops.tuple_(*self.run(function, arguments, world))

        shapes = [*(parameter.shape for parameter in function.parameters), ops.WORLD]
        return define(function.name, [Shape.tuple_of(shapes)], build)

    def call(self, function: Function, arguments: Sequence[Node], world: Node) -> Sequence[Node]:
        return results(ops.call(ops.tuple_(*arguments, world), to_apply=self.with_world(function)))

    def ordered(self, node: Node, operands: list[Node], world: Node) -> Sequence[Node]:
        attrs = node.attrs
        match node.op:
            case "call_out":
                shapes = Shape.tuple_of([*node.shape.elements, ops.WORLD])
                changed = {"shapes": shapes, "has_side_effect": False, "is_ordered": True}
                *values, world = results(remake(node, [*operands, world], **changed))
                return ops.tuple_(*values), world
            case "call":
                return self.call(attrs["to_apply"], operands, world)
            case "conditional":
                branches = tuple(map(self.with_world, attrs["branch_computations"]))
                inputs = [operands[0], *(ops.tuple_(x, world) for x in operands[1:])]
                return results(remake(node, inputs, branch_computations=branches))
            case "while":
                return self.loop(node, operands[0], world)
        raise Unimplemented(
            f"'hlo.{node.op}' op calls a computation with side effects, which only call, while "
            "and conditional can order",
            node.location,
        )

    def loop(self, node: Node, init: Node, world: Node) -> Sequence[Node]:
        """A condition gives only a pred, so one with effects runs first, and then in the body."""
        condition, body = node.attrs["condition"], node.attrs["body"]

        def state(value: Node, world: Node) -> Node:
            if not condition.has_effects:
                return ops.tuple_(value, world)
            goes_on, world = self.call(condition, [value], world)
            return ops.tuple_(value, world, goes_on)

        def test(parameter: Node) -> Node:
            value, _, *goes_on = results(parameter)
            return goes_on[0] if goes_on else ops.call(value, to_apply=condition)

        def trip(parameter: Node) -> Node:
            value, world, *_ = results(parameter)
            return state(*self.run(body, [value], world))

        first = state(init, world)
        shapes = [Shape.tuple_of([node.shape, *first.shape.elements[1:]])]
        callees = {
            "condition": define(condition.name, shapes, test),
            "body": define(body.name, shapes, trip),
        }
        return results(remake(node, [first], **callees))[:2]
