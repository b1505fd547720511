"""MLIR's types and constants, as element types, sizes and arrays."""

import re
from typing import Any, NamedTuple

import numpy as np
from mlir import ir
from numpy.typing import NDArray

from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import ELEMENT_TYPES, S64, ElementType
from hlox_dialect.mlir_text.dense import read_dense
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.graph.tensor.sizes import Size, symbols_in
from hlox_lowering.graph.tensor.values import known, sizes_in
from hlox_lowering.linalg_import.rules import Unschedulable

#: Stands for a `?` in a type, and in a list of integers for one that is an operand.
DYNAMIC = -(1 << 63)
#: MLIR's integers have no sign. They are held as signed, and the unsigned ops convert.
_ELEMENT_TYPES = {
    **{type.mlir: type for type in ELEMENT_TYPES.values()},
    **{f"s{type.mlir}": type for type in ELEMENT_TYPES.values() if type.kind == "signed"},
    "index": S64,
}
#: The types whose dense attributes the bindings offer as buffers.
_BUFFERED = ("f16", "f32", "f64", "s8", "s16", "s32", "s64")
_DENSE = re.compile(r"value = dense<([^>]*)>")


class Stated(NamedTuple):
    """What the type of a scalar, a tensor, a memref or a vector says."""

    type: ElementType
    #: None if even the rank is unknown.
    dims: Dims | None

    @property
    def is_static(self) -> bool:
        return self.dims is not None and DYNAMIC not in self.dims


def read_type(type: ir.Type) -> Stated | None:
    """None for a type that `hlo` cannot hold."""
    dims: Dims | None = ()
    if isinstance(type, ir.ShapedType):
        if getattr(type, "encoding", None) is not None or getattr(type, "scalable", False):
            return None
        dims, type = tuple(type.shape) if type.has_rank else None, type.element_type
    element = _ELEMENT_TYPES.get(str(type))
    return Stated(element, dims) if element else None


def is_memref(type: ir.Type) -> bool:
    return isinstance(type, ir.MemRefType | ir.UnrankedMemRefType)


def integers(op: ir.Operation, name: str) -> Dims:
    """An `array<i64: ...>` attribute, which is empty if it is absent."""
    return tuple(op.attributes[name]) if name in op.attributes else ()


def as_size(x: Tensor) -> Size | Tensor:
    """An integer scalar as a size, if it follows from constants and from the sizes of arrays."""
    (size,) = sizes_in(x.reshape())
    return size if all(s.node.op == "get_dimension_size" for s in symbols_in(size)) else x


def is_always(holds: Tensor) -> bool:
    """Whether constants and sizes show that it is true everywhere."""
    value = known(holds)
    return value is not None and bool(np.all(value))


def from_array(value: NDArray[Any]) -> Tensor:
    return Tensor(ops.constant(value=value))


def read_constant(op: ir.Operation, name: str, shape: Shape, resources: Resources) -> Tensor:
    """The value in the attribute `name`. One repeated element stays a broadcast."""
    scalar = Shape.array(shape.element_type)
    if not shape.element_type.is_complex:  # The bindings cannot open a complex dense attribute.
        attribute = op.attributes[name]
        if isinstance(attribute, ir.FloatAttr | ir.IntegerAttr | ir.BoolAttr):
            return from_array(read_dense(str(attribute).split()[0], scalar))
        if not isinstance(attribute, ir.DenseElementsAttr):
            if str(attribute).startswith("dense_resource<"):
                return from_array(resources.read(attribute, shape))
            raise Unschedulable("holds a constant that is not dense")
        if attribute.is_splat:
            literal = str(attribute.get_splat_value()).split()[0]
            return from_array(read_dense(literal, scalar)).broadcast(shape.dims)
        if shape.size and shape.element_type.name in _BUFFERED:
            return from_array(frozen_copy(np.asarray(attribute).astype(shape.element_type.dtype)))
    text = op.clone(ip=False).operation.get_asm(print_generic_op_form=True)
    if found := _DENSE.search(text):
        return from_array(read_dense(found[1], shape))
    return from_array(resources.read(text[max(text.find("dense_resource<"), 0) :], shape))
