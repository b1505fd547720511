"""Writes the reference of the Python API: `python docs/api_reference.py > docs/api.md`."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import hlox

_HEAD = """\
# Python API

Every public name of `hlox`. `python docs/api_reference.py` generates this page from the
docstrings, and `help()` adds the types. `hlox.dialect` has [a page of its own](mlir.md).
"""
_TABLE_HEAD = "| Name | Meaning |\n| --- | --- |"
_MODULES = ("ops", "lib", "testing")


def api_reference() -> str:
    public = {name: getattr(hlox, name) for name in hlox.__all__}
    lines = [_HEAD, "## Functions\n"]
    for name, value in public.items():
        if inspect.isfunction(value):
            lines += [
                f"### `hlox.{name}`\n",
                f"`{_call(name, value)}`\n",
                f"{inspect.getdoc(value)}\n",
            ]
    lines += ["## Classes\n"]
    errors = {name: value for name, value in public.items() if _is_error(value)}
    for name, value in public.items():
        if inspect.isclass(value) and name not in errors:
            lines += [
                f"### `hlox.{name}`\n",
                f"{inspect.getdoc(value)}\n",
                *_table(_members(value)),
            ]
    lines += ["## Errors and warnings\n", *_table(errors)]
    for name in _MODULES:
        module = public[name]
        members = {member: getattr(module, member) for member in module.__all__}
        lines += [f"## `hlox.{name}`\n", f"{inspect.getdoc(module)}\n", *_table(members)]
    return "\n".join(lines)


def _is_error(value: Any) -> bool:
    return inspect.isclass(value) and issubclass(value, Exception)


def _members(owner: type) -> dict[str, Any]:
    """Its public methods and properties."""
    members = inspect.getmembers(
        owner, lambda x: inspect.isroutine(x) or isinstance(x, property | cached_property)
    )
    return {name: value for name, value in members if not name.startswith("_")}


def _table(members: dict[str, Any]) -> Iterator[str]:
    """A member whose name says it all has no docstring, and follows the table."""
    calls = {f"`{_call(name, value)}`": inspect.getdoc(value) for name, value in members.items()}
    if rows := [(call, " ".join(text.split())) for call, text in calls.items() if text]:
        lines = (" | ".join(cell.replace("|", r"\|") for cell in row) for row in rows)
        yield from [_TABLE_HEAD, *(f"| {line} |" for line in lines), ""]
    if plain := [call for call, text in calls.items() if not text]:
        yield f"{'It also has' if rows else 'It has'} {', '.join(plain)}.\n"


def _call(name: str, value: Any) -> str:
    """The name with its parameters and their defaults."""
    if not callable(value) or _is_error(value):
        return name
    parameters = inspect.signature(value).parameters.values()
    plain = [x.replace(annotation=x.empty) for x in parameters if x.name != "self"]
    return name + re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(plain)))


if __name__ == "__main__":
    print(api_reference(), end="")
