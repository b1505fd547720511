"""Named, aligned, read-only constants that live outside compiled code."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect.aligned import ALIGNMENT, frozen
from hlox_dialect.errors import InvalidArgument


class ConstantPool:
    """Holds the bytes of constants by name. Their addresses are fixed while the pool lives."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[NDArray[Any], int]] = {}

    def insert(self, name: str, value: Any, alignment: int = ALIGNMENT) -> None:
        """Stores a literal's bytes in its layout, or an array's in row-major order.

        Later changes to `value` do not show: it is copied, unless nobody can change it.
        """
        if (
            not isinstance(alignment, int | np.integer)
            or alignment < 1
            or alignment.bit_count() > 1
        ):
            raise InvalidArgument(f"an alignment must be a power of two, got {alignment!r}")
        if name not in self._entries:
            entry = frozen(_array_of(value), int(alignment)), int(alignment)
            if self._entries.setdefault(name, entry) is entry:  # Another thread may have won.
                return
        raise InvalidArgument(f"the constant pool already holds {name!r}")

    def find(self, name: str) -> NDArray[np.uint8] | None:
        """The constant's bytes, read-only and not copied, or None."""
        entry = self._entries.get(name)
        return None if entry is None else entry[0].reshape(-1).view(np.uint8)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __getstate__(self) -> dict[str, Any]:
        """Only bytes, since the pickled form of a dtype belongs to the library that defines it."""
        entries = self._entries.items()
        return {"_entries": {name: (self.find(name), entry[1]) for name, entry in entries}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Unpickled arrays land anywhere, so each is aligned again."""
        self._entries = {}
        for name, (array, alignment) in state["_entries"].items():
            self.insert(name, array, alignment)


def _array_of(value: Any) -> NDArray[Any]:
    """A program from the cache has only bytes, and should not have to import the literals."""
    if type(value) is np.ndarray and value.dtype == np.uint8:
        return value
    from hlox._literal.arrays import as_array
    from hlox._literal.literal import Literal

    return value.data if isinstance(value, Literal) else as_array(value)
