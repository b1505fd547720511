"""Checks an error against the `expected-error` comments of a test, as mlir-opt does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hlox_dialect.errors import Error, InvalidArgument, Location

_COMMENT = re.compile(
    r"expected-(?P<kind>error|warning|note|remark)(?P<regex>-re)? *"
    r"(?:@(?P<where>[+-]\d{1,9}|above|below|unknown))? *\{\{(?P<text>.*)\}\}\s*$"
)


class _Expectation(NamedTuple):
    kind: str
    text: str
    pattern: str
    #: Of the diagnostic, or None for any.
    line: int | None
    comment: Location

    def matches(self, error: Error) -> bool:
        try:
            found = re.search(self.pattern, error.message)
        except re.error as problem:
            raise InvalidArgument(f"invalid regular expression: {problem}", self.comment) from None
        lines = (None, error.location and error.location.line)
        return self.kind == "error" and self.line in lines and bool(found)


def unmet_expectations(text: str, filename: str, error: Error | None) -> list[Error]:
    """What is wrong, if `error` is all that reading and compiling `text` gave."""
    missing = list(_expectations(text, filename))
    problems: list[Error] = []
    if error is not None:
        if met := next((x for x in missing if x.matches(error)), None):
            missing.remove(met)
        else:
            problems.append(Error(f"unexpected error: {error.message}", error.location))
    return problems + [
        Error(f'expected {x.kind} "{x.text}" was not produced', x.comment) for x in missing
    ]


def _expectations(text: str, filename: str) -> Iterator[_Expectation]:
    lines = enumerate(text.split("\n"), 1)
    comments = {number: found for number, line in lines if (found := _COMMENT.search(line))}
    for number, comment in comments.items():
        line, where = number, comment["where"] or "+0"
        if where in ("above", "below"):
            while line in comments:
                line += 1 if where == "below" else -1
        elif where != "unknown":
            line += int(where)
        parts = (
            re.split(r"\{\{(.*?)\}\}", comment["text"]) if comment["regex"] else [comment["text"]]
        )
        pattern = "".join(f"(?:{x})" if i % 2 else re.escape(x) for i, x in enumerate(parts))
        yield _Expectation(
            comment["kind"],
            comment["text"],
            pattern,
            None if where == "unknown" else line,
            Location(filename, number, comment.start() + 1),
        )
