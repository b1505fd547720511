"""Turns a callee on scalars that uses small arrays, tuples or branches into elementwise code."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hlox_dialect import ops, reference, traits
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.graph import Function, Node
from hlox_lowering.graph.constants import integer_range
from hlox_lowering.graph.core_form import is_elementwise, is_scalar_code
from hlox_lowering.graph.functions import interpret, one_or_tuple, remake
from hlox_lowering.graph.tensor import Tensor, constant, where

#: Each element of an array in a callee becomes ops of its own.
MAX_ELEMENTS = 256

#: An array of scalar nodes, or a tuple of values.
Value = Any


class _NotScalar(Exception):
    pass


def scalarized(function: Function) -> Function | None:
    """The function as straight code on scalars; None if it loops or uses large arrays."""
    if is_scalar_code(function):
        return function
    try:
        value = interpret(function, map(_boxed, function.parameters), _step)
    except _NotScalar:
        return None
    scalars = [x.item() for x in (value if isinstance(value, tuple) else [value])]
    return Function(function.name, function.parameters, one_or_tuple(scalars))


def _boxed(scalar: Node) -> NDArray[Any]:
    return np.array(scalar, object)


def _each(make: Any, *arrays: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.frompyfunc(make, len(arrays), 1)(*arrays), object)


def _choose(condition: Tensor, if_true: Value, if_false: Value) -> Value:
    if isinstance(if_true, tuple):
        return tuple(_choose(condition, *pair) for pair in zip(if_true, if_false, strict=True))
    return _each(lambda a, b: where(condition, Tensor(a), Tensor(b)).node, if_true, if_false)


def _step(node: Node, operands: list[Value]) -> Value:
    attrs, shape = node.attrs, node.shape
    if any(leaf.size > MAX_ELEMENTS for leaf in shape.leaves()):
        raise _NotScalar
    if is_elementwise(node):
        return _each(lambda *scalars: remake(node, scalars), *operands)
    if node.has(traits.MOVES) and not node.has(traits.INDEXED):
        return _move(node, operands)
    if node.has(traits.GENERATES):
        values = reference.evaluate_node(node, [])
        return _table([constant(x, shape.element_type).node for x in np.ravel(values)], node)
    match node.op:
        case "tuple" | "after_all":
            return tuple(operands)
        case "get_tuple_element":
            return operands[0][attrs["index"]]
        case "opt_barrier":
            return operands[0]
        case "call":
            return interpret(attrs["to_apply"], operands, _step)
        case "conditional":
            return _every_branch(
                Tensor(operands[0].item()), operands[1:], attrs["branch_computations"]
            )
        case "dynamic_slice" if shape.size:
            return _dynamic_slice(operands[0], operands[1:], shape.dims)
        case "reduce" if shape.is_array:
            x, total = operands[0], np.broadcast_to(operands[1], shape.dims)
            x = np.moveaxis(x, sorted(attrs["dimensions"]), range(len(attrs["dimensions"])))
            for index in np.ndindex(x.shape[: len(attrs["dimensions"])]):
                pair = [total, x[(*index, ...)]]
                total = _each(lambda *ab: _call(attrs["to_apply"], ab), *pair)
            return total
    raise _NotScalar


def _call(function: Function, scalars: tuple[Node, ...]) -> Node:
    return interpret(function, map(_boxed, scalars), _step).item()


def _table(scalars: Any, like: Node) -> NDArray[Any]:
    return np.array(scalars, object).reshape(like.shape.dims)


def _move(node: Node, operands: list[NDArray[Any]]) -> NDArray[Any]:
    """Finds where each element goes by running the op on the elements' numbers."""
    scalars = np.concatenate([x.ravel() for x in operands])
    ends = np.cumsum([x.size for x in operands])
    numbers = [
        np.arange(e - x.size, e).reshape(x.shape) for x, e in zip(operands, ends, strict=True)
    ]
    on_numbers = remake(node, [ops.convert(x, to=S64) for x in node.operands])
    return _table(scalars[np.ravel(reference.evaluate_node(on_numbers, numbers))], node)


def _every_branch(selector: Tensor, operands: list[Value], branches: tuple[Function, ...]) -> Value:
    """Elementwise code cannot fail, so all the branches may run."""
    values = [interpret(f, [x], _step) for f, x in zip(branches, operands, strict=True)]
    chosen = values.pop()
    for index, value in enumerate(values):
        chosen = _choose(selector if selector.type is PRED else selector == index, value, chosen)
    return chosen


def _dynamic_slice(x: NDArray[Any], starts: list[Value], sizes: tuple[int, ...]) -> NDArray[Any]:
    for axis, (start, size) in enumerate(zip(starts, sizes, strict=True)):
        first, last = Tensor(start.item()), x.shape[axis] - size
        chosen = x.take(range(size), axis)
        for position in range(1, min(last, integer_range(first.type)[-1]) + 1):
            chosen = _choose(
                first >= position, x.take(range(position, position + size), axis), chosen
            )
        x = chosen
    return x
