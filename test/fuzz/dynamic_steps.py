"""A step through arrays of run-time size. Whatever lies past that size must not reach a result."""

import numpy as np

from fuzz.reduction_steps import window_over
from fuzz.scope import cast, require, spread, unpack
from fuzz.steps import step
from hlox_dialect import ops
from hlox_dialect.element_types import S32
from hlox_dialect.ops.attributes import ConvDims, Window
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Shape
from support import constant, function_of, reducer


def _resize(scope, x, axis):
    size = scope.given(np.array(scope.random.randint(0, x.shape.dims[axis]), np.int32))
    return ops.set_dimension_size(x, size, dimension=axis)


def _mix(scope, x, axis):
    return ops.add(ops.multiply(x, x), scope.one_of(ops.not_(x), scope.like(S32, x.shape.dims)))


def _transpose(scope, x, axis):
    return ops.transpose(x, dimensions=scope.shuffled(range(x.shape.rank)))


def _reverse(scope, x, axis):
    return ops.subtract(x, ops.reverse(x, dimensions=[axis]))


def _concatenate(scope, x, axis):
    parts = scope.shuffled([x, scope.one_of(ops.not_(x), scope.like(S32, x.shape.dims))])
    return ops.concatenate(*parts, dimension=axis)


def _broadcast(scope, x, axis):
    sizes = [*x.shape.dims[:axis], 3, *x.shape.dims[axis:]]
    return ops.broadcast(x, sizes=sizes, dimensions=[a for a in range(len(sizes)) if a != axis])


def _flatten(scope, x, axis):
    return ops.reshape(x, sizes=[x.shape.size], dynamic_axes=[0] if x.shape.dynamic_axes else [])


def _slice(scope, x, axis):
    starts = [scope.random.randint(0, n // 2) for n in x.shape.dims]
    strides = [scope.one_of(1, 1, 2) for _ in starts]
    return ops.slice_(x, starts=starts, limits=x.shape.dims, strides=strides)


def _pad(scope, x, axis):
    low, high, gaps = ([scope.one_of(0, 0, 1, 2) for _ in x.shape.dims] for _ in range(3))
    return ops.pad(x, scope.like(S32, ()), low=low, high=high, interior=gaps)


def _sort(scope, x, axis):
    less = reducer(lambda a, b: ops.compare(a, b, direction="LT"), S32)
    return ops.sort(x, dimension=axis, to_apply=less)


def _pool(scope, x, axis):
    require(x.shape.rank <= 3)
    window = window_over(scope, x.shape.dims, dilate=False)
    return ops.reduce_window(x, constant(0, S32), window=window, to_apply=reducer(ops.add, S32))


def _gather(scope, x, axis):
    dims = x.shape.dims
    require(dims[axis])
    indices = scope.indices([scope.size(9)], dims[axis])
    return ops.gather(
        x,
        _resize(scope, indices, 0) if scope.chance(0.5) else indices,
        offset_dims=range(1, len(dims)),
        collapsed_slice_dims=[axis],
        start_index_map=[axis],
        index_vector_dim=1,
        slice_sizes=[*dims[:axis], 1, *dims[axis + 1 :]],
    )


def _loop(scope, x, axis):
    init = ops.tuple_(constant(0, S32), x)

    def condition(state):
        return ops.compare(unpack(state)[0], constant(3, S32), direction="LT")

    def body(state):
        counter, x = unpack(state)
        return ops.add(counter, constant(1, S32)), _reverse(scope, ops.multiply(x, x), axis)

    functions = {f.__name__: function_of(f, init.shape, name=f.__name__) for f in (condition, body)}
    return unpack(ops.while_(init, **functions))[1]


def dense(scope, x, axis):
    """A product with a constant matrix, along an axis that is static if there is one."""
    axis = max(range(x.shape.rank), key=lambda a: (a not in x.shape.dynamic_axes, a == axis))
    weights = scope.fresh(S32, [x.shape.dims[axis], scope.one_of(x.shape.dims[axis], 3)])
    return ops.dot(x, weights, lhs_contracting_dims=[axis], rhs_contracting_dims=[0], to=S32)


def _attend(scope, x, axis):
    """Each slice along the axis meets every other."""
    *batch, summed = other_axes(x.shape, (axis,)) or [None]
    require(summed is not None and x.shape.size * x.shape.dims[axis] <= scope.most_elements)
    scores = ops.dot(
        x, x, lhs_batch_dims=batch, rhs_batch_dims=batch, lhs_contracting_dims=[summed],
        rhs_contracting_dims=[summed], to=S32,
    )  # fmt: skip
    return ops.dot(
        scores, x, lhs_batch_dims=range(len(batch)), rhs_batch_dims=batch,
        lhs_contracting_dims=[len(batch) + 1], rhs_contracting_dims=[axis], to=S32,
    )  # fmt: skip


def _center(scope, x, axis):
    total = ops.reduce(x, constant(1, S32), dimensions=[axis], to_apply=reducer(ops.add, S32))
    kept = other_axes(x.shape, (axis,))
    return ops.subtract(x, ops.broadcast(total, sizes=x.shape.dims, dimensions=kept))


def _count(scope, x, axis):
    """The values depend on positions and sizes, and the result takes its size from `x`."""
    size = ops.get_dimension_size(x, dimension=axis)
    places = ops.iota(shape=Shape.array(S32, x.shape.dims), iota_dimension=axis)
    if scope.chance(0.5):
        places = ops.set_dimension_size(places, size, dimension=axis)
    return ops.add(ops.multiply(x, spread(size, x.shape.dims)), places)


def _cumulate(scope, x, axis):
    require(0 < x.shape.dims[axis] * x.shape.size <= 50 * scope.most_elements)
    size = tuple(n if a == axis else 1 for a, n in enumerate(x.shape.dims))
    window = Window.of(size, **{scope.one_of("pad_low", "pad_high"): tuple(n - 1 for n in size)})
    return ops.reduce_window(x, constant(0, S32), window=window, to_apply=reducer(ops.add, S32))


def _starts(scope, x):
    return [scope.given(np.array(scope.random.randint(-1, n), np.int32)) for n in x.shape.dims]


def _window(scope, x, axis):
    sizes = [scope.one_of(n, n, n // 2) for n in x.shape.dims]
    return ops.dynamic_slice(x, *_starts(scope, x), dynamic_slice_sizes=sizes)


def _update(scope, x, axis):
    return ops.dynamic_update_slice(x, ops.not_(_slice(scope, x, axis)), *_starts(scope, x))


def _trim(scope, x, axis):
    low, high = ([-scope.random.randint(0, n // 2) for n in x.shape.dims] for _ in range(2))
    return ops.pad(x, constant(0, S32), low=low, high=high, interior=[0] * x.shape.rank)


def _rescale(scope, x, axis):
    """Arithmetic on a size, whose range a version may reason about."""
    size = scope.index_from(ops.get_dimension_size(x, dimension=axis), x.shape.dims[axis])
    return ops.set_dimension_size(x, size, dimension=axis)


def _scatter(scope, x, axis):
    """Adds each slice along the axis to the one that its greatest element names."""
    require(x.shape.rank == 1 or x.shape.dynamic_axes in ((), (axis,)))
    others = other_axes(x.shape, (axis,))
    indices = ops.reduce(x, constant(0, S32), dimensions=others, to_apply=reducer(ops.maximum, S32))
    return ops.scatter(
        x, indices, x, update_window_dims=others, inserted_window_dims=[axis],
        scatter_dims_to_operand_dims=[axis], index_vector_dim=1, to_apply=reducer(ops.add, S32),
    )  # fmt: skip


def _convolve(scope, x, axis):
    require(x.shape.rank == 3 and 2 not in x.shape.dynamic_axes)
    window = window_over(scope, x.shape.dims[1:2])
    kernel = scope.fresh(S32, [3, x.shape.dims[2], *window.size])
    labels = ConvDims((0, 2, 1), (0, 1, 2), (0, 2, 1))
    return ops.convolution(x, kernel, window=window, dim_labels=labels, to=S32)


def _top(scope, x, axis):
    return unpack(ops.topk(x, k=scope.random.randint(0, x.shape.dims[-1])))[scope.one_of(0, 1)]


def _scan(scope, x, axis):
    require(x.shape.dims[axis] <= 300)
    carry = ops.reduce(x, constant(0, S32), dimensions=[axis], to_apply=reducer(ops.xor, S32))
    body = scope.one_of(lambda a, c: (c, ops.subtract(a, c)), lambda a, c: [ops.add(a, c)] * 2)
    step = function_of(body, carry.shape, carry.shape, name="step")
    reverse = scope.chance(0.5)
    made = ops.scan(x, carry, dimension=axis, num_carries=1, is_reverse=reverse, to_apply=step)
    return unpack(made)[x.shape.rank > 1 and scope.chance(0.3)]


def _unpool(scope, x, axis):
    require(x.shape.rank <= 2)
    window, add = window_over(scope, x.shape.dims, dilate=False), reducer(ops.add, S32)
    source = ops.reduce_window(x, constant(0, S32), window=window, to_apply=add)
    select = reducer(lambda a, b: ops.compare(a, b, direction="GE"), S32)
    init = constant(1, S32)
    return ops.select_and_scatter(x, source, init, window=window, select=select, scatter=add)


def _ragged(scope, x, axis):
    require(x.shape.rank == 2)
    sizes = np.array([scope.random.randint(0, x.shape.dims[axis] // 2) for _ in "ab"], np.int32)
    return ops.ragged_dot(
        x,
        scope.fresh(S32, [x.shape.dims[1], 3, *([] if axis else [2])]),
        _resize(scope, scope.given(sizes), 0) if scope.chance(0.3) else scope.given(sizes),
        lhs_contracting_dims=[1],
        rhs_contracting_dims=[0],
        lhs_ragged_dims=[axis],
        rhs_group_dims=[] if axis else [2],
        to=S32,
    )


def _branch(scope, x, axis):
    bodies = ops.not_, lambda x: _reverse(scope, x, axis)
    branches = [function_of(body, x.shape, name="branch") for body in bodies]
    parity = ops.and_(ops.get_dimension_size(x, dimension=axis), constant(1, S32))
    return ops.conditional(parity, x, x, branch_computations=branches)


CHANGES = [
    _resize, _mix, _transpose, _reverse, _concatenate, _broadcast, _flatten, _slice, _pad, _sort,
    _pool, _gather, _loop, dense, _attend, _center, _count, _cumulate, _window, _update, _top,
    _scan, _unpool, _ragged, _branch, _trim, _rescale, _scatter, _convolve,
]  # fmt: skip


def total_of(scope, x):
    """A static array that depends on every live element."""
    axes = x.shape.dynamic_axes
    if scope.chance(0.3):
        batch = [axis for axis in range(x.shape.rank) if axis not in axes]
        paired = {f"{side}_batch_dims": batch for side in ("lhs", "rhs")}
        paired |= {f"{side}_contracting_dims": axes for side in ("lhs", "rhs")}
        return ops.dot(x, ops.not_(x), to=S32, **paired)
    to_apply = reducer(scope.one_of(ops.add, ops.minimum, ops.xor), S32)
    return ops.reduce(x, scope.like(S32, ()), dimensions=axes, to_apply=to_apply)


@step("dynamic", 1.5)
def dynamic_sizes(scope):
    x = cast(scope.pick(rank=1), S32)
    for change in [_resize, *scope.random.choices(CHANGES, k=scope.one_of(0, 1, 2, 3))]:
        x = change(scope, x, scope.random.randrange(x.shape.rank))
        require(x.shape.size <= scope.most_elements)
    if not scope.depth and scope.chance(0.5):
        scope.final_values.append(x)
    sizes = [ops.get_dimension_size(x, dimension=axis) for axis in x.shape.dynamic_axes]
    return [*sizes, total_of(scope, x)]
