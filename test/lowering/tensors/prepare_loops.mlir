// RUN: xla-opt %s --split-input-file --hlo-prepare-loops | FileCheck %s

// A long sum of narrow floats is taken in f32, and rounded once.
// CHECK-LABEL: func.func @narrow_sum(
// CHECK:       %[[WIDE:.+]] = "hlo.convert"(%arg0) {to = f32}
// CHECK:       %[[SUM:.+]] = "hlo.reduce"(%[[WIDE]],
// CHECK:       "hlo.convert"(%[[SUM]]) {to = bf16}
func.func @narrow_sum(%arg0: tensor<300xbf16>) -> tensor<bf16> {
  %0 = "hlo.constant"() {value = dense<0.000000e+00> : tensor<bf16>} : () -> tensor<bf16>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 0>, to_apply = @plus} : (tensor<300xbf16>, tensor<bf16>) -> tensor<bf16>
  return %1 : tensor<bf16>
}
func.func private @plus(%arg0: tensor<bf16>, %arg1: tensor<bf16>) -> tensor<bf16> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<bf16>, tensor<bf16>) -> tensor<bf16>
  return %0 : tensor<bf16>
}

// -----

// A window's padding becomes an op, which fusion may then store or not.
// CHECK-LABEL: func.func @padded_window(
// CHECK:       %[[PADDED:.+]] = "hlo.pad"(%arg0,
// CHECK:       "hlo.reduce_window"(%[[PADDED]], {{.+}} pad_high = array<i64: 0>, pad_low = array<i64: 0>
func.func @padded_window(%arg0: tensor<37xf32>) -> tensor<19xf32> {
  %0 = "hlo.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %1 = "hlo.reduce_window"(%arg0, %0) {to_apply = @larger, window = {lhs_dilate = array<i64: 1>, pad_high = array<i64: 1>, pad_low = array<i64: 1>, rhs_dilate = array<i64: 1>, rhs_reversal = array<i64: 0>, size = array<i64: 3>, stride = array<i64: 2>}} : (tensor<37xf32>, tensor<f32>) -> tensor<19xf32>
  return %1 : tensor<19xf32>
}
func.func private @larger(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.maximum"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
