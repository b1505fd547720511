"""torch-mlir's own ops, TOSA and the scaled floats, against NumPy."""

import ml_dtypes
import numpy as np
import pytest
from scipy.special import softmax

from foreign_linalg import compiled, function
from support import assert_same, random_array

X, ROW, PLACES = "tensor<3x19xf32>", "tensor<3xf32>", "tensor<3x19xi32>"
TIES = random_array("f32[3,19]", whole=3)


def returning(signature, types, line):
    values = ", ".join(f"%r#{number}" for number in range(len(types)))
    listed = ", ".join(types)
    body = f"%r:{len(types)} = {line} -> {listed}\nreturn {values} : {listed}"
    return f"func.func @main({signature}) -> ({listed}) {{\n{body}\n}}"


@pytest.mark.parametrize("inclusive", [True, False])
@pytest.mark.parametrize(("op", "ufunc"), [("addf", np.add), ("subf", np.subtract)])
def test_scan(op, ufunc, inclusive):
    line = f"""tm_tensor.scan dimension(1) inclusive({str(inclusive).lower()})
        ins(%x : {X}) outs(%x, %start : {X}, {ROW}) {{ ^body(%total: f32, %new: f32):
        %0 = arith.{op} %total, %new : f32  // a }} in a comment
        tm_tensor.yield %0 : f32 }}"""
    start = np.float32([5, 6, 7])
    expected = ufunc.accumulate(TIES if inclusive else np.c_[start, TIES[:, :-1]], 1)
    scan = compiled(returning(f"%x: {X}, %start: {ROW}", [X, ROW], line))
    assert_same(scan(TIES, start), (expected, expected[:, -1]))


@pytest.mark.parametrize(("predicate", "sign"), [("oge", -1), ("ole", 1), ("olt", 1)])
def test_sort_keeps_the_order_of_ties(predicate, sign):
    line = f"""tm_tensor.sort dimension(1) outs(%x, %i : {X}, {PLACES}) {{
        ^body(%a: f32, %b: f32, %m: i32, %n: i32):
        %0 = arith.cmpf {predicate}, %a, %b : f32
        tm_tensor.yield %0 : i1 }}"""
    order = np.argsort(sign * TIES, 1, stable=True).astype("i4")
    sort = compiled(returning(f"%x: {X}, %i: {PLACES}", [X, PLACES], line))
    found = sort(TIES, np.indices(TIES.shape, "i4")[1])
    assert_same(found, (np.take_along_axis(TIES, order, 1), order))


def test_topk():
    best, places = "tensor<3x4xf32>", "tensor<3x4xi32>"
    line = f"""tm_tensor.topk dimension(1) ins(%x : {X}) outs(%v, %i : {best}, {places}) {{
        ^body(%a: f32, %b: f32):
        %0 = arith.cmpf ogt, %a, %b : f32
        tm_tensor.yield %0 : i1 }}"""
    order = np.argsort(-TIES, 1, stable=True).astype("i4")[:, :4]
    top = compiled(returning(f"%x: {X}, %v: {best}, %i: {places}", [best, places], line))
    found = top(TIES, np.full((3, 4), -np.inf, "f4"), np.zeros((3, 4), "i4"))
    assert_same(found, (np.take_along_axis(TIES, order, 1), order))


def test_scatter_in_the_custom_and_the_generic_form():
    updates, at = "tensor<2x19xf32>", "tensor<2x1xi32>"
    body = """{ ^body(%new: f32, %old: f32):
        %0 = arith.subf %old, %new : f32
        tm_tensor.yield %0 : f32 }"""
    custom = f"""tm_tensor.scatter {{dimension_map = array<i64: 0>}} unique_indices(false)
        ins(%u, %i : {updates}, {at}) outs(%x : {X}) {body}"""
    generic = f""""tm_tensor.scatter"(%u, %i, %x) <{{dimension_map = array<i64: 0>,
        unique_indices = false}}> ({body}) : ({updates}, {at}, {X})"""
    expected = TIES.copy()
    expected[2] -= TIES[0] + TIES[1]
    for line in (custom, generic):
        scatter = compiled(returning(f"%u: {updates}, %i: {at}, %x: {X}", [X], line))
        assert_same(scatter(TIES[:2], np.int32([[2], [2]]), TIES), expected)


def test_attention():
    q, mask = "tensor<1x3x19xf32>", "tensor<1x3x3xi1>"
    line = f"tm_tensor.attention ins(%q, %q, %q, %m : {q}, {q}, {q}, {mask}) outs(%q : {q})"
    x, is_seen = TIES[None] / 4, np.tri(3, dtype=bool)[None]
    expected = softmax(np.where(is_seen, x @ x.mT / 19**0.5, -np.inf), -1).astype("f4") @ x
    attend = compiled(returning(f"%q: {q}, %m: {mask}", [q], line))
    assert_same(attend(x, is_seen), expected, atol=1e-6)


def test_tosa_with_weights_in_a_resource_and_sizes_left_open():
    text = """func.func @main(%x: tensor<?x2xi8>) -> tensor<?x2xi8> {
      %w = "tosa.const"() <{values = dense_resource<w> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
      %factor = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
      %shift = "tosa.const"() <{values = dense<31> : tensor<1xi8>}> : () -> tensor<1xi8>
      %in = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
      %out = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
      %0 = tosa.cast %x : (tensor<?x2xi8>) -> tensor<?x2xi32>
      %1 = tosa.add %0, %w : (tensor<?x2xi32>, tensor<1x2xi32>) -> tensor<?x2xi32>
      %r = tosa.rescale %1, %factor, %shift, %in, %out {scale32 = true, per_channel = false,
          rounding_mode = SINGLE_ROUND, input_unsigned = false, output_unsigned = false}
          : (tensor<?x2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>)
          -> tensor<?x2xi8>
      return %r : tensor<?x2xi8>
    }
    {-# dialect_resources: { builtin: { w: "0x0400000001000000C8000000" } } #-}"""
    x = np.int8([[-128, 127], [4, -7], [5, 0]])
    expected = np.minimum(((x + np.int32([1, 200]) + 1) >> 1) + 3, 127).astype("i1")
    for shape in ("s8[3,2]", "s8[<=5,2]"):
        assert_same(compiled(text, shapes=[shape])(x), expected)


@pytest.mark.parametrize(
    ("type", "dtype"), [("f8E8M0FNU", ml_dtypes.float8_e8m0fnu), ("f32", "f4")]
)
def test_scaled_floats_heed_only_the_exponent_of_a_scale(type, dtype):
    wide, narrow, scales = (f"tensor<4x{each}>" for each in ("f32", "f4E2M1FN", type))
    text = function(
        f"%x: {wide}, %s: {scales}",
        wide,
        f"%0 = arith.scaling_truncf %x, %s : {wide}, {scales} to {narrow}",
        f"%r = arith.scaling_extf %0, %s : {narrow}, {scales} to {wide}",
    )
    given = np.array([2, 0.25, 8, 1]) * (1.9 if type == "f32" else 1)
    found = compiled(text)(np.float32([3.2, -1.4, 1000, 0.2]), given.astype(dtype))
    assert found.tolist() == [3, -1.5, 48, 0]


def test_results_that_are_reduced_over_different_loops():
    def text(count):
        line = f"""linalg.generic {{iterator_types = ["parallel", "reduction"], indexing_maps = [
            affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>, affine_map<(i, k) -> ()>]}}
            ins(%x : {X}) outs(%s, %n : {ROW}, tensor<f32>) {{
            ^body(%new: f32, %sum: f32, %old: f32):
            %0 = arith.addf %sum, %new : f32
            linalg.yield %0, {count} : f32, f32 }} -> ({ROW}, tensor<f32>) //"""
        return returning(f"%x: {X}, %s: {ROW}, %n: tensor<f32>", [ROW, "tensor<f32>"], line)

    sums, arguments = TIES.sum(1), (TIES, np.zeros(3, "f4"), 0)
    assert_same(compiled(text("%new"))(*arguments), (sums, TIES[-1, -1]))
    assert_same(compiled(text("%0"), remarks=1)(*arguments), (sums, sums[-1]))


def test_shape():
    text = function(
        "%x: tensor<?x3xf32>",
        "index",
        "%0 = shape.shape_of %x : tensor<?x3xf32> -> tensor<2xindex>",
        "%r = shape.num_elements %0 : tensor<2xindex> -> index",
    )
    assert compiled(text, shapes=[(5, 3)])(np.zeros((5, 3), "f4")) == 15


def test_tosa_is_lowered_at_the_given_sizes():
    any, window = "tensor<*xf32>", "array<i64: 2, 2>"
    text = function(
        f"%x: {any}",
        any,
        '%z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>',
        f"%r = tosa.avg_pool2d %x, %z, %z {{acc_type = f32, kernel = {window}, stride = {window},",
        f"pad = array<i64: 0, 0, 0, 0>}} : ({any}, tensor<1xf32>, tensor<1xf32>) -> {any}",
    )
    x = random_array("f32[2,4,6,3]", whole=3)
    expected = x.reshape(2, 2, 2, 3, 2, 3).mean((2, 4))
    assert_same(compiled(text, shapes=["f32[<=3,4,6,3]"])(x), expected)
