"""A dynamic array as static values, and the table of rules that compute on that form."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

from hlox_dialect import ops
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import PRED, S32, S64, U64
from hlox_dialect.errors import Unimplemented
from hlox_dialect.graph import Node
from hlox_dialect.shape import Dims, Shape
from hlox_dialect.traits import Trait
from hlox_lowering import extensions
from hlox_lowering.graph.constants import constant, splat
from hlox_lowering.graph.functions import remake, results
from hlox_lowering.graph.tensor import Tensor, iota
from hlox_lowering.graph.tensor.layout import gathered

#: How many broadcasts in a row are made smaller, rather than sliced.
_DEEPEST_CROP = 4

#: Run-time sizes by axis: s64 scalars between 0 and the bound. Other axes are at their bounds.
Sizes = Mapping[int, Node]


class Bounded(NamedTuple):
    """An array at its bounds, or in a version at smaller ones: its `dims`.

    The elements past its sizes, its padding, may hold anything.
    """

    data: Node
    sizes: Sizes

    @property
    def dims(self) -> Dims:
        return self.data.shape.dims

    def size(self, axis: int) -> Node:
        return self.sizes.get(axis) or size_node(self.dims[axis])

    def only(self, axes: Iterable[int]) -> Sizes:
        return {axis: self.sizes[axis] for axis in axes if axis in self.sizes}


#: By op name or trait. A rule takes the node and its operands, and gives its `Bounded` results.
RULES: dict[str | Trait, Callable[..., Bounded | list[Bounded]]] = {}
Rule = TypeVar("Rule", bound=Callable[..., Bounded | list[Bounded]])


def rule(key: str | Trait) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        extensions.note(function)
        RULES[key] = function
        return function

    return register


def refusal(node: Node, what: str) -> Unimplemented:
    shapes = ", ".join(str(x.shape) for x in node.operands)
    return Unimplemented(f"'hlo.{node.op}' op does not support {what}, got {shapes}", node.location)


def remade(node: Node, operands: Iterable[Node], sizes: Sizes) -> list[Bounded]:
    """The results of the same op on static operands, all with these sizes."""
    return [Bounded(x, sizes) for x in results(remake(node, operands))]


def size_node(size: Node | int) -> Node:
    return size if isinstance(size, Node) else constant(size, S64)


def _on_sizes(op: OpDef) -> Callable[..., Node]:
    return lambda *sizes: reduce(op, map(size_node, sizes))


plus, minus, times, over, modulo, least, greatest = map(
    _on_sizes,
    (ops.add, ops.subtract, ops.multiply, ops.divide, ops.remainder, ops.minimum, ops.maximum),
)


def clamped(value: Node, high: Node | int) -> Node:
    """`value` between 0 and `high`; 0 if `high` is negative."""
    return greatest(least(widened(value), high), 0)


def widened(index: Node) -> Node:
    """Integers of any type as s64. Those too large for it saturate."""
    if index.shape.element_type is U64:
        index = ops.minimum(index, splat(2**63 - 1, index.shape))
    return index if index.shape.element_type is S64 else ops.convert(index, to=S64)


def smallest(all_sizes: Iterable[Sizes]) -> dict[int, Node]:
    """Of axes that must agree. Ops may run before the check of that, so these stay in bounds."""
    found: dict[int, Node] = {}
    for sizes in all_sizes:
        for axis, size in sizes.items():
            known = found.setdefault(axis, size)
            if not _terms(size) <= _terms(known):
                found[axis] = size if _terms(known) <= _terms(size) else least(known, size)
    return found


def _terms(size: Node) -> set[Node]:
    """The sizes that this is the least of."""
    return _terms(size.operands[0]) | _terms(size.operands[1]) if size.op == "minimum" else {size}


def moved(sizes: Sizes, sources: Iterable[int], targets: Iterable[int]) -> Sizes:
    return {to: sizes[axis] for axis, to in zip(sources, targets, strict=False) if axis in sizes}


def positions(count: int) -> Node:
    return ops.iota(shape=Shape.array(S64, [count]), iota_dimension=0)


def live_mask(dims: Sequence[int], sizes: Sizes) -> Node:
    """True wherever an array of these bounds and sizes has no padding."""
    masks = [(iota(dims, axis) < Tensor(size).astype(S32)).node for axis, size in sizes.items()]
    return reduce(ops.and_, masks) if masks else splat(True, Shape.array(PRED, dims))


def masked(data: Node, sizes: Sizes, value: Node | None = None) -> Node:
    """`data` with a scalar, by default zero, in place of the padding."""
    if not sizes:
        return data
    filler = splat(0 if value is None else value, data.shape)
    return ops.select(live_mask(data.shape.dims, sizes), data, filler)


def fitted(data: Node, dims: Sequence[int]) -> Node:
    """`data` cut off, or with zeros added, at the end of each axis."""
    if data.shape.dims == tuple(dims):
        return data
    kept = tuple(map(min, data.shape.dims, dims))
    return Tensor(_cropped(data, kept, _DEEPEST_CROP)).pad_to(*dims).node


def _cropped(data: Node, dims: Dims, depth: int) -> Node:
    """A broadcast stays one, since later passes make much of that."""
    if data.shape.dims == dims:
        return data
    if data.op == "iota":
        return remake(data, [], shape=data.shape.with_dims(dims))
    if data.op == "broadcast" and depth:
        (x,), targets = data.operands, data.attrs["dimensions"]
        own = tuple(min(size, dims[to]) for size, to in zip(x.shape.dims, targets, strict=True))
        return remake(data, [_cropped(x, own, depth - 1)], sizes=dims)
    return ops.slice_(data, starts=[0] * len(dims), limits=dims, strides=[1] * len(dims))


def replaced(dims: Sequence[int], changes: Mapping[int, int]) -> Dims:
    return tuple(changes.get(axis, size) for axis, size in enumerate(dims))


def take(data: Node, indices: Node, axis: int) -> Node:
    """The slices along `axis` at a vector of indices, clamped."""
    return gathered(data, [indices], [axis], axis) if data.shape.size else data
