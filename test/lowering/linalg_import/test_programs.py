"""Whole functions: raised or left to MLIR's loops, they run right; the rest are located errors."""

import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import hlox
from foreign_linalg import check_against_upstream, load, ops_of, scheduled
from support import assert_same, random_array


def parts_of(name):
    parts = (Path(__file__).parent / "Inputs" / name).read_text().split("\n\n", 1)[1]
    return {re.search("// (.*)", text)[1]: text for text in parts.split("// -----")}


SCHEDULED, UNSCHEDULED = parts_of("scheduled.mlir"), parts_of("unscheduled.mlir")


@pytest.mark.parametrize("name", SCHEDULED)
def test_a_raised_function(name):
    check_against_upstream(SCHEDULED[name])


@pytest.mark.parametrize("reason", UNSCHEDULED)
def test_the_rest_runs_as_upstream_loops_with_a_remark(reason):
    computation, remarks = load(UNSCHEDULED[reason])
    (remark,) = remarks
    assert re.match(rf"test.mlir:\d+:\d+: {re.escape(reason)}; it runs as MLIR's", remark)
    check_against_upstream(UNSCHEDULED[reason], computation=pickle.loads(pickle.dumps(computation)))


def function(signature, result, *lines):
    body = "\n".join(lines)
    return f"func.func @main({signature}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def run(text, *arguments):
    return hlox.compile(scheduled(text), cache=False)(*arguments)


def test_packing_and_unpacking():
    x, tiles = (
        random_array("f32[13,7]"),
        "outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 4]",
    )
    plain, packed = "tensor<13x7xf32>", "tensor<4x4x2x4xf32>"
    expected = (
        np.pad(x, ((0, 3), (0, 1)), constant_values=9).reshape(4, 4, 4, 2).transpose(2, 0, 3, 1)
    )
    text = function(
        f"%x: {plain}, %v: f32",
        packed,
        f"%e = tensor.empty() : {packed}",
        f"%r = linalg.pack %x padding_value(%v : f32) {tiles} into %e : {plain} -> {packed}",
    )
    assert_same(run(text, x, np.float32(9)), expected)
    text = function(
        f"%x: {packed}",
        plain,
        f"%e = tensor.empty() : {plain}",
        f"%r = linalg.unpack %x {tiles} into %e : {packed} -> {plain}",
    )
    assert_same(run(text, expected), x)


def test_gather_and_scatter():
    x, at = random_array("f32[4,3,5]"), np.array([[3, 0], [1, 4]])
    types = "tensor<4x3x5xf32>, tensor<2x2xindex>"
    text = function(
        "%x: tensor<4x3x5xf32>, %at: tensor<2x2xindex>",
        "tensor<4x3x5xf32>",
        f"%0 = tensor.gather %x[%at] gather_dims([0, 2]) : ({types}) -> tensor<2x1x3x1xf32>",
        "%1 = arith.negf %0 : tensor<2x1x3x1xf32>",
        "%r = tensor.scatter %1 into %x[%at] scatter_dims([0, 2]) unique",
        f"  : (tensor<2x1x3x1xf32>, {types}) -> tensor<4x3x5xf32>",
    )
    expected = x.copy()
    expected[at[:, 0], :, at[:, 1]] *= -1
    assert_same(run(text, x, at), expected)


def test_softmax():
    x, type = random_array("f32[5,19]"), "tensor<5x19xf32>"
    line = f"%r = linalg.softmax dimension(0) ins(%x : {type}) outs(%x : {type}) -> {type}"
    assert_same(
        run(function(f"%x: {type}", type, line), x), np.exp(x) / np.exp(x).sum(0), rtol=1e-6
    )


def test_general_maps_and_slices_fuse_into_one_kernel():
    computation = scheduled(
        SCHEDULED["general maps: reversed, diagonal, skewed, divided and constant"]
    )
    assert len(hlox.compile(computation, cache=False)._code.kernels) == 1


def test_argmax_is_one_reduction():
    assert not ops_of(scheduled(SCHEDULED["argmax as torch-mlir writes it"]))["while"]


LOOKUP = """func.func @main(%table: tensor<5xf32>, %at: tensor<3xi32>) -> tensor<3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %r = tensor.generate {
  ^body(%i: index):
    %raw = tensor.extract %at[%i] : tensor<3xi32>
    %j = arith.index_cast %raw : i32 to index
    %is_natural = arith.cmpi sge, %j, %c0 : index
    cf.assert %is_natural, "negative"
    %is_below = arith.cmpi slt, %j, %c5 : index
    cf.assert %is_below, "too \\22large\\22"
    %e = tensor.extract %table[%j] : tensor<5xf32>
    EXTRA
    tensor.yield %e : f32
  } : tensor<3xf32>
  return %r : tensor<3xf32>
}"""


@pytest.mark.parametrize("extra", ["", "%unscheduled = math.erfc %e : f32"])
def test_a_failed_assertion_is_an_error_that_names_its_place(extra):
    computation, remarks = load(LOOKUP.replace("EXTRA", extra))
    assert len(remarks) == bool(extra)
    lookup, table = hlox.compile(computation, cache=False), random_array("f32[5]")
    with pytest.raises(hlox.Error, match=r"test.mlir:10:5: assertion failed: negative"):
        lookup(table, np.int32([0, -(2**31), 1]))
    with pytest.raises(hlox.Error, match=r'test.mlir:12:5: assertion failed: too "large"'):
        lookup(table, np.int32([0, 1, 5]))
    assert_same(lookup(table, np.int32([4, 0, 2])), table[[4, 0, 2]])


def test_assertions_end_loops_that_would_not_end():
    text = function(
        "%step: i32, %limit: i32",
        "i32",
        "%zero = arith.constant 0 : i32",
        "%end = arith.constant 100 : i32",
        "%moves = arith.cmpi sgt, %step, %zero : i32",
        'cf.assert %moves, "stuck"',
        "%r = scf.for %i = %zero to %end step %step iter_args(%sum = %zero) -> i32 : i32 {",
        "  %fits = arith.cmpi slt, %sum, %limit : i32",
        '  cf.assert %fits, "too much"',
        "  %more = arith.addi %sum, %i : i32",
        "  scf.yield %more : i32",
        "}",
    )
    total = hlox.compile(scheduled(text), cache=False)
    assert total(np.int32(10), np.int32(999)) == 450
    for step, limit, message in ((0, 999, "stuck"), (10, 50, "too much")):
        with pytest.raises(hlox.Error, match=message):
            total(np.int32(step), np.int32(limit))


@pytest.mark.parametrize(("divisors", "branches"), [("2.0, 3.0", 0), ("2.0, 0.0", 1)])
def test_an_assertion_on_constants_is_left_only_if_it_fails(divisors, branches):
    text = function(
        "",
        "tensor<2xf32>",
        f"%x = arith.constant dense<[{divisors}]> : tensor<2xf32>",
        "%r = linalg.map ins(%x : tensor<2xf32>) outs(%x : tensor<2xf32>) (%e: f32, %old: f32) {",
        "  %zero = arith.constant 0.0 : f32",
        "  %root = math.sqrt %e : f32",
        "  %divides = arith.cmpf one, %root, %zero : f32",
        '  cf.assert %divides, "zero"',
        "  linalg.yield %root : f32",
        "}",
    )
    assert ops_of(scheduled(text))["conditional"] == branches
