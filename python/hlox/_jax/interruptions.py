"""Tells an exception that came from outside the work from one that the work raised."""

import signal
import traceback


def is_interruption(error: BaseException) -> bool:
    """Whether it asks the program to stop, or a signal's handler raised it."""
    handlers = [getattr(signal.getsignal(x), "__code__", None) for x in signal.valid_signals()]
    frames = traceback.walk_tb(error.__traceback__)
    return not isinstance(error, Exception) or any(x.f_code in handlers for x, _ in frames)
