"""Identities of arithmetic that hold for every input, infinities and signed zeros included."""

import math

import ml_dtypes

from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import F32, F64
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import known_scalar, neutral_element, splat
from hlox_lowering.graph.functions import remake
from hlox_lowering.graph.tuning.simplify.rules import simplifies


def _is_neutral(op: str, operand: Node) -> bool:
    """Whether `op(x, operand)` is x."""
    value, type = known_scalar(operand), operand.shape.element_type
    if value is None or type.is_complex:
        return False
    neutral = neutral_element(op, type)
    if neutral is None or value != neutral:
        return False
    return math.copysign(1, value) == math.copysign(1, neutral)


@simplifies(traits.ELEMENTWISE)
def neutral_operand(node: Node) -> Node | None:
    if not OPS[node.op].neutral:
        return None
    left, right = node.operands
    if _is_neutral(node.op, right):
        return left
    return right if node.has(traits.COMMUTATIVE) and _is_neutral(node.op, left) else None


@simplifies(traits.ZERO_ABSORBS)
def absorbing_zero(node: Node) -> Node | None:
    if node.shape.element_type.kind in ("float", "complex"):
        return None
    return next((x for x in node.operands if known_scalar(x) == 0), None)


@simplifies(traits.IDEMPOTENT)
def repeated_operand(node: Node) -> Node | None:
    left, right = node.operands
    return left if left is right else None


@simplifies("divide")
def divide_by_power_of_two(node: Node) -> Node | None:
    x, divisor = node.operands[0], known_scalar(node.operands[1])
    type = node.shape.element_type
    if divisor is None or not type.is_float or abs(math.frexp(divisor)[0]) != 0.5:
        return None
    limits = ml_dtypes.finfo(type.dtype)
    if not float(limits.smallest_normal) <= abs(1 / divisor) <= float(limits.max):
        return None
    return ops.multiply(x, splat(1 / divisor, node.shape))


@simplifies("power")
def square(node: Node) -> Node | None:
    x, exponent = node.operands
    if known_scalar(exponent) == 2 and not node.shape.element_type.is_complex:
        return ops.multiply(x, x)
    return None


@simplifies(traits.INVOLUTION)
def twice_inverted(node: Node) -> Node | None:
    (x,) = node.operands
    is_unsigned_float = node.shape.element_type.is_unsigned_float
    return x.operands[0] if x.op == node.op and not is_unsigned_float else None


@simplifies("select")
def known_choice(node: Node) -> Node | None:
    predicate, if_true, if_false = node.operands
    known = known_scalar(predicate)
    if known is not None or if_true is if_false:
        return if_true if known else if_false
    if predicate.op == "not":
        return ops.select(predicate.operands[0], if_false, if_true)
    return None


@simplifies("convert", "bitcast_convert")
def needless_conversion(node: Node) -> Node | None:
    (x,) = node.operands
    if x.shape == node.shape:
        return x
    if x.op != node.op or x.operands[0].shape != node.shape:
        return None
    narrow, wide = node.shape.element_type, x.shape.element_type
    if node.op == "bitcast_convert":
        return x.operands[0] if "pred" not in (narrow.kind, wide.kind) else None
    return (
        x.operands[0]
        if narrow.is_float and wide in (F32, F64) and wide.bits > narrow.bits
        else None
    )


@simplifies(traits.ELEMENTWISE)
def compute_before_broadcast(node: Node) -> Node | None:
    if node.operands[0].op != "broadcast" or any(x.op != "broadcast" for x in node.operands):
        return None
    used = sorted({axis for x in node.operands for axis in x.attrs["dimensions"]})
    if len(used) == node.shape.rank:
        return None
    sizes = [node.shape.dims[axis] for axis in used]
    smaller = [
        ops.broadcast(
            x.operands[0], sizes=sizes, dimensions=[used.index(a) for a in x.attrs["dimensions"]]
        )
        for x in node.operands
    ]
    return ops.broadcast(remake(node, smaller), sizes=node.shape.dims, dimensions=used)
