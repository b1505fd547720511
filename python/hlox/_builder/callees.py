"""The computations that ops call: built beforehand, or traced from Python functions."""

from collections.abc import Callable, Iterable
from typing import Any

from hlox._builder.builder import Builder, Op, as_op, emit
from hlox._computation import Computation
from hlox_dialect import ops as hlo
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.shape import Shape

Callee = Computation | Callable[..., Any]


def packed(builder: Builder, value: Any, like: Shape | None = None) -> Op:
    """An op for nested tuples and lists of operands. Scalars take their types from `like`."""
    if not isinstance(value, list | tuple):
        return as_op(builder, value, like.element_type if like and like.is_array else None)
    hints = iter(like.elements if like and like.is_tuple else ())
    return emit(
        hlo.tuple_, *[packed(builder, x, next(hints, None)) for x in value], builder=builder
    )


def traced(
    name: str,
    function: Callable[..., Any],
    shapes: Iterable[Shape | str],
    like: Shape | None = None,
) -> Computation:
    builder = Builder(name)
    result = function(*[builder.parameter(number, shape) for number, shape in enumerate(shapes)])
    if result is None:
        raise InvalidArgument(f"the function given as {name} must return its result, got None")
    root = packed(builder, result, like)
    builder._node_of(root)
    return builder.build(root)


def callee(
    name: str, given: Callee, shapes: Iterable[Shape], like: Shape | None = None
) -> Function:
    if isinstance(given, Computation):
        return given._current()._function
    if not callable(given):
        raise InvalidArgument(f"{name} must be a Computation or a function, got {given!r:.80}")
    return traced(name, given, shapes, like)._function


def scalar_callee(name: str, given: Callee, operands: Iterable[Op]) -> Function:
    """A callee that takes one element of each operand."""
    return callee(name, given, [Shape.array(x.shape.element_type) for x in operands])
