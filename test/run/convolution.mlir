// RUN: xla-run %s | FileCheck %s

// The first feature picks two corners of each window, and the second sums its middle channel.
// CHECK:      { 160, 181, 203 },
// CHECK-NEXT: { 24, 38, 46 }
func.func @main() -> tensor<1x2x3xf32> {
  %0 = "hlo.iota"() {iota_dimension = 0 : i64, shape = tensor<21xf32>} : () -> tensor<21xf32>
  %1 = "hlo.reshape"(%0) {sizes = array<i64: 1, 3, 7>} : (tensor<21xf32>) -> tensor<1x3x7xf32>
  %2 = "hlo.constant"() {value = dense<[[[1.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 1.000000e+01]], [[0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00], [1.000000e+00, 1.000000e+00, 1.000000e+00, 1.000000e+00], [0.000000e+00, 0.000000e+00, 0.000000e+00, 0.000000e+00]]]> : tensor<2x3x4xf32>} : () -> tensor<2x3x4xf32>
  %3 = "hlo.convolution"(%1, %2) {dim_labels = {input = array<i64: 0, 1, 2>, kernel = array<i64: 0, 1, 2>, output = array<i64: 0, 1, 2>}, to = f32, window = {lhs_dilate = array<i64: 1>, pad_high = array<i64: 0>, pad_low = array<i64: 1>, rhs_dilate = array<i64: 1>, rhs_reversal = array<i64: 0>, size = array<i64: 4>, stride = array<i64: 2>}} : (tensor<1x3x7xf32>, tensor<2x3x4xf32>) -> tensor<1x2x3xf32>
  return %3 : tensor<1x2x3xf32>
}
