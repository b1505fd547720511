"""The ops of arith and math mean what upstream's lowering says, on edge values too."""

import itertools

import ml_dtypes
import numpy as np
import pytest
from mlir.dialects import arith, math

from foreign_linalg import check_against_upstream
from hlox_dialect.element_types import ELEMENT_TYPES
from hlox_lowering.linalg_import.rules import RULES

DTYPES = {type.mlir: type.dtype for type in ELEMENT_TYPES.values()} | {"index": np.int64}
FLOATS = [0.0, -0.0, 0.3, 0.5, -0.5, 1, -1, 1.5, 2.5, -2.5, 8, 1000, 1e-40, np.inf, -np.inf, np.nan]


def edge_values(type):
    if type == "i1":
        return [False, True]
    if "f" in type:
        return FLOATS
    info = ml_dtypes.iinfo(DTYPES[type])
    return [0, 1, -1, 2, -2, 3, 7, -7, 12, 100, info.max, info.min]


def check_lines(types, lines, keep=lambda *values: True, **tolerance):
    """Each line is an op on %0, %1 and so on, and its results' types."""
    rows = [row for row in itertools.product(*map(edge_values, types)) if keep(*row)]
    arguments = [np.array(xs).astype(DTYPES[t]) for xs, t in zip(zip(*rows), types)]  # noqa: B905
    results = [type for _, *kinds in lines for type in kinds]
    names = iter(f"%r{n}" for n in range(len(results)))
    body = [f"{', '.join(next(names) for _ in kinds)} = {op}" for op, *kinds in lines]

    def tensor(type):
        return f"tensor<{len(rows)}x{type}>"

    def listed(pattern, kinds):
        return ", ".join(pattern.format(n=n, t=t, T=tensor(t)) for n, t in enumerate(kinds))

    outs, maps = listed("{T}", results), ", ".join(["#each"] * len([*types, *results]))
    text = f"""
    #each = affine_map<(i) -> (i)>
    func.func @main({listed("%a{n}: {T}", types)}) -> ({outs}) {{
      {" ".join(f"%e{n} = tensor.empty() : {tensor(t)}" for n, t in enumerate(results))}
      {listed("%y{n}", results)} = linalg.generic
          {{indexing_maps = [{maps}], iterator_types = ["parallel"]}}
          ins({listed("%a{n}", types)} : {listed("{T}", types)})
          outs({listed("%e{n}", results)} : {outs}) {{
      ^body({listed("%{n}: {t}", types)}, {listed("%o{n}: {t}", results)}):
        {" ".join(body)}
        linalg.yield {listed("%r{n}", results)} : {listed("{t}", results)}
      }} -> ({outs})
      return {listed("%y{n}", results)} : {outs}
    }}"""
    check_against_upstream(text, arguments, compiled=False, **tolerance)


def same_type(names, operands, type):
    return [(f"{name} {operands} : {type}", type) for name in names]


def arith_ops(names):
    return [f"arith.{name}" for name in names.split()]


def math_ops(names):
    return [f"math.{name}" for name in names.split()]


@pytest.mark.parametrize("type", ["i1", "i8", "i32", "i64"])
def test_integers(type):
    names = arith_ops("addi subi muli andi ori xori maxsi maxui minsi minui")
    lines = same_type(names, "%0, %1", type) + same_type(math_ops("ctpop ctlz cttz"), "%0", type)
    lines += [
        (f"arith.cmpi {predicate}, %0, %1 : {type}", "i1") for predicate in arith.CmpIPredicate
    ]
    lines += [(f"arith.mul{s}i_extended %0, %1 : {type}", type, type) for s in "su"]
    lines += [(f"arith.addui_extended %0, %1 : {type}, i1", type, "i1")]
    check_lines([type] * 2, lines)


@pytest.mark.parametrize("type", ["i8", "i64", "index"])
def test_integers_where_they_are_defined(type):
    names = arith_ops("divsi divui remsi remui ceildivsi ceildivui floordivsi")
    lowest = edge_values(type)[-1]
    check_lines([type] * 2, same_type(names, "%0, %1", type), lambda a, b: b and a != lowest)
    names = arith_ops("shli shrsi shrui")
    check_lines([type] * 2, same_type(names, "%0, %1", type), lambda a, b: 0 <= b < 8)


def test_integer_powers():
    lines = [("math.ipowi %0, %1 : i32", "i32"), ("math.absi %0 : i32", "i32")]
    check_lines(["i32"] * 2, lines, lambda a, b: a or b >= 0)
    lines = [("math.fpowi %0, %1 : f32, i32", "f32")]
    check_lines(
        ["f32", "i32"], lines, lambda a, b: abs(b) < 13 or abs(a) == 1, rtol=1e-6, atol=1e-37
    )


@pytest.mark.parametrize("type", ["f32", "f64"])
def test_exact_floats(type):
    names = [*arith_ops("addf subf mulf divf remf maximumf minimumf"), "math.copysign"]
    lines = same_type(names, "%0, %1", type)
    lines += same_type(math_ops("absf ceil floor round roundeven trunc sqrt"), "%0", type)
    lines += same_type(["arith.negf"], "%0", type) + same_type(["math.fma"], "%0, %1, %0", type)
    lines += [(f"math.is{x} %0 : {type}", "i1") for x in ("nan", "inf", "finite", "normal")]
    lines += [
        (f"arith.cmpf {predicate}, %0, %1 : {type}", "i1") for predicate in arith.CmpFPredicate
    ]
    check_lines([type] * 2, lines, signed_zeros=True)
    check_lines([type] * 2, same_type(arith_ops("maxnumf minnumf"), "%0, %1", type))


def test_math_functions():
    names = "acos acosh asin asinh atan atanh cbrt cos cosh erf exp exp2 expm1 log log10 log1p log2"
    lines = same_type(math_ops(f"{names} rsqrt sin sinh tan tanh"), "%0", "f32")
    lines += same_type(math_ops("atan2 powf"), "%0, %1", "f32")
    lines += [("math.sincos %0 : f32", "f32", "f32")]
    check_lines(["f32"] * 2, lines, rtol=1e-6, atol=1e-43)


@pytest.mark.parametrize("type", ["i1", "i8", "i32"])
def test_casts_of_integers(type):
    casts = [("extsi", "i64"), ("extui", "i64"), ("index_cast", "index"), ("index_castui", "index")]
    casts += [("sitofp", "f32"), ("uitofp", "f64")]
    lines = [(f"arith.{op} %0 : {type} to {to}", to) for op, to in casts]
    lines += [(f"arith.trunci %1 : i64 to {type}", type)]
    check_lines([type, "i64"], lines)


def test_casts_of_floats():
    casts = [("extf", "f64"), ("truncf", "bf16"), ("bitcast", "i32")]
    check_lines(["f32"], [(f"arith.{op} %0 : f32 to {to}", to) for op, to in casts])
    lines = [(f"arith.fpto{sign}i %0 : f32 to i16", "i16") for sign in "su"]
    check_lines(["f32"], lines, lambda x: -1 < x < 2**15)


def test_few_ops_are_left_to_the_fallback():
    classes = [x for dialect in (arith, math) for x in vars(dialect).values()]
    names = {x.OPERATION_NAME for x in classes if hasattr(x, "OPERATION_NAME")}
    assert names - RULES.keys() == {"math.erfc"}
