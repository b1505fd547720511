"""Reads a program from a file, in whichever format its content shows it to be."""

import importlib.util
import io
import os
import re
import sys
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from hlox._computation import Computation
from hlox._importers.hlo.parser import parse_hlo
from hlox._importers.hlo.scanner import GAP, STRING
from hlox._importers.shapes import GivenShape, check_shapes, given_shapes
from hlox._mlir.modules import computation_of
from hlox_dialect.errors import InvalidArgument, Location, Unimplemented
from hlox_dialect.graph import located
from hlox_dialect.isolation import isolated
from hlox_dialect.resources import Resources

if TYPE_CHECKING:
    from torch.export import ExportedProgram

    from hlox._importers.worker import Reader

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
#: A model starts with its version and another field.
_ONNX_START = re.compile(rb"\x08[\x01-\x1f][\x12\x1a:B(2]")
#: A zip archive, with one folder whose first file is one of these.
_TORCH_START = re.compile(rb"PK\x03\x04.{26}[^/]{1,255}/(?:data|archive_|models/)", re.DOTALL)


def load(
    path: "str | os.PathLike[str] | ExportedProgram",
    *,
    fill_elided: bool = False,
    shapes: Iterable[GivenShape | str] | None = None,
    data_bound: int | None = None,
) -> Computation:
    """Reads HLO text, hlox's MLIR, linalg, TOSA, StableHLO, ONNX, or a serialized HloModuleProto.

    It also takes PyTorch's `ExportedProgram`, or the .pt2 file of one.

    `fill_elided` makes up values for the constants that a dump left out, which is enough to time
    the program but makes its results meaningless. `shapes` has a shape, or a tuple of sizes, for
    each parameter, and fixes or bounds the sizes that the file leaves open. `data_bound` bounds
    the sizes that an ONNX model computes from its data.
    """
    if isinstance(path, getattr(sys.modules.get("torch.export"), "ExportedProgram", ())):
        from hlox._importers.torch.exported import load_program

        return load_program(path, None if shapes is None else given_shapes(shapes))
    if not isinstance(path, str | os.PathLike):
        raise InvalidArgument(f"load takes the path of a file, got {type(path).__name__}")
    filename = os.fspath(path)
    try:
        with open(filename, "rb") as file:
            data = file.read()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise InvalidArgument(f"cannot read {filename[:200]!r}: {cause}") from None
    return load_bytes(data, filename, fill_elided=fill_elided, shapes=shapes, data_bound=data_bound)


@isolated
def load_bytes(
    data: bytes,
    filename: str,
    *,
    fill_elided: bool = False,
    shapes: Iterable[GivenShape | str] | None = None,
    data_bound: int | None = None,
) -> Computation:
    given = None if shapes is None else given_shapes(shapes)
    if _ONNX_START.match(data):
        return _load_onnx(data, filename, given, data_bound)
    if _TORCH_START.match(data):
        return _load_torch(data, filename, given)
    try:
        computation = _read(data, filename, fill_elided, given)
    except InvalidArgument:
        if filename.lower().endswith(".onnx"):
            return _load_onnx(data, filename, given, data_bound)
        if filename.lower().endswith((".pt2", ".pt", ".pth")):
            return _load_torch(data, filename, given)
        raise
    if given is not None:
        check_shapes(given, computation.parameter_shapes)
    return computation


def _load_onnx(
    data: bytes, filename: str, shapes: list[GivenShape] | None, data_bound: int | None
) -> Computation:
    if not importlib.util.find_spec("onnx"):
        message = "reading an ONNX model needs the package onnx: pip install onnx"
        raise Unimplemented(message, Location(filename, 1, 1))
    from hlox._importers.onnx.model import load_onnx

    return load_onnx(data, filename, shapes, data_bound)


def _load_torch(data: bytes, filename: str, shapes: list[GivenShape] | None) -> Computation:
    if not importlib.util.find_spec("torch"):
        message = "reading a PyTorch archive needs the package torch: pip install torch"
        raise Unimplemented(message, Location(filename, 1, 1))
    from hlox._importers.torch.archive import open_archive
    from hlox._importers.torch.exported import load_program

    with located(Location(filename, 1, 1)):
        return load_program(open_archive(data), shapes)


def _read(
    data: bytes, filename: str, fill_elided: bool, shapes: list[GivenShape] | None
) -> Computation:
    load_stablehlo = partial(
        _load_through_jaxlib, "stablehlo.files", fill_elided=fill_elided, shapes=shapes
    )
    if data.startswith(_BYTECODE):
        if not _is_own_bytecode(data):
            return load_stablehlo(data, filename)
        from hlox_dialect.mlir_text.parser import parse_module

        return computation_of(parse_module(data, filename), filename, shapes=shapes)
    if _PROTO.match(data):
        return _load_through_jaxlib("hlo.proto", data, filename)
    # The weights are most of a large file, and are cut out before anything reads its text.
    resources = Resources(data, fill_elided=fill_elided, cut_dense=True)
    text = _decode(resources.data, filename)
    if not _MLIR_START.match(text):
        return parse_hlo(_decode(data, filename), filename, fill_elided=fill_elided)
    if _is_stablehlo(text):
        return load_stablehlo(_decode(data, filename), filename)
    from hlox_dialect.mlir_text.parser import parse_module

    return computation_of(parse_module(text, filename), filename, resources, shapes)


def own_mlir_text(data: bytes, filename: str) -> str | bytes | None:
    """The file's text or bytecode, if it is hlox's MLIR of any stage."""
    if data.startswith(_BYTECODE):
        return data if _is_own_bytecode(data) else None
    if _PROTO.match(data) or _ONNX_START.match(data) or _TORCH_START.match(data):
        return None
    text = _decode(Resources(data, cut_dense=True).data, filename)
    return _decode(data, filename) if _MLIR_START.match(text) and not _is_stablehlo(text) else None


def _is_own_bytecode(data: bytes) -> bool:
    """Bytecode spells out the names of its dialects, and StableHLO's that of its writer."""
    ours = (b"linalg", b"arith", b"tensor", b"math", b"memref", b"tosa", b"vector", b"llvm", b"hlo")
    theirs = (b"StableHLO_v", b"stablehlo\0", b"chlo\0", b"mhlo\0", b"vhlo\0")
    return any(name + b"\0" in data for name in ours) and not any(name in data for name in theirs)


def _is_stablehlo(text: str) -> bool:
    """The first op of our dialect or of jaxlib's decides."""
    for match in _TELLTALE.finditer(text):
        dialect = match["generic"] or match["custom"]
        if dialect == "hlo" or dialect in _JAXLIB_DIALECTS:
            return dialect != "hlo"
    return False


def _decode(data: bytes, filename: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()  # Any line end becomes LF.
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        place = Location(filename, before.count(b"\n") + 1, error.start - before.rfind(b"\n"))
        raise InvalidArgument("the file is neither UTF-8 text nor MLIR bytecode", place) from None


def _load_through_jaxlib(
    reader: "Reader", data: str | bytes, filename: str, **options: object
) -> Computation:
    from hlox._importers.worker import load_through_jaxlib

    return load_through_jaxlib(reader, data, filename, **options)
