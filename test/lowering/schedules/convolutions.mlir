// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// A convolution is a product over its taps and channels, with no copy of the windows.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel contraction: threads=2
// CHECK-NEXT:  contraction [d0:2 d1:14 d2:30 d3:48 | d4:3 d6:120] vector=d3:48 width=8 tile=
// CHECK-NOT:   kernel
func.func @dense(%arg0: tensor<2x30x34x24xf32>, %arg1: tensor<3x5x24x48xf32>) -> tensor<2x14x30x48xf32> {
  %0 = "hlo.convolution"(%arg0, %arg1) {dim_labels = {input = array<i64: 0, 3, 1, 2>, kernel = array<i64: 3, 2, 0, 1>, output = array<i64: 0, 3, 1, 2>}, to = f32, window = {lhs_dilate = array<i64: 1, 1>, pad_high = array<i64: 0, 0>, pad_low = array<i64: 0, 0>, rhs_dilate = array<i64: 1, 1>, rhs_reversal = array<i64: 0, 0>, size = array<i64: 3, 5>, stride = array<i64: 2, 1>}} : (tensor<2x30x34x24xf32>, tensor<3x5x24x48xf32>) -> tensor<2x14x30x48xf32>
  return %0 : tensor<2x14x30x48xf32>
}

// -----

// A depthwise one has no product to tile, and puts its channels in the lanes.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel
// CHECK-NEXT:  reduction {{.+}} | d4:3 d5:5] vector=d3:24 width=8
func.func @depthwise(%arg0: tensor<2x30x34x24xf32>, %arg1: tensor<3x5x1x24xf32>) -> tensor<2x28x30x24xf32> {
  %0 = "hlo.convolution"(%arg0, %arg1) {dim_labels = {input = array<i64: 0, 3, 1, 2>, kernel = array<i64: 3, 2, 0, 1>, output = array<i64: 0, 3, 1, 2>}, feature_group_count = 24 : i64, to = f32, window = {lhs_dilate = array<i64: 1, 1>, pad_high = array<i64: 0, 0>, pad_low = array<i64: 0, 0>, rhs_dilate = array<i64: 1, 1>, rhs_reversal = array<i64: 0, 0>, size = array<i64: 3, 5>, stride = array<i64: 1, 1>}} : (tensor<2x30x34x24xf32>, tensor<3x5x1x24xf32>) -> tensor<2x28x30x24xf32>
  return %0 : tensor<2x28x30x24xf32>
}
