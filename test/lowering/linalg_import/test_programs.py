"""Whole functions: raised or left to MLIR's loops, they run right; the rest are located errors."""

import pickle
import re

import numpy as np
import pytest
from scipy.special import softmax

import hlox
from foreign_linalg import check_against_upstream, function, load, ops_of, parts_of, scheduled
from support import assert_same, random_array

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


@pytest.mark.parametrize(("divisors", "checks"), [("2.0, 3.0", 0), ("2.0, 0.0", 1)])
def test_an_assertion_on_constants_is_left_only_if_it_fails(divisors, checks):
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
    assert ops_of(scheduled(text))["custom_call"] == checks


@pytest.mark.parametrize(
    ("written", "rows", "columns"),
    [("i, i", [0, 1, 2], [0, 1, 2]), ("1, i", 1, [0, 1, 2]), ("2 - i, 0", [2, 1, 0], 0)],
)
def test_elements_that_are_not_written_keep_the_inits_values(written, rows, columns):
    """MLIR's own lowering loses them, so NumPy is the judge here."""
    matrix, at = "tensor<3x3xf32>", f"affine_map<(i) -> ({written})>"
    text = function(
        f"%x: {matrix}, %init: {matrix}",
        matrix,
        f"%r = linalg.generic {{indexing_maps = [affine_map<(i) -> (i, i)>, {at}],",
        f'iterator_types = ["parallel"]}} ins(%x : {matrix}) outs(%init : {matrix}) {{',
        f"^body(%new: f32, %old: f32): linalg.yield %new : f32 }} -> {matrix}",
    )
    x, init = random_array("(f32[3,3], f32[3,3])")
    expected = init.copy()
    expected[rows, columns] = x.diagonal()
    assert_same(hlox.compile(load(text)[0], cache=False)(x, init), expected)


def test_a_reduction_over_nothing_at_run_time_gives_its_init():
    text = function(
        "%x: tensor<5xf32>, %count: index, %init: tensor<f32>",
        "tensor<f32>",
        "%part = tensor.extract_slice %x[0] [%count] [1] : tensor<5xf32> to tensor<?xf32>",
        "%r = linalg.reduce ins(%part : tensor<?xf32>) outs(%init : tensor<f32>) dimensions = [0]",
        "(%new: f32, %old: f32) { linalg.yield %new : f32 }",
    )
    last = hlox.compile(load(text)[0], cache=False)
    assert [last(np.arange(5, dtype="f4"), count, 7) for count in (0, 3)] == [7, 2]


def test_composite_ops_in_a_loop_that_is_not_scheduled():
    row, tiles, bits = "tensor<5xf32>", "tensor<3x2xf32>", "tensor<5xi32>"
    tiling = "inner_dims_pos = [0] inner_tiles = [2]"
    text = function(
        "%x: tensor<3x5xf32>, %filler: f32",
        "tensor<3x5xf32>",
        "%r = scf.forall (%i) in (3) shared_outs(%all = %x) -> tensor<3x5xf32> {",
        f"%0 = tensor.extract_slice %x[%i, 0] [1, 5] [1, 1] : tensor<3x5xf32> to {row}",
        f"%1 = linalg.softmax dimension(0) ins(%0 : {row}) outs(%0 : {row}) -> {row}",
        f"%e = tensor.empty() : {tiles}",
        f"%2 = linalg.pack %1 padding_value(%filler : f32) {tiling} into %e : {row} -> {tiles}",
        f"%3 = linalg.softmax dimension(1) ins(%2 : {tiles}) outs(%e : {tiles}) -> {tiles}",
        f"%4 = linalg.unpack %3 {tiling} into %0 : {tiles} -> {row}",
        f"%5 = math.clampf %0 to [%1, %4] : {row}",
        f"%6 = tensor.bitcast %5 : {row} to {bits}",
        f"%7 = tensor.bitcast %6 : {bits} to {row}",
        "scf.forall.in_parallel { tensor.parallel_insert_slice %7 into %all[%i, 0] [1, 5] [1, 1]",
        f": {row} into tensor<3x5xf32> }} }}",
    )
    x = np.linspace(-1, 1, 15, dtype="f4").reshape(5, 3).T
    low = softmax(x, 1)
    high = softmax(np.pad(low, ((0, 0), (0, 1))).reshape(3, 3, 2), 2).reshape(3, 6)[:, :5]
    result = hlox.compile(load(text)[0], cache=False)(x, 0)
    assert_same(result, np.maximum(np.minimum(x, high), low), atol=1e-6)
