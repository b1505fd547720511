"""MLIR's types and constants, as shapes and arrays."""

import re
from typing import Any

import numpy as np
from mlir import ir
from numpy.typing import NDArray

from hlox_dialect import ops
from hlox_dialect.aligned import frozen_copy
from hlox_dialect.element_types import ELEMENT_TYPES, S64
from hlox_dialect.mlir_text.dense import read_dense
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.graph.tensor import Tensor
from hlox_lowering.linalg_import.rules import Unschedulable

#: MLIR's integers have no sign. They are held as signed, and the unsigned ops convert.
_ELEMENT_TYPES = {
    **{type.mlir: type for type in ELEMENT_TYPES.values()},
    **{f"s{type.mlir}": type for type in ELEMENT_TYPES.values() if type.kind == "signed"},
    "index": S64,
}
#: The types whose dense attributes the bindings offer as buffers.
_BUFFERED = ("f16", "f32", "f64", "s8", "s16", "s32", "s64")
_DENSE = re.compile(r"value = dense<([^>]*)>")


def read_shape(type: ir.Type) -> Shape | None:
    """The shape of a static tensor or of a scalar; None for any other type."""
    if not isinstance(type, ir.RankedTensorType):
        return _array(type, ())
    is_plain = type.has_static_shape and type.encoding is None
    return _array(type.element_type, tuple(type.shape)) if is_plain else None


def global_shape(type: ir.MemRefType) -> Shape | None:
    return _array(type.element_type, tuple(type.shape))


def _array(element: ir.Type, dims: Dims) -> Shape | None:
    type = _ELEMENT_TYPES.get(str(element))
    return Shape.array(type, dims) if type else None


def integers(op: ir.Operation, name: str) -> Dims:
    """An `array<i64: ...>` attribute, which is empty if it is absent."""
    return tuple(op.attributes[name]) if name in op.attributes else ()


def as_tensor(value: NDArray[Any]) -> Tensor:
    return Tensor(ops.constant(value=value))


def read_constant(op: ir.Operation, name: str, shape: Shape, resources: Resources) -> Tensor:
    """The value in the attribute `name`. One repeated element stays a broadcast."""
    scalar = Shape.array(shape.element_type)
    if not shape.element_type.is_complex:  # The bindings cannot open a complex dense attribute.
        attribute = op.attributes[name]
        if isinstance(attribute, ir.FloatAttr | ir.IntegerAttr | ir.BoolAttr):
            return as_tensor(read_dense(str(attribute).split()[0], scalar))
        if not isinstance(attribute, ir.DenseElementsAttr):
            if str(attribute).startswith("dense_resource<"):
                return as_tensor(resources.read(attribute, shape))
            raise Unschedulable("holds a constant that is not dense")
        if attribute.is_splat:
            literal = str(attribute.get_splat_value()).split()[0]
            return as_tensor(read_dense(literal, scalar)).broadcast(shape.dims)
        if shape.size and shape.element_type.name in _BUFFERED:
            return as_tensor(frozen_copy(np.asarray(attribute).astype(shape.element_type.dtype)))
    text = op.clone(ip=False).operation.get_asm(print_generic_op_form=True)
    if found := _DENSE.search(text):
        return as_tensor(read_dense(found[1], shape))
    return as_tensor(resources.read(text[max(text.find("dense_resource<"), 0) :], shape))
