import pickle
import random

import numpy as np
import pytest

from hlox_dialect.errors import Error, InvalidArgument, ResourceExhausted, Unimplemented
from hlox_dialect.shape import Shape, scan_shape

SPELLINGS = [
    ("f32[]", "f32[]"),
    ("f32[4]", "f32[4]{0}"),
    ("s4[2,0,3]", "s4[2,0,3]{0,2,1}"),
    ("c64[<=2,3]", "c64[<=2,3]{1,0}"),
    ("f32[]", "f32[]{:T(256)}"),
    ("bf16[8,128]", "bf16[8,128]{1,0:T(8,*)(2,1)L(2)#(s32)*(u8)E(16)S(1)SC(0:2,4)M(8)}"),
    ("token[]", "token[]"),
    ("()", "()"),
    ("(f32[2,3], (token[], ()))", "(f32[2,3]{0,1}, (token[], ()))"),
    ("(s8[], s8[], s8[], s8[], s8[], /*index=5*/u8[], s8[])",) * 2,
]


@pytest.mark.parametrize(("plain", "with_layout"), SPELLINGS)
def test_spellings_round_trip(plain, with_layout):
    shape = Shape.parse(with_layout)
    assert (str(shape), shape.to_string(layout=True)) == (plain, with_layout)
    assert shape.without_layout() == Shape.parse(plain)
    assert Shape.parse(repr(shape)) == pickle.loads(pickle.dumps(shape)) == shape


def test_spaces_and_comments_are_skipped():
    text = " ( f32 [ 2, /*a*/ <= 3 ] { 0 , 1 } , // first\r\n\ts8[]{} ) "
    assert Shape.parse(text) == Shape.tuple_of(["f32[2,<=3]{0,1}", "s8[]"])


def test_scanning_stops_before_a_body():
    text = "-> f32[2] {\n  p = f32[2]{0} parameter(0)"
    assert scan_shape(text, 2) == (Shape.array("f32", [2]), 9)
    assert text[scan_shape(text, 18)[1] :] == " parameter(0)"


def test_row_major_has_one_form():
    forms = {
        Shape.array(np.float32, np.array([2, 3])),
        Shape.array("f32", (2, 3), layout=[1, 0]),
        Shape.parse("f32[2,3]{0,1}").with_layout((1, 0)),
        Shape.parse("f32[2,3]{1,0}"),
    }
    assert [shape.layout for shape in forms] == [(1, 0)]
    assert Shape.parse("f32[2,3]{0,1}") not in forms


def test_sizes():
    shape = Shape.parse("(c64[<=2,3], token[], (s4[5]))")
    assert (shape.nbytes, shape.is_static, shape.elements[2].is_static) == (53, False, True)


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("", InvalidArgument, "expected a shape .* the end of the text"),
        ("f32", InvalidArgument, "expected a shape"),
        ("f33[2]", InvalidArgument, "'f33' is not an element type"),
        ("f32[2] x", InvalidArgument, "nothing after"),
        ("f32[2,]", InvalidArgument, "expected a dimension"),
        ("f32[1_0]", InvalidArgument, "expected a dimension"),
        ("f32[-1]", InvalidArgument, "negative size"),
        ("f32[2,3]{0,0}", InvalidArgument, r"layout \{0,0\} must name each axis of f32\[2,3\]"),
        ("f32[2,3]{0}", InvalidArgument, "each axis"),
        ("f32[2]{0:X(1)}", InvalidArgument, "layout extras"),
        ("token[2]", InvalidArgument, "no dimensions"),
        ("(f32[] f32[])", InvalidArgument, "',' or"),
        ("(f32[],", InvalidArgument, "expected a shape"),
        ("f32[?]", Unimplemented, "unbounded"),
        ("opaque[]", Unimplemented, "opaque"),
        ("f32[4294967296,4294967296,0]", ResourceExhausted, "overflows"),
        (f"f32[{'9' * 5000}]", ResourceExhausted, "overflows"),
        ("s8[<=2147483648]", ResourceExhausted, "dynamic bound"),
        (f"f32[{'1,' * 32}1]", ResourceExhausted, "rank 33"),
        ("(" * 5000, ResourceExhausted, "nest"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_rejections(text, error, message):
    with pytest.raises(error, match=message):
        Shape.parse(text)


def test_constructors_check_their_arguments():
    with pytest.raises(InvalidArgument, match=r"Shape\.parse"):
        Shape("f32[4]")
    with pytest.raises(InvalidArgument, match="integers"):
        Shape.array("f32", [2.0])
    with pytest.raises(InvalidArgument, match="no axis 1"):
        Shape.array("f32", [2], dynamic_axes=[1])
    with pytest.raises(InvalidArgument, match="expected an array"):
        Shape.token().with_type("f32")


def test_a_tuple_that_doubles_at_each_level_is_refused():
    shape = Shape.token()
    with pytest.raises(ResourceExhausted, match="parts"):
        for _ in range(30):
            shape = Shape.tuple_of([shape, shape])


def test_mutated_spellings_give_a_shape_or_an_error():
    rng, accepted = random.Random(0), 0
    for _ in range(3000):
        text = list(rng.choice(SPELLINGS)[1])
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text[at : at + rng.randint(0, 1)] = rng.choice("019,:<=?-/*()[]{} T\u0663")
        try:
            shape = Shape.parse("".join(text))
        except Error:
            continue
        accepted += 1
        assert Shape.parse(repr(shape)) == shape
    assert 50 < accepted < 2900
