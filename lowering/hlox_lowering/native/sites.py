"""The fields of each `hlox_site` of calls.h, for this process and for exports alike."""

import re
import struct
from pathlib import Path
from typing import NamedTuple

from hlox_dialect.call_sites import CallSite
from hlox_dialect.errors import InvalidArgument

CALLS_SOURCE = Path(__file__).with_name("calls.c")
LAPACK_SOURCE = Path(__file__).with_name("lapack.c")
POLL = "hlox_poll"
#: As in lapack.c.
_MOST_ARGUMENTS, _CONSTANT = 18, -1
_ARGUMENT = re.compile(r"[A-Z]|\d{1,10}|[@%]\d")


class Fields(NamedTuple):
    """Those after `run` and `target`."""

    data: bytes
    operands: int
    results: int
    returns_tuple: bool


def polls(llvm_ir: str) -> bool:
    return f"call i32 @{POLL}(" in llvm_ir


def symbol_of(number: int) -> str:
    return f"hlox_site_{number}"


def fields_of(site: CallSite) -> Fields:
    text = site.config.encode(errors="surrogateescape")
    data = _lapack_table(site) if site.kind == "lapack" else text
    return Fields(data, len(site.operands), len(site.results), site.result.is_tuple)


def _lapack_table(site: CallSite) -> bytes:
    """The config lists letters, numbers, and results: `@2` per matrix, `%3` per thread."""
    words, results = site.config.split(), site.results
    places = [int(word[1:]) for word in words if word[0] in "@%" and _ARGUMENT.fullmatch(word)]
    if (
        len(words) > _MOST_ARGUMENTS
        or not all(map(_ARGUMENT.fullmatch, words))
        or places != list(range(len(results)))
        or not results
        or not all(x.rank and x.dims[0] for x in results)
    ):
        raise InvalidArgument(f"{site.config!r} are no arguments of {site.target}{site.signature}")
    rows, counts = [], {"@": 1, "%": 1}
    for word in words:
        if word[0] in counts:
            result = results[int(word[1:])]
            counts[word[0]], step = result.dims[0], result.nbytes // result.dims[0]
            rows += [int(word[1:]), step * (word[0] == "@"), step * (word[0] == "%"), 0]
        else:
            rows += [_CONSTANT, 0, 0, int(word) if word.isdigit() else ord(word)]
    head = counts["@"], results[0].nbytes // counts["@"], counts["%"], len(words)
    return struct.pack(f"<{len(head) + len(rows)}q", *head, *rows)
