"""The pass that turns each complex array into a tuple of its two parts."""

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from hlox_dialect import ops, traits
from hlox_dialect.element_types import F64, PRED
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Function, Node, all_nodes
from hlox_dialect.shape import Shape
from hlox_lowering.graph.functions import (
    define,
    interpret,
    one_or_tuple,
    remake,
    replaced_callees,
    results,
    through_tuple,
)
from hlox_lowering.graph.required.complex.pairs import Complex, compare, extreme, is_zero, magnitude
from hlox_lowering.graph.required.complex.products import bilinear
from hlox_lowering.graph.required.complex.transcendental import FUNCTIONS
from hlox_lowering.graph.tensor import Tensor, constant, stack
from hlox_lowering.options import Options
from hlox_lowering.passes import graph_pass

_ARITHMETIC: dict[str, Callable[..., Complex | Tensor]] = {
    "real": operator.attrgetter("re"),
    "imag": operator.attrgetter("im"),
    "multiply": operator.mul,
    "compare": lambda a, b, direction, total_order: compare(a, b, direction),
    "maximum": lambda a, b: extreme(a, b, "GE"),
    "minimum": lambda a, b: extreme(a, b, "LE"),
    "clamp": lambda low, x, high: extreme(extreme(x, low, "GE"), high, "LE"),
}


def _no_complex(node: Node) -> str | None:
    return "must not be complex" if _is_complex(node.shape) else None


@graph_pass("hlo-split-complex", leaves=_no_complex)
def split_complex(entry: Function, options: Options) -> Function:
    """Replaces complex arrays with pairs of real ones; the entry's gain a last axis of size 2."""
    if not any(_has_complex(x.shape) for x in all_nodes(entry) if x.op != "tuple"):
        return entry

    def build(*parameters: Node) -> Node:
        pairs = zip(parameters, entry.parameters, strict=True)
        arguments = [_at_leaves(x, old.shape, _deinterleaved) for x, old in pairs]
        root = interpret(entry, arguments, _Splitter().step)
        return _at_leaves(root, entry.root.shape, _interleaved)

    def stored(shape: Shape) -> Shape:
        return Shape.array(shape.element_type.real, (*shape.dims, 2))

    return define(entry.name, [_with_leaves(p.shape, stored) for p in entry.parameters], build)


def _is_complex(shape: Shape) -> bool:
    return shape.is_array and shape.element_type.is_complex


def _has_complex(shape: Shape) -> bool:
    return any(map(_has_complex, shape.elements)) if shape.is_tuple else _is_complex(shape)


def _part_shapes(shape: Shape) -> list[Shape]:
    return [shape.with_type(shape.element_type.real)] * 2 if _is_complex(shape) else [shape]


def _with_leaves(shape: Shape, change: Callable[[Shape], Shape]) -> Shape:
    if shape.is_tuple:
        return Shape.tuple_of(_with_leaves(element, change) for element in shape.elements)
    return change(shape) if _is_complex(shape) else shape


def _at_leaves(value: Node, shape: Shape, change: Callable[[Node], Node]) -> Node:
    """Changes the parts of `value` that stand for the complex leaves of `shape`."""
    if shape.is_tuple:
        pairs = zip(results(value), shape.elements, strict=True)
        return ops.tuple_(*(_at_leaves(part, element, change) for part, element in pairs))
    return change(value) if _is_complex(shape) else value


def _deinterleaved(x: Node) -> Node:
    return _packed(Complex(Tensor(x)[..., 0], Tensor(x)[..., 1]))


def _interleaved(pair: Node) -> Node:
    return stack([Tensor(part) for part in results(pair)], -1).node


def _packed(value: Complex | Tensor) -> Node:
    return ops.tuple_(value.re.node, value.im.node) if isinstance(value, Complex) else value.node


def _unpacked(pair: Node) -> Complex:
    return Complex(*map(Tensor, results(pair)))


def _regrouped(parts: Iterator[Node], shapes: Sequence[Shape]) -> list[Node]:
    return [one_or_tuple([next(parts) for _ in _part_shapes(shape)]) for shape in shapes]


class _Splitter:
    def __init__(self) -> None:
        self.with_pairs = cache(self._with_pairs)
        self.with_more_operands = cache(self._with_more_operands)

    def _with_pairs(self, function: Function) -> Function:
        def pair(shape: Shape) -> Shape:
            return Shape.tuple_of(_part_shapes(shape))

        shapes = [_with_leaves(p.shape, pair) for p in function.parameters]
        return define(function.name, shapes, lambda *xs: interpret(function, xs, self.step))

    def _with_more_operands(self, function: Function, is_comparator: bool) -> Function:
        """The callee of a variadic op to which each part is a further operand."""
        old = [parameter.shape for parameter in function.parameters]

        def build(*parameters: Node) -> Node:
            if is_comparator:  # It takes the two elements of each operand side by side.
                sides = (_regrouped(iter(parameters[side::2]), old[::2]) for side in (0, 1))
                arguments = [x for pair in zip(*sides, strict=True) for x in pair]
            else:
                arguments = _regrouped(iter(parameters), old)
            root = interpret(function, arguments, self.step)
            return one_or_tuple([part for x in results(root) for part in results(x)])

        return define(function.name, [part for s in old for part in _part_shapes(s)], build)

    def step(self, node: Node, operands: list[Node]) -> Node:
        if node.op == "get_tuple_element":
            return through_tuple(remake(node, operands))
        if node.has(traits.STRUCTURAL):
            return remake(node, operands, **replaced_callees(node, self.with_pairs))
        if node.has(traits.COMBINES):
            callee = self.with_more_operands(node.attrs["to_apply"], node.op == "sort")
            made = remake(node, [part for x in operands for part in results(x)], to_apply=callee)
            return one_or_tuple(_regrouped(iter(results(made)), list(node.shape.leaves())))
        if not any(_has_complex(x.shape) for x in (node, *node.operands)):
            return node.with_operands(operands)
        if node.has(traits.PARTWISE):
            parts = [results(x) for x in operands]
            return ops.tuple_(*(remake(node, [x[i] for x in parts]) for i in (0, -1)))
        return _packed(_computed(node, operands))


def _computed(node: Node, operands: list[Node]) -> Complex | Tensor:
    if node.op in _ARITHMETIC:
        return _ARITHMETIC[node.op](*map(_unpacked, operands), **node.attrs)
    part_type = node.shape.element_type.real if node.shape.is_array else F64
    if rule := (magnitude if node.op == "abs" else FUNCTIONS.get(node.op)):
        return rule(*(_unpacked(x).astype(F64) for x in operands)).astype(part_type)
    if node.has(traits.CONTRACTION):
        return bilinear(node, *map(results, operands))
    match node.op:
        case "complex":
            return Complex(*map(Tensor, operands))
        case "constant":
            value = node.attrs["value"]
            return Complex(constant(value.real, part_type), constant(value.imag, part_type))
        case "iota":
            return Complex.from_real(
                Tensor(remake(node, [], shape=node.shape.with_type(part_type)))
            )
        case "convert" if operands[0].shape.is_array:
            return Complex.from_real(Tensor(operands[0]).astype(part_type))
        case "convert" if part_type is PRED:
            return ~is_zero(_unpacked(operands[0]))
        case "convert":
            z = _unpacked(operands[0])
            return (z if _is_complex(node.shape) else z.re).astype(part_type)
    raise Unimplemented(f"'hlo.{node.op}' op is complex; run --hlo-expand first", node.location)
