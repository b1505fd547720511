"""Pass pipelines as users write them, which mix hlox's passes with MLIR's own."""

import re

from hlox_dialect.errors import InvalidArgument
from hlox_dialect.mlir_text import print_functions
from hlox_lowering.passes import PASSES, Unit

_TOKEN = re.compile(r"\s*([\w.-]+(?:\{(?:[^{}]|\{[^{}]*\})*\}|\s*\()?|[,)])\s*")


def split_pipeline(text: str) -> list[str]:
    """The passes of `builtin.module(a,func.func(b))`. MLIR's own keep the ops that they run on."""
    passes: list[str] = []
    anchors: list[str] = []
    position = 0
    while token := _TOKEN.match(text, position):
        word = token[1]
        if word == ")" and not anchors:
            break
        position = token.end()
        if word == ")":
            anchors.pop()
        elif word.endswith("("):
            anchors.append(word)
        elif word != ",":
            nested = anchors[anchors[:1] in (["builtin.module("], ["any("]) :]
            passes.append(word if word in PASSES else "".join([*nested, word, ")" * len(nested)]))
    if anchors or text[position:].strip():
        raise InvalidArgument(f"cannot read the pass pipeline {text!r} at column {position + 1}")
    return passes


def check_pass(name: str) -> None:
    if name not in PASSES:
        from mlir.passmanager import PassManager

        from hlox_dialect.context import new_context

        try:
            PassManager.parse(f"builtin.module({name})", new_context())
        except ValueError as error:
            cause = re.sub(r"^.*?error: ", "", str(error).strip().partition("\n")[0])
            raise InvalidArgument(f"{cause}; --list-passes shows hlox's passes") from None


def run_upstream(unit: Unit, name: str, filename: str) -> None:
    """Runs one of MLIR's own passes. `hlo` functions go through MLIR and back."""
    from mlir import ir
    from mlir.passmanager import PassManager

    from hlox_dialect.mlir_text.parser import from_mlir_error, parse_module
    from hlox_dialect.mlir_text.reader import read_functions

    module = unit.lowered or parse_module(print_functions(unit.functions, locations=True), filename)
    manager = PassManager.parse(f"builtin.module({name})", module.context)
    try:
        manager.run(module.operation)
    except ir.MLIRError as error:
        raise from_mlir_error(error, filename) from None
    if unit.lowered is None:
        unit.functions = read_functions(module, filename)
