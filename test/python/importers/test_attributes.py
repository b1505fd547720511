"""An attribute is honoured, or cannot change a result, or is refused by name."""

import ml_dtypes
import pytest

import hlox
from hlox._importers.hlo.dropped import DROPPED, DROPPED_FROM_MODULES
from hlox._importers.hlo.parser import parse_hlo
from hlox._importers.stablehlo.files import read_file
from hlox_dialect import reference
from support import assert_same, random_array

A, B = random_array("(f32[5,7], f32[7,3])")


def hlo_dot(attributes, header="", type="f32"):
    text = f"""HloModule m{header}
    ENTRY e {{
      a = {type}[5,7] parameter(0)
      b = {type}[7,3] parameter(1)
      ROOT c = {type}[5,3] dot(a, b), lhs_contracting_dims={{1}}, rhs_contracting_dims={{0}}
    }}"""
    return parse_hlo(text.replace("={0}", f"={{0}}{attributes}"), "m.hlo")


def stablehlo_dot(attributes):
    text = f"""func.func @main(%a: tensor<5x7xf32>, %b: tensor<7x3xf32>) -> tensor<5x3xf32> {{
      %c = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]{attributes}
        : (tensor<5x7xf32>, tensor<7x3xf32>) -> tensor<5x3xf32>
      return %c : tensor<5x3xf32>
    }}"""
    return read_file(text, "m.mlir")


def algorithm(operands, total, passes):
    return f""", algorithm = <lhs_precision_type = {operands}, rhs_precision_type = {operands},
      accumulation_type = {total}, lhs_component_count = 1, rhs_component_count = 1,
      num_primitive_operations = {passes}, allow_imprecise_accumulation = false>"""


@pytest.mark.parametrize(
    ("operands", "total", "passes", "rounded_to", "summed_to"),
    [
        ("bf16", "f32", 1, ml_dtypes.bfloat16, "f4"),
        ("bf16", "bf16", 1, ml_dtypes.bfloat16, ml_dtypes.bfloat16),
        ("f16", "f16", 1, "f2", "f2"),
        ("tf32", "f32", 1, "f2", "f4"),  # These have the same mantissa.
        ("bf16", "f32", 6, "f4", "f4"),
        ("f64", "f64", 1, "f8", "f8"),
    ],
)
def test_a_dots_algorithm_is_honoured(operands, total, passes, rounded_to, summed_to):
    name = f"dot_{operands}_{operands}_{total}{f'_x{passes}' * (passes > 1)}"
    a, b = (x.astype(rounded_to).astype("f8") for x in (A, B))
    for dot in hlo_dot(f", algorithm={name}"), stablehlo_dot(algorithm(operands, total, passes)):
        result = reference.evaluate(dot._function, [A, B])
        assert_same(result, (a @ b).astype(summed_to).astype("f4"), atol=1e-6)


@pytest.mark.parametrize(
    ("attribute", "type", "name"),
    [
        ("algorithm=dot_any_f8_any_f8_f32", "f32", "dot_any_f8_any_f8_f32"),
        ("algorithm=dot_s8_s8_f32", "f32", "dot_s8_s8_f32"),
        ("algorithm=dot_f32_f32_f64_x3", "f32", "dot_f32_f32_f64_x3"),
        ("algorithm=dot_f32_f32_f32", "s32", "dot_f32_f32_f32"),
        ("operand_precision={packed_nibble,packed_nibble}", "s8", "packed_nibble"),
    ],
)
def test_other_products_are_refused_by_name(attribute, type, name):
    with pytest.raises(hlox.Unimplemented, match=rf"^m\.hlo:5:7: .*{name}"):
        hlo_dot(f", {attribute}", type=type)


def test_only_the_listed_attributes_are_dropped():
    instruction, module = (
        "".join(f", {key}=1" for key in x) for x in (DROPPED, DROPPED_FROM_MODULES)
    )
    instruction = instruction.replace("literal=", "literal=s32[] ")
    assert str(hlo_dot(instruction, module)) == str(hlo_dot(""))
    assert str(stablehlo_dot(" {mhlo.other = 1, unique_indices}")) == str(stablehlo_dot(""))
    call = (
        'e {\n a = f32[] parameter(0)\n b = f32[] custom-call(a), custom_call_target="%s", new=1 }'
    )
    for attempt in (
        lambda: hlo_dot(", new=1"),
        lambda: hlo_dot("", ", new=1"),
        lambda: parse_hlo(call % "mine", "m.hlo"),
        lambda: parse_hlo(call % "Sharding", "m.hlo"),
        lambda: parse_hlo("e { a = f32[] parameter(0) }, new=1", "m.hlo"),
        lambda: stablehlo_dot(" {new = 1}"),
    ):
        with pytest.raises(
            hlox.InvalidArgument, match=r"^m\.\w+:\d+:\d+: .* has no attribute 'new'"
        ):
            attempt()
