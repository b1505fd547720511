"""The errors that users see, and the source locations that they name."""

from typing import NamedTuple

#: The file that errors name for a module that came from none.
UNNAMED = "<module>"


class Location(NamedTuple):
    file: str
    line: int
    column: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


class IndirectLocation(Location):
    """A place that is not the user's own line, which that of a call leading here should replace."""

    __slots__ = ()


class Error(Exception):
    """The base of every error that hlox raises."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}" if self.location else self.message


class InvalidArgument(Error):
    """The input breaks a rule."""


class Unimplemented(Error):
    """The input is valid, but hlox does not support it."""


class UnknownSizes(Unimplemented):
    """A parameter has a symbolic size, and no shapes were given."""


class ResourceExhausted(Error):
    """The input is past a limit."""


class Remark(UserWarning):
    """The program will run right, but not in the way that one would hope."""

    def __init__(self, message: str, location: Location) -> None:
        super().__init__(message, location)
        self.message = message
        self.location = location

    def __str__(self) -> str:
        return f"{self.location}: {self.message}"
