"""Nodes with NumPy's operators and broadcasting, so that expansions read like their formulas."""

from collections.abc import Callable, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike

from hlox_dialect import ops
from hlox_dialect.declaration import OPS, OpDef
from hlox_dialect.element_types import S32, S64, ElementType
from hlox_dialect.graph import Function, Node
from hlox_dialect.shape import Shape
from hlox_lowering.graph import constants
from hlox_lowering.graph.functions import define, interpret, remake, results

#: A Python number takes the type of the array beside it.
Operand = Union["Tensor", complex]


def _operator(op: OpDef, *, reflected: bool = False, **attrs: Any) -> Callable[..., "Tensor"]:
    def method(self: "Tensor", other: Operand) -> "Tensor":
        return elementwise(op, *((other, self) if reflected else (self, other)), **attrs)

    return method


class Tensor:
    def __init__(self, node: Node) -> None:
        self.node = node
        self.dims = node.shape.dims
        self.rank = len(self.dims)
        self.type = node.shape.element_type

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
        return Tensor(ops.negate(self.node))

    def __invert__(self) -> "Tensor":
        return Tensor(ops.not_(self.node))

    def __abs__(self) -> "Tensor":
        return Tensor(ops.abs_(self.node))

    def __matmul__(self, other: "Tensor") -> "Tensor":
        batch = range(self.rank - 2)
        return Tensor(
            ops.dot(
                self.node,
                other.node,
                lhs_batch_dims=batch,
                rhs_batch_dims=batch,
                lhs_contracting_dims=[self.rank - 1],
                rhs_contracting_dims=[self.rank - 2],
                to=self.type,
            )
        )

    def __getitem__(self, key: Any) -> "Tensor":
        """NumPy's basic indexing, with positive steps."""
        items = list(key) if isinstance(key, tuple) else [key]
        whole = [slice(None)] * (self.rank - sum(x not in (None, ...) for x in items))
        at = items.index(...) if ... in items else len(items)
        items[at : at + 1] = whole
        ranges: list[range] = []
        sizes = []
        for item in items:
            if item is None:
                sizes.append(1)
                continue
            chosen = range(self.dims[len(ranges)])[item]
            ranges.append(chosen if isinstance(item, slice) else range(chosen, chosen + 1))
            sizes += [len(chosen)] if isinstance(item, slice) else []
        node = self.node
        if tuple(map(len, ranges)) != self.dims:
            starts, limits = [r.start for r in ranges], [max(r.start, r.stop) for r in ranges]
            node = ops.slice_(node, starts=starts, limits=limits, strides=[r.step for r in ranges])
        return Tensor(node).reshape(*sizes)

    @property
    def real(self) -> "Tensor":
        return Tensor(ops.real(self.node))

    @property
    def imag(self) -> "Tensor":
        return Tensor(ops.imag(self.node))

    def conj(self) -> "Tensor":
        return elementwise(ops.complex_, self.real, -self.imag) if self.type.is_complex else self

    def astype(self, type: ElementType) -> "Tensor":
        return self if type is self.type else Tensor(ops.convert(self.node, to=type))

    def bitcast(self, type: ElementType) -> "Tensor":
        return self if type is self.type else Tensor(ops.bitcast_convert(self.node, to=type))

    def splat(self, value: complex) -> "Tensor":
        """A number at every index, in this tensor's type and sizes."""
        return Tensor(constants.splat(value, self.node.shape))

    def reshape(self, *sizes: int) -> "Tensor":
        return self if sizes == self.dims else Tensor(ops.reshape(self.node, sizes=sizes))

    def transpose(self, *order: int) -> "Tensor":
        is_same = order == tuple(range(self.rank))
        return self if is_same else Tensor(ops.transpose(self.node, dimensions=order))

    def move_axis(self, source: int, target: int) -> "Tensor":
        order = list(range(self.rank))
        order.insert(target % self.rank, order.pop(source))
        return self.transpose(*order)

    def reverse(self, *axes: int) -> "Tensor":
        return Tensor(ops.reverse(self.node, dimensions=axes)) if axes else self

    def broadcast(self, dims: Sequence[int], axes: Sequence[int] | None = None) -> "Tensor":
        """To `dims`; its own axes become `axes`, by default the last ones."""
        if axes is None and tuple(dims) == self.dims:
            return self
        axes = range(len(dims) - self.rank, len(dims)) if axes is None else axes
        return Tensor(ops.broadcast(self.node, sizes=tuple(dims), dimensions=tuple(axes)))

    def pad(
        self,
        value: Operand,
        low: Sequence[int],
        high: Sequence[int],
        interior: Sequence[int] | None = None,
    ) -> "Tensor":
        interior = interior or (0,) * self.rank
        if not any((*low, *high, *interior)):
            return self
        fill = _as_tensor(value, self.type).node
        return Tensor(ops.pad(self.node, fill, low=low, high=high, interior=interior))

    def pad_to(self, *dims: int) -> "Tensor":
        """With zeros added at the end of each axis."""
        high = [new - old for new, old in zip(dims, self.dims, strict=True)]
        return self.pad(0, (0,) * self.rank, high)

    def block(self, starts: Sequence[Operand], sizes: Sequence[int]) -> "Tensor":
        return Tensor(ops.dynamic_slice(self.node, *_indices(starts), dynamic_slice_sizes=sizes))

    def along(self, axis: int, start: Operand, size: int = 1) -> "Tensor":
        """The `size` positions of an axis from `start` on."""
        sizes = [size if a == axis else extent for a, extent in enumerate(self.dims)]
        return self.block([start if a == axis else 0 for a in range(self.rank)], sizes)

    def updated(self, axis: int, start: Operand, update: "Tensor") -> "Tensor":
        """The inverse of `along`."""
        starts = _indices([start if a == axis else 0 for a in range(self.rank)])
        return Tensor(ops.dynamic_update_slice(self.node, update.node, *starts))

    def reduce(self, op: OpDef, init: Operand, *axes: int) -> "Tensor":
        """Reduces the axes with a binary op, and keeps them at size 1."""
        start = _as_tensor(init, self.type).node
        reducer = define(op.name, [start.shape] * 2, op)
        total = Tensor(ops.reduce(self.node, start, dimensions=axes, to_apply=reducer))
        return total.reshape(*(1 if a in axes else size for a, size in enumerate(self.dims)))


def constant(value: ArrayLike, type: ElementType) -> Tensor:
    return Tensor(constants.constant(value, type))


def zeros(dims: Sequence[int], type: ElementType) -> Tensor:
    return constant(0, type).broadcast(dims)


def iota(dims: Sequence[int], axis: int, type: ElementType = S32) -> Tensor:
    return Tensor(ops.iota(shape=Shape.array(type, dims), iota_dimension=axis))


def _as_tensor(value: Operand, type: ElementType) -> Tensor:
    return value if isinstance(value, Tensor) else constant(value, type)


def _indices(starts: Sequence[Operand]) -> list[Node]:
    type = next((x.type for x in starts if isinstance(x, Tensor)), S32)
    return [_as_tensor(start, type).node for start in starts]


def elementwise(op: OpDef, *operands: Operand, **attrs: Any) -> Tensor:
    """Applies the op to operands that broadcast. Numbers take the type of the last array."""
    type = next(x.type for x in reversed(operands) if isinstance(x, Tensor))
    arrays = [_as_tensor(x, type) for x in operands]
    dims = arrays[0].dims
    if any(x.dims != dims for x in arrays):
        dims = np.broadcast_shapes(*(x.dims for x in arrays))
    return Tensor(op(*(x.broadcast(dims).node for x in arrays), **attrs))


def on_arrays(scalar_code: Function, xs: Sequence[Tensor]) -> list[Tensor]:
    """Applies elementwise code on scalars at each index of arrays of the same sizes."""

    def step(node: Node, operands: list[Node]) -> Node:
        is_constant = node.op == "constant"
        return constants.splat(node, xs[0].dims) if is_constant else remake(node, operands)

    return [Tensor(x) for x in results(interpret(scalar_code, [x.node for x in xs], step))]


def function(name: str) -> Callable[..., Tensor]:
    """The elementwise op of this name, as a function of arrays."""
    return lambda *operands: elementwise(OPS[name], *operands)


where, maximum, minimum, sqrt = map(function, ("select", "maximum", "minimum", "sqrt"))


def concatenate(parts: Sequence[Tensor], axis: int) -> Tensor:
    return Tensor(ops.concatenate(*(x.node for x in parts), dimension=axis % parts[0].rank))


def stack(parts: Sequence[Tensor], axis: int) -> Tensor:
    dims = list(parts[0].dims)
    dims.insert(axis % (len(dims) + 1), 1)
    return concatenate([x.reshape(*dims) for x in parts], axis)


def loop(
    count: int | Tensor,
    step: Callable[..., Sequence[Tensor]],
    carries: Sequence[Tensor],
    invariants: Sequence[Tensor] = (),
) -> list[Tensor]:
    """Repeats `carries = step(index, *carries, *invariants)`. `step` may read no other array."""
    if isinstance(count, int):
        if count == 0:
            return list(carries)
        count = constant(count, index_type(count))
    init = ops.tuple_(*(x.node for x in (constant(0, count.type), count, *carries, *invariants)))

    def condition(state: Node) -> Node:
        index, limit = map(Tensor, results(state)[:2])
        return (index < limit).node

    def body(state: Node) -> Node:
        index, limit, *values = map(Tensor, results(state))
        updated = (index + 1, limit, *step(index, *values), *values[len(carries) :])
        return ops.tuple_(*(x.node for x in updated))

    made = ops.while_(
        init,
        condition=define("more_steps", [init.shape], condition),
        body=define(step.__name__.strip("_"), [init.shape], body),
    )
    return [Tensor(x) for x in results(made)[2 : 2 + len(carries)]]


def index_type(count: int) -> ElementType:
    """A signed type that can count this far."""
    return S32 if count < 1 << 31 else S64
