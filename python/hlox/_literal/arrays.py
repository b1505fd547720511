"""What literals need of NumPy arrays: layouts, raw bits and checked casts."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect.element_types import PRED, ElementType, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.reference import numerics
from hlox_dialect.shape import Dims, Shape

Array = NDArray[Any]


def arranged(flat: Array, shape: Shape) -> Array:
    """A view, indexed by logical axes, of elements that lie in the shape's layout."""
    major_to_minor = shape.layout[::-1]
    stored = flat.reshape([shape.dims[axis] for axis in major_to_minor])
    return stored.transpose([major_to_minor.index(axis) for axis in range(shape.rank)])


def dense_layout(array: Array) -> Dims:
    """The layout in which the array's elements lie, which must leave no gaps."""
    axes = list(range(array.ndim))
    if not array.flags.c_contiguous:
        axes.sort(key=lambda axis: -array.strides[axis])
    if not (array.transpose(axes).flags.c_contiguous and array.dtype.isnative):
        raise InvalidArgument(
            "only a dense array in native byte order can be borrowed; Literal(array) copies any"
        )
    return tuple(reversed(axes))


def window(starts: Iterable[int], sizes: Iterable[int]) -> tuple[Any, ...]:
    """The index of a block. It gives a view even at rank 0."""
    return (*(slice(start, start + size) for start, size in zip(starts, sizes, strict=True)), ...)


def checked_block(array: Array, starts: Dims, sizes: Dims, shape: Shape) -> Array:
    """A view of a block that must lie inside the array, which messages call `shape`."""
    if not len(starts) == len(sizes) == array.ndim or not all(
        0 <= start <= start + size <= length
        for start, size, length in zip(starts, sizes, array.shape, strict=True)
    ):
        raise InvalidArgument(f"a block of {list(sizes)} at {list(starts)} is outside {shape}")
    return array[window(starts, sizes)]


def parts(array: Array) -> tuple[Array, ...]:
    """The real and imaginary parts of a complex array; any other array alone."""
    return (array.real, array.imag) if array.dtype.kind == "c" else (array,)


def bits(array: Array) -> Array:
    """The bits of each element of a real array. Any nonzero byte is a true pred."""
    is_pred = array.dtype == PRED.dtype
    return np.asarray(np.minimum(array.view(np.uint8), 1) if is_pred else numerics.to_bits(array))


def canonical(array: Array) -> Array:
    """The array with its unused bits cleared, as compiled code and protos want it."""
    return bits(array).view(array.dtype) if element_type(array.dtype).bits < 8 else array


def differing_bits(a: Array, b: Array) -> Array:
    masks = [bits(x) != bits(y) for x, y in zip(parts(a), parts(b), strict=True)]
    return np.asarray(masks[0] | masks[-1])


@np.errstate(all="ignore")
@ieee_mode()
def widened(array: Array) -> Array:
    """The same values in a type that NumPy itself computes with."""
    return numerics.native(array)


@np.errstate(all="ignore")
@ieee_mode()
def converted(array: Array, type: ElementType) -> Array:
    """What the `convert` op gives: floats round, integers wrap, floats to integers saturate."""
    return np.asarray(numerics.convert(array, type))


@ieee_mode()
def as_array(value: Any, type: ElementType | None = None) -> Array:
    """A user's value as an array. Given a type, floats may round but integers must be exact."""
    try:
        array = np.asarray(value)
        # NumPy makes floats of a list that mixes small integers with ones above 2**63.
        is_lossy = array.dtype.kind in "fO" and not isinstance(value, np.ndarray | np.generic)
        if type is not None and type.is_integer and is_lossy:
            exact = np.array(value, object)
            array = exact.astype(np.uint64 if type.kind == "unsigned" else np.int64)
            if not np.array_equal(exact, array):
                raise ValueError("they are not whole numbers")
        elif type is not None and array.dtype.kind == "O" and isinstance(value, int):
            array = np.asarray(float(value))
        source = element_type(array.dtype)
    except (TypeError, ValueError, OverflowError, InvalidArgument) as error:
        message = f"cannot make {type or 'array'} elements of this {value.__class__.__name__}"
        raise InvalidArgument(f"{message}: {error}") from None
    array = array.astype(source.dtype, copy=False)
    if type is None or type is source:
        return array
    if source.is_complex and not type.is_complex:
        raise InvalidArgument(f"cannot store {source} values as {type}")
    result = converted(array, type)
    if not (type.is_float or type.is_complex):
        lost = widened(result) != widened(array)
        if source.is_float:
            lost |= widened(array) >= 2.0 ** (type.bits - (type.kind == "signed"))
        if lost.any():
            raise InvalidArgument(f"{type} cannot hold the value {array[lost].flat[0]}")
    return result
