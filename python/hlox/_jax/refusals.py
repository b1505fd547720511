"""Says why hlox cannot compile a module of JAX's in the user's terms: their call, at their line."""

import itertools
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from hlox._importers.locations import is_installed
from hlox._jax import private
from hlox._jax.modules import attribute, callees, functions, operations
from hlox_dialect.errors import Error, Location, ResourceExhausted, Unimplemented

_FRAME = re.compile(r'"([^"]*)"\("([^"]+)":(\d+):(\d+)')
_NAME_STACK = re.compile(r'loc\((?:callsite\()*"([^"]*)"')
_OUTSIDE_FUNCTIONS = ("func.func", "sdy.mesh", "builtin.module")
_OURS = str(Path(__file__).parents[1]) + "/"


class _Frame(NamedTuple):
    function: str
    location: Location

    @property
    def is_users(self) -> bool:
        return not (is_installed(self.location.file) or self.location.file.startswith(_OURS))


def name_of(module: Any) -> str:
    """That of the function which JAX traced."""
    return attribute(module, "sym_name", "main").removeprefix("jit_")


def calling_line() -> Location:
    """The user's line that is running now."""
    return _calling_frame().location


def explain(error: Exception, module: Any, remedy: str) -> Error:
    """The error again, led by the call that brought in the op which it is about."""
    if isinstance(error, Error):
        kind, cause = type(error), error.message
    else:
        kind, cause = Error, f"an internal error, {error!r:.300}"
    if isinstance(error, ResourceExhausted):  # No one op is at fault.
        name, place = _whole_call(module)
    else:
        culprit = _culprit(module, cause, getattr(error, "location", None))
        name, place = _users_call(module, culprit)
    return kind(f"hlox cannot compile `{name}`: {cause}. {remedy}".rstrip(), place)


@contextmanager
def explained(module: Any, remedy: str) -> Iterator[None]:
    try:
        yield
    except Unimplemented as error:
        raise explain(error, module, remedy) from None
    except ResourceExhausted as error:
        raise explain(error, module, "") from None


def _whole_call(module: Any) -> tuple[str, Location]:
    """The function that the user's line calls, which for an eager op is not the module's."""
    frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
    running = _calling_frame()
    inner = itertools.takewhile(lambda x: x.f_code.co_filename != running.location.file, frames)
    names = [frame.f_code.co_name for frame in inner]
    is_eager = "apply_primitive" in names
    return names[-1] if is_eager else name_of(module), running.location


def _culprit(module: Any, cause: str, location: Location | None) -> Any:
    """The first op that the message names, else the first at its place."""
    words = set(re.findall(r"[\w.$]+", cause.replace("-", "_")))
    ops = [op for op in operations(module) if op.name not in _OUTSIDE_FUNCTIONS]
    here = [op for op in ops if location in [frame.location for frame in _frames(op)]]
    named = (op for op in (*here, *ops) if _opcode(op).replace("-", "_") in words)
    return next(named, here[0] if here else None)


def _opcode(op: Any) -> str:
    return attribute(op, "call_target_name") or op.name.partition(".")[2]


def _users_call(module: Any, op: Any) -> tuple[str, Location]:
    """The ops in JAX's own functions have no frames, so this climbs to a call that has."""
    running = _calling_frame()
    while op is not None and not _frames(op):
        op = _first_caller(module, op)
    frames = _frames(op) if op is not None else []
    depth = next((i for i, frame in enumerate(frames) if frame.is_users), None)
    if depth is None:
        return name_of(module), running.location
    function, location = frames[depth]
    if depth:
        return frames[depth - 1].function.rpartition(".")[2], location
    if (function.rpartition(".")[2], location[:2]) == (running.function, running.location[:2]):
        return name_of(module), location  # An eager call, which is the whole module.
    stack = _NAME_STACK.match(str(op.location))
    return re.findall(r"[\w<>]+", stack[1] if stack else op.name)[-1], location


def _first_caller(module: Any, op: Any) -> Any:
    while op.name != "func.func":
        op = op.parent
    name = attribute(op, "sym_name")
    calls = (x for f in functions(module).values() for x in operations(f) if name in callees(x))
    return next(calls, None)


def _frames(op: Any) -> list[_Frame]:
    """Innermost first."""
    found = _FRAME.findall(str(op.location))
    return [_Frame(name, Location(file, int(line), int(at))) for name, file, line, at in found]


def _calling_frame() -> _Frame:
    """The innermost of the user's, else the innermost outside JAX, else the outermost."""
    outside_jax, frame = None, sys._getframe()
    while not _is_users_own(frame.f_code.co_filename):
        if not (outside_jax or frame.f_code.co_filename.startswith((*private.libraries(), _OURS))):
            outside_jax = frame
        if frame.f_back is None:
            return _frame_at(outside_jax or frame, 0)
        frame = frame.f_back
    positions = itertools.islice(frame.f_code.co_positions(), frame.f_lasti // 2, None)
    return _frame_at(frame, next(positions)[2] or 0)


@cache
def _is_users_own(file: str) -> bool:
    return not (is_installed(file) or file.startswith((*private.libraries(), _OURS)))


def _frame_at(frame: FrameType, column: int) -> _Frame:
    return _Frame(frame.f_code.co_name, Location(frame.f_code.co_filename, frame.f_lineno, column))
