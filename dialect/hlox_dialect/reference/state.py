"""The counters behind random numbers. Each evaluation starts them at zero, like a first call."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_counters: ContextVar[Counter[Hashable] | None] = ContextVar("counters", default=None)


@contextmanager
def one_run() -> Iterator[None]:
    """The evaluations inside are parts of one call of a program, and so share the counters."""
    token = _counters.set(Counter()) if _counters.get() is None else None
    try:
        yield
    finally:
        if token:
            _counters.reset(token)


def advance(name: Hashable, amount: int) -> int:
    """Adds to a counter, and gives what it held."""
    counters = _counters.get()
    assert counters is not None
    before = counters[name]
    counters[name] = (before + amount) % 2**64
    return before
