"""Literals to and from xla.LiteralProto."""

from typing import Any, TypeVar

import numpy as np
from google.protobuf.message import DecodeError, EncodeError

from hlox._literal import schema
from hlox._literal.arrays import Array, canonical
from hlox._literal.storage import Storage
from hlox_dialect.element_types import ELEMENT_TYPES, ElementType
from hlox_dialect.errors import InvalidArgument, ResourceExhausted, Unimplemented
from hlox_dialect.limits import MAX_EMPTY_PROTO_BYTES, MAX_PROTO_BYTES, check_tuple_depth
from hlox_dialect.shape import Shape

L = TypeVar("L", bound=Storage)

_TYPE_NAMES = {number: name for name, number in schema.PRIMITIVE_TYPES.items()}
_UNBOUNDED = -(2**63)
_CHUNK = 2**16


def to_proto(literal: Storage, legacy: bool) -> Any:
    if literal.shape.nbytes > MAX_PROTO_BYTES:
        raise _too_large()
    proto = schema.LiteralProto()
    _write_literal(proto, literal, legacy)
    return proto


def serialize(proto: Any) -> bytes:
    try:
        data: bytes = proto.SerializeToString()
    except EncodeError:
        raise _too_large() from None
    if len(data) > MAX_PROTO_BYTES:
        raise _too_large()
    return data


def parse(data: bytes) -> Any:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InvalidArgument(f"expected the bytes of a LiteralProto, got {type(data).__name__}")
    try:
        return schema.LiteralProto.FromString(bytes(data))
    except DecodeError:
        raise InvalidArgument(
            "not a serialized LiteralProto: it is damaged, cut short or nested too deeply"
        ) from None


def from_proto(kind: type[L], proto: Any, prohibit_empty_literal: bool) -> L:
    if not isinstance(proto, schema.LiteralProto):
        if not hasattr(proto, "SerializeToString"):
            raise InvalidArgument(f"expected a LiteralProto message, got {type(proto).__name__}")
        proto = parse(serialize(proto))
    shape = _shape_of(proto)
    arrays: list[tuple[Any, Shape, Array | None]] = []
    _collect_arrays(proto, shape, prohibit_empty_literal, arrays)
    claimed = sum(shape.nbytes for _, shape, values in arrays if values is None)
    if claimed > MAX_EMPTY_PROTO_BYTES:
        raise ResourceExhausted(
            f"LiteralProto claims {claimed} bytes that it does not hold; "
            f"the limit is {MAX_EMPTY_PROTO_BYTES}"
        )
    literal = kind.zeros(shape)
    leaves = (leaf for leaf in literal.leaves() if leaf.shape.is_array)
    for leaf, (part, _, values) in zip(leaves, arrays, strict=True):
        if values is not None:
            leaf.data[...] = canonical(values)
        _read_sizes(leaf, tuple(part.dynamic_sizes))
    return literal


def _write_literal(proto: Any, literal: Storage, legacy: bool) -> None:
    shape = literal.shape
    _write_shape(proto.shape, shape, legacy)
    if shape.is_tuple:
        for element in literal:
            _write_literal(proto.tuple_literals.add(), element, legacy)
    elif shape.is_array:
        _write_values(proto, canonical(literal.data), shape.element_type)
        if shape.dynamic_axes:
            proto.dynamic_sizes.extend(literal.sizes)


def _write_shape(proto: Any, shape: Shape, legacy: bool) -> None:
    if shape.is_tuple:
        proto.element_type = schema.PRIMITIVE_TYPES["tuple"]
        for element in shape.elements:
            _write_shape(proto.tuple_shapes.add(), element, legacy)
    elif shape.is_token:
        proto.element_type = schema.PRIMITIVE_TYPES["token"]
    else:
        proto.element_type = schema.PRIMITIVE_TYPES[shape.element_type.name]
        proto.dimensions.extend(shape.dims)
        proto.is_dynamic_dimension.extend(axis in shape.dynamic_axes for axis in range(shape.rank))
        proto.layout.minor_to_major.extend(shape.layout)
        if legacy:
            proto.layout.format = schema.DENSE
        else:
            proto.layout.tail_padding_alignment_in_elements = 1


def _write_values(proto: Any, values: Array, type: ElementType) -> None:
    field, scalar = f"{type}s", schema.ENCODINGS[type.name].scalar
    if scalar == "bytes":
        setattr(proto, field, values.tobytes())
    elif scalar in schema.FIXED_WIDTH:
        proto.MergeFromString(serialize(schema.PackedFields(**{field: values.tobytes()})))
    else:
        for start in range(0, values.size, _CHUNK):
            getattr(proto, field).extend(values[start : start + _CHUNK].tolist())


def _shape_of(literal_proto: Any) -> Shape:
    if not literal_proto.HasField("shape"):
        raise InvalidArgument("LiteralProto has no shape")
    return _read_shape(literal_proto.shape, 1)


def _read_shape(proto: Any, depth: int) -> Shape:
    name = _TYPE_NAMES.get(proto.element_type, "primitive_type_invalid")
    dims, flags = list(proto.dimensions), list(proto.is_dynamic_dimension)
    if name == "primitive_type_invalid":
        raise InvalidArgument(f"LiteralProto has the invalid element type {proto.element_type}")
    if (dims and name in ("tuple", "token")) or (proto.tuple_shapes and name != "tuple"):
        raise InvalidArgument(f"LiteralProto has a {name} shape with fields of another kind")
    if name == "tuple":
        check_tuple_depth(depth)
        return Shape.tuple_of(_read_shape(element, depth + 1) for element in proto.tuple_shapes)
    if name == "token":
        return Shape.token()
    if name not in ELEMENT_TYPES:
        raise Unimplemented(f"a literal of type {name.upper()} is not supported")
    if not proto.HasField("layout"):
        raise InvalidArgument("LiteralProto has no layout")
    if proto.layout.format == schema.SPARSE or any(proto.layout.dim_level_types):
        raise Unimplemented("sparse literals are not supported")
    if flags and len(flags) != len(dims):
        raise InvalidArgument(f"LiteralProto has {len(flags)} dynamic flags for rank {len(dims)}")
    if _UNBOUNDED in dims:
        raise InvalidArgument("LiteralProto has an unbounded dimension")
    dynamic_axes = [axis for axis, flag in enumerate(flags) if flag]
    layout = list(proto.layout.minor_to_major)
    return Shape.array(name, dims, dynamic_axes=dynamic_axes, layout=layout)


def _collect_arrays(
    proto: Any, shape: Shape, needs_values: bool, found: list[tuple[Any, Shape, Array | None]]
) -> None:
    """Checks that the proto holds what its shape claims, and lists its arrays' values."""
    if shape.is_tuple:
        expected, count = len(shape.elements), len(proto.tuple_literals)
        if count != expected:
            raise InvalidArgument(
                f"Expected {expected} tuple elements in LiteralProto, has {count}"
            )
        for element, declared in zip(proto.tuple_literals, shape.elements, strict=True):
            if (own := _shape_of(element)) != declared:
                raise InvalidArgument(
                    f"LiteralProto has an element of shape {own!r} where its tuple has {declared!r}"
                )
            _collect_arrays(element, declared, needs_values, found)
    elif shape.is_array:
        is_empty = not needs_values and not _has_values(proto)
        found.append((proto, shape, None if is_empty else _read_values(proto, shape)))


def _has_values(proto: Any) -> bool:
    return any(field.name not in ("shape", "dynamic_sizes") for field, _ in proto.ListFields())


def _read_values(proto: Any, shape: Shape) -> Array:
    type = shape.element_type
    field, scalar = f"{type}s", schema.ENCODINGS[type.name].scalar
    stored = getattr(proto, field)
    per_element = type.itemsize if scalar == "bytes" else 1 + type.is_complex
    if len(stored) != shape.size * per_element:
        raise InvalidArgument(
            f"Expected {shape.size} elements in LiteralProto repeated field, "
            f"has {len(stored) / per_element:.15g}"
        )
    if scalar in schema.FIXED_WIDTH:
        stored = getattr(schema.PackedFields.FromString(serialize(proto)), field)
    if isinstance(stored, bytes):
        return np.frombuffer(stored, type.dtype)
    return np.asarray(stored, type.dtype)


def _read_sizes(leaf: Storage, sizes: tuple[int, ...]) -> None:
    """XLA did not always write run-time sizes; without them, each is its bound."""
    shape = leaf.shape
    if sizes and len(sizes) != shape.rank:
        raise InvalidArgument(f"LiteralProto has {len(sizes)} dynamic sizes for {shape}")
    for axis in shape.dynamic_axes if sizes else ():
        leaf.set_dynamic_size(axis, sizes[axis])


def _too_large() -> ResourceExhausted:
    return ResourceExhausted("a LiteralProto holds less than 2 GiB; save the arrays as .npy")
