// RUN: xla-opt %s --split-input-file --hlo-simplify | FileCheck %s

// Reshapes and broadcasts collapse, and the exponential runs on the small array.
// CHECK-LABEL: func.func @keep_dims(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK-NEXT:    %[[E:.+]] = "hlo.exponential"(%[[X]]) : (tensor<3xf32>)
// CHECK-NEXT:    %[[B:.+]] = "hlo.broadcast"(%[[E]]) {dimensions = array<i64: 1>, sizes = array<i64: 2, 3, 5>}
// CHECK-NEXT:    return %[[B]]
func.func @keep_dims(%x: tensor<3xf32>) -> tensor<2x3x5xf32> {
  %0 = "hlo.reshape"(%x) {sizes = array<i64: 3, 1>} : (tensor<3xf32>) -> tensor<3x1xf32>
  %1 = "hlo.broadcast"(%0) {dimensions = array<i64: 1, 2>, sizes = array<i64: 2, 3, 5>} : (tensor<3x1xf32>) -> tensor<2x3x5xf32>
  %2 = "hlo.exponential"(%1) : (tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  return %2 : tensor<2x3x5xf32>
}

// -----

// Only a power of two has an exact reciprocal.
// CHECK-LABEL: func.func @divisions(
// CHECK-SAME:    %[[X:[^:]+]]:
// CHECK:         %[[QUARTER:.+]] = "hlo.constant"() {value = dense<2.500000e-01>
// CHECK:         %[[SCALED:.+]] = "hlo.multiply"(%[[X]], %[[QUARTER]])
// CHECK:         %[[THREE:.+]] = "hlo.constant"() {value = dense<3.000000e+00>
// CHECK:         "hlo.divide"(%[[SCALED]], %[[THREE]])
func.func @divisions(%x: tensor<f32>) -> tensor<f32> {
  %four = "hlo.constant"() {value = dense<4.0> : tensor<f32>} : () -> tensor<f32>
  %three = "hlo.constant"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "hlo.divide"(%x, %four) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %1 = "hlo.divide"(%0, %three) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// The gradient of a split writes each element once.
// CHECK-LABEL: func.func @padded_pieces(
// CHECK-NOT:     hlo.pad
// CHECK:         %[[JOINED:.+]] = "hlo.concatenate"{{.+}} : (tensor<2xf32>, tensor<3xf32>)
// CHECK-NEXT:    return %[[JOINED]]
func.func @padded_pieces(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<5xf32> {
  %zero = "hlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %0 = "hlo.pad"(%x, %zero) {low = array<i64: 0>, high = array<i64: 3>, interior = array<i64: 0>} : (tensor<2xf32>, tensor<f32>) -> tensor<5xf32>
  %1 = "hlo.pad"(%y, %zero) {low = array<i64: 2>, high = array<i64: 0>, interior = array<i64: 0>} : (tensor<3xf32>, tensor<f32>) -> tensor<5xf32>
  %2 = "hlo.add"(%1, %0) : (tensor<5xf32>, tensor<5xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}
