"""A module of jaxlib's MLIR as bytecode."""

from typing import Any


class _Bytes(list[bytes]):
    write = list.append


def bytecode_of(module: Any) -> bytes:
    parts = _Bytes()
    module.operation.write_bytecode(parts)
    return b"".join(parts)
