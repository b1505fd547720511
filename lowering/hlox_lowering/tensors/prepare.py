"""Makes explicit what loop nests should not have to know: accumulator types and padding."""

import math
from collections.abc import Callable
from dataclasses import replace

from hlox_dialect import ops, reference, traits
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import F32, PRED, S8, S16, S32, U8, ElementType
from hlox_dialect.graph import Function, Node, rewrite
from hlox_dialect.ops.attributes import Window
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.constants import constant, integer_range, neutral_element
from hlox_lowering.graph.functions import define, with_callees
from hlox_lowering.graph.loops.ranges import Ranges, carry_index
from hlox_lowering.graph.running import running_axis
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

#: A reduction of up to this many elements is written out in order, as an elementwise op.
SHORT_REDUCTION = 9
_HALVES = integer_range(S16)
_LARGEST_CONVERTED_CONSTANT = 16 << 20
#: Larger weights stay narrow, since a product widens them faster than memory brings wide ones.
_LARGEST_CONVERTED_FACTOR = 1 << 16


@graph_pass("hlo-prepare-loops")
def prepare_loops(function: Function, options: Options) -> Function:
    """Widens accumulators and turns the padding of windows into pad ops."""

    def rule(node: Node) -> Node:
        if node.has(traits.CONTROL_FLOW):
            return with_callees(node, lambda callee: rewrite(callee, rule))
        return _RULES[node.op](node) if node.op in _RULES else node

    return rewrite(function, rule)


def _as_type(x: Node, type: ElementType, largest_folded: int = _LARGEST_CONVERTED_CONSTANT) -> Node:
    if x.shape.element_type is type:
        return x
    converted = ops.convert(x, to=type)
    if x.op != "constant" or x.shape.size > largest_folded:
        return converted
    return ops.constant(value=frozen_copy(reference.evaluate_node(converted, [x.attrs["value"]])))


def _accumulator(node: Node) -> ElementType:
    result = node.shape.element_type
    floats = [x.shape.element_type for x in (node, *node.operands) if x.shape.element_type.is_float]
    if floats:
        return max(F32, *floats, key=lambda type: type.bits)
    return S32 if result is PRED else S8 if result.bits < 8 else result


def _dot(node: Node) -> Node:
    wide = _accumulator(node)
    factors = (_as_type(x, wide, _LARGEST_CONVERTED_FACTOR) for x in node.operands)
    product = ops.dot(*factors, **{**node.attrs, "to": wide})
    return _as_type(replace(product, name=node.name), node.shape.element_type)


def _padded(x: Node, value: Node, window: Window, axes: Dims) -> tuple[Node, Window]:
    def per_axis(sizes: Dims) -> Dims:
        return tuple(sizes[axes.index(a)] if a in axes else 0 for a in range(x.shape.rank))

    low, high = per_axis(window.pad_low), per_axis(window.pad_high)
    interior = per_axis(tuple(step - 1 for step in window.lhs_dilate))
    if any((*low, *high, *interior)):
        x = ops.pad(x, value, low=low, high=high, interior=interior)
    return x, Window.of(window.size, stride=window.stride, rhs_dilate=window.rhs_dilate)


def _narrowest(x: Node) -> Node:
    """Integers that were widened, perhaps less a zero point, in a type that products pack."""
    if x.op not in ("convert", "add", "subtract") or x.shape.element_type is not S32:
        return x
    if x.op == "convert" and x.operands[0].shape.element_type in (S8, U8, S16):
        return x.operands[0]
    least, greatest = Ranges().of(x)
    return ops.convert(x, to=S16) if least in _HALVES and greatest in _HALVES else x


def _convolution(node: Node) -> Node:
    if not node.shape.size:
        return node
    wide, labels, window = _accumulator(node), node.attrs["dim_labels"], node.attrs["window"]
    x, kernel = map(_narrowest, node.operands) if wide is S32 else node.operands
    if not (x.shape.element_type.is_integer and wide.is_integer):  # Those are padded while narrow.
        x, kernel = _as_type(x, wide), _as_type(kernel, wide)
    if backwards := [
        a for a, flag in zip(labels.kernel[2:], window.rhs_reversal, strict=True) if flag
    ]:
        kernel = ops.reverse(kernel, dimensions=backwards)
    x, window = _padded(x, constant(0, x.shape.element_type), window, labels.input[2:])
    x, kernel = (_as_type(y, wide, _LARGEST_CONVERTED_FACTOR) for y in (x, kernel))
    result = ops.convolution(x, kernel, **{**node.attrs, "window": window, "to": wide})
    return _as_type(replace(result, name=node.name), node.shape.element_type)


def _widened(node: Node, count: int) -> Node:
    """A long reduction by a single op, on a type that the hardware computes in."""
    reducer = node.attrs["to_apply"]
    root = reducer.root.operands[0] if reducer.root.op == "tuple" else reducer.root
    if len(node.operands) != 2 or count <= SHORT_REDUCTION or node.shape.is_tuple:
        return node
    if len(root.operands) != 2 or set(root.operands) != set(reducer.parameters):
        return node
    type = node.shape.element_type
    keeps_or_sums = root.has(traits.IDEMPOTENT) or root.op == "add"
    if type is PRED and (keeps_or_sums or root.has(traits.ZERO_ABSORBS)):
        wide, op = U8, "minimum" if neutral_element(root.op, PRED) else "maximum"
    elif type.is_float and type.bits < 32 and keeps_or_sums:
        wide, op = F32, root.op
    else:
        return node
    attrs = {**node.attrs, "to_apply": define(op, [Shape.array(wide)] * 2, OPS[op])}
    result = OPS[node.op](*(_as_type(x, wide) for x in node.operands), **attrs)
    return _as_type(replace(result, name=node.name), type)


def _reduce(node: Node) -> Node:
    dims = node.operands[0].shape.dims
    return _widened(node, math.prod(dims[axis] for axis in node.attrs["dimensions"]))


def _reduce_window(node: Node) -> Node:
    if running_axis(node) is None and next(node.shape.leaves()).size:
        half = len(node.operands) // 2
        inputs, inits = node.operands[:half], node.operands[half:]
        axes = tuple(range(inputs[0].shape.rank))
        padded = [
            _padded(*pair, node.attrs["window"], axes) for pair in zip(inputs, inits, strict=True)
        ]
        attrs = {**node.attrs, "window": padded[0][1]}
        node = replace(node, operands=(*(x for x, _ in padded), *inits), attrs=attrs)
    return _widened(node, math.prod(node.attrs["window"].size))


def _get_tuple_element(node: Node) -> Node:
    loop, position = node.operands[0], node.attrs["index"]
    if loop.op == "while" and is_invariant(loop, position):
        return loop.operands[0].operands[position]
    return node


def is_invariant(loop: Node, position: int) -> bool:
    """Whether a while's body hands this element of the state on unchanged."""
    return carry_index(loop.attrs["body"].root.operands[position]) == position


_RULES: dict[str, Callable[[Node], Node]] = {
    "dot": _dot,
    "convolution": _convolution,
    "reduce": _reduce,
    "reduce_window": _reduce_window,
    "get_tuple_element": _get_tuple_element,
}
