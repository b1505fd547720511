"""Makes MLIR's types, attributes and locations from shapes and Python values."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from mlir import ir
from numpy.typing import NDArray

from hlox_dialect.aligned import ALIGNMENT
from hlox_dialect.declaration import OpDef
from hlox_dialect.element_types import ElementType, element_type
from hlox_dialect.errors import Location
from hlox_dialect.graph import Function
from hlox_dialect.mlir_text.attributes import lent_arrays
from hlox_dialect.mlir_text.dense import print_dense
from hlox_dialect.mlir_text.printer import print_type, shown_attributes, text_bytes
from hlox_dialect.shape import Shape

#: A larger constant is lent to the context as a resource, where a smaller one is copied into it.
LARGEST_DENSE_BYTES = 1 << 16


def _text(text: str) -> str:
    """MLIR takes UTF-8, and a file's name need not be that."""
    return text if text.isascii() else text.encode(errors="replace").decode()


class AttributeWriter:
    """For one context. `symbol` gives the name under which a callee is found."""

    def __init__(
        self, context: ir.Context, symbol: Callable[[Function], str] = lambda callee: callee.name
    ) -> None:
        self.context = context
        self.unknown = ir.Location.unknown(context)
        self._symbol = symbol
        self._places: dict[Location | None, ir.Location] = {None: self.unknown}
        #: A tuple's key is its identity, since hashing one visits all its parts.
        self._types: dict[object, tuple[ir.Type, Shape]] = {}

    def type(self, shape: Shape) -> ir.Type:
        key = (shape.element_type, shape.dims, shape.dynamic_axes) if shape.is_array else id(shape)
        if (known := self._types.get(key)) is None:
            if shape.is_tuple:
                made = ir.TupleType.get_tuple([self.type(x) for x in shape.elements], self.context)
            else:
                made = ir.Type.parse(print_type(shape), self.context)
            known = self._types[key] = made, shape
        return known[0]

    def location(self, at: Location | None, name: str = "") -> ir.Location:
        if (place := self._places.get(at)) is None:
            assert at
            place = ir.Location.file(_text(at.file), at.line, at.column, self.context)
            self._places[at] = place
        return ir.Location.name(_text(name), place, self.context) if name else place

    def attributes(self, op: OpDef, attrs: Mapping[str, Any]) -> dict[str, ir.Attribute]:
        return {key: self.attribute(value) for key, value in shown_attributes(op, attrs).items()}

    def attribute(self, value: Any) -> ir.Attribute:
        context = self.context
        match value:
            case np.ndarray():
                return self._elements(value)
            case () | (int(), *_):
                return ir.DenseI64ArrayAttr.get(list(value), context)
            case bool():
                return ir.BoolAttr.get(value, context)
            case int():
                return ir.IntegerAttr.get(ir.IntegerType.get_signless(64, context), value)
            case str():
                return ir.StringAttr.get(text_bytes(value), context)
            case ElementType():
                return ir.TypeAttr.get(ir.Type.parse(value.mlir, context), context)
            case Shape():
                return ir.TypeAttr.get(self.type(value), context)
            case Function():
                return ir.FlatSymbolRefAttr.get(self._symbol(value), context)
            case [Function(), *_]:
                return ir.ArrayAttr.get([self.attribute(callee) for callee in value], context)
        fields = {key: self.attribute(field) for key, field in value._asdict().items()}
        return ir.DictAttr.get(fields, context)

    def _elements(self, value: NDArray[Any]) -> ir.Attribute:
        element = element_type(value.dtype)
        type = self.type(Shape(element, value.shape))
        data = value.reshape(-1).view(np.uint8)
        if value.nbytes > LARGEST_DENSE_BYTES:
            resource = ir.DenseResourceElementsAttr.get_from_buffer(
                data, "constant", type, ALIGNMENT, context=self.context
            )
            lent_arrays(self.context)[str(resource)] = value
            return resource
        if element.bits < 8 or not element.is_builtin:  # MLIR packs these in ways of its own.
            return ir.Attribute.parse(f"dense<{print_dense(value)}> : {type}", self.context)
        return ir.DenseElementsAttr.get(data, type=type, context=self.context)
