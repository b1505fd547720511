"""A serialized HloModuleProto, which jaxlib prints as text for our parser."""

import re
import sys

from jaxlib import xla_client

from hlox._computation import Computation
from hlox._importers.hlo.calls_out import unquoted
from hlox._importers.hlo.parser import parse_module
from hlox._importers.hlo.scanner import STRING, Scanner
from hlox._importers.locations import frame, users_line
from hlox_dialect.errors import IndirectLocation, InvalidArgument, Location

_TABLE = r"^{}\n((?:\d.*\n)*+)"
_FRAME = re.compile(r"stack_frame_id=(\d++)")
_SOURCE = re.compile(rf"source_file=({STRING}) source_line=(\d++)(?:[^}}]*? source_column=(\d++))?")


def read_file(data: bytes, filename: str) -> Computation:
    """Also reads the HloProto in which XLA's dumps wrap a module."""
    if wrapper := re.match(rb"\n([\x80-\xff]{0,9}+.)(?=\n)", data, re.DOTALL):
        size = sum((byte & 127) << 7 * i for i, byte in enumerate(wrapper[1]))
        data = data[wrapper.end() : wrapper.end() + size]
    try:
        module = xla_client.XlaComputation(data).get_hlo_module()
    except (RuntimeError, ValueError) as error:
        cause = str(error).partition("\n")[0][:400]
        message = f"the file is neither text nor a valid HloModuleProto: {cause}"
        raise InvalidArgument(message, Location(filename, 1, 1)) from None
    options = sys.modules[type(module).__module__].HloPrintOptions.short_parsable()
    options.print_large_constants = options.print_metadata = True
    return parse_module(_MetadataScanner(module.to_string(options), filename))


class _MetadataScanner(Scanner):
    """Nobody sees this text, so a location is the one in the metadata on the current line."""

    def __init__(self, text: str, filename: str) -> None:
        super().__init__(text, filename)
        files = list(map(unquoted, self._table("FileNames")))
        places = [
            frame(files[row["file_name_id"] - 1], row["line"], row["column"])
            for row in map(_fields, self._table("FileLocations"))
        ]
        self.frames: dict[int, Location | None] = {}
        for number, row in enumerate(map(_fields, self._table("StackFrames")), 1):
            caller = self.frames.get(row["parent_frame_id"] - 1)
            self.frames[number] = users_line(places[row["file_location_id"] - 1], caller)

    def _table(self, name: str) -> list[str]:
        table = re.search(_TABLE.format(name), self.text, re.MULTILINE)
        return [row.partition(" ")[2] for row in table[1].splitlines()] if table else []

    def location(self, position: int | None = None) -> Location:
        start = self.position if position is None else position
        end = self.text.find("\n", start)
        number = _FRAME.search(self.text, start, end)
        if number and (place := self.frames.get(int(number[1]))):
            return place
        if source := _SOURCE.search(self.text, start, end):
            return Location(unquoted(source[1]), int(source[2]), int(source[3] or 0))
        return IndirectLocation(self.filename, 1, 1)


def _fields(row: str) -> dict[str, int]:
    return {key: int(value) for key, value in re.findall(r"(\w++)=(-?\d++)", row)}
