// RUN: xla-opt %s --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// Whole rows are combined into one copy of the argument, and updates are computed as they go.
// CHECK-LABEL: function main
// CHECK:       // copy
// CHECK-NEXT:  kernel scatter
// CHECK-NEXT:  scatter [| d0:700 d1:24] // negate; scatter
// CHECK-NOT:   kernel
func.func @rows(%arg0: tensor<50x24xf32>, %arg1: tensor<700xi32>, %arg2: tensor<700x24xf32>) -> tensor<50x24xf32> {
  %0 = "hlo.negate"(%arg2) : (tensor<700x24xf32>) -> tensor<700x24xf32>
  %1 = "hlo.scatter"(%arg0, %arg1, %0) {index_vector_dim = 1 : i64, inserted_window_dims = array<i64: 0>, scatter_dims_to_operand_dims = array<i64: 0>, to_apply = @plus, update_window_dims = array<i64: 1>} : (tensor<50x24xf32>, tensor<700xi32>, tensor<700x24xf32>) -> tensor<50x24xf32>
  return %1 : tensor<50x24xf32>
}
func.func private @plus(%arg0: tensor<f32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
