"""Steps that call other functions."""

import numpy as np

import hlox
from fuzz import movement_steps
from fuzz.scope import cast, require, unpack
from fuzz.steps import grow, step
from hlox_dialect import ops
from hlox_dialect.call_sites import print_signature
from hlox_dialect.element_types import PRED, S32
from hlox_dialect.shape import Shape
from support import constant, function_of, reducer


def _operands(scope):
    """A few values, often two of one shape, so that they can trade places."""
    require(scope.depth < 2)
    values = [scope.pick() for _ in range(scope.one_of(1, 2, 3))]
    if scope.chance(0.6):
        values.append(scope.like(values[0].shape.element_type, values[0].shape.dims))
    return values


def _successor(scope, x, siblings):
    """A value to take the place of `x`: itself, a sibling, an update of it, or something new."""
    type, dims = x.shape.element_type, x.shape.dims
    style = scope.one_of("same", "swap", "update", "update", "add", "add", "turn", "new")
    if style == "swap":
        return scope.one_of(*(other for other in siblings if other.shape == x.shape))
    if style == "update" and dims:
        if scope.chance(0.3):
            return movement_steps.scatter(scope, x)[0]
        return movement_steps.dynamic_update_slice(scope, x)
    if style == "turn":
        turned = ops.transpose(x, dimensions=scope.shuffled(range(len(dims))))
        return ops.reshape(ops.reverse(turned, dimensions=scope.some(range(len(dims)))), sizes=dims)
    if style == "same":
        return x
    recent = cast(scope.fit(scope.values[-1], dims), type)
    return recent if style == "new" else ops.add(x, recent)


def _body(scope, carried, counter=None):
    inner = scope.inner([counter, *carried] if counter else carried, counter)
    grow(inner, scope.one_of(0, 1, 2, 4, 7), scope.one_of(None, "indexing"))
    return [_successor(inner, x, carried) for x in carried]


@step("control", 3)
def while_(scope):
    first, stride = scope.one_of(0, 0, 0, 1, -2, 7), scope.one_of(1, 1, 1, 2, -1, -3)
    trips = scope.one_of(0, 1, 2, 3, 5, 18 if scope.scale == "tiny" else 4)
    direction = scope.one_of("NE", *(["LT", "LT", "LT", "LE"] if stride > 0 else ["GT", "GE"]))
    limit = np.array(first + trips * stride, np.int32)
    init = ops.tuple_(constant(first, S32), scope.given(limit), *_operands(scope))

    def condition(state):
        counter, end, x, *_ = unpack(state)
        more = ops.compare(counter, scope.one_of(constant(limit), end), direction=direction)
        if scope.chance(0.75):
            return more
        axes, either = range(x.shape.rank), reducer(ops.or_, PRED)
        return ops.and_(
            more, ops.reduce(cast(x, PRED), constant(0, PRED), dimensions=axes, to_apply=either)
        )

    def body(state):
        counter, end, *carried = unpack(state)
        return ops.add(counter, constant(stride, S32)), end, *_body(scope, carried, counter)

    functions = {f.__name__: function_of(f, init.shape, name=f.__name__) for f in (condition, body)}
    return unpack(ops.while_(init, **functions))[2:]


@step("control", 2)
def conditional(scope):
    operand = ops.tuple_(*_operands(scope))
    count = scope.one_of(1, 2, 2, 2, 3)

    def branch(state):
        values = unpack(state)
        return _body(scope, values)

    branches = [function_of(branch, operand.shape, name="branch") for _ in range(count)]
    by_pred = count == 2 and scope.chance(0.6)
    selector = scope.like(PRED, ()) if by_pred else cast(scope.indices((), count - 1), S32)
    return unpack(ops.conditional(selector, *[operand] * count, branch_computations=branches))


@step("control", 0.6)
def call(scope):
    values = _operands(scope)
    shapes = [x.shape for x in values]
    callee = function_of(lambda *xs: _body(scope, xs), *shapes, name="callee")
    nested = ops.tuple_(ops.after_all(), ops.call(*values, to_apply=callee))
    return unpack(ops.get_tuple_element(ops.opt_barrier(nested), index=1))


@step("control", 0.4)
def map_(scope):
    x = scope.pick("signed", "unsigned", "float")
    to_apply = reducer(lambda a, b: ops.maximum(ops.subtract(a, b), b), x.shape.element_type)
    return ops.map_(x, scope.like(x.shape.element_type, x.shape.dims), to_apply=to_apply)


@step("control", 0.5)
def scan(scope):
    x = scope.pick("signed", "unsigned", "float", rank=1)
    axis = scope.random.randrange(x.shape.rank)
    require(x.shape.dims[axis] <= 300 and not scope.depth)
    carry = scope.like(x.shape.element_type, x.shape.dims[:axis] + x.shape.dims[axis + 1 :])
    to_apply = function_of(
        lambda a, c: (c, ops.subtract(a, c)), carry.shape, carry.shape, name="step"
    )
    reverse = scope.chance(0.5)
    return unpack(
        ops.scan(x, carry, dimension=axis, num_carries=1, is_reverse=reverse, to_apply=to_apply)
    )


def _flipped(*xs):
    return tuple(np.flip(x) for x in xs)


hlox.register_custom_call("fuzz.flip", _flipped)


@step("control", 0.7)
def custom_call(scope):
    """Any layouts, and results in their operands' memory."""
    xs = [scope.pick() for _ in range(scope.one_of(1, 1, 2, 3))]
    seen = [x.shape.with_layout(scope.shuffled(range(x.shape.rank))) for x in xs]
    result = Shape.tuple_of(seen)
    call = ops.custom_call(
        *xs,
        target="fuzz.flip",
        shape=result.without_layout(),
        has_side_effect=scope.chance(0.5),
        aliases=[scope.one_of(-1, number) for number in range(len(xs))],
        signature=print_signature(seen, result),
    )
    return unpack(call)
