"""Keeps a call that waits for code from reading a NumPy array which the script has since changed.

JAX reads an aligned array where it lies. XLA would have run a brief call at once, so scripts rely
on being free to refill the array as soon as the call returns.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import jax
import numpy as np

from hlox._jax import private

#: XLA copies an array with less.
_ALIGNMENT = 64
#: An array up to this size is always copied, since a later call may be the one that waits.
_SMALL_BYTES = 1 << 20


def _never(result: Any = None) -> bool:
    return False


_is_queueing: Callable[..., bool] = _never


def protect(while_: Callable[..., bool]) -> None:
    """Watches calls until `while_(a result of the latest)` is false."""
    global _is_queueing
    _is_queueing = while_
    if private._post_hook_state.get_global() is None:  # JAX's own waits for every call.
        private._post_hook_state.set_global(_after_call)


@cache
def copy_on_transfer() -> None:
    """Covers `device_put`, and the first call of each function."""
    for kind in (np.ndarray, private.TypedNdArray):
        private.shard_arg_handlers[kind] = _copying(private.shard_arg_handlers[kind])


def _copying(transfer: Callable[..., Any]) -> Callable[..., Any]:
    def copy_and_transfer(arrays: list[Any], *how: Any) -> Any:
        return transfer([_own(x) for x in arrays], *how)

    return copy_and_transfer


def _own(array: Any) -> Any:
    is_at_risk = array.nbytes <= _SMALL_BYTES or _is_queueing()
    return array.copy() if is_at_risk and _is_borrowed(array) else array


def _is_borrowed(value: Any) -> bool:
    if not isinstance(value, np.ndarray) or value.ctypes.data % _ALIGNMENT:
        return False
    flags = value.flags
    return flags.c_contiguous and (flags.writeable or isinstance(value.base, np.ndarray))


def _after_call(function: Any, args: Any, kwargs: Any, output: Any) -> None:
    """JAX's later calls are made in C++, and can only be waited for."""
    results = [x for x in jax.tree.leaves(output) if isinstance(x, jax.Array)]
    if not _is_queueing(results[0] if results else None):
        private._post_hook_state.set_global(None)
        return
    arguments = jax.tree.leaves((args, kwargs))
    # Ctrl-C in the wait would lose what was donated, and XLA would seldom have blocked either.
    if any(map(_is_borrowed, arguments)) and not any(map(_is_given_up, arguments)):
        jax.block_until_ready(results)


def _is_given_up(value: Any) -> bool:
    return isinstance(value, jax.Array) and value.is_deleted()
