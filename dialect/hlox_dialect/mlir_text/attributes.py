"""Reads MLIR's types and attributes as shapes and Python values."""

import re
import typing
from collections.abc import Callable
from typing import Any

from mlir import ir
from numpy.typing import NDArray

from hlox_dialect.declaration import Functions
from hlox_dialect.element_types import ELEMENT_TYPES, ElementType
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.graph import Function
from hlox_dialect.limits import check_tuple_depth
from hlox_dialect.mlir_text.dense import read_dense
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Dims, Shape

_BY_SPELLING = {type.mlir: type for type in ELEMENT_TYPES.values()}
_CONSTANT = re.compile(r"\{value = dense(_resource)?<([^>]*)> : (tensor<.*>)\} : \(\) -> ")


class TypeReader:
    def __init__(self, resources: Resources | None = None) -> None:
        """`resources` are the blobs, if they were cut from the module's text."""
        self._resources = resources
        self._shapes: dict[ir.Type, Shape] = {}

    def shape(self, type: ir.Type, depth: int = 0) -> Shape:
        if type not in self._shapes:
            self._shapes[type] = self._read(type, depth)
        return self._shapes[type]

    def _read(self, type: ir.Type, depth: int) -> Shape:
        if isinstance(type, ir.TupleType):
            check_tuple_depth(depth + 1)
            parts = (self.shape(type.get_type(i), depth + 1) for i in range(type.num_types))
            return Shape.tuple_of(parts)
        if not isinstance(type, ir.RankedTensorType):
            if str(type) == "!hlo.token":
                return Shape.token()
            raise InvalidArgument(f"expected a ranked tensor, a tuple or !hlo.token, got {type}")
        dims = list(type.shape)
        dynamic = [axis for axis, size in enumerate(dims) if size < 0]
        bounds = () if type.encoding is None else _fields(type.encoding, ("bounds",))[0]
        if len(bounds) != len(dynamic):
            raise InvalidArgument(
                f"{type} needs one bound per ?, as in tensor<?x4xf32, {{bounds = array<i64: 8>}}>"
            )
        for axis, bound in zip(dynamic, bounds, strict=True):
            dims[axis] = bound
        return Shape.array(_element_type(type.element_type), dims, dynamic_axes=dynamic)

    def attribute(self, attr: ir.Attribute, kind: Any, callee: Callable[[str], Any]) -> Any:
        """The value of an attribute that is declared with the annotation `kind`."""
        if kind is bool:
            return _expect(attr, ir.BoolAttr, "true or false").value
        if kind is int:
            if str(_expect(attr, ir.IntegerAttr, "an i64").type) != "i64":
                raise InvalidArgument(f"expected an i64, got {attr}")
            return attr.value
        if kind == Dims:
            return _integers(attr)
        if kind is ElementType:
            return _element_type(_expect(attr, ir.TypeAttr, "a type").value)
        if kind is Shape:
            return self.shape(_expect(attr, ir.TypeAttr, "a type").value)
        if kind is Function:
            return callee(_expect(attr, ir.FlatSymbolRefAttr, "a function's symbol").value)
        if kind == Functions:
            symbols = _expect(attr, ir.ArrayAttr, "a list of symbols")
            return tuple(self.attribute(symbol, Function, callee) for symbol in symbols)
        if kind is str:
            return _expect(attr, ir.StringAttr, "a string").value_bytes.decode(
                errors="surrogateescape"
            )
        if typing.get_origin(kind) is typing.Literal:
            return _expect(attr, ir.StringAttr, "a string").value
        return kind(*_fields(attr, kind._fields))

    def constant(self, operation: ir.Operation) -> NDArray[Any]:
        """A constant's value, by way of its text: the bindings cannot open every element type."""
        # Printing an op in place would first number all the values of its function.
        copy = operation.clone(ip=False).operation
        text = copy.get_asm(assume_verified=True, use_local_scope=True)
        parts = _CONSTANT.search(text)
        if parts is None:
            raise InvalidArgument("expected a tensor written as dense<...>")
        shape = self.shape(ir.Type.parse(parts[3], operation.context))
        if not parts[1]:
            return read_dense(parts[2], shape)
        spelling = f"dense_resource<{parts[2]}> : {parts[3]}"
        if (lent := lent_arrays(operation.context).get(spelling)) is not None:
            return lent
        resources = self._resources or Resources(copy.get_asm(assume_verified=True))
        return resources.read(spelling, shape)

    def elements(self, attr: ir.Attribute) -> NDArray[Any]:
        """The same, of an attribute by itself."""
        nowhere = ir.Location.unknown(attr.context)
        holder = ir.Operation.create("hlo.constant", [], [], {"value": attr}, loc=nowhere, ip=False)
        return self.constant(holder)


def lent_arrays(context: ir.Context) -> dict[str, NDArray[Any]]:
    """The arrays behind the resources that we gave this context, by their attributes' text."""
    return vars(context).setdefault("hlox_lent_arrays", {})


def _expect(attr: ir.Attribute, kind: type, wanted: str) -> Any:
    if not isinstance(attr, kind):
        raise InvalidArgument(f"expected {wanted}, got {str(attr)[:200]}")
    return attr


def _integers(attr: ir.Attribute) -> Dims:
    values = _expect(attr, ir.DenseI64ArrayAttr, "array<i64: ...>")
    return tuple(values[i] for i in range(len(values)))


def _fields(attr: ir.Attribute, names: tuple[str, ...]) -> list[Dims]:
    wanted = f"a dictionary of {', '.join(names)}"
    if len(_expect(attr, ir.DictAttr, wanted)) != len(names) or any(n not in attr for n in names):
        raise InvalidArgument(f"expected {wanted}, got {attr}")
    return [_integers(attr[name]) for name in names]


def _element_type(type: ir.Type) -> ElementType:
    if str(type) not in _BY_SPELLING:
        raise InvalidArgument(f"{type} is not an element type")
    return _BY_SPELLING[str(type)]
