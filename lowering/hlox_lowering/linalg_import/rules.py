"""The table of rules, one for each op that has an equivalent in `hlo`."""

from collections.abc import Callable
from typing import Any

#: Takes the importer, the op and its operands, and gives the op's result or a list of them.
Rule = Callable[..., Any]
RULES: dict[str, Rule] = {}
#: The ops whose rules take a `View` for a memref. No other rule is given one.
ON_MEMREFS: set[str] = set()
#: The rule of every op that describes itself by indexing maps and a body, as `linalg.matmul` does.
STRUCTURED = "a structured op"


class Unschedulable(Exception):
    """A valid op has no equivalent in `hlo`. The message completes "it ..."."""


def imports(*names: str, memrefs: bool = False) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, rule))
        ON_MEMREFS.update(names if memrefs else ())
        return rule

    return register
