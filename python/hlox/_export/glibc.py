"""Keeps a shared library loadable on the oldest glibc that hlox supports."""

import re
from collections.abc import Iterable

OLDEST_GLIBC = (2, 27)
_FIRST_VERSIONS = {"x86_64": "GLIBC_2.2.5", "aarch64": "GLIBC_2.17"}
#: Before glibc 2.34 the threads' functions are in this library, and later `-pthread` omits it.
THREADS_LIBRARY_FLAGS = ["-Wl,--push-state,--no-as-needed", "-l:libpthread.so.0", "-Wl,--pop-state"]


def older_versions(symbols: Iterable[str], architecture: str) -> dict[str, str]:
    """For each name whose `NAME@VERSION` is too new, the same function in its first version.

    A linker picks the newest that its machine has, such as `pow@GLIBC_2.29`.
    """
    found = filter(None, (re.fullmatch(r"(\w+)@GLIBC_(\d+)\.(\d+)", x) for x in symbols))
    return {
        symbol[1]: f"{symbol[1]}@{_FIRST_VERSIONS[architecture]}"
        for symbol in found
        if (int(symbol[2]), int(symbol[3])) > OLDEST_GLIBC
    }
