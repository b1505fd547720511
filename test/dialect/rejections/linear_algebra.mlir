// RUN: xla-opt %s --split-input-file --verify-diagnostics

func.func @dot_axis_twice(%arg0: tensor<2x3xf32>, %arg1: tensor<3x5xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.dot' op lhs batch and contracting dims [1, 1] must be distinct axes of f32[2,3]}}
  %0 = "hlo.dot"(%arg0, %arg1) {lhs_batch_dims = array<i64: 1>, lhs_contracting_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = f32} : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @contracting_sizes(%arg0: tensor<2x3xf32>, %arg1: tensor<5x7xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.dot' op contracting dims [1] of f32[2,3] and [0] of f32[5,7] must have the same sizes}}
  %0 = "hlo.dot"(%arg0, %arg1) {lhs_contracting_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = f32} : (tensor<2x3xf32>, tensor<5x7xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @batch_sizes(%arg0: tensor<2x3xf32>, %arg1: tensor<3x5xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.dot' op batch dims [0] of f32[2,3] and [1] of f32[3,5] must have the same sizes}}
  %0 = "hlo.dot"(%arg0, %arg1) {lhs_batch_dims = array<i64: 0>, lhs_contracting_dims = array<i64: 1>, rhs_batch_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 0>, to = f32} : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @ragged_axes(%arg0: tensor<7x3xf32>, %arg1: tensor<2x3x5xf32>, %arg2: tensor<2xi32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.ragged_dot' op needs 1 ragged axis and an axis of groups, got [] and s32[2]}}
  %0 = "hlo.ragged_dot"(%arg0, %arg1, %arg2) {lhs_contracting_dims = array<i64: 1>, lhs_ragged_dims = array<i64>, rhs_contracting_dims = array<i64: 1>, rhs_group_dims = array<i64: 0>, to = f32} : (tensor<7x3xf32>, tensor<2x3x5xf32>, tensor<2xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @group_sizes(%arg0: tensor<7x3xf32>, %arg1: tensor<2x3x5xf32>, %arg2: tensor<4x2xi32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.ragged_dot' op group_sizes must be a vector or have sizes [2], got s32[4,2]}}
  %0 = "hlo.ragged_dot"(%arg0, %arg1, %arg2) {lhs_contracting_dims = array<i64: 1>, lhs_ragged_dims = array<i64: 0>, rhs_contracting_dims = array<i64: 1>, rhs_group_dims = array<i64: 0>, to = f32} : (tensor<7x3xf32>, tensor<2x3x5xf32>, tensor<4x2xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @contracted_groups(%arg0: tensor<7x3xf32>, %arg1: tensor<2x3x5xf32>, %arg2: tensor<2xi32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.ragged_dot' op only a free ragged axis takes rhs_group_dims, got [0]}}
  %0 = "hlo.ragged_dot"(%arg0, %arg1, %arg2) {lhs_contracting_dims = array<i64: 1>, lhs_ragged_dims = array<i64: 1>, rhs_contracting_dims = array<i64: 1>, rhs_group_dims = array<i64: 0>, to = f32} : (tensor<7x3xf32>, tensor<2x3x5xf32>, tensor<2xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @group_axis(%arg0: tensor<7x3xf32>, %arg1: tensor<2x3x5xf32>, %arg2: tensor<2xi32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.ragged_dot' op rhs_group_dims [2] must be one free axis of f32[2,3,5] of size 2}}
  %0 = "hlo.ragged_dot"(%arg0, %arg1, %arg2) {lhs_contracting_dims = array<i64: 1>, lhs_ragged_dims = array<i64: 0>, rhs_contracting_dims = array<i64: 1>, rhs_group_dims = array<i64: 2>, to = f32} : (tensor<7x3xf32>, tensor<2x3x5xf32>, tensor<2xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @not_square(%arg0: tensor<2x3xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.cholesky' op needs square matrices, got f32[2,3]}}
  %0 = "hlo.cholesky"(%arg0) : (tensor<2x3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @not_a_matrix(%arg0: tensor<3xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.lu' op needs matrices, got f32[3]}}
  %0 = "hlo.lu"(%arg0) : (tensor<3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @solve_batch(%arg0: tensor<2x3x3xf32>, %arg1: tensor<5x3x3xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.triangular_solve' op operands must have the same batch axes, got f32[2,3,3] and f32[5,3,3]}}
  %0 = "hlo.triangular_solve"(%arg0, %arg1) : (tensor<2x3x3xf32>, tensor<5x3x3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @solve_side(%arg0: tensor<3x3xf32>, %arg1: tensor<3x5xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.triangular_solve' op b must have as many columns as a, got f32[3,3] and f32[3,5]}}
  %0 = "hlo.triangular_solve"(%arg0, %arg1) : (tensor<3x3xf32>, tensor<3x5xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @tau_rank(%arg0: tensor<5x3xf32>, %arg1: tensor<2x3xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.householder_product' op needs one vector of taus per matrix, got f32[5,3] and f32[2,3]}}
  %0 = "hlo.householder_product"(%arg0, %arg1) : (tensor<5x3xf32>, tensor<2x3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @tau_count(%arg0: tensor<5x3xf32>, %arg1: tensor<7xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.householder_product' op needs rows >= columns >= reflectors, got f32[5,3] and f32[7]}}
  %0 = "hlo.householder_product"(%arg0, %arg1) : (tensor<5x3xf32>, tensor<7xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @fft_rank(%arg0: tensor<5xcomplex<f32>>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.fft' op fft_length [3, 5] must size 1 to 3 last axes of c64[5]}}
  %0 = "hlo.fft"(%arg0) {fft_length = array<i64: 3, 5>, fft_type = "FFT"} : (tensor<5xcomplex<f32>>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @fft_type(%arg0: tensor<5xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.fft' op FFT takes c64 or c128, got f32[5]}}
  %0 = "hlo.fft"(%arg0) {fft_length = array<i64: 5>, fft_type = "FFT"} : (tensor<5xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @half_spectrum(%arg0: tensor<5xcomplex<f32>>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.fft' op IRFFT of length [6] needs last axes [4], got c64[5]}}
  %0 = "hlo.fft"(%arg0) {fft_length = array<i64: 6>, fft_type = "IRFFT"} : (tensor<5xcomplex<f32>>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @dft_parts(%arg0: tensor<2x5x3xf32>, %arg1: tensor<2x5x3xf64>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.dft' op takes two static f32 or f64 arrays of rank 3, got f32[2,5,3] and f64[2,5,3]}}
  %0 = "hlo.dft"(%arg0, %arg1) {bins = 5 : i64} : (tensor<2x5x3xf32>, tensor<2x5x3xf64>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @dft_bins(%arg0: tensor<2x5x3xf32>) -> tensor<f32> {
  // expected-error @+1 {{0 < bins <= 2 length, got 11 of f32[2,5,3]}}
  %0 = "hlo.dft"(%arg0, %arg0) {bins = 11 : i64} : (tensor<2x5x3xf32>, tensor<2x5x3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @reflector_count(%arg0: tensor<5x3xf32>, %arg1: tensor<4xf32>, %arg2: tensor<5x2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.apply_reflectors' op needs at most one tau for each step of f32[5,3], got f32[4]}}
  %0 = "hlo.apply_reflectors"(%arg0, %arg1, %arg2) {left_side = true, transpose_a = "ADJOINT"} : (tensor<5x3xf32>, tensor<4xf32>, tensor<5x2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @reflected_rows(%arg0: tensor<5x3xf32>, %arg1: tensor<3xf32>, %arg2: tensor<3x2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.apply_reflectors' op b must have a's batch, and rows for its rows, got f32[5,3] and f32[3,2]}}
  %0 = "hlo.apply_reflectors"(%arg0, %arg1, %arg2) {left_side = true, transpose_a = "ADJOINT"} : (tensor<5x3xf32>, tensor<3xf32>, tensor<3x2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @diagonals(%arg0: tensor<4xf32>, %arg1: tensor<5xf32>, %arg2: tensor<5xf32>, %arg3: tensor<5x2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.tridiagonal_solve' op each diagonal needs an element for each row of f32[5,2], got f32[4], f32[5], f32[5]}}
  %0 = "hlo.tridiagonal_solve"(%arg0, %arg1, %arg2, %arg3) : (tensor<4xf32>, tensor<5xf32>, tensor<5xf32>, tensor<5x2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}
