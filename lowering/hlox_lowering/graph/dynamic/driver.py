"""The pass that removes bounded dynamic dimensions.

Inside a function, a dynamic array becomes a `Bounded`. Where it crosses into or out of one, the
entry included, it becomes a tuple of the array at its bounds and an s32 for each dynamic axis.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

from hlox_dialect import ops, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import S32
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph.dynamic import indexing, reductions  # noqa: F401
from hlox_lowering.graph.dynamic.bounded import (
    RULES,
    Bounded,
    clamped,
    masked,
    refusal,
)
from hlox_lowering.graph.functions import (
    define,
    interpret,
    reachable,
    remake,
    results,
    with_callees,
)
from hlox_lowering.graph.inline import inline
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: A `Bounded` for an array or a token, and a list of values for a tuple.
Value = Any


def _no_dynamic_sizes(node: Node) -> str | None:
    return "must not have run-time sizes" if _brings_sizes(node) else None


@graph_pass("hlo-static-shapes", leaves=_no_dynamic_sizes)
def make_shapes_static(entry: Function, options: Options) -> Function:
    """Turns each bounded dynamic array into an array at its bounds and its run-time sizes."""
    if not any(_brings_sizes(node) for function in reachable(entry) for node in function.nodes):
        return entry
    shapes = tuple(parameter.shape for parameter in entry.parameters)
    return _Rewriter().function(inline(entry, options), shapes, entry.root.shape)


def _brings_sizes(node: Node) -> bool:
    if "shape" in node.attrs:
        return not node.shape.is_static
    return node.has(traits.RUN_TIME_SIZE) or bool(node.shape.dynamic_axes)


def _packed_shape(shape: Shape) -> Shape:
    if shape.is_tuple:
        return Shape.tuple_of(map(_packed_shape, shape.elements))
    sizes = [Shape.array(S32)] * len(shape.dynamic_axes)
    return Shape.tuple_of([shape.with_dims(shape.dims), *sizes]) if sizes else shape


def _pack(value: Value, shape: Shape) -> Node:
    if shape.is_tuple:
        return ops.tuple_(*map(_pack, value, shape.elements))
    sizes = [ops.convert(value.size(axis), to=S32) for axis in shape.dynamic_axes]
    return ops.tuple_(value.data, *sizes) if sizes else value.data


def _unpack(node: Node, shape: Shape) -> Value:
    if shape.is_tuple:
        return list(map(_unpack, results(node), shape.elements))
    data, *sizes = results(node)
    given = zip(shape.dynamic_axes, sizes, strict=True)
    return Bounded(data, {axis: clamped(size, shape.dims[axis]) for axis, size in given})


def _at_bounds(node: Node) -> Value:
    return list(map(_at_bounds, results(node))) if node.shape.is_tuple else Bounded(node, {})


def _has_sizes(value: Value) -> bool:
    return any(map(_has_sizes, value)) if isinstance(value, list) else bool(value.sizes)


def _data(value: Value) -> Node:
    return ops.tuple_(*map(_data, value)) if isinstance(value, list) else value.data


def _declared(x: Bounded, shape: Shape) -> Bounded:
    """Where a result's shape is static but its live elements run short, the rest are zeros."""
    short = x.only(x.sizes.keys() - set(shape.dynamic_axes))
    return Bounded(masked(x.data, short), x.only(shape.dynamic_axes)) if short else x


class _Rewriter:
    def __init__(self) -> None:
        self.function = cache(self._function)

    def _function(self, function: Function, arguments: Sequence[Shape], result: Shape) -> Function:
        def build(*parameters: Node) -> Node:
            values = map(_unpack, parameters, arguments)
            return _pack(interpret(function, values, self._step), result)

        return define(function.name, map(_packed_shape, arguments), build)

    def _step(self, node: Node, operands: list[Value]) -> Value:
        attrs, shape = node.attrs, node.shape
        match node.op:
            case "tuple":
                return operands
            case "get_tuple_element":
                return operands[0][attrs["index"]]
            case "opt_barrier":
                return operands[0]
            case "while":
                body = self.function(attrs["body"], (shape,), shape)
                test = self.function(attrs["condition"], (shape,), attrs["condition"].root.shape)
                made = remake(node, [_pack(operands[0], shape)], condition=test, body=body)
                return _unpack(made, shape)
            case "conditional":
                branches = attrs["branch_computations"]
                taken = [branch.parameters[0].shape for branch in branches]
                new = [self.function(f, (x,), shape) for f, x in zip(branches, taken, strict=True)]
                packed = [operands[0].data, *map(_pack, operands[1:], taken)]
                return _unpack(remake(node, packed, branch_computations=new), shape)
        node = with_callees(node, lambda callee: self._static_callee(node, callee))
        if _has_sizes(operands) or node.has(traits.RUN_TIME_SIZE):
            return _apply_rule(node, operands)
        static: dict[str, Any] = {"dynamic_axes": ()} if "dynamic_axes" in attrs else {}
        if "shape" in attrs:
            static["shape"] = attrs["shape"].with_dims(attrs["shape"].dims)
        return _at_bounds(remake(node, map(_data, operands), **static))

    def _static_callee(self, node: Node, callee: Function) -> Function:
        shapes = tuple(parameter.shape for parameter in callee.parameters)
        if not all(shape.is_static for shape in (*shapes, callee.root.shape)):
            raise refusal(node, "a computation that takes or gives dynamic sizes")
        return self.function(callee, shapes, callee.root.shape)


def _apply_rule(node: Node, operands: list[Value]) -> Value:
    # These computations also run on padding, where a loop might never end.
    inner = (x for callee in node.callees() for f in reachable(callee) for x in f.nodes)
    if any(x.op == "while" for x in inner):
        raise refusal(node, "dynamic sizes with a computation that loops")
    key = next((key for key in (node.op, *OPS[node.op].traits) if key in RULES), None)
    if key is None:
        raise refusal(node, "dynamic sizes")
    made = RULES[key](node, *operands)
    arrays = list(map(_declared, made if isinstance(made, list) else [made], node.shape.leaves()))
    return arrays if node.shape.is_tuple else arrays[0]
