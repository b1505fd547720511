// RUN: xla-opt %s --split-input-file --hlo-expand | FileCheck %s

// A map of elementwise code is that code on whole arrays.
// CHECK-LABEL: func.func @mapped(
// CHECK-NEXT:  "hlo.maximum"(%arg0, %arg1) : (tensor<3x5xf32>, tensor<3x5xf32>)
func.func @mapped(%arg0: tensor<3x5xf32>, %arg1: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = "hlo.map"(%arg0, %arg1) {to_apply = @larger} : (tensor<3x5xf32>, tensor<3x5xf32>) -> tensor<3x5xf32>
  return %0 : tensor<3x5xf32>
}
func.func private @larger(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.maximum"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// A bitcast to a narrower type is a shift for each part.
// CHECK-LABEL: func.func @halves(
// CHECK-NOT:   hlo.bitcast_convert
// CHECK:       %[[SHIFTED:.+]] = "hlo.shift_right_logical"
// CHECK-NEXT:  "hlo.convert"(%[[SHIFTED]]) {to = ui16}
func.func @halves(%arg0: tensor<5xui32>) -> tensor<5x2xui16> {
  %0 = "hlo.bitcast_convert"(%arg0) {to = ui16} : (tensor<5xui32>) -> tensor<5x2xui16>
  return %0 : tensor<5x2xui16>
}
