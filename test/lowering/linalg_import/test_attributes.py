"""No attribute that could change a result is dropped."""

import importlib
import inspect
import re

import ml_dtypes
import numpy as np
import pytest

import hlox
from foreign_linalg import compiled, function, load
from hlox_lowering.linalg_import import attributes, module  # noqa: F401
from hlox_lowering.linalg_import.rounding import ROUNDING_MODES
from hlox_lowering.linalg_import.rules import RULES
from support import assert_same

BRANCH = "cf.br ^rest\n^rest:"


def test_every_attribute_that_mlir_defines_for_an_op_with_a_rule_is_accounted_for():
    defined = set()
    for dialect in {name.partition(".")[0] for name in RULES if "." in name} - {"tm_tensor"}:
        for kind in vars(importlib.import_module(f"mlir.dialects._{dialect}_ops_gen")).values():
            name = getattr(kind, "OPERATION_NAME", "")
            if name in RULES or (name.startswith("linalg.") and "winograd" not in name):
                defined.update(
                    re.findall(r'attributes\["(\w+)"\]', inspect.getsource(kind.__init__))
                )
    assert len(defined) > 40 and defined <= attributes.ACCOUNTED_FOR


def test_one_that_is_not_is_refused(monkeypatch):
    monkeypatch.setattr(attributes, "ACCOUNTED_FOR", attributes.ACCOUNTED_FOR - {"fastmath"})
    with pytest.raises(hlox.Unimplemented, match="negf' op has the attribute fastmath"):
        load(function("%x: f32", "f32", "%r = arith.negf %x : f32"))


@pytest.mark.parametrize("branch", ["", BRANCH])
@pytest.mark.parametrize(
    "line",
    [
        "%r = arith.addf %x, %x {roundingmode = 1 : i32} : f32",
        '%r = "arith.addf"(%x, %x) <{roundingmode = 1 : i32}> : (f32, f32) -> f32',
        "%r = math.erfc %x {roundingmode} : f32",
    ],
)
def test_an_unknown_inherent_attribute_is_refused_by_name(line, branch):
    with pytest.raises(hlox.Unimplemented, match=r"test.mlir:\d:6: .* roundingmode that MLIR 22"):
        load(function("%x: f32", "f32", branch, line))


def test_so_is_one_on_an_op_that_mlirs_passes_would_replace():
    type = "tensor<f32>"
    with pytest.raises(hlox.Unimplemented, match=r"test.mlir:2:6: .* saturate that MLIR 22"):
        load(function(f"%x: {type}", type, f"%r = tosa.exp %x {{saturate}} : ({type}) -> {type}"))


@pytest.mark.parametrize("branch", ["", BRANCH])
def test_flags_that_only_allow_and_notes_change_nothing(branch):
    text = function(
        "%x: f32, %i: i8",
        "i1",
        branch,
        "%is_nan = arith.cmpf uno, %x, %x fastmath<fast> {my.note, __tag__} : f32",
        "%one = arith.constant 1 : i8",
        "%more = arith.addi %i, %one overflow<nsw> : i8",
        "%wraps = arith.cmpi slt, %more, %i : i8",
        "%r = arith.andi %is_nan, %wraps : i1",
    )
    assert compiled(text, remarks=bool(branch))(np.nan, 127)


def rounded(x, dtype, mode):
    """By searching all the values of the type."""
    info = ml_dtypes.finfo(dtype)
    values = np.arange(1 << info.bits - 1, dtype=f"u{info.bits // 8}").view(dtype)
    with np.errstate(invalid="ignore"):
        sizes = values[~np.isnan(values)].astype("f8")
    size = abs(x.astype("f8"))
    low, high = (
        sizes[np.searchsorted(sizes, size, "right") - 1],
        sizes[np.searchsorted(sizes, size)],
    )
    middle = (low + np.minimum(high, 2.0**info.maxexp)) / 2
    is_high = {"downward": x < 0, "upward": x > 0, "to_nearest_away": size >= middle}.get(
        mode, False
    )
    return np.copysign(np.where(is_high, high, low), x).astype(dtype)


@pytest.mark.parametrize("mode", ROUNDING_MODES[1:])
@pytest.mark.parametrize(
    ("wide", "narrow", "dtype"),
    [
        ("f32", "f16", np.float16),
        ("f64", "bf16", ml_dtypes.bfloat16),
        ("f32", "f8E5M2", ml_dtypes.float8_e5m2),
    ],
)
def test_truncf_rounds_as_it_says(wide, narrow, dtype, mode):
    info = ml_dtypes.finfo(dtype)
    step, tiny, most = (float(x) for x in (info.eps, info.smallest_subnormal, info.max))
    x = np.array([0, 1, 1 + step / 2, 1 + 1.5 * step, 2 - step / 4, tiny / 2, 2.5 * tiny, most])
    x = np.concatenate([x, [most * (1 + step / 4), most * 4, np.inf]]).astype(f"float{wide[1:]}")
    x = np.concatenate([x, np.nextafter(x, 0), np.nextafter(x, np.inf)])
    x = np.concatenate([x, -x])
    source, result = (f"tensor<{x.size + 1}x{type}>" for type in (wide, narrow))
    text = function(f"%x: {source}", result, f"%r = arith.truncf %x {mode} : {source} to {result}")
    found = compiled(text)(np.append(x, x.dtype.type(np.nan)))
    assert np.isnan(found[-1])
    assert_same(found[:-1], rounded(x, dtype, mode))


@pytest.mark.parametrize(("type", "branch"), [("f8E4M3FN", ""), ("f16", BRANCH)])
def test_or_is_refused(type, branch):
    text = function("%x: f32", type, branch, f"%r = arith.truncf %x upward : f32 to {type}")
    with pytest.raises(hlox.Unimplemented, match="rounding mode"):
        load(text)
