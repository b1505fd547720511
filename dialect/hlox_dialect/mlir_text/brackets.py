"""Finds one's way in MLIR's text by its brackets, where MLIR's parser cannot be asked."""

import re
from collections.abc import Iterator

STRING = r'"(?:[^"\\\n]++|\\.)*+"'
COMMENT = r"//[^\n]*+"
# An arrow and a comparison in an affine set close nothing.
_TOKEN = re.compile(rf"{STRING}|{COMMENT}|->|[<>]=|[\w$.]++|[(\[{{<>}}\]),]")


def tokens_inside(text: str, start: int) -> Iterator[tuple[re.Match[str], int]]:
    """Each token and its depth, from the bracket at `start` up to its partner, which have 0."""
    depth = 0
    for token in _TOKEN.finditer(text, start):
        depth -= token[0] in ")]}>"
        if not token[0].startswith("//"):
            yield token, depth
        depth += token[0] in "([{<"
        if not depth:
            return


def end_of(text: str, start: int) -> int:
    """The position after the partner of the bracket at `start`."""
    *_, (last, _) = tokens_inside(text, start)
    return last.end()


def keys_of(text: str, start: int) -> list[str]:
    """The names in the dictionary that opens at `start`."""
    words = [token[0] for token, depth in tokens_inside(text, start) if depth == 1]
    return [
        word.strip('"') for last, word in zip([",", *words], words, strict=False) if last == ","
    ]
