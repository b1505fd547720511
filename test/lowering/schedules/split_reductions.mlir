// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// A long sum gets partial results, which threads share, and a second level that totals them.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel reduction: threads=2 {{.+}} rows=[[#PARTS:]]
// CHECK-NEXT:  reduction {{.+}} | d0_step:{{.+}} width=8
// CHECK:       reduction [| d0_total:[[#PARTS]]]
func.func @total(%arg0: tensor<4000000xi32>) -> tensor<i32> {
  %0 = "hlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 0>, to_apply = @plus} : (tensor<4000000xi32>, tensor<i32>) -> tensor<i32>
  return %1 : tensor<i32>
}
func.func private @plus(%arg0: tensor<i32>, %arg1: tensor<i32>) -> tensor<i32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// -----

// A reducer that may not be regrouped stays one scalar loop.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel reduction: threads=1
// CHECK-NEXT:  reduction [| d0:4000000] scalar
// CHECK-NOT:   kernel
func.func @in_order(%arg0: tensor<4000000xi32>) -> tensor<i32> {
  %0 = "hlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 0>, to_apply = @minus} : (tensor<4000000xi32>, tensor<i32>) -> tensor<i32>
  return %1 : tensor<i32>
}
func.func private @minus(%arg0: tensor<i32>, %arg1: tensor<i32>) -> tensor<i32> {
  %0 = "hlo.subtract"(%arg0, %arg1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}
