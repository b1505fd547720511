// RUN: xla-run %s | FileCheck %s

// Repeated indices accumulate, and one past the end is dropped.
// CHECK: s32[5] {12, 20, 30, 45, 50}
func.func @main() -> tensor<5xi32> {
  %0 = "hlo.constant"() {value = dense<[10, 20, 30, 40, 50]> : tensor<5xi32>} : () -> tensor<5xi32>
  %1 = "hlo.constant"() {value = dense<[3, 0, 3, 5]> : tensor<4xi32>} : () -> tensor<4xi32>
  %2 = "hlo.constant"() {value = dense<[1, 2, 4, 8]> : tensor<4xi32>} : () -> tensor<4xi32>
  %3 = "hlo.scatter"(%0, %1, %2) {index_vector_dim = 1 : i64, inserted_window_dims = array<i64: 0>, scatter_dims_to_operand_dims = array<i64: 0>, to_apply = @plus, update_window_dims = array<i64>} : (tensor<5xi32>, tensor<4xi32>, tensor<4xi32>) -> tensor<5xi32>
  return %3 : tensor<5xi32>
}
func.func private @plus(%arg0: tensor<i32>, %arg1: tensor<i32>) -> tensor<i32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
