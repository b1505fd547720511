"""The values of `constant` instructions, read in bulk rather than token by token."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from itertools import accumulate
from operator import mul
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from hlox._importers.hlo.scanner import COMMENT, Scanner, excerpt, token
from hlox_dialect import ops
from hlox_dialect.aligned import aligned_empty, frozen_copy
from hlox_dialect.element_types import ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.resources import made_up
from hlox_dialect.shape import Shape

#: Text is converted in pieces of this many bytes, to bound the Python objects alive at once.
_CHUNK = 1 << 20
_ELIDED = token(r"\{\s*+\.\.\.\s*+\}")
_NUMBER = r"[\w.+\-]++(?:\(0x\w++\))?+"
_SCALAR = token(rf"({_NUMBER}|\(\s*+{_NUMBER}\s*+,\s*+{_NUMBER}\s*+\))")
_COMMENT = re.compile(COMMENT.encode())
_PAYLOAD = re.compile(rb"nan\((0x[0-9a-fA-F]++)\)")
_BRACKETS = b"{}()"
_NOT_PUNCTUATION = bytes(set(range(256)) - set(_BRACKETS + b","))
_BLANK_BRACKETS = bytes.maketrans(_BRACKETS, b"    ")


def read_constant(scanner: Scanner, shape: Shape, fill_elided: bool) -> Node:
    if scanner.take(_ELIDED):
        if not fill_elided:
            raise InvalidArgument(
                f"the dump left out the values of this {shape} constant. Dump it in full with "
                "XLA_FLAGS=--xla_dump_large_constants=true, or in JAX with "
                'lowered.compiler_ir("hlo").as_hlo_text(True). To time the program on made-up '
                "values instead, pass --fill-elided (fill_elided=True in Python)"
            )
        return _made_up(shape)
    if shape.is_tuple:
        scanner.expect("(")
        elements = []
        for element in shape.elements:
            elements.append(read_constant(scanner, element, fill_elided))
            scanner.accept(",")
        scanner.expect(")")
        return ops.tuple_(*elements)
    if shape.dynamic_axes or shape.is_token:
        raise InvalidArgument(f"a constant cannot have the shape {shape}")
    values = _values if shape.rank else _remembered_values
    return ops.constant(value=values(_extent(scanner, shape), shape))


def _values(text: bytes, shape: Shape) -> NDArray[Any]:
    numbers = _numbers(text, shape)
    array = aligned_empty(shape.dims, shape.element_type.dtype)
    if shape.size:
        _convert(numbers, shape.element_type.real, array.reshape(-1))
    elif numbers.strip(b", \t\r\n"):
        raise InvalidArgument(f"a {shape} constant has no values")
    return frozen_copy(array)


#: Programs repeat the same few scalars.
_remembered_values = lru_cache(maxsize=256)(_values)


def _made_up(shape: Shape) -> Node:
    if shape.is_tuple:
        return ops.tuple_(*map(_made_up, shape.elements))
    return ops.constant(value=made_up(shape))


@cache
def _braces(rank: int) -> re.Pattern[str]:
    """Braces nested at most `rank` deep."""
    inner = f"|{_braces(rank - 1).pattern}" if rank > 1 else ""
    return re.compile(rf"\{{(?:[^{{}}/]++|{COMMENT}{inner})*+\}}")


def _extent(scanner: Scanner, shape: Shape) -> bytes:
    """The text of the array that starts here."""
    if not shape.rank:
        return scanner.require(_SCALAR, f"a {shape} value")[1].encode()
    if not scanner.at("{"):
        raise scanner.expected(f"'{{' to start a {shape} value")
    array = _braces(shape.rank).match(scanner.text, scanner.position)
    if not array:
        raise InvalidArgument(f"the braces of this constant do not match the shape {shape}")
    scanner.seek(array.end())
    return array[0].encode()


def _numbers(text: bytes, shape: Shape) -> bytes:
    """Checks the nesting and the counts, and leaves only numbers and the commas between them."""
    if b"/" in text:
        text = _COMMENT.sub(b" ", text)
    if b"(" in text:
        text = _PAYLOAD.sub(rb"nan:\1", text)
    if not _is_nested_as(text, shape):
        # XLA lets commas be left out between rows and numbers, and added at the end of a row.
        text = re.sub(rb",\s*+(?=\})", b"", text)
        text = re.sub(rb"(?<=[\w.})])(?:\s++(?=[\w.+\-])|\s*+(?=[{(]))", b",", text)
        if not _is_nested_as(text, shape):
            found = excerpt(text[:80].decode(errors="replace"))
            raise InvalidArgument(f"the values {found} do not have the shape {shape}")
    return text.translate(_BLANK_BRACKETS)


def _is_nested_as(text: bytes, shape: Shape) -> bool:
    dims = shape.dims[: shape.dims.index(0) + 1] if 0 in shape.dims else shape.dims
    if max(accumulate(dims, mul), default=0) > len(text):
        return False
    skeleton = b"(,)" if shape.element_type.is_complex else b""
    for size in reversed(dims):
        skeleton = b"{" + ((skeleton + b",") * size)[:-1] + b"}"
    return text.translate(None, _NOT_PUNCTUATION) == skeleton


def _chunks(text: bytes) -> Iterator[bytes]:
    start = 0
    while (end := text.find(b",", start + _CHUNK)) >= 0:
        yield text[start:end]
        start = end + 1
    yield text[start:]


def _convert(numbers: bytes, type: ElementType, out: NDArray[Any]) -> None:
    out = out.view(type.dtype)
    if type.kind == "pred":
        numbers = numbers.replace(b"true", b"1").replace(b"false", b"0")
    convert = _floats if type.is_float else _integers
    for chunk in _chunks(numbers):
        words = chunk.split(b",")
        try:
            out[: len(words)] = convert(chunk, words, type)
        except ValueError:
            bad = next(word for word in chunk.split(b",") if not _converts(word, type))
            raise InvalidArgument(f"{_quote(bad)} is not a value of type {type}") from None
        out = out[len(words) :]


def _converts(word: bytes, type: ElementType) -> bool:
    try:
        (_floats if type.is_float else _integers)(word, [word], type)
    except ValueError:
        return False
    return True


def _quote(word: bytes) -> str:
    return excerpt(word.strip().decode(errors="replace"))


def _integers(chunk: bytes, words: list[bytes], type: ElementType) -> NDArray[Any]:
    values = list(map(int, words))
    low = -(1 << type.bits - 1) if type.kind == "signed" else 0
    high = low + (1 << type.bits) - 1
    for value in min(values), max(values):
        if not low <= value <= high:
            raise InvalidArgument(f"value {value} is out of range for {type}: [{low}, {high}]")
    return np.array(values, np.int64 if low else np.uint64).astype(type.dtype)


def _floats(chunk: bytes, words: list[bytes], type: ElementType) -> NDArray[Any]:
    payloads = {}
    if b"nan:" in chunk:
        for index, word in enumerate(words):
            if b"nan:" in word:
                words[index], digits = word.split(b":")
                payloads[index] = int(digits, 16)
    wide = np.fromiter(map(float, words), np.float64, len(words))
    with np.errstate(all="ignore"):
        rounded = wide if type.bits == 64 else _round(wide, words, type)
        values = rounded.astype(type.dtype)
        stored = values.astype(np.float64)
    wrong = (stored != rounded) & ~(np.isnan(stored) & np.isnan(wide))
    if (infinite := np.isinf(stored)).any() and infinite.sum() != chunk.lower().count(b"inf"):
        wrong |= infinite & [b"inf" not in word.lower() for word in words]
    if wrong.any():
        raise InvalidArgument(f"value {_quote(words[wrong.argmax()])} is out of range for {type}")
    bits = values.view(f"u{type.itemsize}")
    for index, payload in payloads.items():
        mantissa = (1 << ml_dtypes.finfo(type.dtype).nmant) - 1
        bits[index] = int(bits[index]) & ~mantissa | payload & mantissa
        if payload > mantissa or not math.isnan(values[index]):
            raise InvalidArgument(f"{payload:#x} is not the payload of a NaN of type {type}")
    return values


def _round(wide: NDArray[Any], words: list[bytes], type: ElementType) -> NDArray[Any]:
    """The nearest value of `type` to each decimal, as a double."""
    info = ml_dtypes.finfo(type.dtype)
    exponents = np.maximum(np.frexp(wide)[1] - 1, info.minexp) - info.nmant
    steps = np.ldexp(wide, -exponents)
    nearest = np.rint(steps)
    # A decimal that was rounded onto a tie must not be rounded a second time.
    for index in np.flatnonzero(abs(nearest - steps) == 0.5):
        if side := Decimal(words[index].decode()).compare(Decimal(wide[index])):
            nearest[index] = math.copysign(steps[index] + float(side) / 2, wide[index])
    return np.ldexp(nearest, exponents)
