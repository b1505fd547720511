// RUN: xla-opt %s --hlo-flatten-tuples | FileCheck %s

// Each array of a nested parameter is a parameter, and a token is nothing.
// CHECK-LABEL: func.func @inner(%arg0: tensor<2xf32>, %arg1: tensor<3xi32>)
// CHECK-NEXT:  "hlo.tuple"(%arg1)
func.func @inner(%arg0: tuple<tensor<2xf32>, tuple<tensor<3xi32>, !hlo.token>>) -> tensor<3xi32> {
  %0 = "hlo.get_tuple_element"(%arg0) {index = 1 : i64} : (tuple<tensor<2xf32>, tuple<tensor<3xi32>, !hlo.token>>) -> tuple<tensor<3xi32>, !hlo.token>
  %1 = "hlo.get_tuple_element"(%0) {index = 0 : i64} : (tuple<tensor<3xi32>, !hlo.token>) -> tensor<3xi32>
  return %1 : tensor<3xi32>
}
