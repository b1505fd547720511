"""The large constants of all of a library's entries, each held once, and their file."""

import hashlib
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
import xxhash
from numpy.typing import NDArray

from hlox._computation import Computation
from hlox._runtime.constant_pool import ConstantPool
from hlox_dialect.aligned import ALIGNMENT
from hlox_dialect.graph import all_nodes

#: WeightsHeader of library.h: the magic, the version, the file's length and a digest of the rest.
_HEADER = struct.Struct("<8sQQ32s8x")
_MAGIC, _VERSION = b"HLOXWGTS", 1


class Weights:
    def __init__(self) -> None:
        self._pool = ConstantPool()
        self._names: dict[bytes, str] = {}
        #: Where each is in the file.
        self.offsets: dict[str, int] = {}
        self.total_bytes = 0

    def add(self, constants: Mapping[str, NDArray[Any]]) -> dict[str, str]:
        """Takes an entry's constants, and gives the library's symbol for each."""
        return {symbol: self._name_of(value) for symbol, value in constants.items()}

    def __iter__(self) -> Iterator[tuple[str, NDArray[np.uint8]]]:
        return ((name, data) for name in self._pool if (data := self._pool.find(name)) is not None)

    @property
    def file_bytes(self) -> int:
        return _HEADER.size + self.total_bytes

    @property
    def header(self) -> bytes:
        digest = hashlib.sha256(b"".join(self._names)).digest()
        return _HEADER.pack(_MAGIC, _VERSION, self.file_bytes, digest)

    @property
    def checksum(self) -> int:
        """Of the whole file. The library holds it, and weights.c computes it again."""
        state = xxhash.xxh3_64()
        for piece in self._pieces():
            state.update(piece)
        return state.intdigest()

    def write(self, file: BinaryIO) -> None:
        file.writelines(self._pieces())

    def _pieces(self) -> Iterator[bytes | memoryview]:
        yield self.header
        for _, data in self:
            yield from (data.data, bytes(-data.size % ALIGNMENT))

    def _name_of(self, value: NDArray[Any]) -> str:
        digest = _digest(value)
        if digest not in self._names:
            name = self._names[digest] = f"hlox.weight_{len(self._names)}"
            self._pool.insert(name, value)
            self.offsets[name] = self.file_bytes
            self.total_bytes += value.nbytes + -value.nbytes % ALIGNMENT
        return self._names[digest]


def constant_bytes(programs: Iterable[Computation]) -> int:
    """Of the programs' distinct constants, as the user gave them."""
    nodes = all_nodes(*(program._function for program in programs))
    values = (x.attrs["value"] for x in nodes if x.op == "constant")
    return sum({_digest(value): value.nbytes for value in values}.values())


def _digest(value: NDArray[Any]) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data).digest()
