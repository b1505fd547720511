"""NumPy arrays at a chosen alignment."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from hlox_dialect.errors import ResourceExhausted
from hlox_dialect.limits import check_allocation

ALIGNMENT = 64


class _FrozenBytes(np.ndarray):
    """The memory behind a frozen array. No writable view of it is left."""


def aligned_empty(
    dims: tuple[int, ...], dtype: DTypeLike, alignment: int = ALIGNMENT
) -> NDArray[Any]:
    return _allocate(np.empty, dims, np.dtype(dtype), alignment)[0]


def aligned_zeros(dims: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    return _allocate(np.zeros, dims, np.dtype(dtype), ALIGNMENT)[0]


def frozen_copy(array: NDArray[Any], alignment: int = ALIGNMENT) -> NDArray[Any]:
    """A row-major, aligned, read-only copy: the form in which a graph holds a constant."""
    copy, raw = _allocate(_FrozenBytes, array.shape, array.dtype.newbyteorder("="), alignment)
    copy[...] = array
    copy.flags.writeable = raw.flags.writeable = False
    return copy


def frozen_copies(arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
    """As `frozen_copy`, in one block. That can have huge pages, which are far quicker to fill."""
    starts = [0, *itertools.accumulate(x.nbytes + -x.nbytes % ALIGNMENT for x in arrays)]
    block, raw = _allocate(_FrozenBytes, (starts[-1],), np.dtype(np.uint8), ALIGNMENT)
    copies = []
    for array, start in zip(arrays, starts, strict=False):
        copies.append(np.ndarray(array.shape, array.dtype.newbyteorder("="), block, start))
        copies[-1][...] = array
    for array in (*copies, block, raw):
        array.flags.writeable = False
    return copies


def frozen_bytes(size: int, pieces: Iterable[bytes]) -> NDArray[np.uint8]:
    """As `frozen_copy` of the pieces joined, which are never all in memory at once."""
    whole, raw = _allocate(_FrozenBytes, (size,), np.dtype(np.uint8), ALIGNMENT)
    position = 0
    for piece in pieces:
        whole[position : (position := position + len(piece))] = np.frombuffer(piece, np.uint8)
    whole.flags.writeable = raw.flags.writeable = False
    return whole


def is_frozen(array: NDArray[Any]) -> bool:
    """Whether nobody can change the array. A read-only flag alone does not promise that."""
    owner: object = array
    while isinstance(owner, np.ndarray) and not isinstance(owner, _FrozenBytes):
        owner = owner.base
    return isinstance(owner, _FrozenBytes | bytes) and not array.flags.writeable


def frozen(array: NDArray[Any], alignment: int = ALIGNMENT) -> NDArray[Any]:
    """The array itself if it is already what `frozen_copy` makes, otherwise such a copy."""
    fits = array.flags.c_contiguous and array.dtype.isnative and array.ctypes.data % alignment == 0
    return array if fits and is_frozen(array) else frozen_copy(array, alignment)


def _allocate(
    make: Callable[..., NDArray[Any]], dims: tuple[int, ...], dtype: np.dtype[Any], alignment: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    size = math.prod(dims) * dtype.itemsize
    check_allocation(size + alignment, "an array")
    try:
        raw = make(size + alignment, np.uint8)
    except MemoryError:
        raise ResourceExhausted(f"out of memory for an array of {size:,} bytes") from None
    return np.ndarray(dims, dtype, raw, -raw.ctypes.data % alignment), raw
