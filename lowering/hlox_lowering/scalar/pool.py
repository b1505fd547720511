"""The state behind expressions: which exist, and what is known about them.

Each compilation has pools of its own, so threads that compile share nothing.
"""

import functools
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class _Memos(dict[Callable[..., Any], Callable[..., Any]]):
    def __missing__(self, function: Callable[..., Any]) -> Callable[..., Any]:
        self[function] = functools.cache(function)
        return self[function]


@dataclass(frozen=True)
class Pool:
    expressions: dict[Hashable, Any] = field(default_factory=dict)
    memos: _Memos = field(default_factory=_Memos)


class _Current(threading.local):
    """The parts of the pool that this thread makes expressions in."""

    def __init__(self) -> None:
        self.expressions: dict[Hashable, Any] = {}
        self.memos = _Memos()


current = _Current()


@contextmanager
def own_pool(pool: Pool | None = None) -> Iterator[None]:
    """Makes expressions in this pool or a new one. They must not be mixed with any others."""
    outer, pool = (current.expressions, current.memos), pool or Pool()
    current.expressions, current.memos = pool.expressions, pool.memos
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
