// RUN: xla-opt %s --split-input-file --hlo-static-shapes | FileCheck %s

// A dynamic array becomes its bounds and a size, and a sum masks what lies past that size.
// CHECK-LABEL: func.func @masked_sum(%arg0: tuple<tensor<7xf32>, tensor<i32>>)
// CHECK:       %[[LIVE:.+]] = "hlo.compare"({{.+}}) {direction = "LT"}
// CHECK:       %[[MASKED:.+]] = "hlo.select"(%[[LIVE]],
// CHECK:       "hlo.reduce"(%[[MASKED]],
func.func @masked_sum(%arg0: tensor<?xf32, {bounds = array<i64: 7>}>) -> tensor<f32> {
  %0 = "hlo.constant"() {value = dense<0.000000e+00> : tensor<f32>} : () -> tensor<f32>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 0>, to_apply = @plus} : (tensor<?xf32, {bounds = array<i64: 7>}>, tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func private @plus(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// An elementwise op needs no mask, and the size is a result too.
// CHECK-LABEL: func.func @negated(
// CHECK-SAME:  -> (tensor<3x5xf32>, tensor<i32>)
// CHECK-NOT:   hlo.select
func.func @negated(%arg0: tensor<3x?xf32, {bounds = array<i64: 5>}>) -> tensor<3x?xf32, {bounds = array<i64: 5>}> {
  %0 = "hlo.negate"(%arg0) : (tensor<3x?xf32, {bounds = array<i64: 5>}>) -> tensor<3x?xf32, {bounds = array<i64: 5>}>
  return %0 : tensor<3x?xf32, {bounds = array<i64: 5>}>
}
