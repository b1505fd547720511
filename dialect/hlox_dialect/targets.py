"""Users' own functions as the targets of calls, for the runtime and the reference alike."""

import ctypes
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import runner
from hlox_dialect.call_sites import CallSite
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.shape import Shape

Bytes = NDArray[np.uint8]
Callbacks = Sequence[Callable[..., Any]]


class CFunction(NamedTuple):
    address: int
    #: Keeps the code alive.
    owner: object


REGISTERED: dict[str, Callable[..., Any] | CFunction] = dict(runner.TARGETS)
# A C target gets no copies of its operands, and this one of the C library's ignores them.
REGISTERED[runner.WAIT] = CFunction(runner.address_of(ctypes.CDLL(None).getpid), None)


def find_target(site: CallSite, callbacks: Callbacks) -> Callable[..., list[Bytes]] | CFunction:
    """A C function, or a function from the bytes of the operands to those of the results."""
    if site.kind == "callback":
        if not site.config.isdecimal() or int(site.config) >= len(callbacks):
            raise Unimplemented(
                "the program calls back into Python, and a file does not hold the function; "
                "run it with hlox.jit or under JAX_PLATFORMS=hlox"
            )
        return _on_bytes(callbacks[int(site.config)], site, passes_tokens=True)
    if site.target not in REGISTERED:
        raise Unimplemented(
            f"custom-call to {site.target[:80]!r} is not supported: "
            "hlox.register_custom_call has been given no target of that name"
        )
    target = REGISTERED[site.target]
    return target if isinstance(target, CFunction) else _on_bytes(target, site, passes_tokens=False)


def from_bytes(data: Any, shape: Shape) -> NDArray[Any] | None:
    """A view of the array that has this shape and layout, or None for a token."""
    if shape.is_token:
        return None
    dtype = shape.element_type.dtype
    if shape.rank < 2:
        return np.ndarray(shape.dims, dtype, data)
    order = shape.layout[::-1]
    stored = np.ndarray([shape.dims[axis] for axis in order], dtype, data)
    return stored.transpose([order.index(axis) for axis in range(shape.rank)])


def to_bytes(array: NDArray[Any] | None, shape: Shape) -> Bytes:
    if array is None:
        return np.empty(0, np.uint8)
    return array.transpose(shape.layout[::-1]).ravel().view(np.uint8)


def _on_bytes(
    function: Callable[..., Any], site: CallSite, passes_tokens: bool
) -> Callable[..., list[Bytes]]:
    operands, results, is_tuple = site.operands, site.results, site.result.is_tuple
    expected = [shape for shape in results if passes_tokens or shape.is_array]

    def call(*buffers: Any) -> list[Bytes]:
        arguments = map(from_bytes, buffers, operands)
        returned = function(*[x for x in arguments if passes_tokens or x is not None])
        if not expected:
            return [to_bytes(None, shape) for shape in results]
        is_list = isinstance(returned, list) and is_tuple
        values = _leaves(tuple(returned) if is_list else returned)
        if len(values) != len(expected):
            raise InvalidArgument(
                f"{site.target} must return {len(expected)} arrays, for {site.result}; "
                f"it returned {len(values)}"
            )
        remaining = iter(values)
        given = (next(remaining) if passes_tokens or x.is_array else None for x in results)
        return [to_bytes(_checked(x, y, site), y) for x, y in zip(given, results, strict=True)]

    return call


def _leaves(value: Any) -> list[Any]:
    return [x for part in value for x in _leaves(part)] if isinstance(value, tuple) else [value]


def _checked(value: Any, shape: Shape, site: CallSite) -> NDArray[Any] | None:
    if shape.is_token:
        return None
    array, type = np.asarray(value), shape.element_type
    if array.shape == shape.dims and array.dtype == type.dtype:
        return array
    # NumPy counts the narrow floats as no kind of float.
    widest = np.dtype(np.float64) if type.is_float else type.dtype
    if array.shape != shape.dims or not np.can_cast(array.dtype, widest, "same_kind"):
        got = "None" if value is None else f"{array.dtype}{list(array.shape)}"
        raise InvalidArgument(f"{site.target} must return {shape}, but returned {got}")
    return array.astype(type.dtype)
