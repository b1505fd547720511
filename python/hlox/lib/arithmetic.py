"""Scalar computations for reducers, and the everyday reductions."""

from collections.abc import Callable, Iterable

from hlox import ops
from hlox._builder.builder import Ints, Op, TypeLike, operation
from hlox._builder.callees import traced
from hlox._computation import Computation
from hlox.lib._axes import axis_of
from hlox.lib.constants import max_value, min_value
from hlox_dialect.element_types import element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape, integers

__all__ = [
    "all",
    "any",
    "argmax",
    "argmin",
    "reduce_max",
    "reduce_min",
    "reduce_sum",
    "scalar_computation",
]


@operation
def scalar_computation(function: Callable[[Op, Op], Op], type: TypeLike) -> Computation:
    """A computation of two scalars, such as `scalar_computation(ops.add, "f32")`."""
    return traced("scalar", function, [Shape.array(type)] * 2)


def _axes(x: Op, axes: int | Ints | None) -> Ints:
    if axes is None:
        return range(x.shape.rank)
    listed = axes if isinstance(axes, Iterable) else [axes]
    return [axis_of(x, axis) for axis in integers(listed, "axes")]


@operation
def reduce_sum(x: Op, axes: int | Ints | None = None) -> Op:
    """The sum over some axes, by default all."""
    return ops.reduce(x, 0, ops.add, _axes(x, axes))


@operation
def reduce_max(x: Op, axes: int | Ints | None = None) -> Op:
    """The greatest element over some axes, by default all."""
    return ops.reduce(x, min_value(x.builder, x.shape.element_type), ops.max, _axes(x, axes))


@operation
def reduce_min(x: Op, axes: int | Ints | None = None) -> Op:
    """The least element over some axes, by default all."""
    return ops.reduce(x, max_value(x.builder, x.shape.element_type), ops.min, _axes(x, axes))


@operation
def any(x: Op, axes: int | Ints | None = None) -> Op:
    """Whether any element is true or nonzero, over some axes, by default all."""
    return ops.reduce(ops.convert_element_type(x, "pred"), False, ops.or_, _axes(x, axes))


@operation
def all(x: Op, axes: int | Ints | None = None) -> Op:
    """Whether every element is true or nonzero, over some axes, by default all."""
    return ops.reduce(ops.convert_element_type(x, "pred"), True, ops.and_, _axes(x, axes))


def _index_of_best(
    x: Op, axis: int, index_type: TypeLike, beats: Callable[[Op, Op], Op], worst: Op
) -> Op:
    # The backend recognizes this form, which is also JAX's, and vectorizes it.
    def better(value: Op, index: Op, other: Op, other_index: Op) -> tuple[Op, Op]:
        keeps_value = beats(value, other) | (value != value)
        keeps_index = keeps_value | ((value == other) & (index < other_index))
        return ops.select(keeps_value, value, other), ops.select(keeps_index, index, other_index)

    axis, type = axis_of(x, axis), element_type(index_type)
    most = 2 ** (type.bits - (type.kind == "signed"))
    if not type.is_integer or not 0 < x.shape.dims[axis] <= most:
        raise InvalidArgument(f"{type} cannot hold an index along axis {axis} of {x.shape}")
    indices = ops.iota(x.builder, Shape.array(type, x.shape.dims), axis)
    return ops.reduce([x, indices], [worst, 0], better, [axis])[1]


@operation
def argmax(x: Op, axis: int = -1, index_type: TypeLike = "s32") -> Op:
    """The index of the first greatest element along an axis. NaN counts as the greatest."""
    return _index_of_best(x, axis, index_type, ops.gt, min_value(x.builder, x.shape.element_type))


@operation
def argmin(x: Op, axis: int = -1, index_type: TypeLike = "s32") -> Op:
    """The index of the first least element along an axis. NaN counts as the least."""
    return _index_of_best(x, axis, index_type, ops.lt, max_value(x.builder, x.shape.element_type))
