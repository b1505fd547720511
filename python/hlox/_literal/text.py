"""Prints values as XLA's Literal::ToString does."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import ml_dtypes
import numpy as np

from hlox._literal.arrays import Array, bits, parts, widened
from hlox._literal.storage import Storage
from hlox_dialect.element_types import F32, F64, PRED, ElementType, element_type
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.limits import check_allocation

_SHORT_DIGITS = {F32: 6, F64: 15}
_BATCH = 2**14
_ROW_BYTES = 128


def literal_text(literal: Storage, *, shapes: bool, layouts: bool, oneline: bool) -> str:
    shape, newline = literal.shape, " " if oneline else "\n"
    if shape.is_token:
        return "token"
    if shape.is_tuple:
        texts = (literal_text(x, shapes=shapes, layouts=layouts, oneline=oneline) for x in literal)
        return f"({newline}{f',{newline}'.join(texts)}{newline})"
    values = _array_text(literal.to_numpy(), oneline)
    if not shapes:
        return values
    sizes = f"({','.join(map(str, literal.sizes))})" if shape.dynamic_axes else ""
    return f"{shape.to_string(layouts)}{sizes} {values}"


@ieee_mode()
def element_texts(array: Array) -> list[str]:
    """Each element, in row-major order."""
    type, flat = element_type(array.dtype), array.reshape(-1)
    if type.is_complex:
        real, imag = map(element_texts, parts(flat))
        return [f"({x}, {y})" for x, y in zip(real, imag, strict=True)]
    if type.is_float:
        return _float_texts(flat, type)
    if type is PRED:
        return ["true" if x else "false" for x in flat.tolist()]
    return list(map(str, widened(flat).tolist()))


def round_trip_digits(type: ElementType) -> int:
    """How many decimal digits always tell two values of a float type apart."""
    return math.ceil(1 + (ml_dtypes.finfo(type.dtype).nmant + 1) * math.log10(2))


def _array_text(array: Array, oneline: bool) -> str:
    if array.ndim == 0:
        return element_texts(array)[0]
    # In batches, because a string takes many times the memory of an element.
    flat = (bits(array) if array.dtype == PRED.dtype else array).reshape(-1)
    batches = (flat[start : start + _BATCH] for start in range(0, flat.size, _BATCH))
    cells = itertools.chain.from_iterable(map(element_texts, batches))
    if array.ndim == 1:
        return f"{{{', '.join(cells)}}}"
    newline, indent = (" ", "") if oneline else ("\n", "  ")
    *outer, width = array.shape
    # An empty array takes no memory, however many empty rows it has to print.
    check_allocation(math.prod(itertools.takewhile(bool, outer)) * _ROW_BYTES, "a literal's text")
    padding = " " if width > 1 else ""
    rows = _joined(cells, math.prod(outer), width, ", ")
    blocks = [f"{indent}{{{padding}{row}{padding}}}" for row in rows]
    for axis in reversed(range(len(outer))):
        bodies = _joined(blocks, math.prod(outer[:axis]), outer[axis], f",{newline}")
        openings = [f"{{{newline}"]
        if array.ndim > 3 and axis > 0:
            after = newline if outer[axis] else ""
            openings = [f"{{ /*i{axis - 1}={i}*/{after}" for i in range(outer[axis - 1])]
        pairs = zip(itertools.cycle(openings), bodies)
        blocks = [f"{opening}{body}{newline}}}" for opening, body in pairs]
    return blocks[0]


def _joined(items: Iterable[str], groups: int, length: int, separator: str) -> list[str]:
    remaining = iter(items)
    return [separator.join(itertools.islice(remaining, length)) for _ in range(groups)]


def _float_texts(flat: Array, type: ElementType) -> list[str]:
    wide, full = widened(flat), f"%.{round_trip_digits(type)}g"
    values = wide.tolist()
    if type in _SHORT_DIGITS:
        texts = list(map(f"%.{_SHORT_DIGITS[type]}g".__mod__, values))
        with np.errstate(over="ignore"):
            read_back = np.array(list(map(float, texts))).astype(type.dtype)
        for i in np.flatnonzero(read_back != flat).tolist():
            texts[i] = full % values[i]
    else:
        texts = list(map(full.__mod__, values))
    nans = np.flatnonzero(np.isnan(wide))
    info = ml_dtypes.finfo(type.dtype)
    for i, pattern in zip(nans.tolist(), bits(flat[nans]).tolist(), strict=True):
        texts[i] = _nan_text(pattern, type, info)
    return texts


def _nan_text(pattern: int, type: ElementType, info: Any) -> str:
    text = "-nan" if pattern >> (info.nexp + info.nmant) else "nan"
    # The "fn" families have one NaN of each sign at most, so no payload.
    if "fn" in type.name:
        return text
    payload = pattern % 2**info.nmant
    return text if payload == 2 ** (info.nmant - 1) else f"{text}({payload:#x})"
