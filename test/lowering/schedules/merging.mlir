// RUN: xla-opt %s --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// Two reductions of one array share one pass over it.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel
// CHECK-NEXT:  reduction [d0:30 | d1:1000]
// CHECK-NOT:   reduction
func.func @sum_and_maximum(%arg0: tensor<30x1000xf32>) -> (tensor<30xf32>, tensor<30xf32>) {
  %0 = "hlo.constant"() {value = dense<0.000000e+00> : tensor<f32>} : () -> tensor<f32>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 1>, to_apply = @plus} : (tensor<30x1000xf32>, tensor<f32>) -> tensor<30xf32>
  %2 = "hlo.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %3 = "hlo.reduce"(%arg0, %2) {dimensions = array<i64: 1>, to_apply = @larger} : (tensor<30x1000xf32>, tensor<f32>) -> tensor<30xf32>
  return %1, %3 : tensor<30xf32>, tensor<30xf32>
}
func.func private @plus(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @larger(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.maximum"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
