"""Writes the static ops that compute a function on `Bounded` values."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import (
    evaluate,
    interpret,
    parameters_of,
    remake,
    results,
    with_callees,
)
from hlox_lowering.graph.required.dynamic import indexing, reductions  # noqa: F401
from hlox_lowering.graph.required.dynamic.bounded import RULES, Bounded, fitted, masked, refusal
from hlox_lowering.graph.required.dynamic.control import CONTROL_RULES, Traced
from hlox_lowering.graph.required.dynamic.narrowing import narrowed
from hlox_lowering.graph.required.dynamic.regions import Region
from hlox_lowering.graph.required.dynamic.values import (
    Value,
    data_of,
    leaves,
    nested,
    pack,
    packed_shape,
    unpack,
    without_sizes,
)


class Evaluator:
    """Holds every array at its bounds."""

    def __init__(self) -> None:
        self.trace = cache(self._trace)
        self._static = cache(self._static_function)

    def run(self, function: Function, arguments: list[Value], is_loop_body: bool) -> Value:
        return interpret(function, arguments, self.step)

    def _trace(self, function: Function, shapes: Sequence[Shape], is_loop_body: bool) -> Traced:
        parameters = parameters_of(map(packed_shape, shapes))
        arguments = list(map(unpack, parameters, shapes))
        return Traced(function.name, parameters, self.run(function, arguments, is_loop_body))

    def step(self, node: Node, operands: list[Value]) -> Value:
        match node.op:
            case "tuple":
                return operands
            case "get_tuple_element":
                return operands[0][node.attrs["index"]]
            case "opt_barrier":
                given = leaves(operands[0])
                made = results(remake(node, [ops.tuple_(*(x.data for x in given))]))
                return nested(node.shape, map(Bounded, made, (x.sizes for x in given)))
        is_static = all(x.shape.is_static for x in (node, *node.operands))
        if node.op in CONTROL_RULES and not (node.op == "scan" and _is_static_call(node)):
            return CONTROL_RULES[node.op](self.trace, node, *operands)
        node = with_callees(node, lambda callee: self._static_callee(node, callee))
        return _apply(node, operands) if is_static else self.apply(node, operands)

    def apply(self, node: Node, operands: list[Value]) -> Value:
        """For an op that takes or gives a dynamic array."""
        return _apply(node, operands)

    def _static_callee(self, node: Node, callee: Function) -> Function:
        if not _has_static_signature(callee):
            raise refusal(node, "a computation that takes or gives dynamic sizes")
        return self._static(callee)

    def _static_function(self, function: Function) -> Function:
        """Such a callee mostly runs on scalars, so it gets no versions."""
        if not any(map(brings_sizes, all_nodes(function))):
            return function
        arguments = list(map(without_sizes, function.parameters))
        root = pack(interpret(function, arguments, self.step), function.root.shape)
        return Function(function.name, function.parameters, root)


class Narrowing(Evaluator):
    """Holds each array at no more than the lengths that follow from its operands'."""

    def apply(self, node: Node, operands: list[Value]) -> Value:
        made = _apply(*narrowed(node, operands))
        arrays = list(map(_filled_out, leaves(made), node.shape.leaves()))
        return arrays if node.shape.is_tuple else arrays[0]


def brings_sizes(node: Node) -> bool:
    if "shape" in node.attrs:
        return not node.shape.is_static
    return node.has(traits.RUN_TIME_SIZE) or bool(node.shape.dynamic_axes)


def sizes_in(region: Region, inputs: list[Value]) -> dict[Node, Value]:
    """The region's values at their bounds, of which only the sizes are to be used."""
    values = dict(zip(region.inputs, inputs, strict=True))
    evaluate(region.nodes, values, Evaluator().step)
    return values


def _has_static_signature(function: Function) -> bool:
    return all(x.shape.is_static for x in (*function.parameters, function.root))


def _is_static_call(node: Node) -> bool:
    is_static = all(x.shape.is_static for x in node.operands)
    return is_static and all(map(_has_static_signature, node.callees()))


def _filled_out(x: Bounded, shape: Shape) -> Bounded:
    """A static axis is whole, and no axis is held empty unless its bound is 0."""
    dims = [
        max(x.dims[axis], min(bound, 1)) if axis in shape.dynamic_axes else bound
        for axis, bound in enumerate(shape.dims)
    ]
    return Bounded(fitted(x.data, dims), x.sizes)


def _apply(node: Node, operands: list[Value]) -> Value:
    if any(x.sizes for x in leaves(operands)) or node.has(traits.RUN_TIME_SIZE):
        return _apply_rule(node, operands)
    attrs = node.attrs
    static: dict[str, Any] = {"dynamic_axes": ()} if "dynamic_axes" in attrs else {}
    if "shape" in attrs and attrs["shape"].is_array:
        static["shape"] = attrs["shape"].with_dims(attrs["shape"].dims)
    return without_sizes(remake(node, map(data_of, operands), **static))


def _apply_rule(node: Node, operands: list[Value]) -> Value:
    if runs_loops_on_padding(node):
        raise refusal(node, "dynamic sizes with a computation that loops")
    key = next((key for key in (node.op, *OPS[node.op].traits) if key in RULES), None)
    if key is None:
        raise refusal(node, "dynamic sizes")
    arrays = list(map(_declared, leaves(RULES[key](node, *operands)), node.shape.leaves()))
    return arrays if node.shape.is_tuple else arrays[0]


def runs_loops_on_padding(node: Node) -> bool:
    """A computation on elements also runs on padding, where a loop might never end."""
    return any(x.op == "while" for x in all_nodes(*node.callees()))


def _declared(x: Bounded, shape: Shape) -> Bounded:
    """Where a result's shape is static but its live elements run short, the rest are zeros."""
    short = x.only(x.sizes.keys() - set(shape.dynamic_axes))
    return Bounded(masked(x.data, short), x.only(shape.dynamic_axes)) if short else x
