"""Ops that combine or order the elements along an axis."""

from hlox_dialect.declaration import op
from hlox_dialect.element_types import PRED, S32
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.ops.checks import (
    array_of,
    check_axes,
    check_axis,
    check_callee,
    check_kind,
    check_reducer,
    check_scalar_of,
    common_dims,
    extents,
    fits,
    listed,
    one_or_tuple,
    other_axes,
    scalars,
)
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import COMBINES, CORE, EXACT, LOOP, TAKES_TUPLES


def reduced_inputs(operands: tuple[Shape, ...], to_apply: Function) -> tuple[Shape, ...]:
    """Checks a reduction's inputs, initial values and reducer, and returns the inputs."""
    count = len(operands) // 2
    if len(operands) % 2:
        raise InvalidArgument(f"takes inputs and as many initial values, got {listed(operands)}")
    for x, init in zip(operands[:count], operands[count:], strict=True):
        check_scalar_of("an initial value", init, x)
    check_reducer("to_apply", to_apply, operands[:count])
    return operands[:count]


@op(CORE, COMBINES)
def reduce(first: Shape, *others: Shape, dimensions: Dims, to_apply: Function) -> Shape:
    """Reduces axes away, in any order. Operands: the inputs, then an initial value for each."""
    inputs = reduced_inputs((first, *others), to_apply)
    common = common_dims(*inputs)
    check_axes("dimensions", dimensions, common.rank, common)
    kept = extents(common, other_axes(common, dimensions))
    return one_or_tuple([array_of(x.element_type, kept) for x in inputs])


@op(CORE, COMBINES)
def sort(
    first: Shape, *others: Shape, dimension: int, is_stable: bool = False, to_apply: Function
) -> Shape:
    """Sorts arrays together. to_apply takes two elements of each, and says if the first is less."""
    xs = (first, *others)
    common = common_dims(*xs)
    check_axis("dimension", dimension, common)
    pairs = scalars(x for x in xs for _ in range(2))
    check_callee("to_apply", to_apply, pairs, Shape.array(PRED))
    return one_or_tuple([common.with_type(x.element_type) for x in xs])


@op(CORE, EXACT)
def topk(x: Shape, *, k: int, largest: bool = True) -> Shape:
    """The k extreme elements along the last axis, in order, and their s32 indices."""
    check_kind(x, ("pred", "signed", "unsigned", "float"))
    if not x.rank or not 0 <= k <= x.dims[-1] < 1 << 31:
        raise InvalidArgument(f"needs 0 <= k <= the last axis's size < 2^31, got k = {k} for {x}")
    values = x.with_dims((*x.dims[:-1], k), x.dynamic_axes)
    return Shape.tuple_of([values, values.with_type(S32)])


@op()
def map_(first: Shape, *others: Shape, to_apply: Function) -> Shape:
    """Applies a scalar computation at each index."""
    xs = (first, *others)
    common = common_dims(*xs)
    result = check_callee("to_apply", to_apply, scalars(xs))
    if not result.is_array or result.rank:
        raise InvalidArgument(f"to_apply {to_apply} must return a scalar, but returns {result}")
    return common.with_type(result.element_type)


@op(TAKES_TUPLES, LOOP)
def scan(
    *operands: Shape, dimension: int, num_carries: int, is_reverse: bool = False, to_apply: Function
) -> Shape:
    """Steps along an axis. to_apply maps (slices, carries) to (outputs, carries); outputs stack."""
    count = len(operands) - num_carries
    if num_carries < 0 or count < 1:
        raise InvalidArgument(
            f"takes at least 1 input and num_carries = {num_carries} initial values, "
            f"got {listed(operands)}"
        )
    inputs, carries = operands[:count], operands[count:]
    for x in inputs:
        check_axis("dimension", dimension, x)
        if x.dims[dimension] != inputs[0].dims[dimension]:
            raise InvalidArgument(f"inputs must agree on axis {dimension}, got {listed(inputs)}")
    slices = [array_of(x.element_type, extents(x, other_axes(x, (dimension,)))) for x in inputs]
    step = check_callee("to_apply", to_apply, [*slices, *carries])
    results = step.elements if step.is_tuple else (step,)
    outputs = results[: max(len(results) - num_carries, 0)]
    if not fits(Shape.tuple_of(results[len(outputs) :]), Shape.tuple_of(carries)):
        raise InvalidArgument(
            f"to_apply {to_apply} must return the carries {listed(carries)} last, got {step}"
        )
    steps = inputs[0].dims[dimension], any(dimension in x.dynamic_axes for x in inputs)
    stacked = []
    for output in outputs:
        if not output.is_array or output.rank < dimension:
            raise InvalidArgument(f"cannot stack the output {output} along axis {dimension}")
        axes = extents(output)
        axes.insert(dimension, steps)
        stacked.append(array_of(output.element_type, axes))
    return one_or_tuple([*stacked, *carries])
