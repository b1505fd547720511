"""The values of constants: every bit of every type, and what is refused."""

import numpy as np
import pytest

import hlox
from hlox._importers.hlo.parser import parse_hlo
from hlox._importers.hlo.printer import print_hlo
from hlox_dialect import reference
from hlox_dialect.element_types import ELEMENT_TYPES
from support import assert_same, constant, function_of


def value(shape, text, **options):
    computation = parse_hlo(f"e {{\nc = {shape} constant({text}) }}", "m.hlo", **options)
    return reference.evaluate(computation._function, [])


@pytest.mark.parametrize("type", ELEMENT_TYPES.values(), ids=str)
def test_any_bits_survive_printing_and_parsing(type):
    """Every value of the types up to 16 bits, NaN payloads included, and a sample of the rest."""
    if type.bits <= 16:
        array = np.arange(2**type.bits).astype(f"u{type.itemsize}").view(type.dtype)
    else:
        array = np.frombuffer(np.random.default_rng(0).bytes(8192 * type.itemsize), type.dtype)
    array = array.reshape(2, 1, 1, -1)
    text = print_hlo(hlox.Computation(function_of(lambda: constant(array))))
    assert parse_hlo(text, "m.hlo")._function.root.attrs["value"].tobytes() == array.tobytes()


@pytest.mark.parametrize(
    ("type", "text", "bits"),
    [
        # Just off a tie, by less than a double can tell.
        ("f32", "1.0000000596046447753906250001", 0x3F800001),
        ("f32", "1.0000000596046447753906250000", 0x3F800000),
        ("f32", "-1.0000001788139343261718749999", 0xBF800001),
        ("bf16", "1.00390625001", 0x3F81),
        ("f16", "65519", 0x7BFF),
        ("f32", "1e-45", 1),
        ("f32", "-1e-400", 0x80000000),
        ("f32", "-nan(0x1)", 0xFF800001),
        ("f64", "nan", 0x7FF8 << 48),
        ("u64", "18446744073709551615", 2**64 - 1),
    ],
)
def test_scalars_are_rounded_once(type, text, bits):
    array = value(f"{type}[]", text)
    assert int(array.view(f"u{array.itemsize}")) == bits


def test_forms():
    square = np.array([[1, 2], [3, 4]], "i4")
    assert_same(value("s32[2,2]{0,1}", "{ { 1, 2 }, /* 5, */ { 3, 4 } }"), square)
    assert_same(value("s32[2,2]", "{\r\n{1 2}\n{3, 4,},\n}"), square)
    assert_same(value("pred[3]", "{true, 0, 1}"), np.array([True, False, True]))
    assert_same(value("c64[]", "(1, -inf)"), np.complex64(complex(1, -np.inf)))
    assert_same(value("f32[2,0,3]", "{ { }, { } }"), np.zeros((2, 0, 3), "f4"))
    assert_same(
        value("(s32[2,2], (f32[]), ())", "({{1,2},{3,4}}, (5), ())"), (square, (np.float32(5),), ())
    )


def test_a_constant_of_several_chunks():
    array = np.random.default_rng(0).normal(size=(3, 70_001)).astype("f4")
    rows = ("{" + ", ".join(map(repr, row)) + "}" for row in array.tolist())
    assert_same(value("f32[3,70001]", "{" + ", ".join(rows) + "}"), array)


@pytest.mark.parametrize(
    ("shape", "text", "message"),
    [
        ("s8[2]", "{1, 200}", r"value 200 is out of range for s8: \[-128, 127\]"),
        ("u4[]", "-1", "value -1 is out of range for u4"),
        ("pred[]", "2", "value 2 is out of range for pred"),
        ("f16[]", "65520", "value '65520' is out of range for f16"),
        ("f64[]", "1e999", "value '1e999' is out of range for f64"),
        ("f4e2m1fn[]", "nan", "value 'nan' is out of range"),
        ("f32[]", "nan(0x0)", "0x0 is not the payload of a NaN"),
        ("s32[2]", "{1, 2.5}", "'2.5' is not a value of type s32"),
        ("f32[2]", "{1, two}", "'two' is not a value of type f32"),
        ("f32[3]", "{1, 2}", r"do not have the shape f32\[3\]"),
        ("f32[2,2]", "{{1}, {2, 3, 4}}", r"do not have the shape f32\[2,2\]"),
        ("f32[999999999999]", "{1}", "do not have the shape"),
        ("f32[0]", "{1}", "has no values"),
        ("f32[11]", "{...}", "--xla_dump_large_constants=true"),
    ],
)
def test_refusals(shape, text, message):
    with pytest.raises(hlox.InvalidArgument, match=f"^m.hlo:2:1: .*{message}"):
        value(shape, text)


def test_elided_constants_can_be_filled_for_timing():
    floats, indices = value("(bf16[5,7], s32[20])", "{...}", fill_elided=True)
    assert floats.shape == (5, 7) and len(set(floats.flat)) > 10 and (floats > 0).all()
    assert set(indices) == {0, 1}
