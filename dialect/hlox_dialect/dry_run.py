"""Protection from LLVM's assertions and from stack overflow, both of which end the process."""

import faulthandler
import gc
import os
import re
import resource
import signal
import warnings
from collections.abc import Callable

from hlox_dialect.errors import InvalidArgument, Location


def dry_run(
    action: Callable[[], object], who: str, location: Location, cpu_seconds: float = 0
) -> None:
    """Runs `action` in a forked process, and refuses the input if that kills the process.

    The child inherits the locks that other threads hold. So where there may be any, `action` must
    stay in native code: an import or a `cached_property` could wait for ever.
    """
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    os.set_blocking(writer, False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Python and JAX warn of those locks.
        child = os.fork()
    if child == 0:
        try:
            gc.disable()
            faulthandler.disable()
            signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            os.dup2(writer, 2)
            action()
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        status = os.waitpid(child, 0)[1]
        last_words = (pipe.read() or b"").decode(errors="replace")
    if os.WIFSIGNALED(status):
        if assertion := re.search(r"Assertion .*|LLVM ERROR.*", last_words):
            cause = assertion[0]
        elif os.WTERMSIG(status) == signal.SIGSEGV:
            cause = "it may nest too deeply"
        elif os.WTERMSIG(status) == signal.SIGVTALRM:
            cause = "it takes far too long for its size"
        else:
            cause = signal.strsignal(os.WTERMSIG(status)) or "it was killed"
        raise InvalidArgument(f"{who} cannot handle this input: {cause}", location)
