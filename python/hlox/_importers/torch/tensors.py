"""PyTorch's element types, and the memory of its tensors as NumPy's arrays."""

import ctypes
import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import ml_dtypes
import numpy as np
import torch
from numpy.typing import NDArray

from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import InvalidArgument, Unimplemented

#: `Tensor.numpy` would forbid the user to resize the storage ever after, and knows no bf16. So an
#: array is made at a tensor's address, as an offset into all of memory.
_FIRST_ADDRESS = 8
_MEMORY: Any = (ctypes.c_char * (1 << 62)).from_address(_FIRST_ADDRESS)
#: Stands for a size that depends on data, where only the order of strides matters.
_SOME_SIZE = 1009


@cache
def type_of(dtype: torch.dtype) -> ElementType:
    name = str(dtype).removeprefix("torch.")
    try:
        if name.startswith(("bfloat", "float8")):
            return element_type(getattr(ml_dtypes, name))
        if (plain := np.dtype(name)).isbuiltin != 2:  # PyTorch's integers of a few bits hold none.
            return element_type(plain)
    except (AttributeError, TypeError, InvalidArgument):
        pass
    raise Unimplemented(f"hlox has no type for {dtype}")


def array_of(tensor: torch.Tensor) -> NDArray[Any]:
    """The tensor's own memory, which the array does not keep alive."""
    dtype = type_of(tensor.dtype).dtype
    if not (address := tensor.data_ptr()):  # It is empty, or zeros that take no memory.
        return np.zeros(tensor.shape, dtype)
    strides = None if tensor.is_contiguous() else [n * dtype.itemsize for n in tensor.stride()]
    array = np.ndarray(tensor.shape, dtype, _MEMORY, address - _FIRST_ADDRESS, strides)
    array = array.conj() if tensor.is_conj() else array
    return np.asarray(-array) if tensor.is_neg() else np.asarray(array)


def tensor_of(array: NDArray[Any], dtype: torch.dtype) -> torch.Tensor:
    """A tensor that shares the array's memory."""
    if array.dtype.isbuiltin != 2:
        return torch.from_numpy(array)
    return torch.from_numpy(array.view(f"u{array.itemsize}")).view(dtype)


def typical(size: int | torch.SymInt) -> int:
    """The value that a size had in the trace. Asking for it so adds no guard."""
    if isinstance(size, int):
        return size
    if (hint := size.node.hint) is not None:
        return int(hint)
    return int(size.node.expr.xreplace(dict.fromkeys(size.node.expr.free_symbols, _SOME_SIZE)))


def memory_order(tensor: torch.Tensor) -> tuple[int, ...]:
    """Its axes from the outermost in memory. Those that take no part keep their places."""
    sizes, strides = (list(map(typical, x)) for x in (tensor.shape, tensor.stride()))
    moving = [axis for axis, size in enumerate(sizes) if size > 1 and strides[axis]]
    ordered = iter(sorted(moving, key=lambda axis: -strides[axis]))
    return tuple(next(ordered) if axis in moving else axis for axis in range(len(sizes)))


def is_dense(tensor: torch.Tensor) -> bool:
    """Whether its elements fill a stretch of memory, once each."""
    order = memory_order(tensor)
    sizes, strides = ([typical(x[a]) for a in order] for x in (tensor.shape, tensor.stride()))
    return 0 in sizes or all(
        size == 1 or strides[axis] == math.prod(sizes[axis + 1 :])
        for axis, size in enumerate(sizes)
    )


def inverse(order: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(order.index, range(len(order))))
