"""Every declared op can be compiled and checked, and a stage refuses what it must not hold."""

import pytest

from hlox_dialect import ops, reference, traits
from hlox_dialect.declaration import OPS
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.graph import located
from hlox_dialect.shape import Shape
from hlox_lowering import pipeline
from hlox_lowering.graph import reorderings
from hlox_lowering.graph.required.expand.rules import RULES as EXPANSIONS
from hlox_lowering.legality import Dialects
from hlox_lowering.options import Options
from hlox_lowering.passes import PASSES, Unit, module_pass
from hlox_lowering.scalar.elementwise import lower_elementwise
from hlox_lowering.scalar.values import constant_value
from hlox_lowering.target import named_target
from hlox_lowering.tensors import elements, statements
from support import constant, function_of

OPTIONS = Options(named_target(None))
ATTRIBUTES = {"direction": "LT", "to": "f32", "exponent_bits": 5, "mantissa_bits": 3}


def lowers_on_scalars(op):
    attrs = {key: value for key, value in ATTRIBUTES.items() if key in op.attributes}
    for type in ("f32", "s32", "pred"):
        one = constant(1, type)
        try:
            node = op(*[one] * len(op.operands), **attrs)
        except Exception:
            continue
        value = constant_value(one.attrs["value"], one.shape.element_type)
        return lower_elementwise(node, [value] * len(op.operands)) is not None
    return False


@pytest.mark.parametrize("name", OPS)
def test_every_op_has_a_lowering_and_a_reference(name):
    op = OPS[name]
    assert name in reference.RULES or name == "parameter"
    if not op.traits.isdisjoint({traits.PLUMBING, traits.COMPLEX_PART, traits.RUN_TIME_SIZE}):
        return  # A pass of its own removes each of these kinds.
    if traits.CORE not in op.traits:
        assert name in EXPANSIONS or name in ("call", "custom_call")
    elif traits.ELEMENTWISE in op.traits:
        assert name in EXPANSIONS or lowers_on_scalars(op)
    else:
        assert name in {
            "parameter",
            "end_effects",
            *elements._RULES,
            *statements._RULES,
            *reorderings.RULES,
        }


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
        (ops.opt_barrier, "f32[2]", "'hlo.opt_barrier' op must not remain"),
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
