"""Tuples, tokens, calls, loops and branches."""

from hlox_dialect.declaration import Functions, op
from hlox_dialect.element_types import PRED, S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.ops.checks import check_callee, common_dims, listed
from hlox_dialect.shape import Shape
from hlox_dialect.traits import CONTROL_FLOW, CORE, LOOP, PLUMBING, STRUCTURAL


@op(CORE, PLUMBING)
def tuple_(*xs: Shape) -> Shape:
    """Groups values."""
    return Shape.tuple_of(xs)


@op(CORE, PLUMBING)
def get_tuple_element(x: Shape, *, index: int) -> Shape:
    """One element of a tuple."""
    if not 0 <= index < len(x.elements):
        raise InvalidArgument(f"index {index} must name an element of {x}")
    return x.elements[index]


@op(STRUCTURAL)
def call(*xs: Shape, to_apply: Function) -> Shape:
    """Runs a computation on the operands."""
    return check_callee("to_apply", to_apply, xs)


@op(CORE, CONTROL_FLOW, LOOP)
def while_(init: Shape, *, condition: Function, body: Function) -> Shape:
    """Replaces the state, at first init, with body(state) as long as condition(state) holds."""
    check_callee("body", body, [init])
    state = body.parameters[0].shape
    check_callee("body", body, [state], state)
    check_callee("condition", condition, [state], Shape.array(PRED))
    return state


def _either(a: Shape, b: Shape) -> Shape:
    """The shape that holds a value of either shape."""
    if a == b:
        return a
    if a.is_tuple and b.is_tuple and len(a.elements) == len(b.elements):
        return Shape.tuple_of(map(_either, a.elements, b.elements))
    if a.is_array and b.is_array and (a.element_type, a.dims) == (b.element_type, b.dims):
        return common_dims(a, b)
    raise InvalidArgument(f"branches must return the same shape, got {a} and {b}")


@op(CORE, CONTROL_FLOW)
def conditional(selector: Shape, *operands: Shape, branch_computations: Functions) -> Shape:
    """Runs one branch on its operand. True picks branch 0; an s32 out of range picks the last."""
    count = len(branch_computations)
    if selector != Shape.array(S32) and (selector != Shape.array(PRED) or count != 2):
        raise InvalidArgument(
            f"selector must be s32[], or pred[] with 2 branches, got {selector} with {count}"
        )
    if not count or len(operands) != count:
        raise InvalidArgument(
            f"needs at least 1 branch and an operand for each, got {count} and {listed(operands)}"
        )
    result = branch_computations[0].root.shape
    for branch, operand in zip(branch_computations, operands, strict=True):
        result = _either(result, check_callee("branch", branch, [operand]))
    return result


@op(CORE, PLUMBING)
def opt_barrier(x: Shape) -> Shape:
    """x itself. No work is merged across it, and all of x is made before any part is used."""
    return x


@op(PLUMBING)
def after_all(*tokens: Shape) -> Shape:
    """A token that follows the given ones."""
    if not all(token.is_token for token in tokens):
        raise InvalidArgument(f"operands must be tokens, got {listed(tokens)}")
    return Shape.token()
