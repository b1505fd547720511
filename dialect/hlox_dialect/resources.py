"""The values of `dense_resource` constants, which MLIR keeps at the end of a file.

The bindings hand over no bytes of a resource, so they are read from the text.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import limits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import PRED
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Shape

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_NAME = rf"[\w$.\-]++|{_STRING}"
_GAP = r"(?:\s++|//[^\n]*+)*+"
#: Comments and strings are matched only to be skipped.
_SECTION_MARK = re.compile(rf"//[^\n]*+|{_STRING}|(\{{-\#)")
_ENTRY = re.compile(rf'//[^\n]*+|({_NAME}){_GAP}(?::{_GAP}"0x([^"\n]*+)")?')
_ATTRIBUTE = re.compile(rf"dense_resource<({_NAME})>")
#: A blob starts with the alignment that it asks for.
_HEADER_BYTES = 4
#: A prime, so that no two rows of a made-up array are alike.
_MADE_UP_PERIOD = 4099


class Resources:
    """The blobs of one module's text. `text` is the module without them, for MLIR to parse."""

    def __init__(self, text: str, *, fill_elided: bool = False) -> None:
        self._fill_elided = fill_elided
        self._source = text
        self._spans: dict[str, tuple[int, int]] = {}
        marks = _SECTION_MARK.finditer(text) if "{-#" in text else ()
        start = next((mark.start() for mark in marks if mark[1]), len(text))
        kept, position = [], 0
        for entry in _ENTRY.finditer(text, start):
            if entry.start(2) >= 0:
                self._spans[entry[1].strip('"')] = entry.span(2)
                kept += [text[position : entry.start(2)], "01000000"]
                position = entry.end(2)
        self.text = "".join([*kept, text[position:]])

    def read(self, attribute: object, shape: Shape) -> NDArray[Any]:
        """The frozen array that an attribute such as `dense_resource<weights>` stands for.

        Parse `text` in a new context: one that knows a name already gives the blob another.
        """
        named = _ATTRIBUTE.match(str(attribute))
        assert named, "the attribute must be a dense_resource"
        name, type = named[1].strip('"'), shape.element_type
        if name not in self._spans:
            if self._fill_elided:
                return made_up(shape)
            raise InvalidArgument(
                f"the file left out the values of dense_resource<{name}>, a {shape} constant. "
                "Print the module in full. To time the program on made-up values instead, "
                "pass --fill-elided (fill_elided=True in Python)"
            )
        try:
            blob = bytes.fromhex(self._source[slice(*self._spans[name])])
        except ValueError:
            raise InvalidArgument(f"the resource {name} is not in hexadecimal") from None
        data = np.frombuffer(blob, np.uint8)[_HEADER_BYTES:]
        if data.size != shape.nbytes:
            raise InvalidArgument(
                f"the resource {name} has {data.size:,} bytes, but a {shape} needs {shape.nbytes:,}"
            )
        if type is PRED:
            data = data != 0
        elif type.bits < 8:
            data = data & np.uint8((1 << type.bits) - 1)
        return frozen_copy(data.view(type.dtype).reshape(shape.dims))


def made_up(shape: Shape) -> NDArray[Any]:
    """Values that vary, so that nothing folds away, and are small, so that nothing overflows."""
    limits.check_allocation(2 * shape.nbytes, f"a {shape} constant")
    period = np.random.default_rng(0).random(_MADE_UP_PERIOD)
    period = period.round() if shape.element_type.real.kind != "float" else (period + 1) / 64
    return frozen_copy(np.resize(period.astype(shape.element_type.dtype), shape.dims))
