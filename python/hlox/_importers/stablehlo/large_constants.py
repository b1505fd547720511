"""Takes the bytes of a large constant out of jaxlib's MLIR."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from jaxlib.mlir import ir
from numpy.typing import NDArray

from hlox._importers.stablehlo.bytecode import bytecode_of
from hlox_dialect.aligned import frozen_copies, frozen_copy
from hlox_dialect.element_types import ElementType

#: A constant with more elements is handed over as bytes, not as decimal text.
_LARGE_CONSTANT = 256


def large_value(op: Any, type: ElementType | None) -> NDArray[Any] | None:
    """None for a constant that is better left to jaxlib."""
    dims = op.result.type.shape
    if math.prod(dims) <= _LARGE_CONSTANT or type is None or type.bits < 8:
        return None
    data = _from_hexadecimal(op) if type.is_complex else _from_attribute(op, type)
    return None if data is None else frozen_copy(data.view(type.dtype).reshape(dims))


def held_together(arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """Frozen copies. An axis along which an array only repeats itself has one element."""
    return frozen_copies([_without_repeats(x) for x in arrays])


def _without_repeats(array: NDArray[Any]) -> NDArray[Any]:
    array = array[tuple(slice(None) if stride else slice(1) for stride in array.strides)]
    if array.size <= _LARGE_CONSTANT:
        return array
    first = array[(slice(1),) * array.ndim]
    parts = (array.flat[:_LARGE_CONSTANT], array)  # The start settles it for most.
    return first if all(x.tobytes() == first.tobytes() * x.size for x in parts) else array


def _from_hexadecimal(op: Any) -> NDArray[Any] | None:
    """The bindings cannot wrap dense complex values."""
    digits = re.search(r'dense<"0x(\w*+)"', op.get_asm(use_local_scope=True))
    return np.frombuffer(bytes.fromhex(digits[1]), np.uint8) if digits else None


def _from_attribute(op: Any, type: ElementType) -> NDArray[Any] | None:
    value = op.attributes["value"]
    if not isinstance(value, ir.DenseElementsAttr) or value.is_splat:
        return None
    try:
        return np.asarray(memoryview(value))
    except (BufferError, TypeError, ValueError):  # Only the types that Python knows are shared.
        return _from_bytecode(value, type)


def _from_bytecode(value: Any, type: ElementType) -> NDArray[Any] | None:
    """Bytecode holds the elements as they are, after their length in bytes."""
    # Writing the constant's own op would crash on its users.
    tensor, holder = value.type, ir.Module.create(ir.Location.unknown(value.context))
    holder.operation.attributes["hlox.value"] = value
    code, count = bytecode_of(holder), math.prod(tensor.shape)
    size = count * type.dtype.itemsize
    for length in re.finditer(re.escape(_varint(size)), code[: max(len(code) - size, 0)]):
        data = np.frombuffer(code, f"u{type.dtype.itemsize}", count, length.end())
        # Another number may look like the length, so MLIR is asked whether these are its bytes.
        if ir.DenseElementsAttr.get(data, type=tensor.element_type, shape=tensor.shape) == value:
            return data
    return None


def _varint(number: int) -> bytes:
    """Seven bits to a byte. The first byte has a trailing zero bit for each byte that follows."""
    count = -(-number.bit_length() // 7)
    return ((number << 1 | 1) << count - 1).to_bytes(count, "little")
