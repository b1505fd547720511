"""Reads shapes in XLA's spelling."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from hlox_dialect.errors import InvalidArgument, ResourceExhausted, Unimplemented
from hlox_dialect.limits import check_tuple_depth

S = TypeVar("S")

_COMMENT = r"/\*.*?\*/|//[^\r\n]*"
_GAP = rf"(?:\s+|{_COMMENT})*+"
# A brace after a shape opens a layout only if an axis or a colon follows: it may open a body.
_LAYOUT = rf"{_GAP}\{{(?={_GAP}[-\d:])((?:[^{{}}]++|\{{[^{{}}]*+\}})*+)\}}|\{{\}}"
_ARRAY = re.compile(rf"(\w++){_GAP}\[([^\[\]]*+)\](?:{_LAYOUT})?", re.DOTALL | re.ASCII)
_GAPS = re.compile(_GAP, re.DOTALL)
_COMMENTS = re.compile(_COMMENT, re.DOTALL)
_NUMBER = re.compile(r"-?[0-9]+")
_EXTRAS = re.compile(r"(?:(?:SC|[DTLESMP#*])(?:\((?:[^()]++|\([^()]*+\))*+\))++)*+")


class SpelledArray(NamedTuple):
    #: An element type's name, or `token`.
    type: str
    dims: Sequence[int] = ()
    dynamic_axes: Sequence[int] = ()
    layout: Sequence[int] | None = None
    layout_extras: str = ""


class Reader(Generic[S]):
    """Makes shapes with the two functions that it is given, since `Shape.parse` is built on it."""

    def __init__(
        self, array_of: Callable[[SpelledArray], S], tuple_of: Callable[[list[S]], S]
    ) -> None:
        self._array_of = lru_cache(maxsize=4096)(lambda *parts: array_of(_spelled_array(*parts)))
        self._tuple_of = tuple_of

    def parse(self, text: str) -> S:
        """The shape that the whole of `text` spells."""
        if not isinstance(text, str):
            raise InvalidArgument(
                f"expected the spelling of a shape, such as 'f32[2]', got {text!r}"
            )
        shape, end = self.scan(text, 0)
        end = _skip(text, end)
        if end != len(text):
            raise _expected(f"nothing after the shape {shape}", text, end)
        return shape

    def scan(self, text: str, position: int, depth: int = 0) -> tuple[S, int]:
        """The shape that starts at `position`, after any spaces and comments, and where it ends."""
        position = _skip(text, position)
        if array := _ARRAY.match(text, position):
            return self._array_of(*array.groups()), array.end()
        if not text.startswith("(", position):
            raise _expected("a shape such as f32[2,3]", text, position)
        check_tuple_depth(depth + 1)
        elements: list[S] = []
        position = _skip(text, position + 1)
        while not text.startswith(")", position):
            if elements:
                if not text.startswith(",", position):
                    raise _expected("',' or ')' in a tuple shape", text, position)
                position += 1
            element, position = self.scan(text, position, depth + 1)
            elements.append(element)
            position = _skip(text, position)
        return self._tuple_of(elements), position + 1


def _spelled_array(name: str, sizes: str, layout: str | None) -> SpelledArray:
    entries = _entries(sizes)
    if name == "token":
        if entries or layout:
            raise InvalidArgument("a token has no dimensions and no layout: write token[]")
        return SpelledArray(name)
    if name in ("opaque", "s1", "u1"):
        raise Unimplemented(f"the element type {name} is not supported")
    if "?" in entries:
        raise Unimplemented(f"{name}[{sizes}] has an unbounded dimension; give a bound, as in <=8")
    dims = [_number(entry.removeprefix("<=").lstrip(), "a dimension") for entry in entries]
    dynamic_axes = [axis for axis, entry in enumerate(entries) if entry.startswith("<=")]
    if layout is None:
        return SpelledArray(name, dims, dynamic_axes)
    order, _, extras = _COMMENTS.sub(" ", layout).partition(":")
    extras = "".join(extras.split())
    if not _EXTRAS.fullmatch(extras):
        raise _expected("layout extras such as T(8,128) or S(1)", extras, 0)
    axes = [_number(axis, "an axis") for axis in _entries(order)]
    return SpelledArray(name, dims, dynamic_axes, axes, extras)


def _entries(text: str) -> list[str]:
    text = _COMMENTS.sub(" ", text).strip()
    return [entry.strip() for entry in text.split(",")] if text else []


def _number(text: str, what: str) -> int:
    if not _NUMBER.fullmatch(text):
        raise InvalidArgument(f"expected {what} in a shape, got {text[:20]!r}")
    if len(text) > 20:
        raise ResourceExhausted(f"{what} of {len(text)} digits overflows 64 bits")
    return int(text)


def _skip(text: str, position: int) -> int:
    gap = _GAPS.match(text, position)
    return gap.end() if gap else position


def _expected(what: str, text: str, position: int) -> InvalidArgument:
    found = repr(text[position : position + 20]) if position < len(text) else "the end of the text"
    return InvalidArgument(f"expected {what}, got {found}")
