"""Comparisons, whose orders each release of XLA spells in its own way."""

from hlox._importers.hlo.instruction import Instruction, reads
from hlox._importers.hlo.nodes import compare
from hlox._importers.hlo.rules import as_declared
from hlox_dialect import ops
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node

_ORDERS = {
    "type": ("FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"),
    "order": ("PARTIAL", "TOTAL", "WEAK"),
}


@reads("compare")
def _compare(instruction: Instruction) -> Node:
    key = "order" if "order" in instruction.attributes else "type"
    order = instruction.verbatim(key, "FLOAT")
    if order not in _ORDERS[key]:
        raise InvalidArgument(f"attribute '{key}' must be one of {', '.join(_ORDERS[key])}")
    a, b = instruction.exactly(2)
    is_float = a.shape.element_type.is_float
    if is_float and order == "WEAK":
        return _compare_weakly(a, b, instruction.verbatim("direction"))
    return as_declared(instruction, total_order=is_float and order.startswith("TOTAL"))


def _compare_weakly(a: Node, b: Node, direction: str) -> Node:
    """NumPy's order for sorting: the zeros are equal, and all NaNs are equal and come last."""
    a_is_nan, b_is_nan = compare(a, "NE", a), compare(b, "NE", b)
    by_nan = compare(a_is_nan, direction, b_is_nan)
    return ops.select(ops.or_(a_is_nan, b_is_nan), by_nan, compare(a, direction, b))
