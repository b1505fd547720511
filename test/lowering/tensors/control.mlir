// RUN: xla-opt %s --split-input-file --emit=linalg | FileCheck %s

// A loop carries only what changes, and reads the rest from outside.
// CHECK-LABEL: func.func @doubling(
// CHECK:       scf.while {{.+}} -> (tensor<i32>, tensor<300xf32>)
// CHECK:       linalg.generic {{.+}} ins(%{{.+}}, %arg1 : {{.+}} "multiply"
func.func @doubling(%arg0: tensor<300xf32>, %arg1: tensor<300xf32>) -> tensor<300xf32> {
  %0 = "hlo.constant"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %1 = builtin.unrealized_conversion_cast %0, %arg0, %arg1 : tensor<i32>, tensor<300xf32>, tensor<300xf32> to tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>
  %2 = "hlo.tuple"(%1) : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>
  %3 = "hlo.while"(%2) {body = @step, condition = @more} : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>
  %4 = "hlo.get_tuple_element"(%3) {index = 1 : i64} : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tensor<300xf32>
  return %4 : tensor<300xf32>
}
func.func private @step(%arg0: tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> (tensor<i32>, tensor<300xf32>, tensor<300xf32>) {
  %0 = "hlo.get_tuple_element"(%arg0) {index = 0 : i64} : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tensor<i32>
  %1 = "hlo.constant"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %2 = "hlo.add"(%0, %1) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %3 = "hlo.get_tuple_element"(%arg0) {index = 1 : i64} : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tensor<300xf32>
  %4 = "hlo.get_tuple_element"(%arg0) {index = 2 : i64} : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tensor<300xf32>
  %5 = "hlo.multiply"(%3, %4) : (tensor<300xf32>, tensor<300xf32>) -> tensor<300xf32>
  return %2, %5, %4 : tensor<i32>, tensor<300xf32>, tensor<300xf32>
}
func.func private @more(%arg0: tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tensor<i1> {
  %0 = "hlo.get_tuple_element"(%arg0) {index = 0 : i64} : (tuple<tensor<i32>, tensor<300xf32>, tensor<300xf32>>) -> tensor<i32>
  %1 = "hlo.constant"() {value = dense<1000> : tensor<i32>} : () -> tensor<i32>
  %2 = "hlo.compare"(%0, %1) {direction = "LT"} : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %2 : tensor<i1>
}

// -----

// Each branch computes only its own result.
// CHECK-LABEL: func.func @either(
// CHECK:       scf.index_switch
// CHECK-NEXT:  case 0
// CHECK:       math.sin
// CHECK:       default
// CHECK:       math.cos
func.func @either(%arg0: tensor<i1>, %arg1: tensor<300xf32>) -> tensor<300xf32> {
  %0 = "hlo.conditional"(%arg0, %arg1, %arg1) {branch_computations = [@f, @g]} : (tensor<i1>, tensor<300xf32>, tensor<300xf32>) -> tensor<300xf32>
  return %0 : tensor<300xf32>
}
func.func private @f(%arg0: tensor<300xf32>) -> tensor<300xf32> {
  %0 = "hlo.sine"(%arg0) : (tensor<300xf32>) -> tensor<300xf32>
  return %0 : tensor<300xf32>
}
func.func private @g(%arg0: tensor<300xf32>) -> tensor<300xf32> {
  %0 = "hlo.cosine"(%arg0) : (tensor<300xf32>) -> tensor<300xf32>
  return %0 : tensor<300xf32>
}
