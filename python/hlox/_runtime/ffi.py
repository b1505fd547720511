"""Finds handlers of XLA's foreign function interface, and fills in the tables of ffi.c."""

import ctypes
import sys
from ctypes import c_char_p, c_int64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from mlir import ir
from numpy.typing import NDArray

from hlox._literal.schema import PRIMITIVE_TYPES
from hlox_dialect.call_sites import CallSite
from hlox_dialect.element_types import ELEMENT_TYPES, element_type
from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_dialect.shape import Shape

SOURCE = Path(__file__).with_suffix(".c")
#: XLA_FFI_AttrType.
_ARRAY, _DICTIONARY, _SCALAR, _STRING = 1, 2, 3, 4
_DTYPES = {type.mlir: type.dtype for type in ELEMENT_TYPES.values()}

Value = bytes | NDArray[Any] | dict[str, "Value"]


def find_handler(call: CallSite) -> object:
    """The capsule of the target's handler. Only a process that uses JAX can have registered one."""
    client = sys.modules.get("jaxlib.xla_client")
    stages = client.custom_call_targets("cpu").get(call.target) if client else None
    if not client or not isinstance(stages, dict):
        raise Unimplemented(
            f"custom-call to {call.target[:80]!r} is not supported: neither "
            "jax.ffi.register_ffi_target nor hlox.register_custom_call has been given that name"
        )
    if stages.keys() != {"execute"} or _has_other_stages(client, call.target, stages):
        raise Unimplemented(f"the FFI target {call.target} has a state, which only XLA can make")
    for shape in (*call.operands, *call.results):
        if shape.is_array and shape.element_type.bits < 8 and shape.element_type.kind != "pred":
            raise Unimplemented(f"the FFI target {call.target} takes {shape} packed into bytes")
    return stages["execute"]


def _has_other_stages(client: Any, name: str, stages: dict[str, object]) -> bool:
    """XLA lists no handler for instantiation, but refuses a registration that differs by one."""
    try:
        client.register_custom_call_target(name, stages, "cpu", api_version=1)
    except RuntimeError as error:
        return "bundle" in str(error) or str(error).count("state: unknown") == 1
    return False


class _Buffer(ctypes.Structure):
    _fields_ = (("dtype", c_int64), ("rank", c_int64), ("dims", ctypes.POINTER(c_int64)))


class _Attribute(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        *((name, c_int64) for name in ("name_size", "type", "dtype", "size")),
        ("data", c_void_p),
        ("first_child", c_int64),
    )


class _Call(ctypes.Structure):
    _fields_ = (
        ("buffers", ctypes.POINTER(_Buffer)),
        ("attributes", ctypes.POINTER(_Attribute)),
        ("attribute_count", c_int64),
    )


class Description:
    """The shapes and attributes of a call. `address` lasts as long as this object."""

    def __init__(self, call: CallSite) -> None:
        self._arrays: list[NDArray[Any]] = []
        entries: list[tuple[str, Value]] = [("", read_attributes(call))]
        attributes = []
        for name, value in entries:  # A dictionary adds its own, in the order that XLA searches.
            attributes.append(self._attribute(name.encode(), value, len(entries)))
            entries += sorted(value.items()) if isinstance(value, dict) else ()
        buffers = [_buffer(shape) for shape in (*call.operands, *call.results)]
        self._call = _Call(
            (_Buffer * len(buffers))(*buffers),
            (_Attribute * len(attributes))(*attributes),
            len(attributes),
        )
        self.address = ctypes.addressof(self._call)

    def _attribute(self, name: bytes, value: Value, first_child: int) -> _Attribute:
        if isinstance(value, dict):
            return _Attribute(name, len(name), _DICTIONARY, 0, len(value), None, first_child)
        if isinstance(value, bytes):
            array, kind, size = np.frombuffer(value + b"\0", np.uint8), _STRING, len(value)
        else:
            array, kind, size = value, _ARRAY if value.ndim else _SCALAR, value.size
        self._arrays.append(array)
        dtype = PRIMITIVE_TYPES[element_type(array.dtype).name]
        return _Attribute(name, len(name), kind, dtype, size, array.ctypes.data)


def _buffer(shape: Shape) -> _Buffer:
    dtype = PRIMITIVE_TYPES[shape.element_type.name if shape.is_array else "token"]
    return _Buffer(dtype, shape.rank, (c_int64 * shape.rank)(*shape.dims))


def read_attributes(call: CallSite) -> Value:
    """The config, which is an MLIR dictionary."""
    try:
        with ir.Context():
            return _value(ir.DictAttr(ir.Attribute.parse(call.config or "{}")))
    except (ir.MLIRError, KeyError, TypeError, ValueError) as error:
        raise InvalidArgument(f"cannot read the attributes of {call.target}: {error}") from None


def _value(attribute: Any) -> Value:
    if isinstance(attribute, ir.DictAttr):
        return {entry.name: _value(entry.attr) for entry in attribute}
    if isinstance(attribute, ir.StringAttr):
        return attribute.value_bytes
    if isinstance(attribute, ir.BoolAttr | ir.IntegerAttr | ir.FloatAttr):
        return np.array(attribute.value, _DTYPES[str(attribute.type)])
    if isinstance(attribute, ir.DenseElementsAttr):
        dtype = _DTYPES[str(attribute.type.element_type)]
        values = list(attribute) if dtype.kind == "b" else np.array(attribute)
        return np.array(values, dtype).reshape(-1)
    name = str(attribute).removeprefix("array<").rstrip(">").partition(":")[0]
    if name not in _DTYPES:
        raise TypeError(f"XLA's FFI takes no attribute like {str(attribute)[:80]}")
    return np.array(list(attribute), _DTYPES[name])
