"""Printed HLO text means the same to our parser and to XLA."""

from pathlib import Path

import numpy as np
import pytest
from jaxlib import _hlo

import hlox
from hlox._importers.hlo.parser import parse_hlo
from hlox._importers.hlo.printer import print_hlo
from hlox_dialect import ops, reference
from support import assert_same, function_of, random_array


def check_round_trip(computation, arguments):
    text = print_hlo(computation)
    ours = parse_hlo(text, "ours.hlo")
    theirs = parse_hlo(_hlo.hlo_module_from_text(text).to_string(), "theirs.hlo")
    assert print_hlo(ours) == text
    expected = reference.evaluate(computation._function, arguments)
    for again in ours, theirs:
        assert again.parameter_shapes == computation.parameter_shapes
        assert_same(reference.evaluate(again._function, arguments), expected, rtol=1e-6)
    return text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("every_op.hlo", random_array("(f32[4,6], s32[3], u64[2])", whole=3)),
        ("optimized.hlo", (random_array("f32[3,3]"), np.int32(2))),
    ],
)
def test_files(name, arguments):
    check_round_trip(hlox.load(Path(__file__).parent / "Inputs" / name), arguments)


@pytest.mark.parametrize("type", ["f32", "bf16", "f8e4m3fnuz"])
def test_next_after_is_written_in_ops_that_xla_has(type):
    ends = np.array([0, -0.0, 1, -1, 2, np.inf, np.nan]).astype(
        hlox.Shape.parse(f"{type}[]").element_type.dtype
    )
    arguments = [ends.repeat(ends.size), np.tile(ends, ends.size)]
    computation = hlox.Computation(function_of(ops.next_after, *arguments))
    assert "next-after(" not in check_round_trip(computation, arguments)


def test_what_xla_spells_otherwise():
    def body(x):
        stretched = ops.broadcast(ops.atan(x), sizes=(3, 5, 7, 2), dimensions=(3, 1, 0))
        stretched.name = "7 größe"
        return stretched

    computation = hlox.Computation(function_of(body, "f32[2,1,3]", name="f32"))
    text = check_round_trip(computation, [random_array("f32[2,1,3]")])
    assert "atan2(" in text and "f32[3,2] transpose(" in text and "dimensions={0,3}" in text
