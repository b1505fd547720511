"""Skips `x + 0` in loops. It is no identity, since it turns -0 into +0.

Each array that may meet such an addition travels with a flag, which says that it holds no -0. An
update keeps the flag by looking at what it writes, and the addition runs only while it is down.
"""

from collections.abc import Sequence
from functools import cache

from hlox_dialect import ops, traits
from hlox_dialect.element_types import PRED, S32, element_type
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.constants import integer_range, known_scalar, splat
from hlox_lowering.graph.functions import define, interpret, remake, results, with_root
from hlox_lowering.graph.tensor import Tensor, constant, where
from hlox_lowering.graph.tuning.updates.windows import (
    assigned,
    is_large,
    is_scatter_add,
    is_update,
    uniform_value,
    window_of,
)

#: How many ops deep to look for the zero in a product.
_DEEPEST_ZERO = 6


def adds_zero(node: Node) -> bool:
    """Whether this adds to a float array a scalar that can only be a zero, or NaN."""
    if node.op != "add" or not is_large(node):
        return False
    type, scalar = node.shape.element_type, uniform_value(node.operands[1])
    return type.is_float and type.bits >= 16 and bool(scalar and _is_zero(scalar, _DEEPEST_ZERO))


def _is_zero(scalar: Node, depth: int) -> bool:
    def zero(x: Node) -> bool:
        return depth > 0 and _is_zero(x, depth - 1)

    match scalar.op:
        case "negate" | "convert" | "divide":
            return scalar.operands[0].shape.element_type.is_float and zero(scalar.operands[0])
        case "multiply":
            return any(map(zero, scalar.operands))
        case "add" | "subtract" | "select":
            return all(map(zero, scalar.operands[-2:]))
    return known_scalar(scalar) == 0


def without_needless_zeros(entry: Function) -> Function:
    """Dead flags are left for `hlo-simplify` to remove."""
    kinds = {_kind(node.shape) for node in all_nodes(entry) if adds_zero(node)}
    if not kinds:
        return entry
    return with_root(entry, _Flags(kinds).apply(entry, entry.parameters, {}))


def _kind(shape: Shape) -> object:
    """What a reshape keeps."""
    return (shape.element_type, shape.size) if shape.is_array else None


def _lacks_negative_zero(x: Node) -> Tensor:
    """As an integer, -0 is the least."""
    type = element_type(f"s{x.shape.element_type.bits}")
    bits, limits = Tensor(x).bitcast(type), integer_range(type)
    least = bits.reduce(ops.minimum, limits[-1], *range(bits.rank)).reshape() if bits.rank else bits
    return least != limits[0]


class _Flags:
    def __init__(self, kinds: set[object]) -> None:
        self._kinds = kinds
        self._callee = cache(self._flagged_callee)

    def apply(
        self, function: Function, arguments: Sequence[Node], flags: dict[Node, Tensor]
    ) -> Node:
        """The root on these arguments. `flags` is filled in for each new node."""
        return interpret(function, arguments, lambda x, xs: self._step(x.with_operands(xs), flags))

    def _step(self, node: Node, flags: dict[Node, Tensor]) -> Node:
        if node.op == "get_tuple_element" and node.operands[0].op == "tuple":
            return node.operands[0].operands[node.attrs["index"]]
        if node.has(traits.CONTROL_FLOW):
            return self._control(node, flags)
        if _kind(node.shape) not in self._kinds:
            return node
        if (scalar := uniform_value(node)) is not None:
            flags[node] = _lacks_negative_zero(scalar)
        elif node.op == "reshape" and node.operands[0] in flags:
            flags[node] = flags[node.operands[0]]
        elif adds_zero(node) and node.operands[0] in flags:
            x, zero = node.operands[0], node.operands[1].operands[0]
            changes_signs = _lacks_negative_zero(zero)
            node = _added_if(changes_signs & ~flags[x] | (Tensor(zero) != 0), x, zero)
            flags[node] = flags[x] | changes_signs
        elif is_update(node) and (flag := flags.get(node.operands[0])) is not None:
            if not is_scatter_add(node):
                flag = flag & _lacks_negative_zero(assigned(node) or window_of(node).read(node))
            flags[node] = flag
        return node

    def _control(self, node: Node, flags: dict[Node, Tensor]) -> Node:
        if node.op == "while":
            for x in node.operands[0].operands:  # To look is quicker than to add on the first trip.
                if _kind(x.shape) in self._kinds and x not in flags:
                    flags[x] = _lacks_negative_zero(x)
            made = remake(
                node,
                [self._packed(node.operands[0].operands, flags)],
                condition=self._callee(node.attrs["condition"]),
                body=self._callee(node.attrs["body"]),
            )
        else:
            selector, *inputs = node.operands
            made = remake(
                node,
                [selector, *(self._packed(x.operands, flags) for x in inputs)],
                branch_computations=tuple(map(self._callee, node.attrs["branch_computations"])),
            )
        return self._unpacked(made, node.shape, flags)

    def _flagged_callee(self, function: Function) -> Function:
        (old,) = function.parameters

        def build(parameter: Node) -> Node:
            flags: dict[Node, Tensor] = {}
            root = self.apply(function, [self._unpacked(parameter, old.shape, flags)], flags)
            return self._packed(root.operands, flags) if root.shape.is_tuple else root

        extra = [Shape.array(PRED) for shape in old.shape.elements if _kind(shape) in self._kinds]
        return define(function.name, [Shape.tuple_of([*old.shape.elements, *extra])], build)

    def _packed(self, arrays: Sequence[Node], flags: dict[Node, Tensor]) -> Node:
        extra = [
            flags.get(x, constant(False, PRED)) for x in arrays if _kind(x.shape) in self._kinds
        ]
        return ops.tuple_(*arrays, *(flag.node for flag in extra))

    def _unpacked(self, packed: Node, shape: Shape, flags: dict[Node, Tensor]) -> Node:
        parts, count = results(packed), len(shape.elements)
        flagged = [x for x in parts[:count] if _kind(x.shape) in self._kinds]
        flags.update(zip(flagged, map(Tensor, parts[count:]), strict=True))
        return ops.tuple_(*parts[:count])


def _added_if(is_needed: Tensor, x: Node, zero: Node) -> Node:
    def add(pair: Node) -> Node:
        array, scalar = results(pair)
        return ops.tuple_(ops.add(array, splat(scalar, x.shape.dims)))

    operand = ops.tuple_(x, zero)
    branches = (
        define("add_zero", [operand.shape], add),
        define("keep", [operand.shape], lambda pair: ops.tuple_(results(pair)[0])),
    )
    selector = where(is_needed, constant(0, S32), 1).node
    return results(ops.conditional(selector, operand, operand, branch_computations=branches))[0]
