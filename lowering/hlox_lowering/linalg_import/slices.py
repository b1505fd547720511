"""Strided slices, which tensors and memrefs share: reading one, and replacing one."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlir import ir

from hlox_dialect import traits
from hlox_dialect.element_types import PRED, S64
from hlox_dialect.shape import Dims
from hlox_lowering.graph.tensor import Tensor, concatenate, constant, layout, where, zeros
from hlox_lowering.graph.tensor.sizes import Dim, Size, Sizes, at_most, larger
from hlox_lowering.graph.tensor.trace import require_at_most
from hlox_lowering.linalg_import.rules import Unschedulable
from hlox_lowering.linalg_import.values import DYNAMIC, as_size, integers

#: A position, which data may decide.
Offset = Size | Tensor
#: Up to this many insertions side by side are joined into one concatenation.
_MOST_JOINED = 64


def mixed(numbers: Sequence[int], operands: Iterator[Tensor]) -> list[Offset]:
    """A list of integers, some of which are the next operands."""
    return [as_size(next(operands)) if number == DYNAMIC else number for number in numbers]


def as_sizes(values: Sequence[Offset], what: str = "sizes", *, signed: bool = False) -> Sizes:
    found = tuple(value for value in values if not isinstance(value, Tensor))
    if len(found) < len(values):
        raise Unschedulable(f"has {what} that are known only at run time")
    if signed:
        return found
    for size in found:
        require_at_most(0, size, f"{what} cannot be negative, got {size}")
    return tuple(larger(size, 0) for size in found)


class Slice(NamedTuple):
    offsets: Sequence[Offset]
    sizes: Sizes
    strides: Dims
    #: The axes that the result has. The others have size 1.
    kept: Dims

    @staticmethod
    def of(op: ir.Operation, operands: Sequence[Tensor], part: ir.ShapedType) -> "Slice":
        """That of an op whose last operands these are, which is of the type `part`."""
        rest, stated = iter(operands), integers(op, "static_sizes")
        offsets = mixed(integers(op, "static_offsets"), rest)
        sizes = as_sizes(mixed(stated, rest))
        given = mixed(integers(op, "static_strides"), rest)
        strides = tuple(stride for stride in given if isinstance(stride, int) and stride > 0)
        if len(strides) < len(given):
            raise Unschedulable("has strides that are below 1 or known only at run time")
        kept: list[int] = []
        for axis, size in enumerate(stated):
            is_spare = len(stated) - axis > part.rank - len(kept) and size == 1
            if len(kept) < part.rank and (not is_spare or part.shape[len(kept)] == 1):
                kept.append(axis)
        return Slice(offsets, sizes, strides, tuple(kept))

    @property
    def shape(self) -> Sizes:
        return tuple(self.sizes[axis] for axis in self.kept)

    @property
    def spans(self) -> Sizes:
        pairs = zip(self.sizes, self.strides, strict=True)
        return tuple(larger((size - 1) * stride + 1, 0) for size, stride in pairs)

    def then(self, inner: "Slice") -> "Slice":
        """A slice of this one, as a slice of the whole."""
        offsets, sizes, strides = list(self.offsets), list(self.sizes), list(self.strides)
        for axis, offset, size, stride in zip(self.kept, *inner[:3], strict=True):
            offsets[axis] = offsets[axis] + offset * strides[axis]
            sizes[axis], strides[axis] = size, strides[axis] * stride
        return Slice(offsets, tuple(sizes), tuple(strides), tuple(self.kept[a] for a in inner.kept))

    def is_apart_from(self, other: "Slice") -> bool:
        each = zip(self.offsets, self.spans, other.offsets, other.spans, strict=True)
        return any(
            at_most(a + m, b) or at_most(b + n, a)
            for a, m, b, n in each
            if not isinstance(a, Tensor) and not isinstance(b, Tensor)
        )

    def read(self, x: Tensor) -> Tensor:
        if 0 in self.sizes:
            return zeros(self.shape, x.type)
        return sliced(x, self.offsets, self.sizes, self.strides).reshape(*self.shape)

    def write(self, x: Tensor, update: Tensor) -> Tensor:
        if 0 in self.sizes:
            return x
        update, spans = update.reshape(*self.sizes), self.spans
        gaps, none = [stride - 1 for stride in self.strides], [0] * x.rank
        low = [start for start in self.offsets if isinstance(start, int) and start >= 0]
        rest = [n - start - span for n, start, span in zip(x.shape, low, spans, strict=False)]
        high = [amount for amount in rest if isinstance(amount, int) and amount >= 0]
        if len(high) == x.rank:
            if not any((*low, *high, *gaps)):
                return update
            if (filler := uniform_value(x)) is not None:
                return update.pad(filler, low, high, gaps)
            if not any(gaps) and (joined := _appended(x, update, low, high)) is not None:
                return joined
        if spans != self.sizes:
            is_written = constant(True, PRED).broadcast(self.sizes).pad(False, none, none, gaps)
            old = sliced(x, self.offsets, spans, [1] * x.rank)
            update = where(is_written, update.pad(0, none, none, gaps), old)
        return x.with_block([as_index(offset) for offset in self.offsets], update)


def as_index(offset: Offset) -> Tensor:
    return offset if isinstance(offset, Tensor) else constant(offset, S64)


def sliced(
    x: Tensor, starts: Sequence[Offset], sizes: Sequence[Size], steps: Sequence[int]
) -> Tensor:
    """Each start is the lowest position. One that data decide, or that is outside, is clamped."""
    block: list[tuple[Offset, Size]] = []
    ranges = []
    for start, size, step, extent in zip(starts, sizes, steps, x.shape, strict=True):
        span = (size - 1) * step + 1
        if isinstance(start, Tensor) or at_most(start, -1) or at_most(extent + 1, start + span):
            if isinstance(span, Dim):
                raise Unschedulable("takes a slice of a bounded size at a place that data decide")
            block.append((start, span))
            start = 0
        else:
            block.append((0, extent))
            require_at_most(0, start, "a slice starts before its array")
            require_at_most(start + span, extent, "a slice ends after its array")
        ranges.append(layout.Range(start, step, size))
    if any(
        isinstance(start, Tensor) or (start, n) != (0, m)
        for (start, n), m in zip(block, x.shape, strict=True)
    ):
        x = x.block([as_index(start) for start, _ in block], [size for _, size in block])
    node = layout.sliced(x.node, x.shape, ranges)
    return x if node is x.node else Tensor(node, sizes)


def uniform_value(x: Tensor) -> Tensor | None:
    """The scalar that is in every element, if the array was made by repeating one."""
    node = x.node
    while node.shape.size != 1 or node.shape.dynamic_axes:
        is_cut = node.op == "set_dimension_size" and (
            node.attrs["dimension"] not in node.operands[0].shape.dynamic_axes
        )
        if not is_cut and not node.has(traits.VIEW):
            return None
        node = node.operands[0]
    while node.has(traits.VIEW) and node.operands[0].shape.size == 1:
        node = node.operands[0]
    return Tensor(node).reshape()


def _appended(x: Tensor, update: Tensor, low: list[int], high: list[int]) -> Tensor | None:
    """A concatenation, if the update goes right after what `x` is a padding of."""
    if x.node.op != "pad" or any(x.node.attrs["interior"]) or x.node.shape.dynamic_axes:
        return None
    (held, filler), before, after = x.node.operands, x.node.attrs["low"], x.node.attrs["high"]
    moved = [a for a in range(x.rank) if (low[a], high[a]) != (before[a], after[a])]
    if len(moved) != 1 or low[moved[0]] != before[moved[0]] + held.shape.dims[moved[0]]:
        return None
    is_joined = held.op == "concatenate" and held.attrs["dimension"] == moved[0]
    parts = [*map(Tensor, held.operands if is_joined else [held]), update]
    if len(parts) > _MOST_JOINED:
        return None
    return concatenate(parts, moved[0]).pad(Tensor(filler), before, high)
