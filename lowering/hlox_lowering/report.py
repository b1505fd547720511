"""What a compilation tells about the code that it made."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from hlox_dialect.errors import Location

if TYPE_CHECKING:
    from hlox_dialect.graph import Node


class Source(NamedTuple):
    """An `hlo` op that a statement or a kernel computes, and the user's line that it came from."""

    label: str
    location: Location | None = None

    @staticmethod
    def of(node: "Node") -> "Source":
        return Source(f"{node.op} %{node.name}" if node.name else node.op, node.location)

    def __str__(self) -> str:
        at = self.location
        return f"{self.label} ({at.file}:{at.line})" if at else self.label


Sources = tuple[Source, ...]


@dataclass(frozen=True)
class KernelInfo:
    """One place where the program runs a kernel. Equal kernels share a name and their code."""

    name: str
    kind: str
    flops: int
    bytes: int
    sources: Sources
    threads: int = 1

    @property
    def is_parallel(self) -> bool:
        return self.threads > 1

    @property
    def ops(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(str, self.sources)))

    @property
    def locations(self) -> tuple[Location, ...]:
        return tuple(dict.fromkeys(x.location for x in self.sources if x.location))


class Interface(NamedTuple):
    """All that a program must know of a kernel to call it, wherever that was compiled."""

    kind: str
    flops: int
    bytes: int
    threads: int
    #: The type and size of each array of per-thread memory, which are passed after the others.
    scratch: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class BufferInfo:
    """A temporary's place in the workspace, and the first and last step that use it."""

    name: str
    offset: int
    bytes: int
    first: int
    last: int
