"""Runs MLIR's parser on users' text, and turns its every failure into an `Error`."""

import os
import re
from itertools import islice

from mlir import ir

from hlox_dialect.context import new_context
from hlox_dialect.dry_run import dry_run
from hlox_dialect.errors import UNNAMED, InvalidArgument, Location, Unimplemented
from hlox_dialect.hlo import TENSOR
from hlox_dialect.mlir_text.brackets import COMMENT, STRING, keys_of
from hlox_dialect.mlir_text.tm_tensor import in_generic_form

#: What the bindings call the text that they are given.
_BUFFER_NAME = "-"
_ALIAS = re.compile(rb"[#!][\w$.-]++\s*+[=/]")
_HLO_OP = re.compile(r'^[^/"\n]*+"hlo\.', re.MULTILINE)
#: What MLIR says of an op that has since been renamed, or has gained or lost a part.
_OF_ANOTHER_VERSION = re.compile(
    r"^custom op |^expected '|^unregistered operation|requires attribute|operands, but found"
    r"|^'tosa\.|failed to satisfy constraint|^number of operands and types"
)
_WITH_PROPERTIES = re.compile(
    rf'{COMMENT}|"([\w.]++)"\s*+\([^()]*+\)\s*+(?:\[[^\]]*+\]\s*+)?<(?=\{{)|{STRING}'
)


def parse_module(text: str | bytes, filename: str, context: ir.Context | None = None) -> ir.Module:
    """A verified module, from text or bytecode. `hlo` ops are only checked against the IRDL."""
    context = context or new_context()
    if isinstance(text, str) and "tm_tensor." in text:
        text = in_generic_form(text)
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
        module = ir.Module.parse(data, context)
        if isinstance(text, str) and "<{" in text:
            _check_properties(module, text, filename)
        return module
    except ir.MLIRError as error:
        refusal = from_mlir_error(error, filename, "" if isinstance(text, bytes) else text)
    if f"expected base type '{TENSOR}'" in refusal.message:
        # The shape rule will refuse it too, and says which operand it is.
        return parse_module(text, filename, new_context(constrained=False))
    if isinstance(text, str) and _HLO_OP.search(text):
        raise refusal
    is_known = b"tm_tensor" in data or "attribute created with" in refusal.message
    may_pass = (is_known or isinstance(text, bytes)) and "unregistered" in refusal.message.lower()
    if may_pass and not context.allow_unregistered_dialects:
        # Other dialects' attributes are only notes. The importer refuses their ops by name.
        lenient = new_context()
        lenient.allow_unregistered_dialects = True
        return parse_module(text, filename, lenient)
    raise InvalidArgument(_explained(refusal.message), refusal.location)


def _explained(message: str) -> str:
    if unknown := re.match(r"Dialect `(\w+)' not found for custom op ('[^']*')", message):
        return (
            f"{unknown[2]} op is of a dialect that hlox lacks; lower {unknown[1]} to linalg first"
        )
    if _OF_ANOTHER_VERSION.search(message):
        return (
            f"{message}. hlox reads the syntax of MLIR 22: if an older or a newer version wrote "
            "this file, write it again with one that matches"
        )
    return message


def _check_properties(module: ir.Module, text: str, filename: str) -> None:
    """MLIR's parser silently drops a property that it does not know, such as a newer MLIR's."""
    written = {
        (op[1], key): op.start()
        for op in _WITH_PROPERTIES.finditer(text)
        if op[1]
        for key in keys_of(text, op.end())
    }

    def strike_off(op: ir.Operation) -> ir.WalkResult:
        for key in op.attributes:
            written.pop((op.name, key), None)
        return ir.WalkResult.ADVANCE if written else ir.WalkResult.INTERRUPT

    module.operation.walk(strike_off)
    for (name, key), start in written.items():
        # The llvm dialect has properties that are no attributes, and the other is an old spelling.
        if not name.startswith("llvm.") and key != "operand_segment_sizes":
            place = Location(
                filename, text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start)
            )
            raise Unimplemented(f"'{name}' op has a property {key} that MLIR 22 lacks", place)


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
