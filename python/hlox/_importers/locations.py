"""Which of the frames in a program's locations are the user's."""

import sysconfig

from hlox_dialect.errors import IndirectLocation, Location

_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen")


def is_installed(file: str) -> bool:
    """Whether a source file is a library's, and so not one whose lines the user knows."""
    return "site-packages" in file or "dist-packages" in file or file.startswith(_STANDARD_LIBRARY)


def frame(file: str, line: int, column: int) -> Location:
    return (IndirectLocation if is_installed(file) else Location)(file, line, column)


def users_line(inner: Location | None, caller: Location | None) -> Location | None:
    """A stack's innermost line of the user's, else its innermost line."""
    return caller if type(inner) is not Location and type(caller) is Location else inner or caller
