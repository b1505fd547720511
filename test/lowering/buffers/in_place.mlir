// RUN: xla-opt %s --split-input-file --lower-to-linalg --bufferize | FileCheck %s

// An array that dies is computed in the result, and updated there.
// CHECK-LABEL: func.func @dead_target(
// CHECK-NOT:   "copy"
// CHECK:       memref.reinterpret_cast %arg3 {{.+}} sizes: [300, 70]
// CHECK-NOT:   "copy"
// CHECK:       memref.reinterpret_cast %arg3 {{.+}} sizes: [1, 70]
// CHECK-NOT:   "copy"
func.func @dead_target(%arg0: tensor<300x70xf32>, %arg1: tensor<1x70xf32>, %arg2: tensor<i32>) -> tensor<300x70xf32> {
  %0 = "hlo.negate"(%arg0) : (tensor<300x70xf32>) -> tensor<300x70xf32>
  %1 = "hlo.dynamic_update_slice"(%0, %arg1, %arg2, %arg2) : (tensor<300x70xf32>, tensor<1x70xf32>, tensor<i32>, tensor<i32>) -> tensor<300x70xf32>
  return %1 : tensor<300x70xf32>
}

// -----

// An argument is never written, so it is copied first.
// CHECK-LABEL: func.func @argument(
// CHECK:       linalg.generic {{.+}} ins(%arg0 {{.+}} "copy"
// CHECK:       memref.reinterpret_cast %arg3 {{.+}} sizes: [1, 70]
func.func @argument(%arg0: tensor<300x70xf32>, %arg1: tensor<1x70xf32>, %arg2: tensor<i32>) -> tensor<300x70xf32> {
  %0 = "hlo.dynamic_update_slice"(%arg0, %arg1, %arg2, %arg2) : (tensor<300x70xf32>, tensor<1x70xf32>, tensor<i32>, tensor<i32>) -> tensor<300x70xf32>
  return %0 : tensor<300x70xf32>
}
