"""Constants as deduplicated, aligned, read-only globals."""

from typing import Any

from numpy.typing import NDArray

from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.structured.program import Constant
from hlox_lowering.structured.writer import memref_type

#: Larger constants stay out of the module, where LLVM would copy them several times.
LARGEST_INLINE_BYTES = 4096


def dense_attribute(constant: Constant) -> str:
    return f'dense<"0x{constant.value.tobytes().hex()}">'


class Globals:
    """The globals of one module. `external` receives the values that are bound at load time."""

    def __init__(self, external: dict[str, NDArray[Any]]) -> None:
        self.lines: list[str] = []
        self.external = external
        self._symbols: dict[tuple[str, object], str] = {}

    def reference(self, constant: Constant) -> str:
        """The op that gives the constant as a memref."""
        type, value = memref_type(constant.result), constant.value
        is_inline = value.nbytes <= LARGEST_INLINE_BYTES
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
