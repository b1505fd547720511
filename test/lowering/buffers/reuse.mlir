// RUN: xla-opt %s --emit=buffers --plain-loops | FileCheck %s

// Of four temporaries in a chain, only two are alive at once, and so they share two places.
// CHECK:      [[#%u,EVEN:]] 4032 0-1 f32[1000]
// CHECK-NEXT: [[#%u,ODD:]] 4032 1-2 f32[1000]
// CHECK-NEXT: [[#EVEN]] 4032 2-3 f32[1000]
// CHECK-NEXT: [[#ODD]] 4032 3-4 f32[1000]
// CHECK-NEXT: arena: 8064 bytes
func.func @chain(%arg0: tensor<1000xf32>) -> tensor<3xf32> {
  %0 = "hlo.negate"(%arg0) : (tensor<1000xf32>) -> tensor<1000xf32>
  %1 = "hlo.abs"(%0) : (tensor<1000xf32>) -> tensor<1000xf32>
  %2 = "hlo.floor"(%1) : (tensor<1000xf32>) -> tensor<1000xf32>
  %3 = "hlo.ceil"(%2) : (tensor<1000xf32>) -> tensor<1000xf32>
  %4 = "hlo.slice"(%3) {limits = array<i64: 3>, starts = array<i64: 0>, strides = array<i64: 1>} : (tensor<1000xf32>) -> tensor<3xf32>
  return %4 : tensor<3xf32>
}
