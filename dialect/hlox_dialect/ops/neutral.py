"""Neutral elements: for a real type, the y for which a binary `op(x, y)` is x for every x."""

import math

from hlox_dialect.element_types import ElementType


def zero(type: ElementType) -> float:
    return 0.0 if type.is_float else 0


def negative_zero(type: ElementType) -> float:
    """Adding a positive zero would turn -0 into 0."""
    return -0.0 if type.is_float else 0


def one(type: ElementType) -> float:
    return 1


def lowest(type: ElementType) -> float:
    if type.is_float:
        return -math.inf
    return -(1 << (type.bits - 1)) if type.kind == "signed" else 0


def highest(type: ElementType) -> float:
    return math.inf if type.is_float else lowest(type) + (1 << type.bits) - 1


def all_ones(type: ElementType) -> float:
    return -1 if type.kind == "signed" else highest(type)
