// RUN: xla-opt %s --split-input-file --import-linalg --hlo-simplify | FileCheck %s

// A product of a filled result is a dot, whichever way its maps run.
// CHECK-LABEL: func.func @product(
// CHECK-NEXT:    "hlo.dot"(%arg0, %arg1) {lhs_contracting_dims = array<i64: 0>, rhs_contracting_dims = array<i64: 1>
// CHECK-NEXT:    return
func.func @product(%a: tensor<7x5xf32>, %b: tensor<3x7xf32>) -> tensor<5x3xf32> {
  %zeros = arith.constant dense<0.0> : tensor<5x3xf32>
  %0 = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%a, %b : tensor<7x5xf32>, tensor<3x7xf32>) outs(%zeros : tensor<5x3xf32>) -> tensor<5x3xf32>
  return %0 : tensor<5x3xf32>
}

// -----

// A convolution is found from its maps, with no name to go by, and takes over its padding.
// CHECK-LABEL: func.func @convolution(
// CHECK-NEXT:    "hlo.convolution"(%arg0, %arg1)
// CHECK-SAME:      pad_high = array<i64: 1>, pad_low = array<i64: 2>, rhs_dilate = array<i64: 3>
// CHECK-SAME:      stride = array<i64: 2>
// CHECK-NEXT:    return
func.func @convolution(%x: tensor<2x14x3xf32>, %w: tensor<4x3x5xf32>) -> tensor<2x4x5xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %x low[0, 2, 0] high[0, 1, 0] {
  ^body(%n: index, %i: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<2x14x3xf32> to tensor<2x17x3xf32>
  %zeros = tensor.splat %zero : tensor<2x4x5xf32>
  %0 = linalg.generic {
      indexing_maps = [affine_map<(n, i, f, k, c) -> (n, i * 2 + k * 3, c)>,
                       affine_map<(n, i, f, k, c) -> (k, c, f)>, affine_map<(n, i, f, k, c) -> (n, i, f)>],
      iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%padded, %w : tensor<2x17x3xf32>, tensor<4x3x5xf32>) outs(%zeros : tensor<2x4x5xf32>) {
  ^body(%a: f32, %b: f32, %sum: f32):
    %1 = math.fma %a, %b, %sum : f32
    linalg.yield %1 : f32
  } -> tensor<2x4x5xf32>
  return %0 : tensor<2x4x5xf32>
}

// -----

// Insertions side by side are a concatenation, so that nothing is filled first.
// CHECK-LABEL: func.func @joined(
// CHECK-NEXT:    "hlo.concatenate"(%arg0, %arg1)
// CHECK-NEXT:    return
func.func @joined(%a: tensor<2xi32>, %b: tensor<3xi32>) -> tensor<5xi32> {
  %empty = tensor.empty() : tensor<5xi32>
  %0 = tensor.insert_slice %a into %empty[0] [2] [1] : tensor<2xi32> into tensor<5xi32>
  %1 = tensor.insert_slice %b into %0[2] [3] [1] : tensor<3xi32> into tensor<5xi32>
  return %1 : tensor<5xi32>
}

// -----

// `hlo` may reorder a reduction, so one whose order matters is a loop.
// CHECK-LABEL: func.func @horner(
// CHECK-NOT:     hlo.reduce
// CHECK:         "hlo.while"
func.func @horner(%x: tensor<5x30xf32>, %start: tensor<5xf32>) -> tensor<5xf32> {
  %half = arith.constant 0.5 : f32
  %0 = linalg.reduce ins(%x : tensor<5x30xf32>) outs(%start : tensor<5xf32>) dimensions = [1]
    (%e: f32, %total: f32) {
      %1 = math.fma %total, %half, %e : f32
      linalg.yield %1 : f32
    }
  return %0 : tensor<5xf32>
}
