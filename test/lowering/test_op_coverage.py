"""Every declared op gives its reference's values, and a stage refuses what it must not hold."""

import contextlib

import ml_dtypes
import numpy as np
import pytest

from hlox_dialect import ops, reference, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.element_types import BF16, F16, element_type
from hlox_dialect.errors import InvalidArgument, Location, Unimplemented
from hlox_dialect.graph import Function, located
from hlox_dialect.shape import Shape
from hlox_lowering import pipeline
from hlox_lowering.graph.required.expand.rules import RULES as EXPANSIONS
from hlox_lowering.legality import Dialects
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit, module_pass
from hlox_lowering.scalar.element import Element, where
from hlox_lowering.scalar.values import constant_value
from hlox_lowering.target import named_target
from hlox_lowering.tensors import elements
from op_examples import TESTED_ELSEWHERE, example_of
from support import assert_same, function_of, random_array, run_compiled

OPTIONS = Options(named_target(None))
#: One of each way to hold a number: in a byte's low bits, as a narrow float's bits, as a pair.
KINDS = ["pred", "s4", "s32", "u8", "f8e4m3fn", "bf16", "f16", "f32", "f64", "c64"]


def cases_of(body, *sizes):
    """For each kind of type that the op's shape rule takes, its node and the arguments."""
    parameters, arguments, results = [], [], {}
    for kind in KINDS:
        shapes = [Shape.array(kind, dims) for dims in sizes]
        nodes = [ops.parameter(number=n, shape=x) for n, x in enumerate(shapes, len(parameters))]
        with contextlib.suppress(InvalidArgument):
            results[kind] = body(*nodes)
            parameters += nodes
            arguments += [random_array(x.shape, x.attrs["number"]) for x in nodes]
    return (
        Function("every_kind", tuple(parameters), ops.tuple_(*results.values())),
        arguments,
        results,
    )


def tolerance_of(kind):
    """Narrow floats are computed in f32 and rounded once, so only their last place may differ."""
    type = element_type(kind).real
    return (
        float(ml_dtypes.finfo(type.dtype).eps) * (64 if type.bits > 16 else 1)
        if type.is_float
        else 0
    )


def check_every_kind(name, example):
    function, arguments, results = cases_of(*example)
    assert any(node.op == name for node in function.nodes), "the example does not make the op"
    with np.errstate(all="ignore"):
        expected = reference.evaluate(function, arguments)
    actual = run_compiled(function, *arguments, cache=False, threads=1)
    for kind, got, want in zip(results, actual, expected, strict=True):
        tolerance = 0 if traits.MOVES in OPS[name].traits else tolerance_of(kind)
        assert_same(got, want, rtol=tolerance, atol=tolerance, what=f"{name} of {kind}")


@pytest.mark.parametrize("name", [name for name in OPS if name not in TESTED_ELSEWHERE])
def test_every_op_matches_its_reference_on_each_kind_of_type(name):
    check_every_kind(name, example_of(name))


def test_the_other_ops_have_a_reference():
    assert TESTED_ELSEWHERE.keys() - reference.RULES.keys() == {"parameter"}


def test_an_element_rule_computes_with_numbers(monkeypatch):
    def rule(node, at):
        a, b = (elements.read(x, at) for x in node.operands)
        return where(a == b, 0, a + -b)

    monkeypatch.setitem(elements._RULES, "subtract", rule)
    check_every_kind("subtract", example_of("subtract"))


def test_a_rule_that_computes_with_bits_is_caught(monkeypatch):
    def rule(node, at):
        a, b = (elements.read(x, at) for x in node.operands)
        return Element(a.value - b.value, a.type) if a.type.is_float else a - b

    monkeypatch.setitem(elements._RULES, "subtract", rule)
    with pytest.raises(AssertionError, match="subtract of f8e4m3fn"):
        check_every_kind("subtract", example_of("subtract"))


def test_elements_of_different_types_do_not_mix():
    a, b = (Element(constant_value(1, type), type) for type in (BF16, F16))
    with pytest.raises(TypeError, match="one element type"):
        a - b
    with pytest.raises(TypeError, match="choose with `where`"):
        max(a, a)


def test_an_op_with_no_expansion_is_named_with_its_line(monkeypatch):
    monkeypatch.delitem(EXPANSIONS, "cholesky")
    with located(Location("model.py", 12)):
        function = function_of(ops.cholesky, "f32[3,3]")
    with pytest.raises(
        Unimplemented, match=r"model.py:12:0: 'hlo.cholesky' op .* after hlo-expand"
    ):
        pipeline.lower(function, OPTIONS)


@pytest.mark.parametrize(
    ("body", "shape", "message"),
    [
        (ops.opt_barrier, "f32[2]", "'hlo.opt_barrier' op must take a tuple op"),
        (ops.negate, "c64[2]", "must give static real arrays, not c64"),
        (ops.negate, "f32[<=2]", "must give static real arrays"),
    ],
)
def test_lowering_to_linalg_refuses_what_is_not_in_the_core_form(body, shape, message):
    unit = Unit(OPTIONS, [function_of(body, Shape.parse(shape))])
    with pytest.raises(Unimplemented, match=message):
        pipeline.run_passes(unit, ["lower-to-linalg"])


def test_a_pass_that_writes_an_op_of_another_stage_is_named(monkeypatch):
    monkeypatch.setitem(PASSES, "forgetful", None)

    @module_pass("forgetful", leaves=Dialects(("memref",)))
    def forgetful(unit):
        body = '%0 = tensor.empty() : tensor<2xf32> loc("model.py":7:0)'
        unit.replace_module(["func.func @main() {", body, "return }"], {})

    with pytest.raises(Unimplemented, match=r"model.py:7:0: 'tensor.empty' op .* after forgetful"):
        pipeline.run_passes(Unit(OPTIONS), ["forgetful"])
