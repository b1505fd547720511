"""Reads a program from a file, in whichever format its content shows it to be."""

import os
import re
from typing import TYPE_CHECKING

from hlox._computation import Computation
from hlox._importers.hlo.parser import parse_hlo
from hlox._importers.hlo.scanner import GAP, STRING
from hlox._mlir.modules import computation_of
from hlox_dialect.errors import InvalidArgument, Location
from hlox_dialect.isolation import isolated

if TYPE_CHECKING:
    from hlox._importers.stablehlo.worker import Conversion

_BYTECODE = b"ML\xefR"
# A proto starts with the tag of field 1, a line feed, and soon has a byte that text never has.
_PROTO = re.compile(rb"\n.{0,1000}?[\x00-\x08\x12]", re.DOTALL)
# HLO text may start with a computation named `module`, but then an instruction's `name =` follows.
_MLIR_START = re.compile(
    rf"""{GAP}(?:
        [#!"] | %[\w.:]++\s*+[=,] | \{{-\# | [a-z_]++\.[a-z_]++\s++(?![({{])
        | (?:builtin\.)?module\s*+(?:@ | attributes\b | \{{(?!{GAP}(?:ROOT\s++)?%?[\w.\-]++\s*+=))
    )""",
    re.VERBOSE,
)
# Comments and strings are matched only to be skipped, except for the name of a generic op.
_TELLTALE = re.compile(
    rf"""//[^\n]*+ | "(?P<generic>\w++)\.\w++"\s*+\( | {STRING}?
    | (?<![\w.@%\#!])(?P<custom>\w++)\.\w++(?!\s*+=|[\w.])""",
    re.VERBOSE,
)
_JAXLIB_DIALECTS = ("stablehlo", "chlo", "vhlo", "mhlo", "sdy")


def load(path: str | os.PathLike[str], *, fill_elided: bool = False) -> Computation:
    """Reads HLO text, hlox's MLIR, StableHLO text or bytecode, or a serialized HloModuleProto.

    `fill_elided` makes up values for the constants that a dump left out as `{...}`, which is
    enough to time the program but makes its results meaningless.
    """
    if not isinstance(path, str | os.PathLike):
        raise InvalidArgument(f"load takes the path of a file, got {type(path).__name__}")
    filename = os.fspath(path)
    try:
        with open(filename, "rb") as file:
            data = file.read()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InvalidArgument(f"cannot read {filename[:200]!r}: {cause}") from None
    return load_bytes(data, filename, fill_elided=fill_elided)


@isolated
def load_bytes(data: bytes, filename: str, *, fill_elided: bool = False) -> Computation:
    if data.startswith(_BYTECODE):
        return _load_through_jaxlib("convert_file", data, filename)
    if _PROTO.match(data):
        return _load_through_jaxlib("convert_proto", data, filename)
    text = _decode(data, filename)
    if not _MLIR_START.match(text):
        return parse_hlo(text, filename, fill_elided=fill_elided)
    if _is_stablehlo(text):
        return _load_through_jaxlib("convert_file", text, filename)
    from hlox_dialect.mlir_text.parser import parse_module

    return computation_of(parse_module(text, filename), filename)


def own_mlir_text(data: bytes, filename: str) -> str | None:
    """The file's text if it is hlox's MLIR, of any stage."""
    if data.startswith(_BYTECODE) or _PROTO.match(data):
        return None
    text = _decode(data, filename)
    return text if _MLIR_START.match(text) and not _is_stablehlo(text) else None


def _is_stablehlo(text: str) -> bool:
    """The first op of our dialect or of jaxlib's decides."""
    for match in _TELLTALE.finditer(text):
        dialect = match["generic"] or match["custom"]
        if dialect == "hlo" or dialect in _JAXLIB_DIALECTS:
            return dialect != "hlo"
    return False


def _decode(data: bytes, filename: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        place = Location(filename, before.count(b"\n") + 1, error.start - before.rfind(b"\n"))
        raise InvalidArgument("the file is neither UTF-8 text nor MLIR bytecode", place) from None


def _load_through_jaxlib(conversion: "Conversion", data: str | bytes, filename: str) -> Computation:
    from hlox._importers.stablehlo.worker import load_through_jaxlib

    return load_through_jaxlib(conversion, data, filename)
