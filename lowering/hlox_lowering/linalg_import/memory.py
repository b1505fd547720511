"""Memrefs as values: a buffer has contents at each point of a run, and a memref views them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mlir import ir

from hlox_dialect.element_types import ElementType
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.sizes import Size, Sizes, product
from hlox_lowering.linalg_import.rules import Unschedulable
from hlox_lowering.linalg_import.slices import Offset, Slice
from hlox_lowering.linalg_import.values import DYNAMIC


@dataclass(frozen=True, eq=False)
class Buffer:
    """One allocation, in row-major order."""

    #: Its contents until it is written.
    initial: Tensor


class Reshape(NamedTuple):
    shape: Sizes

    def read(self, x: Tensor) -> Tensor:
        return x.reshape(*self.shape)

    def write(self, x: Tensor, update: Tensor) -> Tensor:
        return update.reshape(*x.shape)


class Transpose(NamedTuple):
    order: tuple[int, ...]

    def read(self, x: Tensor) -> Tensor:
        return x.transpose(*self.order)

    def write(self, x: Tensor, update: Tensor) -> Tensor:
        return update.transpose(*map(self.order.index, range(x.rank)))


Step = Slice | Reshape | Transpose


def row_major_strides(shape: Sequence[Size]) -> Sizes:
    return tuple(product(shape[axis + 1 :]) for axis in range(len(shape)))


@dataclass(frozen=True, eq=False)
class View:
    """A memref: the steps that lead to it from its buffer, and the layout that they come to."""

    buffer: Buffer
    steps: tuple[Step, ...]
    shape: Sizes
    offset: Offset
    strides: Sizes

    @staticmethod
    def of_new(contents: Tensor, type: ir.Type) -> "View":
        """The whole of a new buffer, as a memref of this type."""
        strides = row_major_strides(contents.shape)
        if isinstance(type, ir.MemRefType) and not _allows(type, strides):
            raise Unschedulable(f"holds a {type}, whose layout is not row-major")
        return View(Buffer(contents), (), contents.shape, 0, strides)

    @property
    def type(self) -> ElementType:
        return self.buffer.initial.type

    @property
    def rank(self) -> int:
        return len(self.shape)

    def read(self, contents: Tensor) -> Tensor:
        for step in self.steps:
            contents = step.read(contents)
        return contents

    def write(self, contents: Tensor, update: Tensor) -> Tensor:
        """The buffer's contents, once the view holds `update`."""
        olds = [contents]
        for step in self.steps[:-1]:
            olds.append(step.read(olds[-1]))
        for step, old in reversed(list(zip(self.steps, olds, strict=False))):
            update = step.write(old, update)
        return Tensor(update.node, contents.shape)

    def position(self, indices: Sequence[Offset]) -> Offset:
        """Of an element, in the buffer."""
        total = self.offset
        for index, stride in zip(indices, self.strides, strict=True):
            total = total + index * stride
        return total

    def sliced(self, part: Slice) -> "View":
        *steps, last = self.steps or [None]
        joined = (*steps, last.then(part)) if isinstance(last, Slice) else (*self.steps, part)
        strides = tuple(self.strides[axis] * part.strides[axis] for axis in part.kept)
        return View(self.buffer, joined, part.shape, self.position(part.offsets), strides)

    def transposed(self, order: tuple[int, ...]) -> "View":
        shape, strides = (tuple(each[a] for a in order) for each in (self.shape, self.strides))
        return replace(self, steps=(*self.steps, Transpose(order)), shape=shape, strides=strides)

    def reshaped(self, shape: Sizes, strides: Sizes) -> "View":
        return replace(self, steps=(*self.steps, Reshape(shape)), shape=shape, strides=strides)


def overlap(x: Tensor | View, y: Tensor | View) -> bool:
    """Whether they are memrefs that may have an element in common."""
    if not isinstance(x, View) or not isinstance(y, View) or x.buffer is not y.buffer:
        return False
    a, b = (next(iter(view.steps), None) for view in (x, y))
    return not (isinstance(a, Slice) and isinstance(b, Slice) and a.is_apart_from(b))


def is_same(x: Tensor | View, y: Tensor | View) -> bool:
    """Whether they are memrefs that surely have the same element at each index."""
    if not isinstance(x, View) or not isinstance(y, View):
        return False
    a, b = (view.offset.node if isinstance(view.offset, Tensor) else view.offset for view in (x, y))
    return (x.buffer, a, x.shape, x.strides) == (y.buffer, b, y.shape, y.strides)


def _allows(type: ir.MemRefType, strides: Sizes) -> bool:
    if isinstance(type.layout, ir.AffineMapAttr):
        return type.affine_map == ir.AffineMap.get_identity(type.rank, type.context)
    stated, offset = type.get_strides_and_offset()
    return all(n in (DYNAMIC, own) for n, own in zip((offset, *stated), (0, *strides), strict=True))
