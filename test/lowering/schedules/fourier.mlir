// RUN: xla-opt %s --split-input-file --emit=plan --target-cpu=x86-64-v3 --threads=1 | FileCheck %s

// Rows go side by side in the lanes, and the parts are split and joined inside the kernel.
// CHECK-LABEL: function main
// CHECK-NEXT: kernel dft
// CHECK-NEXT: dft [dft_block:5 | dft_lane:8 d1:360] vector=dft_lane:8 width=8 radices=8x3x3x5
// CHECK-NOT: kernel
func.func @rows(%z: tensor<37x360xcomplex<f32>>) -> tensor<37x360xcomplex<f32>> {
  %0 = "hlo.fft"(%z) {fft_type = "FFT", fft_length = array<i64: 360>} : (tensor<37x360xcomplex<f32>>) -> tensor<37x360xcomplex<f32>>
  return %0 : tensor<37x360xcomplex<f32>>
}

// -----

// One long transform is two batches of short ones.
// CHECK-LABEL: function main
// CHECK: dft [{{.*}} d1:64] {{.*}} width=8 radices=8x8
// CHECK: dft [{{.*}} d1:96] {{.*}} width=8 radices=4x8x3
// CHECK-NOT: kernel
func.func @long(%z: tensor<6144xcomplex<f32>>) -> tensor<6144xcomplex<f32>> {
  %0 = "hlo.fft"(%z) {fft_type = "FFT", fft_length = array<i64: 6144>} : (tensor<6144xcomplex<f32>>) -> tensor<6144xcomplex<f32>>
  return %0 : tensor<6144xcomplex<f32>>
}

// -----

// Real input takes a transform of half the length.
// CHECK-LABEL: function main
// CHECK: dft [{{.*}} d1:200] {{.*}} width=4 radices=8x5x5
func.func @real(%x: tensor<11x400xf64>) -> tensor<11x201xcomplex<f64>> {
  %0 = "hlo.fft"(%x) {fft_type = "RFFT", fft_length = array<i64: 400>} : (tensor<11x400xf64>) -> tensor<11x201xcomplex<f64>>
  return %0 : tensor<11x201xcomplex<f64>>
}

// -----

// A transform down the columns leaves a map of many arrays to a kernel that goes along the rows.
// CHECK-LABEL: function main
// CHECK-COUNT-2: kernel dft
// CHECK: kernel map
// CHECK-NEXT: multiply
func.func @columns(%a: tensor<256x256xcomplex<f32>>, %b: tensor<256x256xcomplex<f32>>, %c: tensor<256x256xcomplex<f32>>) -> tensor<256x256xcomplex<f32>> {
  %0 = "hlo.multiply"(%a, %b) : (tensor<256x256xcomplex<f32>>, tensor<256x256xcomplex<f32>>) -> tensor<256x256xcomplex<f32>>
  %1 = "hlo.fft"(%c) {fft_type = "FFT", fft_length = array<i64: 256, 256>} : (tensor<256x256xcomplex<f32>>) -> tensor<256x256xcomplex<f32>>
  %2 = "hlo.add"(%0, %1) : (tensor<256x256xcomplex<f32>>, tensor<256x256xcomplex<f32>>) -> tensor<256x256xcomplex<f32>>
  return %2 : tensor<256x256xcomplex<f32>>
}
