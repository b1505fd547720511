// RUN: xla-run %s | FileCheck %s

// Only the first three elements count.
// CHECK: s32[] 7
func.func @main() -> tensor<i32> {
  %0 = "hlo.constant"() {value = dense<[1, 2, 4, 8, 16]> : tensor<5xi32>} : () -> tensor<5xi32>
  %1 = "hlo.constant"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %2 = "hlo.set_dimension_size"(%0, %1) {dimension = 0 : i64} : (tensor<5xi32>, tensor<i32>) -> tensor<?xi32, {bounds = array<i64: 5>}>
  %3 = "hlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %4 = "hlo.reduce"(%2, %3) {dimensions = array<i64: 0>, to_apply = @plus} : (tensor<?xi32, {bounds = array<i64: 5>}>, tensor<i32>) -> tensor<i32>
  return %4 : tensor<i32>
}
func.func private @plus(%arg0: tensor<i32>, %arg1: tensor<i32>) -> tensor<i32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
