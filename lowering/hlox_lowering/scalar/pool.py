"""The state behind expressions: which exist, and what is known about them.

Each pass of each compilation has a pool of its own, so threads that compile share nothing.
"""

import functools
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _Memos(dict[Callable[..., Any], Callable[..., Any]]):
    def __missing__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self[function] = functools.cache(function)
        return self[function]


class _Current(threading.local):
    """The pool that this thread makes expressions in."""

    def __init__(self) -> None:
        self.expressions: dict[Hashable, Any] = {}
        self.memos = _Memos()


current = _Current()


@contextmanager
def own_pool() -> Iterator[None]:
    """Frees, at its end, the expressions made inside. They must not be mixed with any others."""
    outer = current.expressions, current.memos
    current.expressions, current.memos = {}, _Memos()
    try:
        yield
    finally:
        current.expressions, current.memos = outer


def memoized(function: Callable[P, T]) -> Callable[P, T]:
    """Remembers the results of a function of expressions, for as long as their pool lasts."""

    @functools.wraps(function)
    def remembered(*args: Any) -> Any:
        return current.memos[function](*args)

    return remembered  # type: ignore[return-value]
