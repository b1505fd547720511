"""The leaves of a jitted function's arguments and results, on both sides of the compiled code."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import jax
import numpy as np

from hlox._jax.private import AbstractToken, PRNGKeyArray, Token


class Array(np.ndarray):
    """A NumPy array that also answers what code written for `jax.jit` asks of a result."""

    __slots__ = ()

    def block_until_ready(self) -> "Array":
        return self

    @property
    def at(self) -> Any:
        return jax.numpy.asarray(self).at

    def __round__(self, ndigits: int | None = None) -> Any:
        rounded = np.round(self.view(np.ndarray), ndigits or 0)
        return np.asarray(rounded, int if ndigits is None else self.dtype).view(Array)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array


class _Describers(dict[type, Callable[[Any], Any]]):
    """For each class of argument, the quickest way to all that tracing sees of one."""

    def __missing__(self, kind: type) -> Callable[[Any], Any]:
        describe: Callable[[Any], Any] = jax.typeof
        if kind in (np.ndarray, Array):
            describe = attrgetter("shape", "dtype")
        elif kind in (bool, int, float, complex) or issubclass(kind, (np.generic, jax.core.Tracer)):
            describe = type
        elif kind is PRNGKeyArray:
            describe = attrgetter("_impl", "_base_array.aval")
        elif issubclass(kind, jax.Array):
            describe = attrgetter("aval")
        self[kind] = describe
        return describe


DESCRIBERS = _Describers()


def is_plain(type: Any) -> bool:
    """Whether a value of this abstract type is just an array to compiled code."""
    dtype = getattr(type, "dtype", None)
    return isinstance(dtype, np.dtype) and dtype != jax.dtypes.float0


def to_data(leaf: Any, dtype: Any) -> Any:
    """A PRNG key is its bits. The gradient of an integer, of type float0, is all false."""
    if isinstance(leaf, Token):
        return None
    if type(leaf) is PRNGKeyArray:
        leaf = leaf._base_array  # What jax.random.key_data gives, without its overhead.
    elif isinstance(leaf, np.ndarray) and leaf.dtype == jax.dtypes.float0:
        leaf = np.zeros(leaf.shape, bool)
    return np.asarray(leaf, dtype)


def from_data(data: Any, type: Any) -> Any:
    if isinstance(type, AbstractToken):
        return Token(jax.device_put(np.zeros(0, bool)))
    if is_plain(type):
        return data.view(Array)
    if type.dtype == jax.dtypes.float0:
        return np.zeros(type.shape, type.dtype)
    return jax.random.wrap_key_data(data, dtype=type.dtype)
