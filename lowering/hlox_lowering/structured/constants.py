"""Constants as deduplicated, aligned, read-only globals."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.structured.program import Constant
from hlox_lowering.structured.writer import memref_type

#: Larger constants stay out of the module, where LLVM would copy them several times.
LARGEST_INLINE_BYTES = 4096
#: Large constants are compared whole only if so many evenly spaced elements agree.
_SAMPLES = 256


def dense_attribute(constant: Constant) -> str:
    return f'dense<"0x{constant.value.tobytes().hex()}">'


class Globals:
    """The globals of one module. `external` receives the values that are bound at load time."""

    def __init__(self, external: dict[str, NDArray[Any]]) -> None:
        self.lines: list[str] = []
        self.external = external
        self._symbols: dict[tuple[str, object], str] = {}
        self._alike: dict[tuple[str, bytes], list[NDArray[Any]]] = {}

    def reference(self, constant: Constant) -> str:
        """The op that gives the constant as a memref."""
        type, value = memref_type(constant.result), constant.value
        is_inline = value.nbytes <= LARGEST_INLINE_BYTES
        value = value if is_inline else self._first_equal(type, value)
        key = (type, value.tobytes() if is_inline else value.ctypes.data)
        if key not in self._symbols:
            symbol = self._symbols[key] = f"constant_{len(self._symbols)}"
            if is_inline:
                head, tail = '"private" ', f" = {dense_attribute(constant)}"
            else:
                head = tail = ""
                self.external[symbol] = value
            self.lines.append(
                f"memref.global {head}constant @{symbol} : {type}{tail} {{alignment = {ALIGNMENT}}}"
            )
        return f"memref.get_global @{self._symbols[key]} : {type}"

    def _first_equal(self, type: str, value: NDArray[Any]) -> NDArray[Any]:
        sample = value.flat[:: max(1, value.size // _SAMPLES)].tobytes()
        alike, bits = self._alike.setdefault((type, sample), []), f"u{value.itemsize}"
        for old in alike:
            if old.ctypes.data == value.ctypes.data or np.array_equal(
                old.view(bits), value.view(bits)
            ):
                return old
        alike.append(value)
        return value
