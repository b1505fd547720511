"""Users' passes and rewrite rules in `compile`."""

import pickle
import runpy
from pathlib import Path

import numpy as np
import pytest
from mlir import ir
from mlir.dialects import arith

import hlox
from hlox import dialect, ops
from hlox._runtime import cache, program
from hlox_dialect import ops as hlo
from hlox_lowering import extensions, outside_passes
from hlox_lowering.graph.tuning.simplify import rules
from support import assert_same, random_array

X = np.arange(1, 7, dtype="f4").reshape(2, 3)


@pytest.fixture(autouse=True)
def own_registries(monkeypatch, tmp_path):
    monkeypatch.setattr(outside_passes, "USERS_PASSES", {})
    monkeypatch.setattr(extensions, "RULES", [])
    monkeypatch.setattr(cache, "_sources_changed", lambda _: False)
    monkeypatch.setenv("HLOX_CACHE_DIR", str(tmp_path / "cache"))


def built(body, *shapes):
    b = hlox.Builder("built")
    return b.build(body(*(b.parameter(number, shape) for number, shape in enumerate(shapes))))


def doubled():
    return built(lambda x: x + x, "f32[2,3]")


def ops_named(module, name):
    found = []

    def visit(op):
        found.extend([op.opview] if op.name == name else [])
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    return found


def replacing(name, make):
    def replace(module):
        for op in ops_named(module, name):
            with ir.InsertionPoint(op):
                op.result.replace_all_uses_with(make(*op.operands))
            op.erase()

    return replace


def test_a_pass_on_hlo_changes_the_result_and_not_the_computation():
    hlox.register_pass("to-product")(replacing("hlo.add", dialect.multiply))
    computation = doubled()
    for passes in (["to-product"], "cse,to-product,hlo-simplify"):
        assert_same(hlox.compile(computation, passes={"hlo": passes})(X), X * X)
    assert_same(hlox.compile(computation)(X), X + X)
    assert ops_named(computation.module, "hlo.add")


def test_a_pass_on_linalg_mixes_with_mlirs_own():
    to_product = replacing("arith.addf", arith.mulf)
    passes = {"linalg": ["canonicalize", to_product, "func.func(cse)"]}
    assert_same(hlox.compile(doubled(), passes=passes)(X), X * X)


def test_a_pass_on_linalg_keeps_the_signature_of_any_program():
    shapes = ["f32[5]", "(c64[2,3], pred[4])", "bf16[<=6]", "s4[3]", "u8[0]", "u32[300,9]"]
    table = random_array("u32[300,9]", 1)

    def body(x, pair, bounded, narrow, empty, keys):
        z, flags = pair
        return ops.tuple(
            [x + x, ops.tuple([z * z, ~flags]), -bounded, -narrow, empty, ops.sort(keys ^ table)]
        )

    computation, arguments = built(body, *shapes), list(map(random_array, shapes))
    arguments[2] = arguments[2][:4]
    _, *expected = hlox.compile(computation)(*arguments)

    def first_to_product(module):
        (add,) = (op for op in ops_named(module, "arith.addf") if op.lhs == op.rhs)
        with ir.InsertionPoint(add):
            add.result.replace_all_uses_with(arith.mulf(add.lhs, add.rhs))

    edited = hlox.compile(computation, passes={"linalg": [first_to_product]})
    assert repr(edited.computation) == repr(computation)
    assert_same(edited(*arguments), (arguments[0] ** 2, *expected), rtol=1e-6)


@pytest.mark.parametrize(
    ("stage", "name", "makers"),
    [
        ("hlo", "hlo.add", (dialect.multiply, dialect.subtract)),
        ("linalg", "arith.addf", (arith.mulf, arith.subf)),
    ],
)
def test_the_cache_follows_what_a_pass_does(stage, name, makers, monkeypatch):
    assert_same(hlox.compile(doubled())(X), X + X)
    chosen = []
    hlox.register_pass("fickle")(replacing(name, lambda a, b: chosen[-1](a, b)))
    for make, expected in zip(makers, (X * X, X - X), strict=True):
        chosen.append(make)
        assert_same(hlox.compile(doubled(), passes={stage: ["fickle"]})(X), expected)
    monkeypatch.setattr(program, "_compile", None)
    assert_same(hlox.compile(doubled(), passes={stage: ["fickle"]})(X), X - X)
    assert_same(hlox.compile(doubled())(X), X + X)


def test_a_pickle_and_an_export_hold_the_effect_of_passes(monkeypatch, tmp_path):
    passes = {"linalg": [replacing("arith.addf", arith.mulf)]}
    pickled = pickle.dumps(hlox.compile(doubled(), passes=passes))
    monkeypatch.setattr(cache, "_compiler_build", lambda: "a later release")
    assert_same(pickle.loads(pickled)(X), X * X)
    for name, given in (("plain", None), ("edited", passes)):
        hlox.export(doubled(), tmp_path / name, passes=given)
    plain, edited = ((tmp_path / name / "libmodel.a").read_bytes() for name in ("plain", "edited"))
    assert plain != edited


def stumbles(module):
    raise KeyError("missing")


def drops_the_return(module):
    ops_named(module, "func.return")[0].erase()


def breaks_a_rule(module):
    ops_named(module, "hlo.add")[0].attributes["axis"] = ir.UnitAttr.get()


def renames(module):
    module.body.operations[0].attributes["sym_name"] = ir.StringAttr.get("other")


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        (
            {"hlo": [stumbles]},
            r"test_passes.py:\d+:0: the pass stumbles raised KeyError: 'missing'",
        ),
        ({"linalg": [stumbles]}, "the pass stumbles raised KeyError"),
        ({"hlo": [drops_the_return]}, "the pass drops_the_return left invalid IR"),
        ({"linalg": [drops_the_return, "cse"]}, "the pass drops_the_return left invalid IR"),
        ({"hlo": [breaks_a_rule]}, "breaks_a_rule left invalid IR: 'hlo.add' op has no attribute"),
        ({"linalg": [renames]}, "the pass renames must keep @main"),
        ({"hlo": [lambda _: ir.Module.create()]}, "must change its module, not return another"),
        ({"hlo": ["no-such-pass"]}, "no-such-pass"),
        ({"hlo": ["bufferize"]}, "the pass bufferize does not map hlo to hlo"),
        ({"hlo": [3]}, "a pass is a function or a name, got 3"),
        ({"memref": []}, "passes must be like"),
        (["cse"], "passes must be like"),
    ],
)
def test_a_failure_names_the_pass(passes, message):
    with pytest.raises(hlox.InvalidArgument, match=message):
        hlox.compile(doubled(), passes=passes)


@pytest.mark.parametrize("name", ["hlo-inline", "two words", stumbles])
def test_a_name_that_cannot_be_a_flag_is_refused(name):
    with pytest.raises(hlox.InvalidArgument):
        hlox.register_pass(name)(stumbles)


def test_a_rewrite_rule_counts_after_its_op_was_compiled_and_cached(monkeypatch, request):
    assert_same(hlox.compile(doubled())(X), X + X)
    monkeypatch.setattr(rules, "_RULES", list(rules._RULES))
    request.addfinalizer(rules.rules_for.cache_clear)
    rules.simplifies("add")(lambda node: hlo.multiply(*node.operands))
    assert_same(hlox.compile(doubled())(X), X * X)


def test_the_example_divides_once_for_each_row(capsys):
    runpy.run_path(Path(__file__).parents[3] / "examples/reciprocal_pass.py", run_name="__main__")
    (division,) = (x for x in capsys.readouterr().out.splitlines() if "hlo.divide" in x)
    assert division.endswith("-> tensor<64xf32>")
