// RUN: xla-opt %s --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// A loop on a small state calls no kernel, so that the state can stay in registers.
// CHECK-LABEL: function main
// CHECK-NOT:   kernel
// CHECK:       do
// CHECK-NOT:   kernel
// CHECK:       inline map [d0:3] {{.+}} // multiply
// CHECK-NOT:   kernel
func.func @small_state(%arg0: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "hlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = builtin.unrealized_conversion_cast %0, %arg0 : tensor<i32>, tensor<3xf32> to tuple<tensor<i32>, tensor<3xf32>>
  %2 = "hlo.tuple"(%1) : (tuple<tensor<i32>, tensor<3xf32>>) -> tuple<tensor<i32>, tensor<3xf32>>
  %3 = "hlo.while"(%2) {body = @step, condition = @more} : (tuple<tensor<i32>, tensor<3xf32>>) -> tuple<tensor<i32>, tensor<3xf32>>
  %4 = "hlo.get_tuple_element"(%3) {index = 1 : i64} : (tuple<tensor<i32>, tensor<3xf32>>) -> tensor<3xf32>
  return %4 : tensor<3xf32>
}
func.func private @step(%arg0: tuple<tensor<i32>, tensor<3xf32>>) -> (tensor<i32>, tensor<3xf32>) {
  %0 = "hlo.get_tuple_element"(%arg0) {index = 0 : i64} : (tuple<tensor<i32>, tensor<3xf32>>) -> tensor<i32>
  %1 = "hlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = "hlo.add"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %3 = "hlo.get_tuple_element"(%arg0) {index = 1 : i64} : (tuple<tensor<i32>, tensor<3xf32>>) -> tensor<3xf32>
  %4 = "hlo.multiply"(%3, %3) : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %2, %4 : tensor<i32>, tensor<3xf32>
}
func.func private @more(%arg0: tuple<tensor<i32>, tensor<3xf32>>) -> tensor<i1> {
  %0 = "hlo.get_tuple_element"(%arg0) {index = 0 : i64} : (tuple<tensor<i32>, tensor<3xf32>>) -> tensor<i32>
  %1 = "hlo.constant"() {value = dense<1000> : tensor<i32>} : () -> tensor<i32>
  %2 = "hlo.compare"(%0, %1) {direction = "LT"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %2 : tensor<i1>
}
