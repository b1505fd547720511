// RUN: xla-opt %s --hlo-lower-calls | FileCheck %s

// The second call waits for a value of the first, though the program never reads its result.
// CHECK-LABEL: func.func @logged(
// CHECK:       %[[FIRST:.+]] = "hlo.call_out"{{.+}}is_ordered = true{{.+}}target = "first"
// CHECK:       %[[WORLD:.+]] = "hlo.get_tuple_element"(%[[FIRST]]) {index = 1
// CHECK-NEXT:  %arg0, %[[WORLD]]
// CHECK-NEXT:  "hlo.call_out"{{.+}}target = "second"
// CHECK:       "hlo.end_effects"
func.func @logged(%arg0: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "hlo.custom_call"(%arg0) {has_side_effect = true, shape = tensor<3xf32>, target = "first"} : (tensor<3xf32>) -> tensor<3xf32>
  %1 = "hlo.custom_call"(%arg0) {has_side_effect = true, shape = tensor<3xf32>, target = "second"} : (tensor<3xf32>) -> tensor<3xf32>
  %2 = "hlo.tuple"(%0, %1, %1) : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tuple<tensor<3xf32>, tensor<3xf32>, tensor<3xf32>>
  %3 = "hlo.get_tuple_element"(%2) {index = 2 : i64} : (tuple<tensor<3xf32>, tensor<3xf32>, tensor<3xf32>>) -> tensor<3xf32>
  return %3 : tensor<3xf32>
}
