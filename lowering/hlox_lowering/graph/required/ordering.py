"""Turns the order of effects into dependencies.

Each call with an effect takes a value, the *world*, and gives the next. Loops and branches pass it
along, and the entry's result depends on the last. So no later pass needs to know of effects to
keep them: it cannot drop, merge or reorder them without changing what a value depends on.
"""

from collections.abc import Callable, Container, Sequence
from functools import cache

from hlox_dialect import ops, traits
from hlox_dialect.assertions import is_failure
from hlox_dialect.call_sites import print_signature
from hlox_dialect.effects import keep_effects
from hlox_dialect.element_types import S32, U8
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Function, Node, all_nodes, located
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import constant
from hlox_lowering.graph.functions import (
    define,
    interpret,
    one_or_tuple,
    remake,
    results,
    with_callees,
)


def with_calls_for(
    entry: Function, names: Container[str], rule: Callable[[Node], tuple[Node, Node]]
) -> Function:
    """For each op of these names, `rule` gives a call and a value. Effects keep their order."""

    @cache
    def replaced(function: Function) -> Function:
        made: list[Node] = []

        def step(node: Node, operands: list[Node]) -> Node:
            node = with_callees(node.with_operands(operands), replaced)
            call, value = rule(node) if node.op in names else (node, node)
            made.append(call)
            return value

        root = interpret(function, function.parameters, step)
        return Function(function.name, function.parameters, keep_effects(root, made))

    return replaced(entry)


def with_effects_ordered(entry: Function) -> Function:
    with located(entry.root.location):
        root, world = _Ordering().run(entry, entry.parameters, constant(0, U8))
        return Function(entry.name, entry.parameters, ops.tuple_(root, ops.end_effects(world)))


class _Ordering:
    def __init__(self) -> None:
        self.with_world = cache(self._with_world)
        self.loops = cache(_loops)

    def run(self, function: Function, arguments: Sequence[Node], world: Node) -> tuple[Node, Node]:
        """A copy of the function's body: its result, and the world after it."""
        checks: list[Node] = []

        def step(node: Node, operands: list[Node]) -> Node:
            nonlocal world
            if is_failure(node) and operands:
                checks.append(node.with_operands(operands))
                return ops.tuple_()
            # A check may be all that ensures that a loop ends.
            if node.has_effects or node.op == "while" or any(map(self.loops, node.callees())):
                world = _after_checks(checks, world)
                checks.clear()
            if not node.has_effects:
                return node.with_operands(operands)
            value, world = self.ordered(node, operands, world)
            return value

        root = interpret(function, arguments, step)
        return root, _after_checks(checks, world)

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
                *values, world = results(_ordered_call(node, operands, world))
                return ops.tuple_(*values), world
            case "call":
                return self.call(attrs["to_apply"], operands, world)
            case "conditional":
                branches = tuple(map(self.with_world, attrs["branch_computations"]))
                inputs = [operands[0], *(ops.tuple_(x, world) for x in operands[1:])]
                return results(remake(node, inputs, branch_computations=branches))
            case "while":
                return self.loop(node, operands[0], world)
            case "scan":
                return self.scan(node, operands, world)
            case "map":
                return self.run(_as_scans(node), operands, world)
        raise Unimplemented(
            f"'hlo.{node.op}' op calls a computation with side effects or an rng, which only call, "
            "while, conditional, scan and map can order",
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

    def scan(self, node: Node, operands: list[Node], world: Node) -> Sequence[Node]:
        """The world is one more carry."""
        step = node.attrs["to_apply"]

        def build(*parameters: Node) -> Node:
            value, world = self.run(step, parameters[:-1], parameters[-1])
            return ops.tuple_(*results(value), world)

        new = define(step.name, [*(x.shape for x in step.parameters), ops.WORLD], build)
        carries = node.attrs["num_carries"] + 1
        *values, world = results(
            remake(node, [*operands, world], num_carries=carries, to_apply=new)
        )
        return one_or_tuple(values), world


def _loops(function: Function) -> bool:
    return any(node.has(traits.LOOP) for node in all_nodes(function))


def _ordered_call(call: Node, operands: Sequence[Node], world: Node, **changed: object) -> Node:
    shapes = Shape.tuple_of([*call.shape.elements, ops.WORLD])
    changed |= {"shapes": shapes, "has_side_effect": False, "is_ordered": True}
    return remake(call, [*operands, world], **changed)


def _after_checks(checks: Sequence[Node], world: Node) -> Node:
    """One branch for them all, by the number of the first that fails."""
    if not checks:
        return world

    def failing(check: Node) -> Function:
        bare = print_signature((), check.shape)
        return define(
            "fail", [ops.WORLD], lambda x: results(_ordered_call(check, (), x, signature=bare))[0]
        )

    with located(checks[0].location):
        failed = constant(0, S32)
        for number, check in reversed(list(enumerate(checks, 1))):
            failed = ops.select(check.operands[0], failed, constant(number, S32))
        branches = [define("go_on", [ops.WORLD], lambda x: x), *map(failing, checks)]
        return ops.conditional(failed, *[world] * len(branches), branch_computations=branches)


def _as_scans(node: Node) -> Function:
    """A map as a function of its operands, with a scan along each axis."""

    def on_slices(*xs: Node) -> Node:
        if not xs[0].shape.rank:
            return ops.call(*xs, to_apply=node.attrs["to_apply"])
        slices = [
            x.shape.with_dims(x.shape.dims[1:], [a - 1 for a in x.shape.dynamic_axes if a])
            for x in xs
        ]
        step = define("each_slice", slices, on_slices)
        return ops.scan(*xs, dimension=0, num_carries=0, to_apply=step)

    return define("map", [x.shape for x in node.operands], on_slices)
