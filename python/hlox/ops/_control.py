"""Tuples, tokens, calls, loops and branches."""

from collections.abc import Sequence
from typing import Any

from hlox._builder.builder import Builder, Op, builder_of, emit, operation, several
from hlox._builder.callees import Callee, callee, packed
from hlox_dialect import ops as hlo
from hlox_dialect.errors import InvalidArgument


@operation
def tuple(elements: Sequence[Any], builder: Builder | None = None) -> Op:
    """Groups values; nested lists become nested tuples. Name the builder if none is an op."""
    return packed(builder_of(builder, elements), several(elements))


@operation
def get_tuple_element(x: Op, index: int) -> Op:
    return emit(hlo.get_tuple_element, x, index=index)


@operation
def call(computation: Callee, operands: Sequence[Any], builder: Builder | None = None) -> Op:
    builder = builder_of(builder, operands)
    xs = [packed(builder, x) for x in several(operands)]
    to_apply = callee("computation", computation, [x.shape for x in xs])
    return emit(hlo.call, *xs, builder=builder, to_apply=to_apply)


@operation
def while_(condition: Callee, body: Callee, init: Any) -> Op:
    state = packed(builder_of(init), init)
    return emit(
        hlo.while_,
        state,
        condition=callee("condition", condition, [state.shape]),
        body=callee("body", body, [state.shape], like=state.shape),
    )


@operation
def conditional(selector: Op, *branches: Any) -> Op:
    """Runs one branch on its operand, in either of XlaBuilder's forms:

    conditional(predicate, true_operand, true_computation, false_operand, false_computation)
    conditional(index, computations, operands), where an index out of range picks the last.
    """
    if len(branches) == 4:
        operands, computations = list(branches[::2]), list(branches[1::2])
    elif len(branches) == 2 and len(several(branches[0])) == len(several(branches[1])):
        computations, operands = several(branches[0]), several(branches[1])
    else:
        raise InvalidArgument("conditional needs an operand for each computation")
    xs = [packed(selector.builder, x) for x in operands]
    callees = [callee("branch", f, [x.shape]) for f, x in zip(computations, xs, strict=True)]
    return emit(hlo.conditional, selector, *xs, branch_computations=callees)


@operation
def optimization_barrier(x: Op) -> Op:
    """x itself."""
    return emit(hlo.opt_barrier, x)


@operation
def create_token(builder: Builder) -> Op:
    """A new token."""
    return emit(hlo.after_all, builder=builder)


@operation
def after_all(tokens: Sequence[Op]) -> Op:
    return emit(hlo.after_all, *several(tokens))
