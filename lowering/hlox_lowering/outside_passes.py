"""Passes that are not ours, MLIR's and users', and the pipelines in which users mix all three."""

import re
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from hlox_dialect.dry_run import dry_run
from hlox_dialect.errors import UNNAMED, Error, InvalidArgument, Location
from hlox_lowering import pipeline
from hlox_lowering.passes import FIRST_STAGE, PASSES, Unit

if TYPE_CHECKING:
    from mlir import ir

#: Changes the module in place.
UsersPass = Callable[["ir.Module"], object]
USERS_PASSES: dict[str, UsersPass] = {}

_NAME = re.compile(r"[a-z][a-z0-9_-]+")
_TOKEN = re.compile(r"\s*([\w.-]+(?:\{(?:[^{}]|\{[^{}]*\})*\}|\s*\()?|[,)])\s*")


def add_users_pass(name: str, function: UsersPass) -> None:
    if not _NAME.fullmatch(name):
        raise InvalidArgument(f"a pass's name must be like 'fold-transposes', got {name!r}")
    if name in PASSES:
        raise InvalidArgument(f"hlox has a pass named {name} of its own")
    USERS_PASSES[name] = function


def is_registered(name: str) -> bool:
    return name in PASSES or name in USERS_PASSES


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
            passes.append(
                word if is_registered(word) else "".join([*nested, word, ")" * len(nested)])
            )
    if anchors or text[position:].strip():
        raise InvalidArgument(f"cannot read the pass pipeline {text!r} at column {position + 1}")
    return passes


def check_pass(name: str) -> None:
    if not is_registered(name):
        from mlir.passmanager import PassManager

        from hlox_dialect.context import new_context

        try:
            PassManager.parse(f"builtin.module({name})", new_context())
        except ValueError as error:
            cause = re.sub(r"^.*?error: ", "", str(error).strip().partition("\n")[0])
            raise InvalidArgument(f"{cause}; --list-passes shows hlox's passes") from None


def run_pass(unit: Unit, which: str | UsersPass, filename: str = UNNAMED) -> None:
    """Runs a user's function, or a pass of any of the three kinds by its name."""
    if not isinstance(which, str):
        _run_users(unit, name_of(which), which, filename)
    elif which in PASSES:
        pipeline.run_passes(unit, [which])
    elif which in USERS_PASSES:
        _run_users(unit, which, USERS_PASSES[which], filename)
    else:
        _run_upstream(unit, which, filename)


def name_of(which: str | UsersPass) -> str:
    if isinstance(which, str):
        return which
    registered = (name for name, function in USERS_PASSES.items() if function is which)
    return next(registered, getattr(which, "__name__", type(which).__name__))


def _run_upstream(unit: Unit, name: str, filename: str) -> None:
    from mlir import ir
    from mlir.passmanager import PassManager

    from hlox_dialect.mlir_text.parser import from_mlir_error

    with _edited(unit, name, filename) as module:
        manager = PassManager.parse(f"builtin.module({name})", module.context)
        run = partial(manager.run, module.operation)
        dry_run(run, f"the pass {name}", Location(filename, 1, 1))
        try:
            run()
        except ir.MLIRError as error:
            cause = from_mlir_error(error, filename)
            message = f"the pass {name} failed: {cause.message}"
            raise InvalidArgument(message, cause.location) from None


def _run_users(unit: Unit, name: str, function: UsersPass, filename: str) -> None:
    from mlir import ir

    with _edited(unit, name, filename) as module, module.context, ir.Location.unknown():
        try:
            returned = function(module)
        except Exception as error:
            raise failure_of(f"the pass {name}", error) from error
        if isinstance(returned, ir.Module) and returned is not module:
            raise InvalidArgument(f"the pass {name} must change its module, not return another")


def failure_of(who: str, error: Exception) -> Error:
    """The error of users' code, at the last line that ran in the file where that code begins."""
    if isinstance(error, SyntaxError) and error.filename:
        place = Location(error.filename, error.lineno or 1, error.offset or 0)
        return InvalidArgument(f"{who} raised SyntaxError: {error.msg}", place)
    frames = traceback.extract_tb(error.__traceback__)[1:]
    frames = [frame for frame in frames if not frame.filename.startswith("<frozen ")]
    lines = [
        Location(x.filename, x.lineno or 1) for x in frames if x.filename == frames[0].filename
    ]
    cause = error.message if isinstance(error, Error) else error
    return InvalidArgument(
        f"{who} raised {type(error).__name__}: {cause}", lines[-1] if lines else None
    )


def show_products(unit: Unit) -> None:
    """Readies linalg on tensors for others' passes. hlox's own will raise it before they go on."""
    if unit.lowered is not None and unit.stage == FIRST_STAGE:
        from hlox_lowering.linalg_import.products import spell_out_sums

        spell_out_sums(unit.lowered)
        unit.is_pristine = False


@contextmanager
def _edited(unit: Unit, name: str, filename: str) -> "Iterator[ir.Module]":
    """The unit as a module, which is verified and taken back afterwards."""
    from hlox_dialect.bindings.modules import module_of
    from hlox_dialect.mlir_text.parser import verify_module
    from hlox_dialect.mlir_text.reader import read_functions

    show_products(unit)
    module = unit.lowered or module_of(unit.functions)
    unit.is_pristine = False
    yield module
    try:
        verify_module(module, filename)
        if unit.lowered is None:
            unit.functions = read_functions(module, filename)
    except Error as error:
        message = f"the pass {name} left invalid IR: {error.message}"
        raise type(error)(message, error.location) from None
