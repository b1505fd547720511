"""The values of `dense_resource` constants, which MLIR keeps at the end of a file.

The bindings hand over no bytes of a resource, so they are read from the text.
"""

import binascii
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import limits
from hlox_dialect.aligned import frozen_bytes, frozen_copy
from hlox_dialect.element_types import PRED
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape

_STRING = rb'"(?:[^"\\\n\r]++|\\.)*+"'
_NAME = rb"[\w$.\-]++|%b" % _STRING
_COMMENT = rb"//[^\n\r]*+"
_GAP = rb"(?:\s++|%b)*+" % _COMMENT
# No pattern walks the digits of a blob. Comments and strings are matched only to be skipped.
_IN_BODY = re.compile(rb'%b|(?P<blob>"0x)|%b|(?P<section>\{-#)' % (_COMMENT, _STRING))
_IN_SECTION = re.compile(rb'%b|(?P<name>%b)%b(?::%b(?P<blob>"0x))?' % (_COMMENT, _NAME, _GAP, _GAP))
_PLAIN_ARRAY = rb"(?:tensor|memref)<[\dx]++(?:b?f16|[fi]32|[fi]64|i8|i16)>"
_TYPE_AFTER = re.compile(rb'">\s*+:\s*+%b' % _PLAIN_ARRAY)
_TYPE_BEFORE = re.compile(rb"%b\s*+=\s*+dense<$" % _PLAIN_ARRAY)
_LONGEST_TYPE = 400
_ATTRIBUTE = re.compile(rb"dense_resource<(%b)>" % _NAME)
#: A blob starts with the alignment that it asks for.
_HEADER_DIGITS = 8
#: A longer `dense` constant may be cut out. MLIR's passes need short ones, such as zero points.
_MOST_DIGITS_KEPT = 1 << 12
#: So many digits and their bytes stay in the cache while they are converted.
_DIGITS_AT_ONCE = 1 << 18
#: A prime, so that no two rows of a made-up array are alike.
_MADE_UP_PERIOD = 4099


class Resources:
    """The blobs of one module's text. `data` and `text` are the module without them.

    MLIR takes them for elided, so none of its passes can read a wrong value. With `cut_dense`,
    long `dense<"0x...">` constants become resources too.
    """

    def __init__(
        self, text: str | bytes, *, fill_elided: bool = False, cut_dense: bool = False
    ) -> None:
        self._fill_elided = fill_elided
        self._source = source = text.encode(errors="replace") if isinstance(text, str) else text
        self._spans: dict[bytes, tuple[int, int]] = {}
        self._arrays: dict[tuple[bytes, Shape], NDArray[Any]] = {}
        kept, copied, position, pattern = [], 0, 0, _IN_BODY
        while token := pattern.search(source, position):
            position = token.end()
            if token.lastgroup == "section":
                pattern = _IN_SECTION
            elif token.lastgroup == "blob" and (end := source.find(b'"', position)) >= 0:
                start, name = token.start(), b"hlox.cut.%d" % position
                is_long = end - position > _MOST_DIGITS_KEPT
                if pattern is _IN_SECTION:
                    self._spans[token["name"].strip(b'"')] = position + _HEADER_DIGITS, end
                    kept += [source[copied:start], name, b': "0x01000000"']
                    copied = end + 1
                elif is_long and cut_dense and _is_plain_dense(source, start, end):
                    self._spans[name] = position, end
                    kept += [source[copied : start - len(b"<")], b"_resource<", name]
                    copied = end + 1
                position = end + 1
        self.data = b"".join([*kept, source[copied:]]) if kept else source

    @property
    def text(self) -> str:
        return self.data.decode()

    def read(self, attribute: object, shape: Shape) -> NDArray[Any]:
        """The frozen array that an attribute such as `dense_resource<weights>` stands for.

        Parse `text` in a new context: one that knows a name already gives the blob another.
        """
        named = _ATTRIBUTE.match(str(attribute).encode())
        assert named, "the attribute must be a dense_resource"
        key = named[1].strip(b'"'), shape
        if key not in self._arrays:
            self._arrays[key] = self._decoded(*key)
        return self._arrays[key]

    def _decoded(self, key: bytes, shape: Shape) -> NDArray[Any]:
        name, type = key.decode(), shape.element_type
        if key not in self._spans:
            if self._fill_elided:
                return made_up(shape)
            raise InvalidArgument(
                f"the file left out the values of dense_resource<{name}>, a {shape} constant. "
                "Print the module in full. To time the program on made-up values instead, "
                "pass --fill-elided (fill_elided=True in Python)"
            )
        digits = memoryview(self._source)[slice(*self._spans[key])]
        pieces = (
            digits[at : at + _DIGITS_AT_ONCE] for at in range(0, len(digits), _DIGITS_AT_ONCE)
        )
        try:
            data = frozen_bytes(len(digits) // 2, map(binascii.a2b_hex, pieces))
        except binascii.Error:
            raise InvalidArgument(f"the resource {name} is not in hexadecimal") from None
        if data.size != shape.nbytes:
            raise InvalidArgument(
                f"the resource {name} has {data.size:,} bytes, but a {shape} needs {shape.nbytes:,}"
            )
        if type.bits < 8 or type is PRED:
            data = frozen_copy(data != 0 if type is PRED else data & np.uint8((1 << type.bits) - 1))
        return data.view(type.dtype).reshape(shape.dims)


def _is_plain_dense(source: bytes, start: int, end: int) -> bool:
    """Whether the string between these quotes holds an array of one of the usual types."""
    earlier = source[max(start - _LONGEST_TYPE, 0) : start]
    is_typed = _TYPE_AFTER.match(source, end) or _TYPE_BEFORE.search(earlier)
    return earlier.endswith(b"dense<") and bool(is_typed)


def made_up(shape: Shape) -> NDArray[Any]:
    """Values that vary, so that nothing folds away, and are small, so that nothing overflows."""
    limits.check_allocation(2 * shape.nbytes, f"a {shape} constant")
    period = np.random.default_rng(0).random(_MADE_UP_PERIOD)
    period = period.round() if shape.element_type.real.kind != "float" else (period + 1) / 64
    return frozen_copy(np.resize(period.astype(shape.element_type.dtype), shape.dims))
