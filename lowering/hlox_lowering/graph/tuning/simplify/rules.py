"""The table of simplification rules."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Node
from hlox_dialect.traits import Trait
from hlox_lowering import extensions

AnyRule = Callable[..., Node | None]
Registered = TypeVar("Registered", bound=AnyRule)

_RULES: list[tuple[tuple[str | Trait, ...], AnyRule, bool]] = []


def simplifies(
    *keys: str | Trait, takes_ranges: bool = False
) -> Callable[[Registered], Registered]:
    """Registers a rule for the ops that have any of these names or traits."""

    def register(rule: Registered) -> Registered:
        extensions.note(rule)
        _RULES.append((keys, rule, takes_ranges))
        rules_for.cache_clear()
        return rule

    return register


#: For a rule that also takes the `Ranges` of the node's function.
simplifies_in_range = partial(simplifies, takes_ranges=True)


@cache
def rules_for(op: str) -> list[tuple[AnyRule, bool]]:
    """In the order of registration, each with whether it takes ranges."""
    own = {op, *OPS[op].traits}
    return [(rule, takes_ranges) for keys, rule, takes_ranges in _RULES if not own.isdisjoint(keys)]
