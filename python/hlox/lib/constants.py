"""Constants of any element type."""

from typing import Any

import ml_dtypes

from hlox import ops
from hlox._builder.builder import Builder, Op, TypeLike, operation
from hlox._builder.constants import Scalar
from hlox_dialect.element_types import PRED, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape, as_shape

__all__ = [
    "epsilon",
    "full_like",
    "max_finite_value",
    "max_value",
    "min_finite_value",
    "min_positive_normal_value",
    "min_value",
    "nan_value",
    "one",
    "scalar_like",
    "zero",
    "zeros",
    "zeros_like",
]


@operation
def zero(builder: Builder, type: TypeLike) -> Op:
    """The scalar 0."""
    return builder.constant(0, type)


@operation
def one(builder: Builder, type: TypeLike) -> Op:
    """The scalar 1."""
    return builder.constant(1, type)


@operation
def zeros(builder: Builder, shape: Shape | str) -> Op:
    """An array of zeros; dynamic axes are at their bounds."""
    shape = as_shape(shape)
    result = ops.broadcast(zero(builder, shape.element_type), shape.dims)
    for axis in shape.dynamic_axes:
        result = ops.set_dimension_size(result, shape.dims[axis], axis)
    return result


@operation
def scalar_like(x: Op, value: Scalar) -> Op:
    """A scalar of x's element type."""
    return x.builder.constant(value, x.shape.element_type)


@operation
def full_like(x: Op, value: Scalar) -> Op:
    """An array of x's shape and run-time sizes, filled with value."""
    result = ops.broadcast(scalar_like(x, value), x.shape.dims)
    for axis in x.shape.dynamic_axes:
        result = ops.set_dimension_size(result, ops.get_dimension_size(x, axis), axis)
    return result


@operation
def zeros_like(x: Op) -> Op:
    """Zeros of x's shape and run-time sizes."""
    return full_like(x, 0)


def _float_info(type: TypeLike) -> Any:
    found = element_type(type)
    if not found.real.is_float:
        raise InvalidArgument(f"needs a float or complex type, got {found}")
    return ml_dtypes.finfo(found.real.dtype)


def _extreme(builder: Builder, type: TypeLike, end: str, *, finite: bool) -> Op:
    found = element_type(type)
    if found is PRED:
        return builder.constant(end == "max")
    if found.is_integer:
        return builder.constant(getattr(ml_dtypes.iinfo(found.dtype), end), found)
    infinity = float("inf" if end == "max" else "-inf")
    has_infinity = float(found.real.dtype.type(infinity)) == infinity
    value = infinity if has_infinity and not finite else getattr(_float_info(found), end)
    return builder.constant(value, found)


@operation
def min_value(builder: Builder, type: TypeLike) -> Op:
    """The least value: -inf if the type has it."""
    return _extreme(builder, type, "min", finite=False)


@operation
def max_value(builder: Builder, type: TypeLike) -> Op:
    """The greatest value: inf if the type has it."""
    return _extreme(builder, type, "max", finite=False)


@operation
def min_finite_value(builder: Builder, type: TypeLike) -> Op:
    """The least finite value."""
    return _extreme(builder, type, "min", finite=True)


@operation
def max_finite_value(builder: Builder, type: TypeLike) -> Op:
    """The greatest finite value."""
    return _extreme(builder, type, "max", finite=True)


@operation
def min_positive_normal_value(builder: Builder, type: TypeLike) -> Op:
    """The least positive value that is not subnormal."""
    return builder.constant(_float_info(type).smallest_normal, type)


@operation
def epsilon(builder: Builder, type: TypeLike) -> Op:
    """The gap between 1 and the next value."""
    return builder.constant(_float_info(type).eps, type)


@operation
def nan_value(builder: Builder, type: TypeLike) -> Op:
    """A quiet NaN."""
    nan = _float_info(type).dtype.type(float("nan"))
    if nan == nan:
        raise InvalidArgument(f"{element_type(type)} has no NaN")
    return builder.constant(nan, type)
