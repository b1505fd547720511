// RUN: xla-opt %s --hlo-inline | FileCheck %s

// Each call becomes a copy of its callee, which then goes.
// CHECK-LABEL: func.func @twice(
// CHECK-NEXT:  %[[FIRST:.+]] = "hlo.add"(%arg0, %arg0)
// CHECK-NEXT:  "hlo.add"(%[[FIRST]], %arg0)
// CHECK-NOT:   func.func
func.func @twice(%arg0: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.call"(%arg0, %arg0) {to_apply = @plus} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %1 = "hlo.call"(%0, %arg0) {to_apply = @plus} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func private @plus(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
