// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// A few rows go through both nests while they are in the cache, so the maxima stay private.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel rows: {{.+}} rows=300 tile=[[#TILE:]] private=1
// CHECK-NEXT:  reduction [row:[[#TILE]] | d1:1000]
// CHECK-NEXT:  map [row:[[#TILE]] d1:1000]
func.func @shifted_exp(%arg0: tensor<300x1000xf32>) -> tensor<300x1000xf32> {
  %0 = "hlo.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 1>, to_apply = @larger} : (tensor<300x1000xf32>, tensor<f32>) -> tensor<300xf32>
  %2 = "hlo.broadcast"(%1) {dimensions = array<i64: 0>, sizes = array<i64: 300, 1000>} : (tensor<300xf32>) -> tensor<300x1000xf32>
  %3 = "hlo.subtract"(%arg0, %2) : (tensor<300x1000xf32>, tensor<300x1000xf32>) -> tensor<300x1000xf32>
  %4 = "hlo.exponential"(%3) : (tensor<300x1000xf32>) -> tensor<300x1000xf32>
  return %4 : tensor<300x1000xf32>
}
func.func private @larger(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.maximum"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// The maximum of all the rows is needed before any can be shifted.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel reduction
// CHECK:       kernel map
func.func @by_columns(%arg0: tensor<300x1000xf32>) -> tensor<300x1000xf32> {
  %0 = "hlo.constant"() {value = dense<0xFF800000> : tensor<f32>} : () -> tensor<f32>
  %1 = "hlo.reduce"(%arg0, %0) {dimensions = array<i64: 0, 1>, to_apply = @larger} : (tensor<300x1000xf32>, tensor<f32>) -> tensor<f32>
  %2 = "hlo.broadcast"(%1) {dimensions = array<i64>, sizes = array<i64: 300, 1000>} : (tensor<f32>) -> tensor<300x1000xf32>
  %3 = "hlo.subtract"(%arg0, %2) : (tensor<300x1000xf32>, tensor<300x1000xf32>) -> tensor<300x1000xf32>
  return %3 : tensor<300x1000xf32>
}
func.func private @larger(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.maximum"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
