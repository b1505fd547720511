"""Runs MLIR's parser on users' text, and turns its every failure into an `Error`."""

import os
import re
from itertools import islice

from mlir import ir

from hlox_dialect.context import new_context
from hlox_dialect.dry_run import dry_run
from hlox_dialect.errors import UNNAMED, InvalidArgument, Location
from hlox_dialect.hlo import TENSOR

#: What the bindings call the text that they are given.
_BUFFER_NAME = "-"
_ALIAS = re.compile(rb"[#!][\w$.-]++\s*+[=/]")


def parse_module(text: str | bytes, filename: str, context: ir.Context | None = None) -> ir.Module:
    """A verified module, from text or bytecode. `hlo` ops are only checked against the IRDL."""
    context = context or new_context()
    data = text if isinstance(text, bytes) else text.encode(errors="replace")
    has_aliases = _ALIAS.search(data)

    def parse_and_print() -> None:
        module = ir.Module.parse(data, context)
        # Aliases can build an attribute that is too deep or too large to print in a message.
        if has_aliases:
            with open(os.devnull, "wb") as sink:
                module.operation.print(file=sink, binary=True, large_elements_limit=0)

    place = Location(filename, 1, 1)
    dry_run(parse_and_print, "MLIR's parser", place, cpu_seconds=3 + len(data) * 2e-6)
    try:
        return ir.Module.parse(data, context)
    except ir.MLIRError as error:
        refusal = from_mlir_error(error, filename, "" if isinstance(text, bytes) else text)
    if f"expected base type '{TENSOR}'" in refusal.message:
        # The shape rule will refuse it too, and says which operand it is.
        return parse_module(text, filename, new_context(constrained=False))
    raise refusal


def verify_module(module: ir.Module, filename: str = UNNAMED) -> None:
    try:
        module.operation.verify()
    except ir.MLIRError as error:
        raise from_mlir_error(error, filename) from None


def from_mlir_error(error: ir.MLIRError, filename: str, text: str = "") -> InvalidArgument:
    """The first diagnostic. Those from the IRDL do not name their op, so `text` supplies it."""
    if not error.error_diagnostics:
        return InvalidArgument(error.message, Location(filename, 1, 1))
    first = error.error_diagnostics[0]
    message = first.message
    location = read_location(first.location, filename)[0] or Location(filename, 1, 1)
    if location.file == filename and location.line > 0 and not message.startswith("'"):
        line = next(islice(text.split("\n"), location.line - 1, None), "")
        if named := re.match(r'"(hlo\.\w+)"', line[location.column - 1 :]):
            message = f"'{named[1]}' op {message.removeprefix('op ')}"
    return InvalidArgument(message, location)


def read_location(location: ir.Location, filename: str) -> tuple[Location | None, str]:
    """The innermost place in a file, and the outermost name."""
    name = ""
    while not location.is_a_file():
        if location.is_a_name():
            name, location = name or location.name_str, location.child_loc
        elif location.is_a_callsite():
            location = location.callee
        elif location.is_a_fused() and location.locations:
            location = location.locations[0]
        else:
            return None, name
    file = filename if location.filename == _BUFFER_NAME else location.filename
    return Location(file, location.start_line, location.start_col), name
