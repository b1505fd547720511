"""The part of XLA's xla_data.proto that describes literals, built without protoc.

The messages live in a pool of their own, so they never clash with another package `xla`.
"""

from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory


class Encoding(NamedTuple):
    """How an element type is stored: its PrimitiveType, and its field of LiteralProto."""

    primitive_type: int
    number: int
    #: A repeated scalar type, or "bytes" for little-endian elements.
    scalar: str = "bytes"


#: By element type. The field's name is the type's, with an "s".
ENCODINGS = {
    "pred": Encoding(1, 2, "bool"),
    "s8": Encoding(2, 15),
    "s16": Encoding(3, 17),
    "s32": Encoding(4, 4, "int32"),
    "s64": Encoding(5, 5, "int64"),
    "u8": Encoding(6, 3),
    "u16": Encoding(7, 16),
    "u32": Encoding(8, 6, "uint32"),
    "u64": Encoding(9, 7, "uint64"),
    "f16": Encoding(10, 11),
    "f32": Encoding(11, 8, "float"),
    "f64": Encoding(12, 9, "double"),
    "c64": Encoding(15, 12, "float"),
    "bf16": Encoding(16, 13),
    "c128": Encoding(18, 18, "double"),
    "f8e5m2": Encoding(19, 19),
    "f8e4m3fn": Encoding(20, 20),
    "s4": Encoding(21, 21),
    "u4": Encoding(22, 22),
    "f8e4m3b11fnuz": Encoding(23, 23),
    "f8e5m2fnuz": Encoding(24, 24),
    "f8e4m3fnuz": Encoding(25, 25),
    "s2": Encoding(26, 26),
    "u2": Encoding(27, 27),
    "f8e4m3": Encoding(28, 28),
    "f8e3m4": Encoding(29, 29),
    "s1": Encoding(30, 30),
    "u1": Encoding(31, 31),
    "f4e2m1fn": Encoding(32, 32),
    "f8e8m0fnu": Encoding(33, 33),
    "f6e3m2fn": Encoding(35, 35),
    "f6e2m3fn": Encoding(36, 36),
    "f8e5m3fnu": Encoding(37, 37),
}

PRIMITIVE_TYPES = {
    "primitive_type_invalid": 0,
    "tuple": 13,
    "opaque_type": 14,
    "token": 17,
    "buffer": 34,
    **{name: encoding.primitive_type for name, encoding in ENCODINGS.items()},
}

#: Values of LayoutProto.format, which XLA of 2020 demands and today's skips.
DENSE, SPARSE = 1, 2

#: Scalars that, when packed, are the same bytes as a little-endian array of them.
FIXED_WIDTH = ("bool", "float", "double")

_MESSAGES = {
    "TileProto": {1: "repeated int64 dimensions"},
    "LayoutProto": {
        1: "repeated int64 minor_to_major",
        4: "int32 format",
        6: "repeated TileProto tiles",
        7: "int64 element_size_in_bits",
        8: "int64 memory_space",
        9: "repeated int32 dim_level_types",
        16: "int64 tail_padding_alignment_in_elements",
    },
    "ShapeProto": {
        2: "PrimitiveType element_type",
        3: "repeated int64 dimensions",
        4: "repeated ShapeProto tuple_shapes",
        5: "LayoutProto layout",
        6: "repeated bool is_dynamic_dimension",
    },
    "LiteralProto": {
        1: "ShapeProto shape",
        10: "repeated LiteralProto tuple_literals",
        14: "repeated int64 sparse_indices",
        34: "repeated int32 dynamic_sizes",
        **{
            number: f"bytes {name}s" if scalar == "bytes" else f"repeated {scalar} {name}s"
            for name, (_, number, scalar) in ENCODINGS.items()
        },
    },
    # LiteralProto's fixed-width fields seen as bytes. Going through it moves them in bulk, and
    # keeps signalling NaNs, which a Python float would quiet.
    "PackedFields": {
        number: f"bytes {name}s"
        for name, (_, number, scalar) in ENCODINGS.items()
        if scalar in FIXED_WIDTH
    },
}


def _build_pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="literal.proto", package="xla", syntax="proto3")
    enum = file.enum_type.add(name="PrimitiveType")
    for name, number in PRIMITIVE_TYPES.items():
        enum.value.add(name=name.upper(), number=number)
    for message_name, fields in _MESSAGES.items():
        message = file.message_type.add(name=message_name)
        for number, declaration in sorted(fields.items()):
            *repeated, type, name = declaration.split()
            label = "LABEL_REPEATED" if repeated else "LABEL_OPTIONAL"
            field = message.field.add(name=name, number=number, label=label)
            if type.islower():
                field.type = field.Type.Value(f"TYPE_{type.upper()}")
            else:
                field.type = field.TYPE_MESSAGE if type in _MESSAGES else field.TYPE_ENUM
                field.type_name = f".xla.{type}"
    pool = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return pool


_POOL = _build_pool()
LiteralProto = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("xla.LiteralProto"))
PackedFields = message_factory.GetMessageClass(_POOL.FindMessageTypeByName("xla.PackedFields"))
