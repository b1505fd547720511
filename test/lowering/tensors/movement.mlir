// RUN: xla-opt %s --split-input-file --emit=linalg | FileCheck %s

// A chain of views is index arithmetic in the nest that reads it.
// CHECK-LABEL: func.func @views(
// CHECK:       linalg.generic {{.+}} "transpose; slice; negate"
// CHECK:       %[[J:.+]] = linalg.index 1
// CHECK:       tensor.extract %arg0[%[[J]], %{{.+}}]
// CHECK-NOT:   linalg.generic
func.func @views(%arg0: tensor<7x15xf32>) -> tensor<5x7xf32> {
  %0 = "hlo.transpose"(%arg0) {dimensions = array<i64: 1, 0>} : (tensor<7x15xf32>) -> tensor<15x7xf32>
  %1 = "hlo.slice"(%0) {limits = array<i64: 15, 7>, starts = array<i64: 1, 0>, strides = array<i64: 3, 1>} : (tensor<15x7xf32>) -> tensor<5x7xf32>
  %2 = "hlo.negate"(%1) : (tensor<5x7xf32>) -> tensor<5x7xf32>
  return %2 : tensor<5x7xf32>
}

// -----

// A small concatenation writes each piece to its place.
// CHECK-LABEL: func.func @joined(
// CHECK:       %[[FIRST:.+]] = tensor.insert_slice {{.+}}[%c0] [2] [1]
// CHECK:       tensor.insert_slice {{.+}} into %[[FIRST]][%c2] [3] [1]
func.func @joined(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<5xf32> {
  %0 = "hlo.concatenate"(%arg0, %arg1) {dimension = 0 : i64} : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// Interior padding is a strided write into the filled result.
// CHECK-LABEL: func.func @spread(
// CHECK:       tensor.insert_slice {{.+}}[%c1] [3] [3] : tensor<3xf32> into tensor<10xf32>
func.func @spread(%arg0: tensor<3xf32>, %arg1: tensor<f32>) -> tensor<10xf32> {
  %0 = "hlo.pad"(%arg0, %arg1) {high = array<i64: 2>, interior = array<i64: 2>, low = array<i64: 1>} : (tensor<3xf32>, tensor<f32>) -> tensor<10xf32>
  return %0 : tensor<10xf32>
}

// -----

// A gather's index is clamped to the last row.
// CHECK-LABEL: func.func @rows(
// CHECK:       %[[ROW:.+]] = arith.minsi %{{.+}}, %c49
// CHECK:       tensor.extract %arg0[%[[ROW]],
func.func @rows(%arg0: tensor<50x24xf32>, %arg1: tensor<11xi32>) -> tensor<11x24xf32> {
  %0 = "hlo.gather"(%arg0, %arg1) {collapsed_slice_dims = array<i64: 0>, index_vector_dim = 1 : i64, offset_dims = array<i64: 1>, slice_sizes = array<i64: 1, 24>, start_index_map = array<i64: 0>} : (tensor<50x24xf32>, tensor<11xi32>) -> tensor<11x24xf32>
  return %0 : tensor<11x24xf32>
}
