"""Arrays as MLIR's `dense<...>` literals, bit for bit."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import limits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import PRED, ElementType, element_type
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape

#: Longer arrays are written as their bytes in hexadecimal, as MLIR does.
_MAX_LISTED = 100
_ELEMENT = re.compile(r"[^\s,()\[\]]+")


def print_dense(value: NDArray[Any]) -> str:
    """What goes between the angle brackets."""
    type = element_type(value.dtype)
    if not value.size:
        return ""
    flat = value.reshape(-1)
    rows = flat.view(np.uint8).reshape(value.size, type.itemsize)
    if (rows[-1] == rows[0]).all() and (rows == rows[0]).all():
        return _elements(flat[:1], type)[0]
    # MLIR's versions disagree on how pred is packed in hexadecimal.
    if value.size > _MAX_LISTED and type is not PRED and type.is_builtin:
        rows = rows & np.uint8((1 << type.bits) - 1) if type.bits < 8 else rows
        return f'"0x{rows.data.hex().upper()}"'
    parts = _elements(flat, type)
    for size in reversed(value.shape):
        parts = [f"[{', '.join(parts[i : i + size])}]" for i in range(0, len(parts), size)]
    return parts[0]


def _elements(flat: NDArray[Any], type: ElementType) -> list[str]:
    if type is PRED:
        return ["true" if x else "false" for x in flat.tolist()]
    if type.is_integer:
        return [str(int(x)) for x in flat]
    if not type.is_builtin:  # MLIR holds the elements of other types as strings.
        return [f'"{x}"' for x in flat.astype(np.float64).tolist()]
    if type.is_complex:
        parts = _elements(flat.view(type.real.dtype), type.real)
        return [f"({a},{b})" for a, b in zip(parts[::2], parts[1::2], strict=True)]
    bits = flat.view(f"u{type.itemsize}").tolist()
    with np.errstate(all="ignore"):
        return [
            _decimal(x) if np.isfinite(x) else f"0x{pattern:0{2 * type.itemsize}X}"
            for x, pattern in zip(flat, bits, strict=True)
        ]


def _decimal(x: Any) -> str:
    """A spelling that gives x again when it is read as an f64 and then rounded, as MLIR reads."""
    spellings = (f"{float(x):.{digits}e}" for digits in (6, 8, 16))
    return next(text for text in spellings if x.dtype.type(float(text)) == x)


def read_dense(literal: str, shape: Shape) -> NDArray[Any]:
    """The array in a literal that MLIR has checked against `shape` and printed."""
    type = shape.element_type
    limits.check_allocation(shape.nbytes, f"a {shape} constant")
    if not type.is_builtin:
        flat = _read_strings(literal, type)
    elif literal.startswith('"'):
        data = np.frombuffer(bytes.fromhex(literal[3:-1]), np.uint8)
        if type is PRED:
            data = np.unpackbits(data, count=shape.size, bitorder="little")
        elif type.bits < 8:
            data = data & np.uint8((1 << type.bits) - 1)
        flat = data.view(type.dtype)
    else:
        flat = _read_elements(_ELEMENT.findall(literal), type.real).view(type.dtype)
    is_splat = flat.size == 1
    return frozen_copy(
        np.broadcast_to(flat[0], shape.dims) if is_splat else flat.reshape(shape.dims)
    )


def _read_strings(literal: str, type: ElementType) -> NDArray[Any]:
    try:
        return np.array([float(word) for word in literal.split('"')[1::2]]).astype(type.dtype)
    except ValueError as error:
        raise InvalidArgument(f"{type} elements must be numbers: {error}") from None


def _read_elements(words: list[str], type: ElementType) -> NDArray[Any]:
    if type is PRED:
        return np.array([word == "true" for word in words], np.bool_)
    if type.is_integer:
        return np.array([int(word) for word in words], type.dtype)
    values = np.zeros(len(words), type.dtype)
    bits = values.view(f"u{type.itemsize}")
    for index, word in enumerate(words):
        if word.startswith("0x"):
            bits[index] = int(word, 16)
        else:
            values[index] = float(word)
    return values
