"""Nodes with NumPy's operators and broadcasting, so that expansions read like their formulas."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from typing import Any, Union

from numpy.typing import ArrayLike

from hlox_dialect import ops
from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.element_types import S32, S64, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph import constants
from hlox_lowering.graph.functions import define
from hlox_lowering.graph.tensor import layout
from hlox_lowering.graph.tensor.sizes import Dim, Size, Sizes, larger, product
from hlox_lowering.graph.tensor.trace import agreed, as_axis, node_of, size_of_axis

#: A Python number or a size takes the type of the array beside it.
Operand = Union["Tensor", complex, Dim]


def _operator(op: OpDef, *, reflected: bool = False, **attrs: Any) -> Callable[..., "Tensor"]:
    def method(self: "Tensor", other: Operand) -> "Tensor":
        return elementwise(op, *((other, self) if reflected else (self, other)), **attrs)

    return method


class Tensor:
    """`shape` has its sizes, and `dims` their bounds."""

    #: The same elements, if its first axis was merged from bounded ones. Merging those moves rows,
    #: so ops that treat rows alike work on this, and a reshape that parts them again is free.
    unmerged: "Tensor | None" = None

    def __init__(self, node: Node, shape: Sequence[Size] | None = None) -> None:
        """A given shape must be true of the node's bounded axes. Static ones are cut to it."""
        if shape is not None:
            self.shape = tuple(shape)
            if node.shape.dynamic_axes or self.shape != node.shape.dims:
                node = layout.fitted(node, self.shape)
        elif not node.shape.dynamic_axes:
            self.shape = node.shape.dims
        self.node = node
        self.dims = node.shape.dims
        self.rank = len(self.dims)
        self.type = node.shape.element_type

    @cached_property
    def shape(self) -> Sizes:
        dynamic = self.node.shape.dynamic_axes
        return tuple(
            size_of_axis(self.node, a) if a in dynamic else n for a, n in enumerate(self.dims)
        )

    def __repr__(self) -> str:
        return f"{self.type}[{','.join(map(str, self.shape))}]"

    __add__, __radd__ = _operator(ops.add), _operator(ops.add, reflected=True)
    __sub__, __rsub__ = _operator(ops.subtract), _operator(ops.subtract, reflected=True)
    __mul__, __rmul__ = _operator(ops.multiply), _operator(ops.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(ops.divide), _operator(ops.divide, reflected=True)
    __mod__ = _operator(ops.remainder)
    __and__, __or__, __xor__ = _operator(ops.and_), _operator(ops.or_), _operator(ops.xor)
    __lshift__, __rshift__ = _operator(ops.shift_left), _operator(ops.shift_right_logical)
    __lt__, __le__ = _operator(ops.compare, direction="LT"), _operator(ops.compare, direction="LE")
    __gt__, __ge__ = _operator(ops.compare, direction="GT"), _operator(ops.compare, direction="GE")
    __eq__ = _operator(ops.compare, direction="EQ")  # type: ignore[assignment]
    __ne__ = _operator(ops.compare, direction="NE")  # type: ignore[assignment]

    def __neg__(self) -> "Tensor":
        return elementwise(ops.negate, self)

    def __invert__(self) -> "Tensor":
        return elementwise(ops.not_, self)

    def __abs__(self) -> "Tensor":
        return elementwise(ops.abs_, self)

    def __matmul__(self, other: "Tensor") -> "Tensor":
        return matmul(self, other)

    def __getitem__(self, key: Any) -> "Tensor":
        """NumPy's basic indexing, with sizes for numbers. `indexing.index` takes arrays too."""
        ranges: list[layout.Range] = []
        sizes: list[Size] = []
        for item in spelled_out(key, self):
            if item is not None:
                ranges.append(layout.range_of(item, self.shape[len(ranges)]))
            sizes += [1] if item is None else [ranges[-1].length] * isinstance(item, slice)
        node = layout.sliced(self.node, self.shape, ranges)
        return (self if node is self.node else Tensor(node, [r.length for r in ranges])).reshape(
            *sizes
        )

    def __iter__(self) -> Iterator["Tensor"]:
        return map(self.__getitem__, range(self.dims[0]))

    @property
    def size(self) -> Size:
        return product(self.shape)

    @property
    def real(self) -> "Tensor":
        return elementwise(ops.real, self)

    @property
    def imag(self) -> "Tensor":
        return elementwise(ops.imag, self)

    def conj(self) -> "Tensor":
        return elementwise(ops.complex_, self.real, -self.imag) if self.type.is_complex else self

    def axis(self, axis: int, extra: int = 0) -> int:
        """The axis counted from the first, in an array with `extra` more axes."""
        if not -self.rank - extra <= axis < self.rank + extra:
            raise InvalidArgument(f"{self} has no axis {axis}")
        return axis % (self.rank + extra)

    def astype(self, type: ElementType) -> "Tensor":
        return self if type is self.type else elementwise(ops.convert, self, to=type)

    def bitcast(self, type: ElementType) -> "Tensor":
        if type is self.type:
            return self
        if type.bits == self.type.bits:
            return elementwise(ops.bitcast_convert, self, to=type)
        node = ops.bitcast_convert(self.node, to=type)
        return Tensor(node, (*self.shape, *node.shape.dims[self.rank :])[: node.shape.rank])

    def splat(self, value: complex) -> "Tensor":
        """A number at every index, in this tensor's type and sizes."""
        return Tensor(constants.splat(value, self.node.shape), self.shape)

    def reshape(self, *sizes: Size) -> "Tensor":
        """One size may be -1, for what the others leave."""
        if -1 in sizes:
            rest = product(size for size in sizes if size != -1)
            sizes = tuple(self.size // rest if size == -1 else size for size in sizes)
        if sizes == self.shape:
            return self
        sizes, x = tuple(map(as_axis, sizes)), self.unmerged or self
        if sizes == x.shape:
            return x
        made = Tensor(layout.reshaped(x.node, x.shape, sizes), sizes)
        if sizes and isinstance(sizes[0], Dim):
            count = next((n for n in range(x.rank + 1) if product(x.shape[:n]) == sizes[0]), 0)
            if any(isinstance(n, Dim) for n in [n for n in x.shape[:count] if n != 1][1:]):
                made.unmerged = x.reshape(*x.shape[:count], *sizes[1:])
        return made

    def unsqueeze(self, *axes: int) -> "Tensor":
        """With unit axes at these places of the result."""
        new, own = {self.axis(a, len(axes)) for a in axes}, iter(self.shape)
        if len(new) < len(axes):
            raise InvalidArgument(f"the axes {list(axes)} must be distinct")
        return self.reshape(*(1 if a in new else next(own) for a in range(self.rank + len(new))))

    def squeeze(self, *axes: int) -> "Tensor":
        dropped = set(map(self.axis, axes))
        return self.reshape(*(n for a, n in enumerate(self.shape) if a not in dropped))

    def transpose(self, *order: int) -> "Tensor":
        if order == tuple(range(self.rank)):
            return self
        return Tensor(ops.transpose(self.node, dimensions=order), [self.shape[a] for a in order])

    def move_axis(self, source: int, target: int) -> "Tensor":
        order = list(range(self.rank))
        order.insert(self.axis(target), order.pop(self.axis(source)))
        return self.transpose(*order)

    def reverse(self, *axes: int) -> "Tensor":
        return Tensor(ops.reverse(self.node, dimensions=axes), self.shape) if axes else self

    def broadcast(self, dims: Sequence[Size], axes: Sequence[int] | None = None) -> "Tensor":
        """To `dims`; its own axes become `axes`, by default the last ones."""
        sizes = tuple(map(as_axis, dims))
        if axes is None and sizes == self.shape:
            return self
        axes = range(len(sizes) - self.rank, len(sizes)) if axes is None else axes
        if len(axes) != self.rank or not all(0 <= axis < len(sizes) for axis in axes):
            raise InvalidArgument(f"cannot broadcast {self} to {list(sizes)}")
        for own, axis in zip(self.shape, axes, strict=True):
            agreed(layout.common_size(sizes[axis], own), sizes[axis], "axes that broadcast")
        return Tensor(layout.spread(self.node, self.shape, sizes, axes), sizes)

    def pad(
        self,
        value: Operand,
        low: Sequence[int],
        high: Sequence[int],
        interior: Sequence[int] | None = None,
    ) -> "Tensor":
        """`windows.pad` has other modes, and takes symbolic amounts."""
        interior = interior or (0,) * self.rank
        if not any((*low, *high, *interior)):
            return self
        node = ops.pad(
            self.node, as_tensor(value, self.type).node, low=low, high=high, interior=interior
        )
        each = zip(self.shape, low, high, interior, strict=True)
        return Tensor(
            node, [larger(a + n + larger(n - 1, 0) * gap + b, 0) for n, a, b, gap in each]
        )

    def pad_to(self, *dims: int) -> "Tensor":
        """With zeros added at the end of each axis."""
        high = [new - old for new, old in zip(dims, self.dims, strict=True)]
        return self.pad(0, (0,) * self.rank, high)

    def block(self, starts: Sequence[Operand], sizes: Sequence[Size]) -> "Tensor":
        """The starts are clamped so that it fits. A symbolic size must be that of its axis."""
        window = layout.bounds(sizes)
        return Tensor(
            ops.dynamic_slice(self.node, *_indices(starts), dynamic_slice_sizes=window), sizes
        )

    def along(self, axis: int, start: Operand, size: int = 1) -> "Tensor":
        """The `size` positions of an axis from `start` on."""
        sizes = [size if a == axis else extent for a, extent in enumerate(self.shape)]
        return self.block([start if a == axis else 0 for a in range(self.rank)], sizes)

    def with_block(self, starts: Sequence[Operand], update: "Tensor") -> "Tensor":
        """The inverse of `block`."""
        return Tensor(
            ops.dynamic_update_slice(self.node, update.node, *_indices(starts)), self.shape
        )

    def updated(self, axis: int, start: Operand, update: "Tensor") -> "Tensor":
        """The inverse of `along`."""
        return self.with_block([start if a == axis else 0 for a in range(self.rank)], update)

    def reduce(self, op: OpDef, init: Operand, *axes: int) -> "Tensor":
        """Reduces the axes with a binary op, and keeps them at size 1."""
        sizes = [1 if a in axes else size for a, size in enumerate(self.shape)]
        if self.unmerged and 0 not in axes:
            shift = self.unmerged.rank - self.rank
            return self.unmerged.reduce(op, init, *(a + shift for a in axes)).reshape(*sizes)
        start = as_tensor(init, self.type).node
        reducer = define(op.name, [start.shape] * 2, op)
        total = ops.reduce(self.node, start, dimensions=axes, to_apply=reducer)
        return Tensor(total, [n for a, n in enumerate(sizes) if a not in axes]).reshape(*sizes)


def spelled_out(key: Any, x: Tensor, taken: Callable[[Any], int] = lambda _: 1) -> list[Any]:
    """The items of a subscript, with whole slices for `...` and for the axes that it leaves out."""
    items = list(key) if isinstance(key, tuple) else [key]
    gaps = [place for place, item in enumerate(items) if item is ...]
    missing = x.rank - sum(taken(item) for item in items if item is not None and item is not ...)
    if missing < 0 or len(gaps) > 1:
        raise InvalidArgument(f"too many indices for {x}")
    at = gaps[0] if gaps else len(items)
    return [*items[:at], *[slice(None)] * missing, *items[at + 1 :]]


def constant(value: ArrayLike | Dim, type: ElementType) -> Tensor:
    return Tensor(
        node_of(value, type) if isinstance(value, Dim) else constants.constant(value, type)
    )


def as_tensor(value: Operand, type: ElementType) -> Tensor:
    return value if isinstance(value, Tensor) else constant(value, type)


def zeros(dims: Sequence[Size], type: ElementType) -> Tensor:
    return constant(0, type).broadcast(dims)


def iota(dims: Sequence[Size], axis: int, type: ElementType = S32) -> Tensor:
    sizes = tuple(map(as_axis, dims))
    return Tensor(
        ops.iota(shape=Shape.array(type, layout.bounds(sizes)), iota_dimension=axis), sizes
    )


def index_type(count: int) -> ElementType:
    """A signed type that can count this far."""
    return S32 if count < 1 << 31 else S64


def _indices(starts: Sequence[Operand]) -> list[Node]:
    type = next((x.type for x in starts if isinstance(x, Tensor)), S32)
    return [as_tensor(start, type).node for start in starts]


def elementwise(op: OpDef, *operands: Operand, **attrs: Any) -> Tensor:
    """Applies the op to operands that broadcast. Numbers take the type of the last array."""
    type = next(x.type for x in reversed(operands) if isinstance(x, Tensor))
    xs = [as_tensor(x, type) for x in operands]
    shape = xs[0].shape
    if any(x.shape != shape for x in xs):
        shape = layout.common_shape(*(x.shape for x in xs))
    if any(x.unmerged for x in xs) and (apart := _unmerged(xs, shape)):
        return elementwise(op, *apart, **attrs).reshape(*shape)
    rank = len(shape)
    nodes = (
        x.node
        if x.shape == shape
        else layout.spread(x.node, x.shape, shape, range(rank - x.rank, rank))
        for x in xs
    )
    return Tensor(op(*nodes, **attrs), shape)


def _unmerged(xs: Sequence[Tensor], shape: Sizes) -> list[Tensor] | None:
    """The operands, if all that vary along the first axis have it merged from the same axes."""
    varying = [x.rank == len(shape) and x.shape[0] != 1 for x in xs]
    merged = {
        x.unmerged and x.unmerged.shape[: x.unmerged.rank - x.rank + 1]
        for x, varies in zip(xs, varying, strict=True)
        if varies
    }
    if len(merged) != 1 or None in merged:
        return None
    return [x.unmerged or x if varies else x for x, varies in zip(xs, varying, strict=True)]


def function(name: str) -> Callable[..., Tensor]:
    """The elementwise op of this name, as a function of arrays."""
    return lambda *operands: elementwise(OPS[name], *operands)


where, maximum, minimum, sqrt = map(function, ("select", "maximum", "minimum", "sqrt"))


def concatenate(parts: Sequence[Tensor], axis: int) -> Tensor:
    axis = parts[0].axis(axis)
    if any(x.rank != parts[0].rank for x in parts):
        raise InvalidArgument(f"cannot join arrays of different ranks: {list(parts)}")
    along = enumerate(zip(*(x.shape for x in parts), strict=True))
    shape = [sum(sizes) if a == axis else reduce(agreed, sizes) for a, sizes in along]
    nodes = [Tensor(x.node, (*shape[:axis], x.shape[axis], *shape[axis + 1 :])).node for x in parts]
    return Tensor(ops.concatenate(*nodes, dimension=axis), shape)


def stack(parts: Sequence[Tensor], axis: int) -> Tensor:
    return concatenate([x.unsqueeze(axis) for x in parts], axis)


#: Axes of a left operand, and those of the right one that go with them.
Paired = tuple[Sequence[int], Sequence[int]]


def dot(
    a: Tensor, b: Tensor, summed: Paired, batch: Paired = ((), ()), to: ElementType | None = None
) -> Tensor:
    """The result has the batch axes, a's others, then b's."""
    left, right = list(a.shape), list(b.shape)
    for i, j in (*zip(*summed, strict=True), *zip(*batch, strict=True)):
        left[i] = right[j] = agreed(left[i], right[j], f"paired axes of {a} and {b}")
    shape = [left[i] for i in batch[0]]
    for side, sizes in enumerate((left, right)):
        shape += [n for i, n in enumerate(sizes) if i not in (*summed[side], *batch[side])]
    if a.unmerged and not batch[0] and 0 not in summed[0]:
        shifted = [axis + a.unmerged.rank - a.rank for axis in summed[0]]
        return dot(a.unmerged, b, (shifted, summed[1]), to=to).reshape(*shape)
    node = ops.dot(
        Tensor(a.node, left).node,
        Tensor(b.node, right).node,
        lhs_batch_dims=batch[0],
        rhs_batch_dims=batch[1],
        lhs_contracting_dims=summed[0],
        rhs_contracting_dims=summed[1],
        to=to or a.type,
    )
    return Tensor(node, shape)


def matmul(a: Tensor, b: Tensor, to: ElementType | None = None) -> Tensor:
    """NumPy's. A matrix that a batch shares is not repeated."""
    if not a.rank or not b.rank:
        raise InvalidArgument(f"cannot multiply {a} and {b} as matrices")
    if a.rank == 1 or b.rank <= 2:
        return dot(a, b, ([a.rank - 1], [max(b.rank - 2, 0)]), to=to)
    outer = layout.common_shape(a.shape[:-2], b.shape[:-2])
    a, b = (x.reshape(*(1,) * (len(outer) + 2 - x.rank), *x.shape) for x in (a, b))
    only_a, only_b = (
        [i for i in range(len(outer)) if x.shape[i] != 1 and y.shape[i] == 1]
        for x, y in ((a, b), (b, a))
    )
    shared = [i for i in range(len(outer)) if i not in only_a + only_b]
    a, b = a.squeeze(*only_b), b.squeeze(*only_a)
    batch = (
        [sorted(shared + only_a).index(i) for i in shared],
        [sorted(shared + only_b).index(i) for i in shared],
    )
    made = dot(a, b, ([a.rank - 1], [b.rank - 2]), batch, to)
    order = [*shared, *only_a, len(outer), *only_b, len(outer) + 1]
    return made.transpose(*map(order.index, range(len(order))))
