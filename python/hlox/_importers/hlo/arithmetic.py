"""Elementwise opcodes of the newest dumps, written out in older ones without losing accuracy."""

import math

from hlox._importers.hlo.instruction import Instruction, reads
from hlox._importers.hlo.nodes import compare, converted, filled
from hlox._importers.hlo.rules import as_declared
from hlox_dialect import ops
from hlox_dialect.element_types import F64, S64
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.ops.checks import check_kind, check_same_type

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


@reads("exp2")
def _exp2(instruction: Instruction) -> Node:
    (x,) = instruction.exactly(1)
    check_kind(x.shape, ("float", "complex"))
    return ops.power(filled(2, x.shape), x)


@reads("log2")
def _log2(instruction: Instruction) -> Node:
    """Exact on powers of two, which a quotient of logarithms in x's own type is not."""
    (x,) = instruction.exactly(1)
    check_kind(x.shape, ("float", "complex"))
    type = x.shape.element_type
    if type.is_complex:
        return _rough_log2(x)
    if type is not F64:
        return converted(_rough_log2(converted(x, F64)), type)
    low, high, two = (filled(value, x.shape) for value in (-1022, 1023, 2))
    whole = ops.clamp(low, ops.round_nearest_even(_rough_log2(x)), high)
    return ops.add(whole, _rough_log2(ops.divide(x, ops.power(two, whole))))


def _rough_log2(x: Node) -> Node:
    return ops.divide(ops.log(x), filled(math.log(2), x.shape))


@reads("fma")
def _fma(instruction: Instruction) -> Node:
    """a * b + c rounded once, by Boldo and Melquiond's method of rounding to odd on the way."""
    operands = instruction.exactly(3)
    check_same_type(*(x.shape for x in operands))
    check_kind(operands[0].shape, ("float",))
    type = operands[0].shape.element_type
    a, b, c = (converted(x, F64) for x in operands)
    product = ops.multiply(a, b)
    if type is not F64:
        return converted(_sum_to_odd(product, c), type)
    total, error = _exact_sum(product, c)
    rest = _sum_to_odd(error, _product_error(a, b, product))
    return ops.select(_is_finite_nonzero(rest), ops.add(total, rest), total)


def _is_finite_nonzero(x: Node) -> Node:
    return ops.and_(ops.is_finite(x), compare(x, "NE", filled(0, x.shape)))


def _exact_sum(a: Node, b: Node) -> tuple[Node, Node]:
    """The rounded sum, and what the rounding lost."""
    total = ops.add(a, b)
    from_b = ops.subtract(total, a)
    from_a = ops.subtract(total, from_b)
    return total, ops.add(ops.subtract(a, from_a), ops.subtract(b, from_b))


def _product_error(a: Node, b: Node, product: Node) -> Node:
    """Halves of 26 bits multiply exactly."""
    highs = [ops.reduce_precision(x, exponent_bits=11, mantissa_bits=25) for x in (a, b)]
    error = ops.negate(product)
    for x in highs[0], ops.subtract(a, highs[0]):
        for y in highs[1], ops.subtract(b, highs[1]):
            error = ops.add(error, ops.multiply(x, y))
    return error


def _sum_to_odd(a: Node, b: Node) -> Node:
    """An inexact sum goes to the neighbour with its last bit set, which never looks like a tie."""
    total, error = _exact_sum(a, b)
    bits = ops.bitcast_convert(total, to=S64)
    is_too_large = compare(ops.sign(total), "NE", ops.sign(error))
    odd = ops.or_(ops.subtract(bits, converted(is_too_large, S64)), filled(1, bits.shape))
    return ops.select(_is_finite_nonzero(error), ops.bitcast_convert(odd, to=F64), total)
