// RUN: xla-run %s | FileCheck %s

// The sort is stable, and NaN comes last in the total order.
// CHECK:      { -7, -1, 0.5, 3, nan },
// CHECK-NEXT: { -0, 1, 2, 2, 9 }
// CHECK:      { 4, 1, 3, 0, 2 },
// CHECK-NEXT: { 4, 2, 0, 1, 3 }
func.func @main() -> tuple<tensor<2x5xf32>, tensor<2x5xi32>> {
  %0 = "hlo.constant"() {value = dense<[[3.000000e+00, -1.000000e+00, 0x7FC00000, 5.000000e-01, -7.000000e+00], [2.000000e+00, 2.000000e+00, 1.000000e+00, 9.000000e+00, -0.000000e+00]]> : tensor<2x5xf32>} : () -> tensor<2x5xf32>
  %1 = "hlo.iota"() {iota_dimension = 1 : i64, shape = tensor<2x5xi32>} : () -> tensor<2x5xi32>
  %2 = "hlo.sort"(%0, %1) {dimension = 1 : i64, is_stable = true, to_apply = @less} : (tensor<2x5xf32>, tensor<2x5xi32>) -> tuple<tensor<2x5xf32>, tensor<2x5xi32>>
  return %2 : tuple<tensor<2x5xf32>, tensor<2x5xi32>>
}
func.func private @less(%arg0: tensor<f32>, %arg1: tensor<f32>, %arg2: tensor<i32>, %arg3: tensor<i32>) -> tensor<i1> {
  %0 = "hlo.compare"(%arg0, %arg1) {direction = "LT", total_order = true} : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}
