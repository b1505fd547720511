"""The blobs behind `dense_resource` constants."""

import numpy as np
import pytest
from mlir import ir

from hlox_dialect.context import new_context
from hlox_dialect.errors import InvalidArgument
from hlox_dialect.resources import Resources
from hlox_dialect.shape import Shape

TEXT = """
// {-# weights: "0x0400000000000000"
%0 = arith.constant dense_resource<layer.0_weights> : tensor<2xf32>
%1 = arith.constant dense_resource<"a mask"> : tensor<3xi1>
%2 = arith.constant dense_resource<__elided__> : tensor<5xf32>
{-#
  dialect_resources: {
    builtin: {
      layer.0_weights: "0x040000000000803F000000C0",
      // layer.0_weights: "0x040000000000000000000000",
      "a mask" : "0x01000000010002"
    }
  }
#-}
"""


def read(number, shape, text=TEXT, **options):
    resources = Resources(text, **options)
    module = ir.Module.parse(resources.text, new_context())
    return resources.read(module.body.operations[number].attributes["value"], Shape.parse(shape))


def test_blobs_are_read_and_kept_from_the_parser():
    assert read(0, "f32[2]").tolist() == [1, -2]
    assert read(1, "pred[3]").view("u1").tolist() == [1, 0, 1]
    assert "803F" not in Resources(TEXT).text


def test_elided_values_are_made_up_only_on_request():
    with pytest.raises(InvalidArgument, match=r"left out .*__elided__.*--fill-elided"):
        read(2, "f32[5]")
    assert len(np.unique(read(2, "f32[5]", fill_elided=True))) == 5


def test_damaged_blobs():
    with pytest.raises(InvalidArgument, match=r"has 8 bytes, but a f32\[3\] needs 12"):
        read(0, "f32[3]")
    with pytest.raises(InvalidArgument, match="not in hexadecimal"):
        read(0, "f32[2]", TEXT.replace("803F", "80?F"))


@pytest.mark.parametrize(
    ("line", "key", "is_cut"),
    [
        ("%0 = arith.constant dense<HEX> : tensor<2x70001xi16>", "value", True),
        ("memref.global constant @w : memref<2x70001xi16> = dense<HEX>", "initial_value", True),
        ("%0 = arith.constant dense<HEX> : tensor<2x70001xi15>", "value", False),
        ("module attributes {my.note = HEX} {}", "my.note", False),
    ],
)
def test_a_long_dense_constant_is_kept_from_the_parser_too(line, key, is_cut):
    values = np.arange(140002).astype("i2").reshape(2, -1)
    resources = Resources(line.replace("HEX", f'"0x{values.tobytes().hex()}"'), cut_dense=True)
    module = ir.Module.parse(resources.text, new_context())
    assert (len(resources.text) < 100) == is_cut
    if is_cut:
        attribute = module.body.operations[0].attributes[key]
        assert np.array_equal(resources.read(attribute, Shape.parse("s16[2,70001]")), values)
