"""Run-time checks. One that fails ends the run with an error, or in an export with a status.

A check is a "fail" call that has a pred for an operand. `hlo-lower-calls` gives neighbouring checks
one branch between them, so each costs a comparison. No op traps, so the ops after a check may run
before it, but no effect and no loop does.
"""

import numpy as np

from hlox_dialect import ops, traits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import PRED
from hlox_dialect.graph import Function, Node, current_location
from hlox_dialect.shape import Shape

UNLIKE_STEPS = "'hlo.scan' op needs outputs of the same run-time sizes from every step"

_PRED = Shape.array(PRED)


def require(holds: Node, message: str) -> Node:
    """A check that every element of `holds` is true. Its message starts with the current location.

    It is an effect, which `keep_effects` must tie to the function's root.
    """
    if holds.shape.rank:
        pair = tuple(ops.parameter(number=number, shape=_PRED) for number in range(2))
        both, true = Function("both", pair, ops.and_(*pair)), frozen_copy(np.array(True))
        axes = range(holds.shape.rank)
        holds = ops.reduce(holds, ops.constant(value=true), dimensions=axes, to_apply=both)
    place = current_location.get()
    return ops.custom_call(
        holds,
        target="check",
        shape=Shape.tuple_of(()),
        kind="fail",
        config=f"{place}: {message}" if place else message,
        has_side_effect=True,
    )


def checked(value: Node, holds: Node, message: str) -> Node:
    """`value`, with a check that comes along to any function that uses it."""
    return ops.get_tuple_element(ops.tuple_(require(holds, message), value), index=1)


def is_failure(node: Node) -> bool:
    """Whether it is a check, or a call that always fails."""
    return node.has(traits.CALLS_OUT) and node.attrs["kind"] == "fail"


def disagreement(node: Node, *places: tuple[int, int]) -> str:
    """The message for two axes of an op, each given by its operand's number and its own."""
    one, other = (f"axis {axis} of operand {n} ({node.operands[n].shape})" for n, axis in places)
    return f"'hlo.{node.op}' op has run-time sizes that do not agree: {one} and {other}"
