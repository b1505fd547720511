// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// Threads share the rows, and each row is permuted while its order is in the cache.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel rows: threads=2 {{.+}} rows=70 {{.+}} private=1
// CHECK-NEXT:  sort [row:[[#]] | d1:900] digits=4x8
// CHECK-NEXT:  map
func.func @rows(%arg0: tensor<70x900xf32>) -> tensor<70x900xf32> {
  %0 = "hlo.sort"(%arg0) {dimension = 1 : i64, to_apply = @less} : (tensor<70x900xf32>) -> tensor<70x900xf32>
  return %0 : tensor<70x900xf32>
}
func.func private @less(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<i1> {
  %0 = "hlo.compare"(%arg0, %arg1) {direction = "LT"} : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}

// -----

// A few best elements need no sort.
// CHECK-LABEL: function main
// CHECK-NOT:   sort
// CHECK:       topk [row:[[#]] | d1:900]
// CHECK-NOT:   sort
func.func @best(%arg0: tensor<70x900xf32>) -> tuple<tensor<70x5xf32>, tensor<70x5xi32>> {
  %0 = "hlo.topk"(%arg0) {k = 5 : i64} : (tensor<70x900xf32>) -> tuple<tensor<70x5xf32>, tensor<70x5xi32>>
  return %0 : tuple<tensor<70x5xf32>, tensor<70x5xi32>>
}
