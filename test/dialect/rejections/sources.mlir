// RUN: xla-opt %s --split-input-file --verify-diagnostics

func.func @iota_axis() -> tensor<f32> {
  // expected-error @+1 {{'hlo.iota' op iota_dimension 2 must be an axis of s32[2,3]}}
  %0 = "hlo.iota"() {iota_dimension = 2 : i64, shape = tensor<2x3xi32>} : () -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @rng_bounds(%arg0: tensor<2xf32>, %arg1: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.rng' op a must be a scalar of the type of f32[2], got f32[2]}}
  %0 = "hlo.rng"(%arg0, %arg1) {distribution = "uniform", seed = 1 : i64, shape = tensor<2xf32>} : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @normal_integers(%arg0: tensor<i32>, %arg1: tensor<i32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.rng' op a normal result must be of float type, got s32[2]}}
  %0 = "hlo.rng"(%arg0, %arg1) {distribution = "normal", seed = 1 : i64, shape = tensor<2xi32>} : (tensor<i32>, tensor<i32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @generator_state(%arg0: tensor<3xui64>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.rng_bit_generator' op the state of three_fry must be u64[2], got u64[3]}}
  %0 = "hlo.rng_bit_generator"(%arg0) {algorithm = "three_fry", shape = tensor<5xui32>} : (tensor<3xui64>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @generator_result(%arg0: tensor<2xui64>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.rng_bit_generator' op result must be of signed or unsigned or float type, got c64[5]}}
  %0 = "hlo.rng_bit_generator"(%arg0) {algorithm = "philox", shape = tensor<5xcomplex<f32>>} : (tensor<2xui64>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @uninitialized_complex() -> tensor<f32> {
  // expected-error @+1 {{'hlo.uninitialized' op shape must be that of a static real array, got c64[5]}}
  %0 = "hlo.uninitialized"() {serial = 0 : i64, shape = tensor<5xcomplex<f32>>} : () -> tensor<f32>
  return %0 : tensor<f32>
}
