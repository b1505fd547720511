"""The table of simplification rules."""

from collections.abc import Callable
from functools import cache

from hlox_dialect.declaration import OPS
from hlox_dialect.traits import Trait
from hlox_lowering import extensions
from hlox_lowering.graph.rewriting import Rule

_RULES: list[tuple[tuple[str | Trait, ...], Rule]] = []


def simplifies(*keys: str | Trait) -> Callable[[Rule], Rule]:
    """Registers a rule for the ops that have any of these names or traits."""

    def register(rule: Rule) -> Rule:
        extensions.note(rule)
        _RULES.append((keys, rule))
        rules_for.cache_clear()
        return rule

    return register


@cache
def rules_for(op: str) -> list[Rule]:
    """In the order of registration."""
    own = {op, *OPS[op].traits}
    return [rule for keys, rule in _RULES if not own.isdisjoint(keys)]
