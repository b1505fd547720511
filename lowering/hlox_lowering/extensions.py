"""Rewrite rules from outside hlox's sources.

The cache's key covers those sources only, so it is neither read nor written once there are any.
"""

from collections.abc import Callable

RULES: list[Callable[..., object]] = []


def note(rule: Callable[..., object]) -> None:
    if not str(getattr(rule, "__module__", "")).startswith("hlox_lowering."):
        RULES.append(rule)
