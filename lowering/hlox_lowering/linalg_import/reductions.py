"""Finds the `hlo` reduction that a body stands for, from how it updates its running totals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from hlox_dialect import ops
from hlox_dialect.element_types import PRED, ElementType
from hlox_dialect.graph import Function, Node, post_order
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.constants import known_scalar
from hlox_lowering.graph.functions import define, one_or_tuple, results
from hlox_lowering.graph.tensor import Tensor, constant, where
from hlox_lowering.graph.tensor.core import dot
from hlox_lowering.graph.tensor.sizes import Sizes, at_most
from hlox_lowering.linalg_import import windows
from hlox_lowering.linalg_import.elements import Element, Labelled, labelled, replayed
from hlox_lowering.linalg_import.scalars import FORMULAS
from hlox_lowering.linalg_import.slices import sliced, uniform_value
from hlox_lowering.scalar.formats import FORMATS

_SELECTING = ("select", "compare", "and", "or", "not", "maximum", "minimum")
#: The associative and commutative ops. An integer's neutral element is a function of its width.
_NEUTRAL = {
    "arith.addf": -0.0, "arith.mulf": 1, "arith.maximumf": -math.inf, "arith.minimumf": math.inf,
    "arith.maxnumf": math.nan, "arith.minnumf": math.nan, "complex.add": complex(-0.0, -0.0),
    "arith.addi": 0, "arith.muli": 1, "arith.andi": -1, "arith.ori": 0, "arith.xori": 0,
    "arith.maxui": 0, "arith.minui": -1,
    "arith.maxsi": lambda bits: -(1 << bits - 1), "arith.minsi": lambda bits: (1 << bits - 1) - 1,
}  # fmt: skip
_IDEMPOTENT = ("arith.max", "arith.min", "arith.andi", "arith.ori")
_PRODUCTS = {"arith.addf": "arith.mulf", "arith.addi": "arith.muli", "complex.add": "complex.mul"}
_SUBTRACTIONS = {"arith.subf": "arith.addf", "arith.subi": "arith.addi"}
_PROPAGATING_NAN = {"arith.maxnumf": "arith.maximumf", "arith.minnumf": "arith.minimumf"}


@dataclass(eq=False)
class Output:
    """A result of a structured op: what it holds at first, and the loop that walks each axis."""

    init: Tensor
    loops: tuple[int | None, ...]
    #: Of all the op's loops.
    sizes: Sizes

    @cached_property
    def reduced(self) -> Dims:
        return tuple(k for k, size in enumerate(self.sizes) if size != 1 and k not in self.loops)

    @property
    def parallel_sizes(self) -> Sizes:
        return tuple(size if k in self.loops else 1 for k, size in enumerate(self.sizes))

    @property
    def start(self) -> Tensor:
        """`init` as the body sees it."""
        return Labelled(self.init, self.loops).arranged(range(len(self.sizes)), self.sizes)

    @property
    def uniform_start(self) -> Tensor | None:
        return uniform_value(self.init)

    def placed(self, x: Labelled) -> Tensor:
        return x.arranged(self.loops, self.sizes).broadcast(self.init.shape)


def dependents(totals: Sequence[Tensor], values: Sequence[Tensor]) -> set[Node]:
    """The totals, and those nodes of `values` that are computed from them."""
    found = {total.node for total in totals}
    oldest = min(node.serial for node in found)
    for node in post_order([value.node for value in values], stop=lambda x: x.serial <= oldest):
        if not found.isdisjoint(node.operands):
            found.add(node)
    return found


def by_last_point(output: Output, value: Tensor) -> Tensor | None:
    """The result, if the body yields this whatever the total is."""
    sizes = output.sizes
    if not all(at_most(1, sizes[loop]) for loop in output.reduced):
        return None
    x = value.reshape(*[1] * (len(sizes) - value.rank), *value.shape)
    starts = [n - 1 if loop in output.reduced else 0 for loop, n in enumerate(x.shape)]
    lengths = [1 if loop in output.reduced else n for loop, n in enumerate(x.shape)]
    return output.placed(labelled(sliced(x, starts, lengths, [1] * x.rank)))


def by_one_op(output: Output, total: Tensor, value: Tensor, carried: set[Node]) -> Tensor | None:
    """The result, if the body combines the total with something else by an associative op."""
    if not isinstance(value, Element):
        return None
    name, others = value.made_by, [x for x in value.operands if x is not total]
    if len(others) != len(value.operands) - 1 or any(x.node in carried for x in others):
        return None
    if name == "math.fma" and value.operands[2] is total:
        return _sum_of_products(output, "arith.addf", *others)
    if name in _SUBTRACTIONS and value.operands[0] is total:
        zero = Output(
            constant(0, total.type).broadcast(output.init.shape), output.loops, output.sizes
        )
        return FORMULAS[name](output.init, _folded(zero, _SUBTRACTIONS[name], *others))
    return _folded(output, name, *others) if name in _NEUTRAL else None


def _neutral(name: str, type: ElementType) -> Tensor:
    value: Any = _NEUTRAL[name]
    if value in (math.inf, -math.inf) and not FORMATS[type.mlir].has_infinity:
        value = math.copysign(FORMATS[type.mlir].largest, value)
    return constant(value(type.bits) if callable(value) else value, type)


def _folded(output: Output, name: str, x: Tensor) -> Tensor:
    if isinstance(x, Element) and x.made_by == _PRODUCTS.get(name) and x.type is not PRED:
        return _sum_of_products(output, name, *x.operands)
    uniform = output.uniform_start
    known = None if uniform is None else known_scalar(uniform.node)
    if name in _PROPAGATING_NAN and known is not None and not math.isnan(known):
        name = _PROPAGATING_NAN[name]
        x = where(x != x, _neutral(name, x.type), x)
    return _reduced(output, name, x)


def _reduced(output: Output, name: str, x: Tensor) -> Tensor:
    combine, start = FORMULAS[name], output.uniform_start
    reducer = define(
        name.partition(".")[2],
        [Shape.array(x.type)] * 2,
        lambda a, b: combine(Tensor(a), Tensor(b)).node,
    )
    # `hlo` may use its initial value more than once.
    is_harmless = start is not None and (
        name.startswith(_IDEMPOTENT)
        or known_scalar(start.node) == known_scalar(_neutral(name, x.type).node)
    )
    init = start if start is not None and is_harmless else _neutral(name, x.type)
    total = windows.pooled(x, init, reducer, output.reduced, output.sizes)
    if total is None:
        source = _spanning(labelled(x), output.reduced, output.sizes)
        axes = [axis for axis, loop in enumerate(source.loops) if loop in output.reduced]
        node = ops.reduce(source.array.node, init.node, dimensions=axes, to_apply=reducer)
        total = _along(node, [k for k in source.loops if k not in output.reduced], output.sizes)
    return output.placed(total) if is_harmless else combine(output.init, output.placed(total))


def _along(node: Node, loops: Sequence[Any], sizes: Sizes) -> Labelled:
    """An array with an axis for each of these loops."""
    return Labelled(Tensor(node, [sizes[loop] for loop in loops]), tuple(loops))


def _spanning(x: Labelled, loops: Dims, sizes: Sizes) -> Labelled:
    """Repeated along those of `loops` that it does not depend on."""
    missing = [loop for loop in loops if loop not in x.loops]
    dims = (*(sizes[loop] for loop in missing), *x.array.shape)
    return Labelled(x.array.broadcast(dims), (*missing, *x.loops))


def _sum_of_products(output: Output, add: str, a: Tensor, b: Tensor) -> Tensor:
    reduced, sizes = output.reduced, output.sizes
    total = windows.convolved(a, b, reduced, sizes, output.loops)
    total = total or windows.convolved(b, a, reduced, sizes, output.loops)
    if total is None:
        lhs, rhs = labelled(a), labelled(b)
        if set(lhs.loops) == set(rhs.loops) or not set(reduced) <= {*lhs.loops} & {*rhs.loops}:
            return _reduced(output, add, a * b)
        total = _dot(lhs, rhs, output)
    start = output.uniform_start
    if start is not None and known_scalar(start.node) == 0:
        return output.placed(total)
    return output.placed(total) + output.init


def _dot(lhs: Labelled, rhs: Labelled, output: Output) -> Labelled:
    def free(x: Labelled, other: Labelled) -> list[int | None]:
        return [loop for loop in x.loops if loop not in other.loops]

    def is_in_order(loops: list[int | None]) -> bool:
        return loops == sorted(loops, key=output.loops.index)

    if not is_in_order(free(lhs, rhs) + free(rhs, lhs)) and is_in_order(
        free(rhs, lhs) + free(lhs, rhs)
    ):
        lhs, rhs = rhs, lhs
    batch = [loop for loop in output.loops if loop in lhs.loops and loop in rhs.loops]
    summed, paired = (
        ([lhs.loops.index(k) for k in loops], [rhs.loops.index(k) for k in loops])
        for loops in (output.reduced, batch)
    )
    made = dot(lhs.array, rhs.array, summed, paired)
    return Labelled(made, (*batch, *free(lhs, rhs), *free(rhs, lhs)))


def by_function(
    outputs: Sequence[Output], elements: Sequence[Tensor], reducer: Function
) -> list[Tensor] | None:
    """The results, if each starts from one value. `reducer` takes the totals, then the elements."""
    inits = [start.node for output in outputs if (start := output.uniform_start) is not None]
    if len(inits) < len(outputs):
        return None
    sizes, reduced = outputs[0].sizes, outputs[0].reduced
    inputs = [x.broadcast(sizes).node for x in elements]
    totals = results(ops.reduce(*inputs, *inits, dimensions=reduced, to_apply=reducer))
    loops = tuple(loop for loop in range(len(sizes)) if loop not in reduced)
    return [out.placed(_along(x, loops, sizes)) for out, x in zip(outputs, totals, strict=True)]


def by_selection(
    outputs: Sequence[Output],
    totals: Sequence[Tensor],
    values: Sequence[Tensor],
    carried: set[Node],
) -> list[Tensor] | None:
    """The results, if the body only compares and selects, as argmax does.

    The schedule keeps the order of such a reducer unless it can prove that the order is free.
    """
    elements = [_candidate(value.node, carried) for value in values]
    inputs = [*(total.node for total in totals), *(x for x in elements if x is not None)]
    if len(set(inputs)) < 2 * len(totals):
        return None
    seen, stack = set(inputs), [value.node for value in values]
    while stack:
        node = _unrepeated(stack.pop())
        if node not in seen and (node.op != "constant" or node.shape.dims):
            if node.op not in _SELECTING or not node.shape.dims:
                return None
            seen.add(node)
            stack += node.operands

    def build(*parameters: Node) -> Node:
        scalars = dict(zip(inputs, map(Tensor, parameters), strict=True))
        return one_or_tuple([replayed(value, scalars).node for value in values])

    reducer = define("select", [Shape.array(x.shape.element_type) for x in inputs], build)
    candidates = [
        Tensor(
            x,
            [
                outputs[0].sizes[a] if a in x.shape.dynamic_axes else n
                for a, n in enumerate(x.shape.dims)
            ],
        )
        for x in inputs[len(totals) :]
    ]
    return by_function(outputs, candidates, reducer)


def _unrepeated(node: Node) -> Node:
    """What a node repeats, if it is the broadcast of an elementwise op's smaller operand."""
    while node.op == "broadcast" and node.attrs["dimensions"] in ((), (*range(node.shape.rank),)):
        node = node.operands[0]
    return node


def _candidate(value: Node, carried: set[Node]) -> Node | None:
    """What a total may be replaced with, if that is one thing."""
    found, seen, stack = set(), set(), [value]
    while stack:
        node = _unrepeated(stack.pop())
        if node not in carried:
            found.add(node)
        elif node not in seen:
            seen.add(node)
            stack += node.operands[node.op == "select" :]
    return found.pop() if len(found) == 1 else None
