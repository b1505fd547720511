"""Ops that fold many elements into one: reduce, reduce_window, dot and convolution."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

from hlox_dialect import traits
from hlox_dialect.graph import Function, Node
from hlox_dialect.ops.checks import other_axes
from hlox_dialect.shape import Dims
from hlox_lowering.scalar import index
from hlox_lowering.scalar.element import Element, compute, lower_function
from hlox_lowering.scalar.expr import Expr, from_bits
from hlox_lowering.scalar.values import from_storage, storage_type, to_storage
from hlox_lowering.structured.program import ScalarFunction, scalar_arguments
from hlox_lowering.tensors.elements import At, later, read, value_type


@dataclass(frozen=True)
class Reduction:
    """The sizes of the reduced loops, and the elements at a point of all the loops.

    Those are one per result, or the two factors of a contraction's term.
    """

    sizes: Dims
    elements: Callable[[At, At], list[Element]]

    @property
    def count(self) -> int:
        return math.prod(self.sizes)


def _merge(rank: int, *placed: tuple[Dims, At]) -> list[Expr]:
    """An index made of parts, each of which goes to the axes given with it."""
    found = {axis: at for axes, part in placed for axis, at in zip(axes, part, strict=True)}
    return [found[axis] for axis in range(rank)]


def _inputs(node: Node) -> tuple[Node, ...]:
    return node.operands[: len(node.operands) // 2]


def _reduce(node: Node) -> Reduction:
    first, axes = node.operands[0], tuple(sorted(node.attrs["dimensions"]))

    def elements(at: At, step: At) -> list[Element]:
        source = _merge(first.shape.rank, (other_axes(first.shape, axes), at), (axes, step))
        return [read(x, source) for x in _inputs(node)]

    return Reduction(tuple(first.shape.dims[axis] for axis in axes), elements)


def _slide(node: Node, at: At, step: At) -> list[Expr]:
    window = node.attrs["window"]
    parts = zip(at, window.stride, step, window.rhs_dilate, strict=True)
    return [index.linear([(a, stride), (s, dilation)]) for a, stride, s, dilation in parts]


def _reduce_window(node: Node) -> Reduction:
    return Reduction(
        node.attrs["window"].size,
        lambda at, step: [read(x, _slide(node, at, step)) for x in _inputs(node)],
    )


def _dot(node: Node) -> Reduction:
    def elements(at: At, step: At) -> list[Element]:
        factors, start = [], len(node.attrs["lhs_batch_dims"])
        for x, side in zip(node.operands, ("lhs", "rhs"), strict=True):
            batch, summed = node.attrs[f"{side}_batch_dims"], node.attrs[f"{side}_contracting_dims"]
            free = other_axes(x.shape, batch + summed)
            parts = (batch, at[: len(batch)]), (summed, step), (free, at[start : start + len(free)])
            factors.append(read(x, _merge(x.shape.rank, *parts)))
            start += len(free)
        return factors

    dims = node.operands[0].shape.dims
    return Reduction(tuple(dims[axis] for axis in node.attrs["lhs_contracting_dims"]), elements)


def _convolution(node: Node) -> Reduction:
    (x, kernel), labels = node.operands, node.attrs["dim_labels"]
    outputs, inputs, *window = (kernel.shape.dims[axis] for axis in labels.kernel)
    # In a kernel's gradient the summed features are the images, which lie farthest apart.
    taps_are_inner = labels.input[1] == 0

    def elements(at: At, step: At) -> list[Element]:
        batch, feature, *place = (at[axis] for axis in labels.output)
        *tap, channel = (*step[1:], step[0]) if taps_are_inner else step
        group = index.div(feature, outputs // node.attrs["feature_group_count"])
        source = [batch, index.scale(group, inputs, channel), *_slide(node, place, tap)]
        return [
            read(x, _merge(x.shape.rank, (labels.input, source))),
            read(kernel, _merge(x.shape.rank, (labels.kernel, [feature, channel, *tap]))),
        ]

    return Reduction((inputs, *window) if taps_are_inner else (*window, inputs), elements)


REDUCTIONS: dict[str, Callable[[Node], Reduction]] = {
    "reduce": _reduce,
    "reduce_window": _reduce_window,
    "dot": _dot,
    "convolution": _convolution,
}


def starts(node: Node) -> list[Element]:
    if node.has(traits.CONTRACTION):
        type = node.shape.element_type
        return [Element(from_bits(0, value_type(type)), type)]
    return [read(init) for init in node.operands[len(node.operands) // 2 :]]


def on_storage(function: Function) -> ScalarFunction:
    """A reducer, as a function of elements as they are stored."""
    types = [parameter.shape.element_type for parameter in function.parameters]
    arguments = scalar_arguments([storage_type(type) for type in types])
    results = lower_function(function, list(map(from_storage, arguments, types)))
    return ScalarFunction(arguments, tuple(map(to_storage, results, types)))


def combiner(node: Node) -> ScalarFunction:
    if not node.has(traits.CONTRACTION):
        return on_storage(node.attrs["to_apply"])
    type = node.shape.element_type
    total, term = scalar_arguments([value_type(type)] * 2)
    return ScalarFunction((total, term), ((Element(total, type) + Element(term, type)).value,))


def written_out(node: Node, at: At, *, has_fma: bool) -> Element:
    """One element of a short reduction with a single result, folded in order."""
    reduction, (start,) = REDUCTIONS[node.op](node), starts(node)
    steps = itertools.product(*(map(index.as_index, range(size)) for size in reduction.sizes))
    terms = [reduction.elements(at, step) for step in steps]
    if node.has(traits.CONTRACTION):
        for left, right in terms:
            fused = has_fma and start.type.is_float
            start = compute("fma", left, right, start) if fused else start + left * right
        return start

    def fold(*values: Expr) -> Expr:
        return reduce(lambda a, b: lower_function(node.attrs["to_apply"], [a, b])[0], values)

    values = (start.value, *(term.value for (term,) in terms))
    return Element(later(fold, start.value.type, *values), start.type)
