"""Between what users pass and get, and the flat lists of arrays in the native ABI."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from hlox._literal.arrays import Array, as_array, window
from hlox._literal.literal import Literal
from hlox._runtime.buffer import Buffer
from hlox_dialect.aligned import aligned_empty, aligned_zeros
from hlox_dialect.element_types import S32, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.limits import MAX_TUPLE_DEPTH
from hlox_dialect.shape import Shape

_SIZE = Shape.array(S32)
#: Python's numbers have no width, so each passes for these kinds of element.
_WEAK_KINDS = {
    "b": ("pred",),
    "i": ("signed", "unsigned", "float", "complex"),
    "u": ("signed", "unsigned", "float", "complex"),
    "f": ("float", "complex"),
    "c": ("complex",),
}


class _Mismatch(Exception):
    """Part of an argument is not of its parameter's shape. The text is advice, if any."""


def flat_shapes(shapes: Iterable[Shape], *, keeps_bounds: bool = False) -> list[Shape]:
    """Each array at its bounds, followed by a size for each of its dynamic axes.

    With `keeps_bounds`, those axes are still marked as dynamic.
    """
    flat: list[Shape] = []
    for leaf in (leaf for shape in shapes for leaf in shape.leaves() if leaf.is_array):
        array = leaf if keeps_bounds else leaf.with_dims(leaf.dims)
        flat += [array, *[_SIZE] * len(leaf.dynamic_axes)]
    return flat


def flat_arguments(
    arguments: Sequence[Any], parameters: Sequence[Shape], *, pads: bool = True
) -> list[Array]:
    """Checks the arguments, and copies only those that compiled code cannot read in place.

    Without `pads`, an array that is shorter than its bounds stays so.
    """
    if len(arguments) != len(parameters):
        raise InvalidArgument(
            f"computation takes {len(parameters)} parameters, but {len(arguments)} given"
        )
    flat: list[Array] = []
    for number, (value, shape) in enumerate(zip(arguments, parameters, strict=True)):
        try:
            _flatten(value, shape, flat, pads)
        except _Mismatch as advice:
            raise InvalidArgument(
                f"Argument does not match shape of computation parameter {number}: "
                f"want {shape}, got {_describe(value)}{advice}"
            ) from None
    return flat


def result_literal(shape: Shape, flat: Iterator[Array]) -> Literal:
    """A literal over the arrays that a call filled. `shape` has no layouts."""
    if shape.is_tuple:
        return Literal._tuple(result_literal(element, flat) for element in shape.elements)
    if shape.is_token:
        return Literal.token()
    array, sizes = next(flat), list(shape.dims)
    for axis in shape.dynamic_axes:
        sizes[axis] = min(max(int(next(flat)), 0), sizes[axis])
    return Literal._leaf(shape, array, tuple(sizes))


def _flatten(value: Any, shape: Shape, flat: list[Array], pads: bool) -> None:
    if isinstance(value, Buffer):
        value = value._literal
    if isinstance(value, Literal) and value._array is None:
        value = None if value._leaf_shape else value._elements
    if shape.is_array:
        _flatten_array(value, shape, flat, pads)
    elif shape.is_token:
        if value is not None:
            raise _Mismatch
    elif isinstance(value, tuple | list) and len(value) == len(shape.elements):
        for element, element_shape in zip(value, shape.elements, strict=True):
            _flatten(element, element_shape, flat, pads)
    else:
        raise _Mismatch


def _flatten_array(value: Any, shape: Shape, flat: list[Array], pads: bool) -> None:
    array = _typed_array(value, shape)
    sizes = array.shape
    if sizes != shape.dims:
        if len(sizes) != shape.rank or not all(
            size == bound or (size < bound and axis in shape.dynamic_axes)
            for axis, (size, bound) in enumerate(zip(sizes, shape.dims, strict=True))
        ):
            raise _Mismatch
        if isinstance(value, Literal) and value.shape.dims == shape.dims:
            array = value._bounded()
    flags, dtype = array.flags, shape.element_type.dtype
    if array.shape != shape.dims and not pads:
        array = array.astype(dtype, copy=False)
    elif not (array.shape == shape.dims and flags.c_contiguous and flags.aligned) or (
        array.dtype != dtype
    ):
        # Zeros, because stray denormals in the padding would slow the arithmetic.
        dense = (aligned_empty if array.shape == shape.dims else aligned_zeros)(shape.dims, dtype)
        dense[window((0,) * array.ndim, array.shape)] = array
        array = dense
    flat.append(array)
    for axis in shape.dynamic_axes:
        flat.append(np.array(sizes[axis], np.int32))


def _typed_array(value: Any, shape: Shape) -> Array:
    """The value as an array of the shape's element type, in either byte order."""
    wanted = shape.element_type
    if value is None or isinstance(value, tuple):
        raise _Mismatch
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise _Mismatch(f" ({error})") from None
    if array.dtype == wanted.dtype:
        return array
    if _is_weak(value) and wanted.kind in _WEAK_KINDS.get(array.dtype.kind, ()):
        try:
            if wanted.dtype.isbuiltin != 1:
                return as_array(value, wanted)  # ml_dtypes would wrap, or round twice.
            with ieee_mode(), np.errstate(over="ignore"):
                return np.array(value, wanted.dtype)
        except (OverflowError, InvalidArgument) as error:
            raise _Mismatch(f" ({error})") from None
    with suppress(InvalidArgument):
        if element_type(array.dtype) is wanted:
            return array
        if isinstance(value, np.ndarray | np.generic) and array.shape == shape.dims:
            scalar = wanted.dtype.type
            module = "np" if scalar.__module__ == "numpy" else "ml_dtypes"
            raise _Mismatch(f"; convert the {array.dtype} with .astype({module}.{scalar.__name__})")
    raise _Mismatch


def _is_weak(value: Any) -> bool:
    """Whether this is a Python number, or nested lists of nothing else."""
    if type(value) is list:
        return all(map(_is_weak, value))
    return type(value) in (bool, int, float, complex)


def _describe(value: Any, depth: int = 0) -> str:
    if isinstance(value, Literal | Buffer):
        return str(value.shape)
    if isinstance(value, tuple) and depth <= MAX_TUPLE_DEPTH:
        return f"({', '.join(_describe(element, depth + 1) for element in value)})"
    if value is None:
        return "token[]"
    with suppress(TypeError, ValueError, InvalidArgument):
        array = np.asarray(value)
        return f"{element_type(array.dtype)}[{','.join(map(str, array.shape))}]"
    return f"an array of {value.dtype}" if isinstance(value, np.ndarray) else type(value).__name__
