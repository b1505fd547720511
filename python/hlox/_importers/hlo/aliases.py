"""The `input_output_alias` and `buffer_donor` attributes of a module."""

import re

from hlox._aliasing import Alias, written_aliases
from hlox._computation import Computation
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.shape import Dims, braced

_INDEX = r"\{((?:\d{1,9},?+)*+)\}"
_PARAMETER = rf"\(?+(\d{{1,9}}+)(?:,{_INDEX})?+(?:,(?:may|must)-alias)?+\)?+,?+"
_ENTRIES = {
    "input_output_alias": (re.compile(f"{_INDEX}:{_PARAMETER}"), "{0}: (1, {}, may-alias)"),
    "buffer_donor": (re.compile(f"(){_PARAMETER}"), "(1, {})"),
}
ALIAS_KEYS = _ENTRIES.keys()


def read_aliases(key: str, text: str) -> list[Alias]:
    entry, example = _ENTRIES[key]
    entries = re.sub(r"\s++|/\*.*?\*/|//[^\n]*+", "", text, flags=re.DOTALL)[1:-1]
    if not text.startswith("{") or entry.sub("", entries):
        raise InvalidArgument(f"{key} must list entries such as {example}")
    return [
        Alias(None if key == "buffer_donor" else _index(output), int(number), _index(index))
        for output, number, index in entry.findall(entries)
    ]


def _index(text: str) -> Dims:
    return tuple(map(int, filter(None, text.split(","))))


def print_aliases(computation: Computation) -> str:
    """Each attribute with a comma before it."""
    entries: dict[str, list[str]] = {key: [] for key in _ENTRIES}
    for output, number, index in written_aliases(computation):
        if output is None:
            entries["buffer_donor"].append(f"({number}, {braced(index)})")
        else:
            entries["input_output_alias"].append(
                f"{braced(output)}: ({number}, {braced(index)}, may-alias)"
            )
    return "".join(f", {key}={{ {', '.join(found)} }}" for key, found in entries.items() if found)
