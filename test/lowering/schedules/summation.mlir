// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=1 | FileCheck %s

// A deep product is summed in blocks of registers.
// CHECK-LABEL: function main
// CHECK: contraction [{{.*}} | d2:1024] {{.*}} summed=128
func.func @deep(%a: tensor<24x1024xf32>, %b: tensor<1024x32xf32>) -> tensor<24x32xf32> {
  %0 = "hlo.dot"(%a, %b) {lhs_contracting_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = f32} : (tensor<24x1024xf32>, tensor<1024x32xf32>) -> tensor<24x32xf32>
  return %0 : tensor<24x32xf32>
}

// -----

// A much deeper one becomes a batch of products, and their sum.
// CHECK-LABEL: function main
// CHECK: contraction [{{.*}}_run:10 {{.*}} | d2_step:4000]
// CHECK: reduction [{{.*}} | d2_total:10]
func.func @deeper(%a: tensor<24x40000xf32>, %b: tensor<40000x32xf32>) -> tensor<24x32xf32> {
  %0 = "hlo.dot"(%a, %b) {lhs_contracting_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = f32} : (tensor<24x40000xf32>, tensor<40000x32xf32>) -> tensor<24x32xf32>
  return %0 : tensor<24x32xf32>
}

// -----

// Integers do not round.
// CHECK-LABEL: function main
// CHECK: contraction [{{.*}} | d2:40000]
// CHECK-NOT: summed
func.func @exact(%a: tensor<24x40000xi32>, %b: tensor<40000x32xi32>) -> tensor<24x32xi32> {
  %0 = "hlo.dot"(%a, %b) {lhs_contracting_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = i32} : (tensor<24x40000xi32>, tensor<40000x32xi32>) -> tensor<24x32xi32>
  return %0 : tensor<24x32xi32>
}
