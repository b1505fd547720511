// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// Small matrices go side by side in the lanes.
// CHECK-LABEL: function main
// CHECK-NEXT: kernel lu: threads=1 lanes=8 unrolled
func.func @small(%a: tensor<100x3x3xf32>) -> tuple<tensor<100x3x3xf32>, tensor<100x3xi32>> {
  %0 = "hlo.matrix_routine"(%a) {name = "lu"} : (tensor<100x3x3xf32>) -> tuple<tensor<100x3x3xf32>, tensor<100x3xi32>>
  return %0 : tuple<tensor<100x3x3xf32>, tensor<100x3xi32>>
}

// -----

// The threads share one large matrix.
// CHECK-LABEL: function main
// CHECK-NEXT: kernel lu: threads=2 tile={{.*}} shared
func.func @large(%a: tensor<1x701x701xf32>) -> tuple<tensor<1x701x701xf32>, tensor<1x701xi32>> {
  %0 = "hlo.matrix_routine"(%a) {name = "lu"} : (tensor<1x701x701xf32>) -> tuple<tensor<1x701x701xf32>, tensor<1x701xi32>>
  return %0 : tuple<tensor<1x701x701xf32>, tensor<1x701xi32>>
}

// -----

// Two right sides would leave most lanes empty, so the vectors lie down each of them.
// CHECK-LABEL: function main
// CHECK-NEXT: kernel apply_reflectors: threads=1 by-columns width=8
func.func @few_sides(%v: tensor<509x31xf32>, %tau: tensor<31xf32>, %b: tensor<509x2xf32>) -> tensor<509x2xf32> {
  %0 = "hlo.apply_reflectors"(%v, %tau, %b) {transpose_a = "ADJOINT"} : (tensor<509x31xf32>, tensor<31xf32>, tensor<509x2xf32>) -> tensor<509x2xf32>
  return %0 : tensor<509x2xf32>
}

// -----

// A tall matrix of few columns is one panel.
// CHECK-LABEL: function main
// CHECK-NEXT: kernel qr: threads=1 by-columns width=8
func.func @narrow(%a: tensor<1x509x19xf32>) -> tuple<tensor<1x509x19xf32>, tensor<1x19xf32>> {
  %0 = "hlo.matrix_routine"(%a) {name = "qr"} : (tensor<1x509x19xf32>) -> tuple<tensor<1x509x19xf32>, tensor<1x19xf32>>
  return %0 : tuple<tensor<1x509x19xf32>, tensor<1x19xf32>>
}
