"""An element of an array: an expression that knows its element type.

An `Expr` is bits: a bf16 is an i16 there, and `-` on two of them subtracts integers. The operators
of an `Element` mean what the `hlo` ops mean, so the rules that lower ops compute with these.
"""

import math
from collections.abc import Callable
from typing import Any

from hlox_dialect.element_types import PRED, ElementType
from hlox_dialect.graph import Function, Node
from hlox_lowering.scalar import conversions, elementwise
from hlox_lowering.scalar.expr import Expr, apply, compare, select
from hlox_lowering.scalar.values import constant_value, to_real


def _operator(op: str, *, reflected: bool = False, **attrs: Any) -> Callable[..., "Element"]:
    def method(*operands: "Element | float") -> "Element":
        return compute(op, *(operands[::-1] if reflected else operands), **attrs)

    return method


class Element:
    """`value` holds it as `values.py` describes. A Python number beside one takes its type."""

    __slots__ = ("type", "value")

    def __init__(self, value: Expr, type: ElementType) -> None:
        self.value, self.type = value, type

    __add__, __radd__ = _operator("add"), _operator("add", reflected=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", reflected=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", reflected=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", reflected=True)
    __and__, __or__, __xor__ = _operator("and"), _operator("or"), _operator("xor")
    __neg__, __abs__, __invert__ = _operator("negate"), _operator("abs"), _operator("not")
    __lt__, __le__ = _operator("compare", direction="LT"), _operator("compare", direction="LE")
    __gt__, __ge__ = _operator("compare", direction="GT"), _operator("compare", direction="GE")
    __eq__ = _operator("compare", direction="EQ")  # type: ignore[assignment]
    __ne__ = _operator("compare", direction="NE")  # type: ignore[assignment]

    def __bool__(self) -> bool:
        raise TypeError("an element is not known while compiling; choose with `where`")

    def astype(self, type: ElementType) -> "Element":
        return Element(conversions.convert(self.value, self.type, type), type)


def _alike(op: str, operands: tuple[Element | float, ...]) -> list[Element]:
    types = {x.type for x in operands if isinstance(x, Element)}
    if len(types) != 1:
        raise TypeError(f"the operands of {op} must have one element type, not {types}")
    (t,) = types
    return [x if isinstance(x, Element) else Element(constant_value(x, t), t) for x in operands]


def where(condition: Element, if_true: Element | float, if_false: Element | float) -> Element:
    a, b = _alike("select", (if_true, if_false))
    return Element(select(condition.astype(PRED).value, a.value, b.value), a.type)


def compute(op: str, *operands: Any, **attrs: Any) -> Element:
    """One element of the elementwise `hlo` op with this name and these attributes."""
    if op == "select":
        return where(*operands)
    x, *others = elements = _alike(op, operands)
    t, values = x.type, [element.value for element in elements]
    match op:
        case "compare":
            return Element(elementwise.ordered(t, *values, **attrs), PRED)
        case "clamp":
            return compute("minimum", compute("maximum", others[0], x), others[1])
        case "convert":
            return x.astype(attrs["to"])
        case "bitcast_convert":
            return Element(conversions.bitcast(x.value, t, attrs["to"]), attrs["to"])
        case "reduce_precision":
            return Element(conversions.reduce_precision(x.value, t, **attrs), t)
        case "is_finite":
            return Element(compare("olt", apply("math.absf", to_real(x.value, t)), math.inf), PRED)
    return Element(elementwise.closed(op, t, *values), t)


def lower_elementwise(node: Node, *values: Expr) -> Expr:
    """The value of one element of `node`, from the values of its operands' elements."""
    types = (x.shape.element_type for x in node.operands)
    return compute(node.op, *map(Element, values, types), **node.attrs).value


def lower_function(function: Function, arguments: list[Expr]) -> list[Expr]:
    """The results of a callee that holds only scalar constants and elementwise ops."""
    values = dict(zip(function.parameters, arguments, strict=True))
    for node in function.nodes[len(arguments) :]:
        if node.op == "constant":
            values[node] = constant_value(node.attrs["value"], node.shape.element_type)
        elif node.op != "tuple":
            values[node] = lower_elementwise(node, *[values[x] for x in node.operands])
    root = function.root
    return [values[x] for x in (root.operands if root.op == "tuple" else [root])]
