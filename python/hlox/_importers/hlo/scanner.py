"""A cursor over HLO text, which reads whole constructs with regular expressions."""

import re

from hlox_dialect.errors import Error, InvalidArgument, Location
from hlox_dialect.shape import Shape, scan_shape

COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/"
GAP = rf"(?:\s++|{COMMENT})*+"
NAME = r"[A-Za-z_][\w.\-]*+"
STRING = r'"(?:[^"\\]++|\\.)*+"'


def token(pattern: str) -> re.Pattern[str]:
    """A pattern for `Scanner.take`."""
    return re.compile(f"(?:{pattern}){GAP}", re.DOTALL)


_NOTHING = token("")
_SHAPE_START = re.compile(r"\w++\s*+\[|\(")
_FLAT_GROUP = token(rf'(\{{(?:[^{{}}"/]++|{STRING})*+\}}|\([^()"/]*+\))')
_BRACKETS = {
    "{": re.compile(rf'{STRING}|{COMMENT}|[{{}}"]', re.DOTALL),
    "(": re.compile(rf'{STRING}|{COMMENT}|[()"]', re.DOTALL),
}
_STRING_OR_COMMENT = re.compile(f"({STRING})|{COMMENT}", re.DOTALL)
_NEXT_WORD = re.compile(r"[\w.%\-]{1,40}|.", re.DOTALL)


class Scanner:
    """`position` is always at a token: each read also skips the gap that follows."""

    def __init__(self, text: str, filename: str) -> None:
        self.text = text
        self.filename = filename
        self.position = 0
        self._counted, self._line, self._line_start = 0, 1, 0
        self.seek(0)

    def seek(self, position: int) -> None:
        self.position = position
        self.take(_NOTHING)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position)
        if match:
            self.position = match.end()
        return match

    def require(self, pattern: re.Pattern[str], what: str) -> re.Match[str]:
        match = self.take(pattern)
        if not match:
            raise self.expected(what)
        return match

    def at(self, symbol: str) -> bool:
        return self.text.startswith(symbol, self.position)

    def at_end(self) -> bool:
        return self.position == len(self.text)

    def accept(self, symbol: str) -> bool:
        found = self.text.startswith(symbol, self.position)
        if found:
            self.seek(self.position + len(symbol))
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.expected(f"'{symbol}'")

    def group(self) -> str:
        """The text from the `{` or `(` here to the bracket that closes it, less any comments."""
        if flat := self.take(_FLAT_GROUP):
            return flat[1]
        start, depth = self.position, 0
        opener = self.text[start]
        for match in _BRACKETS[opener].finditer(self.text, start):
            if match[0] == '"':
                raise InvalidArgument("this string has no end", self.location(match.start()))
            if len(match[0]) == 1:
                depth += 1 if match[0] == opener else -1
            if depth == 0:
                self.seek(match.end())
                return _STRING_OR_COMMENT.sub(lambda m: m[1] or " ", self.text[start : match.end()])
        raise InvalidArgument(f"this '{opener}' is never closed", self.location(start))

    def shape(self) -> Shape | None:
        """The shape here, with its layout, if there is one."""
        if not _SHAPE_START.match(self.text, self.position):
            return None
        try:
            shape, end = scan_shape(self.text, self.position)
        except Error as error:
            raise type(error)(error.message, self.location()) from None
        self.seek(end)
        return shape

    def location(self, position: int | None = None) -> Location:
        """Lines are counted from the last position asked for, so a whole parse is linear."""
        position = self.position if position is None else position
        if position < self._counted:
            self._counted, self._line, self._line_start = 0, 1, 0
        if breaks := self.text.count("\n", self._counted, position):
            self._line += breaks
            self._line_start = self.text.rindex("\n", self._counted, position) + 1
        self._counted = position
        return Location(self.filename, self._line, position - self._line_start + 1)

    def expected(self, what: str) -> InvalidArgument:
        found = _NEXT_WORD.match(self.text, self.position)
        seen = repr(found[0]) if found else "the end of the file"
        return InvalidArgument(f"expected {what}, found {seen}", self.location())


def excerpt(text: str) -> str:
    """Quotes input for a message."""
    return repr(text if len(text) <= 60 else f"{text[:60]}...")
