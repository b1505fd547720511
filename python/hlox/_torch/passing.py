"""How a tensor's memory is seen as a row-major array."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from hlox._importers.torch.tensors import array_of

#: A tensor with gaps is copied if it is smaller than this, or a smaller part of what it spans.
_FEWEST_BYTES, _LEAST_SHARE = 1 << 16, 1 / 8


class Passing(NamedTuple):
    order: tuple[int, ...]
    #: The axes along which it repeats one element, of which the array keeps just that.
    repeated: tuple[int, ...] = ()

    def array(self, tensor: torch.Tensor) -> NDArray[Any]:
        cuts = (slice(1 if axis in self.repeated else None) for axis in range(tensor.ndim))
        return np.asarray(array_of(tensor)[(*cuts, ...)].transpose(self.order), order="C")


class Window(NamedTuple):
    """A slice of a dense array, as each of Q, K and V is. That array is passed, with no copy."""

    order: tuple[int, ...]
    dims: tuple[int, ...]
    cuts: tuple[slice, ...]

    @staticmethod
    def of(tensor: torch.Tensor, order: tuple[int, ...]) -> "Window | None":
        sizes, strides = ([x[a] for a in order] for x in (tensor.shape, tensor.stride()))
        if tensor.nbytes < _FEWEST_BYTES or tensor.is_conj() or tensor.is_neg():
            return None
        dims, starts, step, offset = [1] * len(order), [0] * len(order), 1, tensor.storage_offset()
        moving = [axis for axis, size in enumerate(sizes) if size > 1]
        for axis, outer in zip(moving[::-1], [*moving[-2::-1], None], strict=True):
            if strides[axis] != step:
                return None
            dims[axis] = sizes[axis] if outer is None else strides[outer] // step
            if outer is not None and dims[axis]:
                offset, starts[axis] = divmod(offset, dims[axis])
            if starts[axis] + sizes[axis] > dims[axis]:
                return None
            step *= dims[axis]
        inner = step // dims[moving[0]]
        is_stored = (offset * inner + step) * tensor.itemsize <= tensor.untyped_storage().nbytes()
        if not is_stored or not _LEAST_SHARE * step <= math.prod(sizes) < step:
            return None
        cuts = (slice(start, start + size) for start, size in zip(starts, sizes, strict=True))
        return Window(order, tuple(dims), tuple(cuts))

    def array(self, tensor: torch.Tensor) -> NDArray[Any]:
        own = array_of(tensor).transpose(self.order)
        if Window.of(tensor, self.order) != self:  # It is not where it was in the first call.
            whole = np.empty(self.dims, own.dtype)
            whole[self.cuts] = own
            return whole
        before = np.ravel_multi_index([cut.start for cut in self.cuts], self.dims)
        flat = tensor.detach().as_strided(
            [math.prod(self.dims)], [1], tensor.storage_offset() - int(before)
        )
        return array_of(flat).reshape(self.dims)
