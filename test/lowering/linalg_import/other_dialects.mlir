// RUN: xla-opt %s --split-input-file --emit=hlo 2>&1 | FileCheck %s --implicit-check-not=remark

// CHECK-LABEL: func.func @tosa(
// CHECK: "hlo.dot"
// CHECK-NOT: "hlo.add"
// CHECK: "hlo.tanh"
func.func @tosa(%x: tensor<2x3xf32>, %w: tensor<1x3x5xf32>) -> tensor<1x2x5xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %sizes = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.reshape %x, %sizes : (tensor<2x3xf32>, !tosa.shape<3>) -> tensor<1x2x3xf32>
  %1 = tosa.matmul %0, %w, %zero, %zero
      : (tensor<1x2x3xf32>, tensor<1x3x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x5xf32>
  %2 = tosa.tanh %1 : (tensor<1x2x5xf32>) -> tensor<1x2x5xf32>
  return %2 : tensor<1x2x5xf32>
}

// -----

// CHECK-LABEL: func.func @affine(
// CHECK: "hlo.while"
func.func @affine(%x: tensor<7xi32>) -> tensor<7xi32> {
  %r = affine.for %i = 1 to 7 step 2 iter_args(%t = %x) -> tensor<7xi32> {
    %e = arith.index_cast %i : index to i32
    %u = tensor.insert %e into %t[%i] : tensor<7xi32>
    affine.yield %u : tensor<7xi32>
  }
  return %r : tensor<7xi32>
}

// -----

// CHECK-LABEL: func.func @tm_tensor(
// CHECK: "hlo.reduce_window"
func.func @tm_tensor(%x: tensor<3x40xf32>, %start: tensor<3xf32>) -> tensor<3x40xf32> {
  %0:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%x : tensor<3x40xf32>)
      outs(%x, %start : tensor<3x40xf32>, tensor<3xf32>) {
  ^body(%total: f32, %new: f32):
    %1 = arith.addf %total, %new : f32
    tm_tensor.yield %1 : f32
  } -> tensor<3x40xf32>, tensor<3xf32>
  return %0#0 : tensor<3x40xf32>
}

// -----

// CHECK-LABEL: func.func @notes_of_unknown_dialects(
// CHECK: "hlo.negate"
func.func @notes_of_unknown_dialects(%x: tensor<3xf32> {my.name = #my.label<"x">}) -> tensor<3xf32> {
  %0 = arith.negf %x {my.range = #my<between 0, 1>, config = #my.tiles<[4]>} : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// The form of torch-mlir's adaptive pool, with one count for all channels.
// CHECK-LABEL: func.func @results_reduced_over_different_loops(
// CHECK: "hlo.reduce"
// CHECK-NOT: "hlo.while"
func.func @results_reduced_over_different_loops(%x: tensor<5x3x7xf32>, %s: tensor<5x3xf32>, %n: tensor<3xindex>)
    -> (tensor<5x3xf32>, tensor<3xindex>) {
  %r:2 = linalg.generic {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(c, i, k) -> (c, i, k)>, affine_map<(c, i, k) -> (c, i)>, affine_map<(c, i, k) -> (i)>]}
      ins(%x : tensor<5x3x7xf32>) outs(%s, %n : tensor<5x3xf32>, tensor<3xindex>) {
  ^body(%new: f32, %sum: f32, %old: index):
    %0 = arith.addf %sum, %new : f32
    %k = linalg.index 2 : index
    linalg.yield %0, %k : f32, index
  } -> (tensor<5x3xf32>, tensor<3xindex>)
  return %r#0, %r#1 : tensor<5x3xf32>, tensor<3xindex>
}
