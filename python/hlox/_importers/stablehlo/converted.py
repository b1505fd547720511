"""HLO text that jaxlib printed, read with the locations of the program that it came from."""

import re
import sysconfig
from typing import Any, NamedTuple

from numpy.typing import NDArray

from hlox._computation import Computation
from hlox._importers.hlo.parser import parse_module
from hlox._importers.hlo.scanner import STRING, Scanner
from hlox_dialect.errors import IndirectLocation, Location
from hlox_dialect.float_mode import ieee_mode

_TABLE = r"^{}\n((?:\d.*\n)*+)"
_FRAME = re.compile(r"stack_frame_id=(\d++)")
_SOURCE = re.compile(rf"source_file=({STRING}) source_line=(\d++)(?:[^}}]*? source_column=(\d++))?")
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen")


def is_installed(file: str) -> bool:
    """Whether a source file is a library's, and so not one whose lines the user knows."""
    return "site-packages" in file or "dist-packages" in file or file.startswith(_STANDARD_LIBRARY)


class Converted(NamedTuple):
    text: str
    #: The values of the `hlox.constant` custom calls.
    constants: list[NDArray[Any]]
    result_names: tuple[str, ...] = ()

    @ieee_mode()
    def parse(self, origin: Location) -> Computation:
        """`origin` stands in where an instruction has no location of its own."""
        computation = parse_module(_OriginScanner(self.text, origin), constants=self.constants)
        computation._result_names = self.result_names
        return computation


class _OriginScanner(Scanner):
    """Nobody sees this text, so a location is the one in the metadata on the current line."""

    def __init__(self, text: str, origin: Location) -> None:
        super().__init__(text, origin.file)
        self.origin = IndirectLocation(*origin)
        files = [self._file(row) for row in self._table("FileNames")]
        places = [
            Location(files[row["file_name_id"] - 1], row["line"], row["column"])
            for row in map(_fields, self._table("FileLocations"))
        ]
        #: For each stack, its innermost line of the user's, else its innermost line.
        self.frames: dict[int, Location] = {}
        for number, row in enumerate(map(_fields, self._table("StackFrames")), 1):
            place = places[row["file_location_id"] - 1]
            if is_installed(place.file):
                caller = self.frames.get(row["parent_frame_id"] - 1)
                place = caller if type(caller) is Location else IndirectLocation(*place)
            self.frames[number] = place

    def _table(self, name: str) -> list[str]:
        table = re.search(_TABLE.format(name), self.text, re.MULTILINE)
        return [row.partition(" ")[2] for row in table[1].splitlines()] if table else []

    def _file(self, quoted: str) -> str:
        name = quoted[1:-1].encode().decode("unicode_escape").encode("latin-1")
        return self.filename if name == b"-" else name.decode(errors="replace")

    def location(self, position: int | None = None) -> Location:
        start = self.position if position is None else position
        end = self.text.find("\n", start)
        frame = _FRAME.search(self.text, start, end)
        if frame and int(frame[1]) in self.frames:
            return self.frames[int(frame[1])]
        if source := _SOURCE.search(self.text, start, end):
            return Location(self._file(source[1]), int(source[2]), int(source[3] or 0))
        return self.origin


def _fields(row: str) -> dict[str, int]:
    return {key: int(value) for key, value in re.findall(r"(\w++)=(-?\d++)", row)}
