// RUN: xla-opt %s --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// A product is tiled for the registers, and its consumer works on each tile before it is stored.
// CHECK-LABEL: function main
// CHECK-NEXT:  kernel contraction: threads=2
// CHECK-NEXT:  contraction [d0:190 d1:270 | d2:130] vector=d1:270 width=8 tile={{.+}} // dot; tanh
// CHECK-NOT:   kernel
func.func @layer(%arg0: tensor<190x130xf32>, %arg1: tensor<130x270xf32>) -> tensor<190x270xf32> {
  %0 = "hlo.dot"(%arg0, %arg1) {lhs_contracting_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = f32} : (tensor<190x130xf32>, tensor<130x270xf32>) -> tensor<190x270xf32>
  %1 = "hlo.tanh"(%0) : (tensor<190x270xf32>) -> tensor<190x270xf32>
  return %1 : tensor<190x270xf32>
}
