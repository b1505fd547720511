"""The table of rules, and the walk that applies them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from hlox_dialect import traits
from hlox_dialect.float_mode import ieee_mode
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.reference.agreement import check_agreement, sized_shapes
from hlox_dialect.reference.numerics import Array
from hlox_dialect.reference.state import one_run
from hlox_dialect.shape import Shape

#: An ndarray, a tuple of values, or None for a token.
Value = Any
Rule = TypeVar("Rule", bound=Callable[..., Value])
ScalarFunction = Callable[..., list[Array]]

#: By op name. Each takes the node and its operands' values.
RULES: dict[str, Callable[..., Value]] = {}


def node_rule(function: Rule) -> Rule:
    """Registers the rule of the op named like `function`."""
    RULES[function.__name__] = function
    return function


def rule(function: Rule) -> Rule:
    """Registers a rule that takes the result's shape, the operands' values and the attributes."""
    name = function.__name__.rstrip("_")
    RULES[name] = lambda node, *operands: function(node.shape, *operands, **node.attrs)
    return function


@ieee_mode()
def evaluate(function: Function, arguments: Sequence[Value]) -> Value:
    """The result of `function`. Each value is dropped after its last use."""
    with one_run():
        return _evaluate(function, arguments, sized_shapes(function))


def _evaluate(function: Function, arguments: Sequence[Value], sized: dict[Node, Shape]) -> Value:
    values = dict(zip(function.parameters, arguments, strict=True))
    uses = Counter(operand for node in function.nodes for operand in node.operands)
    with np.errstate(all="ignore"):
        for node in function.nodes[len(values) :]:
            operands = [values[operand] for operand in node.operands]
            shapes = tuple(sized[operand] for operand in node.operands) if sized else ()
            if sized and node.op == "call":
                callee = node.attrs["to_apply"]
                values[node] = _evaluate(callee, operands, sized_shapes(callee, shapes))
            else:
                if sized:
                    check_agreement(node, shapes, operands)
                values[node] = _apply(node, operands)
            for operand in node.operands:
                uses[operand] -= 1
                if not uses[operand]:
                    del values[operand]
    return values[function.root]


def evaluate_node(node: Node, operands: Sequence[Value]) -> Value:
    """The result of one op, other than `parameter`, on these values of its operands."""
    with np.errstate(all="ignore"), one_run():
        return _apply(node, operands)


def _apply(node: Node, operands: Sequence[Value]) -> Value:
    is_dynamic = any(x.shape.dynamic_axes for x in node.operands)
    if is_dynamic and node.has(traits.ELEMENTWISE):
        operands = crop(operands)
    value = RULES[node.op](node, *operands)
    if not node.shape.is_array:
        return value
    return filled_out(np.asarray(value), node.shape) if is_dynamic else np.asarray(value)


def filled_out(x: Array, shape: Shape) -> Array:
    """Adds zeros along any static axis of `shape` that a short dynamic operand left short."""
    dims = [x.shape[a] if a in shape.dynamic_axes else n for a, n in enumerate(shape.dims)]
    if tuple(dims) == x.shape:
        return x
    out = np.zeros(dims, x.dtype)
    out[tuple(map(slice, x.shape))] = x
    return out


def one_or_tuple(results: Sequence[Array]) -> Value:
    arrays = tuple(np.asarray(result) for result in results)
    return arrays[0] if len(arrays) == 1 else arrays


def crop(arrays: Sequence[Array], axes: Sequence[Sequence[int]] | None = None) -> list[Array]:
    """Cuts static axes to the dynamic ones beside them: all axes, or `axes[i]` of array i."""
    axes = [range(x.ndim) for x in arrays] if axes is None else axes
    sizes = [[x.shape[axis] for axis in own] for x, own in zip(arrays, axes, strict=True)]
    smallest = [min(group) for group in zip(*sizes, strict=True)]
    limits = [dict(zip(own, smallest, strict=True)) for own in axes]
    return [
        np.asarray(x[tuple(slice(limit.get(axis)) for axis in range(x.ndim))])
        for x, limit in zip(arrays, limits, strict=True)
    ]


def vectorize(function: Function) -> ScalarFunction:
    """Lifts a function of scalars to arrays that broadcast together. It returns a list."""
    function = rewrite(function, _without_identity)
    dtypes = [leaf.element_type.dtype for leaf in function.root.shape.leaves()]

    def call(arguments: Sequence[Array]) -> Sequence[Array]:
        result = evaluate(function, arguments)
        return result if isinstance(result, tuple) else (result,)

    def at_once(*arrays: Array) -> list[Array]:
        dims = np.broadcast_shapes(*(x.shape for x in arrays))
        return [x if x.shape == dims else np.broadcast_to(x, dims) for x in call(arrays)]

    def one_by_one(*arrays: Array) -> list[Array]:
        arrays = np.broadcast_arrays(*arrays)
        results = [np.empty(arrays[0].shape, dtype) for dtype in dtypes]
        for index in np.ndindex(arrays[0].shape):
            values = call([x[(*index, ...)] for x in arrays])
            for result, value in zip(results, values, strict=True):
                result[index] = value
        return results

    return at_once if _is_elementwise(function) else one_by_one


def _without_identity(node: Node) -> Node:
    """Builders broadcast scalars to scalars, which would pin the shape of a lifted value."""
    if node.has(traits.RESIZES) and node.shape.rank == node.operands[0].shape.rank == 0:
        return node.operands[0]
    return node


def _is_elementwise(function: Function) -> bool:
    return all(
        _keeps_indices(node)
        and not any(leaf.rank for leaf in node.shape.leaves())
        and all(map(_is_elementwise, node.callees()))
        for node in function.nodes
    )


def _keeps_indices(node: Node) -> bool:
    """Whether the op does to each element of an array what it does to a scalar."""
    if node.has(traits.STRUCTURAL):
        return not node.has(traits.CONTROL_FLOW)
    return node.has(traits.ELEMENTWISE) or node.op == "bitcast_convert" or not node.operands


def is_plain_sum(function: Function) -> bool:
    """Whether `function` adds its two parameters."""
    return function.root.op == "add" and set(function.root.operands) == set(function.parameters)
