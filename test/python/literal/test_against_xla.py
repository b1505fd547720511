"""jaxlib as the oracle: a constant inside its HloModuleProto is a LiteralProto."""

import itertools

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from jaxlib import xla_client

from hlox import Literal, Shape
from hlox_dialect.element_types import ELEMENT_TYPES

#: Only the path from a module to its literals. Protobuf carries the other fields along.
PATH = """
name: "path.proto"
message_type {
  name: "Instruction"
  field { name: "shape" number: 3 type: TYPE_BYTES }
  field { name: "literal" number: 8 type: TYPE_BYTES }
}
message_type {
  name: "Computation"
  field { name: "instructions" number: 2 label: LABEL_REPEATED type_name: ".Instruction" }
}
message_type {
  name: "Module"
  field { name: "computations" number: 3 label: LABEL_REPEATED type_name: ".Computation" }
}
"""
POOL = descriptor_pool.DescriptorPool()
POOL.Add(text_format.Parse(PATH, descriptor_pb2.FileDescriptorProto()))
Module = message_factory.GetMessageClass(POOL.FindMessageTypeByName("Module"))


def xla_module(shape, values):
    text = f"ENTRY e {{ c = {shape.to_string(layout=True)} constant({values}) t = () tuple() }}"
    return Module.FromString(
        xla_client.hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto()
    )


def constant(module):
    return module.computations[0].instructions[0]


def one_line(literal):
    return literal.to_string(shape=False, oneline=True)


def through_xla(literal):
    """The text and the bytes that XLA writes after reading our bytes."""
    module = xla_module(Shape.parse("s32[]"), "0")
    constant(module).shape = literal.to_proto().shape.SerializeToString()
    constant(module).literal = literal.to_bytes()
    computation = xla_client.XlaComputation(module.SerializeToString())
    text = computation.as_hlo_text(True).partition(" constant(")[2].partition(")\n")[0]
    again = Module.FromString(computation.as_hlo_module().as_serialized_hlo_module_proto())
    return text, constant(again).literal


@pytest.mark.parametrize(
    ("shape", "text", "expected"),
    [
        ("f32[2,2]{0,1}", "{{1, 2}, {3, 4}}", np.array([[1, 2], [3, 4]], "f4")),
        ("s32[]", "-7", np.int32(-7)),
        ("s4[3]", "{-1, 2, -8}", Literal([-1, 2, -8], "s4")),
        ("c64[1]", "{(1, -2)}", np.array([1 - 2j], "c8")),
        ("(pred[2], (), f16[])", "({1, 0}, (), 1)", (np.array([True, False]), (), np.float16(1))),
        ("u64[0,2]", "{}", np.zeros((0, 2), "u8")),
    ],
)
def test_bytes_that_xla_wrote(shape, text, expected):
    written = constant(xla_module(Shape.parse(shape), text)).literal
    literal = Literal.from_bytes(written)
    assert (literal, literal.shape) == (Literal(expected), Shape.parse(shape))
    assert literal.to_bytes() == written


# jaxlib aborts when it serializes a 6-bit float, so those two have only our own round trip.
@pytest.mark.parametrize("type", [t for t in ELEMENT_TYPES.values() if t.bits != 6], ids=str)
def test_every_type_prints_and_serializes_as_in_xla(type):
    if type.name == "f8e5m3fnu" and not hasattr(xla_client.PrimitiveType, "F8E5M3FNU"):
        pytest.skip("needs jaxlib 0.12")
    if type.bits <= 8:
        literal = Literal.borrow(np.arange(2**type.bits).astype("u1").view(type.dtype))
    else:
        noise = np.frombuffer(np.random.default_rng(0).bytes(2048 * type.itemsize), type.dtype)
        literal = Literal(noise)
        literal[:100] = np.arange(100) if type.is_integer else np.arange(100) / 10
    assert through_xla(literal) == (one_line(literal), literal.to_bytes())


def test_braces_of_every_small_shape():
    for rank in range(1, 6):
        for dims in itertools.product(range(3), repeat=rank):
            literal = Literal(np.arange(np.prod(dims)).reshape(dims), layout=range(rank))
            assert through_xla(literal) == (one_line(literal), literal.to_bytes()), dims


def test_xla_reads_our_run_time_sizes():
    literal = Literal([[1, 2], [3, 4], [5, 6]], "s32")
    literal.set_dynamic_size(0, 2)
    literal.set_dynamic_size(1, 1)  # jaxlib 0.10.2 reads no mix of static and dynamic axes.
    assert through_xla(literal) == ("{ {1}, {3} }", literal.to_bytes())
