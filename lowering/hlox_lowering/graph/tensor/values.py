"""Evaluates constants, and arithmetic on sizes, while a program is imported.

An importer writes such arithmetic as ops like any other, and asks for its value where it needs one.
"""

import itertools
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import ops, reference, traits
from hlox_dialect.element_types import F32, F64, PRED, S64, ElementType
from hlox_dialect.graph import Node
from hlox_lowering.graph.constants import integer_range
from hlox_lowering.graph.functions import only_op, remake
from hlox_lowering.graph.tensor.core import Tensor, constant, stack
from hlox_lowering.graph.tensor.sizes import (
    Dim,
    Size,
    at_most,
    larger,
    product,
    smaller,
    span,
    substituted,
    symbol,
)
from hlox_lowering.graph.tensor.trace import NeedsValue, current

#: An array of sizes has an entry or two for each axis. Larger ones are data.
_MOST_SIZES = 64
#: By default, arithmetic on larger constants is left to the compiled program.
_MOST_FOLDED = 1 << 16

Array = NDArray[Any]


def known(x: Tensor, most: int = _MOST_FOLDED) -> Array | None:
    """The array's value, if it is a constant or follows from such, of at most `most` elements."""
    value = _evaluated(x.node, most)
    return None if value is None or value.dtype == object else value


def folded(x: Tensor, most: int = _MOST_FOLDED) -> Tensor:
    """As one constant, if its value is known."""
    value = None if x.node.op == "constant" else known(x, most)
    return x if value is None else constant(value, x.type)


def required(x: Tensor, what: str) -> Array:
    if (value := known(x)) is None:
        raise NeedsValue(f"needs {what} to be constant").of([x.node])
    return value


def sizes_in(x: Tensor, what: str = "its sizes") -> list[Size]:
    """The elements of a short integer array. One that depends on data becomes a symbol."""
    if (value := _evaluated(x.node, _MOST_FOLDED)) is None:
        raise NeedsValue(f"needs {what} to have a fixed length").of([x.node])
    return [substituted(n, current().bounded.get) for n in value.ravel().tolist()]


def from_sizes(sizes: list[Size] | tuple[Size, ...], type: ElementType = S64) -> Tensor:
    """The inverse of `sizes_in`."""
    if any(isinstance(size, Dim) for size in sizes):
        return stack([constant(size, type) for size in sizes], 0)
    return constant(np.array(sizes, np.int64), type)


def _evaluated(root: Node, most: int) -> Array | None:
    values, stack = current().values, [root]
    # What is unknown only by this call's limit must not be remembered, nor a large array kept.
    found = values if most == _MOST_FOLDED else {}
    while stack:
        node = stack[-1]
        shape = node.shape
        if node in found:
            pass
        elif node.op == "constant":
            found[node] = node.attrs["value"]
        elif not shape.is_array or shape.dynamic_axes or shape.size > most:
            found[node] = None
        elif waiting := [x for x in node.operands if x not in found]:
            stack += waiting
            continue
        else:
            found[node] = _step(node, [found[x] for x in node.operands])
        stack.pop()
    return found[root]


def _step(node: Node, operands: list[Any]) -> Array | None:
    shape, type = node.shape, node.shape.element_type
    has_operands = all(x is not None for x in operands) and node.op != "parameter"
    if has_operands and not any(map(node.has, (traits.CALLS_OUT, traits.LOOP, traits.DRAWS))):
        if all(x.dtype != object for x in operands):
            return np.asarray(reference.evaluate_node(node, operands))
        if shape.size <= _MOST_SIZES and (value := _on_sizes(node, operands)) is not None:
            flat = value.ravel().tolist()
            is_fit = all(end in _whole_numbers(type) for n in flat for end in span(n))
            if is_fit and not any(isinstance(n, Dim) for n in flat):
                return value.astype(type.dtype)
            if is_fit:
                return value
    if not type.is_integer or shape.size > _MOST_SIZES:
        return None
    whole, elements = integer_range(type), Tensor(node)
    made = [symbol(elements[i].node, whole[0], whole[-1], "data") for i in np.ndindex(shape.dims)]
    return _array(made, shape.dims)


def _whole_numbers(type: ElementType) -> range:
    if type in (F32, F64):
        return range(-(1 << 24), 1 << 24)
    return integer_range(type) if type.is_integer or type is PRED else range(0)


def _array(elements: list[Any], dims: tuple[int, ...]) -> Array:
    return np.fromiter(elements, object, len(elements)).reshape(dims)


def _on_sizes(node: Node, operands: list[Array]) -> Array | None:
    """An op on arrays that hold sizes. Floats may take part while they are whole."""
    if node.has(traits.MOVES):
        return _moved(node, operands)
    lists = [x.ravel().tolist() for x in operands]
    if not all(isinstance(n, Dim) or float(n).is_integer() for each in lists for n in each):
        return None
    lists = [[n if isinstance(n, Dim) else int(n) for n in each] for each in lists]
    if node.op == "reduce" and node.shape.size == 1 and len(lists) == 2:
        combine = _REDUCERS.get(only_op(node.attrs["to_apply"]) or "")
        return combine and _array([combine(lists[1] + lists[0])], node.shape.dims)
    rule = _RULES.get(node.attrs["direction"] if node.op == "compare" else node.op)
    if rule is None or (node.op in ("divide", "remainder") and node.shape.element_type.is_float):
        return None
    made = list(itertools.starmap(rule, zip(*lists, strict=True)))
    return None if any(x is None for x in made) else _array(made, node.shape.dims)


def _moved(node: Node, operands: list[Array]) -> Array | None:
    """Runs the op on the elements' numbers."""
    count = len(operands) if not node.has(traits.INDEXED) else 1 + node.has(traits.UPDATES)
    if any(x.dtype == object for x in operands[count:]):
        return None
    elements: list[Any] = []
    numbers = []
    for x in operands[:count]:
        numbers.append(np.arange(len(elements), len(elements) + x.size).reshape(x.shape))
        elements += x.ravel().tolist()
    stand_ins = [replace(x, shape=x.shape.with_type(S64)) for x in node.operands[:count]]
    moving = remake(node, [*stand_ins, *node.operands[count:]])
    picked = np.asarray(reference.evaluate_node(moving, [*numbers, *operands[count:]]))
    return _array([elements[n] for n in picked.ravel()], picked.shape)


def _less(a: Size, b: Size) -> bool | None:
    return True if at_most(a + 1, b) else False if at_most(b, a) else None


def _equal(a: Size, b: Size) -> bool | None:
    return True if a == b else False if _less(a, b) or _less(b, a) else None


def _negated(answer: bool | None) -> bool | None:
    return None if answer is None else not answer


def _quotient(a: Size, b: Size) -> Size | None:
    """Rounded towards zero."""
    if b == 0 or not at_most(0, b):
        return None
    return larger(a, 0) // b - larger(-a, 0) // b if a // b * b != a else a // b


_RULES: dict[str, Callable[..., Any]] = {
    ops.add.name: operator.add,
    ops.subtract.name: operator.sub,
    ops.multiply.name: operator.mul,
    ops.negate.name: operator.neg,
    ops.divide.name: _quotient,
    ops.remainder.name: lambda a, b: None if (q := _quotient(a, b)) is None else a - q * b,
    ops.minimum.name: smaller,
    ops.maximum.name: larger,
    ops.abs_.name: lambda a: larger(a, -a),
    ops.select.name: lambda holds, a, b: None if isinstance(holds, Dim) else a if holds else b,
    **dict.fromkeys((ops.convert.name, ops.floor.name, ops.ceil.name), lambda a: a),
    "EQ": _equal,
    "NE": lambda a, b: _negated(_equal(a, b)),
    "LT": _less,
    "GT": lambda a, b: _less(b, a),
    "GE": lambda a, b: _negated(_less(a, b)),
    "LE": lambda a, b: _negated(_less(b, a)),
}
_REDUCERS: dict[str, Callable[[list[Size]], Size]] = {ops.add.name: sum, ops.multiply.name: product}
