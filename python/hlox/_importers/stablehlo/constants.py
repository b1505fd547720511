"""Takes the bytes of constants out of jaxlib's MLIR."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from numpy.typing import NDArray

from hlox._importers.hlo.nodes import reshaped
from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copies, frozen_copy
from hlox_dialect.element_types import ElementType
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Node
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape

#: A constant of one value and this many elements is a broadcast, as it is in XLA's HLO.
_LARGE_SPLAT = 32
#: A closed-over array with more elements is searched for being one value throughout.
_LARGE_CONSTANT = 256


class Constants:
    """Those of one module. Equal ones share their array."""

    def __init__(self, module: Any, resources: Resources | None) -> None:
        self._module, self._resources = module, resources
        self._arrays: dict[Any, NDArray[Any]] = {}

    def read(self, op: Any, shape: Shape) -> NDArray[Any]:
        """The elements, which `spread` makes a node of."""
        text = op.get_asm(use_local_scope=True) if shape.element_type.is_complex else ""
        key = (
            text.partition("dense<")[2].partition(">")[0]
            if "dense<" in text
            else op.attributes["value"]
        )
        if (key, shape) not in self._arrays:
            self._arrays[key, shape] = self._array(key, shape)
        return self._arrays[key, shape]

    def _array(self, value: Any, shape: Shape) -> NDArray[Any]:
        if not shape.size:
            array = np.empty(shape.dims, shape.element_type.dtype)
        elif isinstance(value, str):
            array = _complex_elements(value, shape)
        elif isinstance(value, ir.DenseElementsAttr):
            array = _elements(value, shape)
        elif str(value).startswith("dense_resource"):  # Only a module's text gives those.
            self._resources = self._resources or Resources(self._module.get_asm())
            return self._resources.read(value, shape)
        else:  # A scalar of `arith`.
            array = np.array(value.value).astype(shape.element_type.dtype)
        return frozen_copy(
            np.broadcast_to(array, shape.dims) if shape.size < _LARGE_SPLAT else array
        )


def _elements(attribute: Any, shape: Shape) -> NDArray[Any]:
    """Where they lie, or only one if they are all alike."""
    dims = () if attribute.is_splat else shape.dims
    try:
        array = np.asarray(memoryview(attribute)).view(shape.element_type.dtype)
    except (BufferError, TypeError, ValueError):  # Only the types that Python knows are shared.
        return _stored_elements(attribute, shape.element_type, math.prod(dims)).reshape(dims)
    return array if dims else array.flat[:1].reshape(())


def _complex_elements(text: str, shape: Shape) -> NDArray[Any]:
    """The bindings cannot wrap dense complex values, so they are read again as pairs of reals."""
    type = shape.element_type
    if text.startswith('"'):
        return np.frombuffer(bytes.fromhex(text[3:-1]), type.dtype).reshape(shape.dims)
    dims = () if text.startswith("(") else shape.dims
    pairs = f"tensor<{'x'.join(map(str, (*dims, 2, type.real.mlir)))}>"
    text = text.replace("(", "[").replace(")", "]")
    parts = np.array(ir.Attribute.parse(f"dense<{text}> : {pairs}"), order="C")
    return parts.view(type.dtype).reshape(dims)


def _stored_elements(attribute: Any, type: ElementType, count: int) -> NDArray[Any]:
    """Bytecode holds the elements as they are, after their length in bytes."""
    holder, file = ir.Module.create(), io.BytesIO()
    holder.operation.attributes["hlox.value"] = attribute
    holder.operation.write_bytecode(file)
    code, size, tensor = file.getvalue(), count * type.itemsize, attribute.type
    # Seven bits to a byte. The first byte has a trailing zero bit for each byte that follows.
    width = -(-size.bit_length() // 7)
    length = ((size << 1 | 1) << width - 1).to_bytes(width, "little")
    for start in re.finditer(b"(?=%b)" % re.escape(length), code[: len(code) - size + width]):
        data = np.frombuffer(code, f"u{type.itemsize}", count, start.end() + width)
        # Another number may look like the length, so MLIR is asked whether these are its bytes.
        guess = ir.DenseElementsAttr.get(data, type=tensor.element_type, shape=tensor.shape)
        if guess == attribute:
            return (data & (1 << type.bits) - 1 if type.bits < 8 else data).view(type.dtype)
    raise Unimplemented(f"cannot read a constant of type {tensor}")


def closed_over(arrays: Sequence[NDArray[Any]], shapes: Sequence[Shape]) -> list[Node]:
    """Constants with copies of the arrays, in which nothing that only repeats itself is held."""
    typed = (np.asarray(x, s.element_type.dtype) for x, s in zip(arrays, shapes, strict=True))
    return list(map(spread, frozen_copies(list(map(_without_repeats, typed))), shapes))


def _without_repeats(array: NDArray[Any]) -> NDArray[Any]:
    array = array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
    if array.size <= _LARGE_CONSTANT:
        return array
    first = array[(slice(1),) * array.ndim]
    parts = (array.flat[:_LARGE_CONSTANT], array)  # The start settles it for most.
    return first if all(x.tobytes() == first.tobytes() * x.size for x in parts) else array


def spread(array: NDArray[Any], shape: Shape) -> Node:
    """A constant, repeated along the axes where the array has one element or none."""
    constant = ops.constant(value=array)
    if array.shape == shape.dims:
        return constant
    axes = [axis for axis, size in enumerate(array.shape) if size != 1]
    distinct = reshaped(constant, tuple(array.shape[axis] for axis in axes))
    return ops.broadcast(distinct, sizes=shape.dims, dimensions=axes)
