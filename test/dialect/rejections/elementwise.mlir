// RUN: xla-opt %s --split-input-file --verify-diagnostics

func.func @tuple_operand(%arg0: tuple<tensor<2xf32>>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.negate' op operand 0 must be an array, got (f32[2])}}
  %0 = "hlo.negate"(%arg0) : (tuple<tensor<2xf32>>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @unary_kind(%arg0: tensor<2xi32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.sqrt' op operand must be of float or complex type, got s32[2]}}
  %0 = "hlo.sqrt"(%arg0) : (tensor<2xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @binary_kind(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.and' op operands must be of pred or signed or unsigned type, got f32[2]}}
  %0 = "hlo.and"(%arg0, %arg1) : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @mixed_types(%arg0: tensor<2xf32>, %arg1: tensor<2xf64>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.add' op operands must have one element type, got f32[2] and f64[2]}}
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<2xf32>, tensor<2xf64>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @mixed_sizes(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.add' op operands must have the same dimensions, got f32[2] and f32[3]}}
  %0 = "hlo.add"(%arg0, %arg1) : (tensor<2xf32>, tensor<3xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @complex_parts(%arg0: tensor<2xf16>, %arg1: tensor<2xf16>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.complex' op operands must be of f32 or f64 type, got f16[2]}}
  %0 = "hlo.complex"(%arg0, %arg1) : (tensor<2xf16>, tensor<2xf16>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @direction(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.compare' op attribute 'direction' cannot be 'LESS': it must be one of EQ, NE, LT, LE, GT, GE}}
  %0 = "hlo.compare"(%arg0, %arg1) {direction = "LESS"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @total_order(%arg0: tensor<2xi32>, %arg1: tensor<2xi32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.compare' op operands of a total order must be of float type, got s32[2]}}
  %0 = "hlo.compare"(%arg0, %arg1) {direction = "LT", total_order = true} : (tensor<2xi32>, tensor<2xi32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @select_condition(%arg0: tensor<2xi32>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.select' op condition must be of pred type, got s32[2]}}
  %0 = "hlo.select"(%arg0, %arg1, %arg2) : (tensor<2xi32>, tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @select_scalar(%arg0: tensor<i1>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.select' op operands must have the same dimensions, got f32[2] and pred[]}}
  %0 = "hlo.select"(%arg0, %arg1, %arg2) : (tensor<i1>, tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @clamp_scalar(%arg0: tensor<f32>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.clamp' op operands must have the same dimensions, got f32[2] and f32[]}}
  %0 = "hlo.clamp"(%arg0, %arg1, %arg2) : (tensor<f32>, tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @no_exponent(%arg0: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.reduce_precision' op needs exponent_bits >= 1 and mantissa_bits >= 0, got 0 and 3}}
  %0 = "hlo.reduce_precision"(%arg0) {exponent_bits = 0 : i64, mantissa_bits = 3 : i64} : (tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @bitcast_complex(%arg0: tensor<2xcomplex<f32>>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.bitcast_convert' op cannot go between complex and real types, got c64[2] and f64}}
  %0 = "hlo.bitcast_convert"(%arg0) {to = f64} : (tensor<2xcomplex<f32>>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @bitcast_widths(%arg0: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.bitcast_convert' op one type's width must divide the other's, got f32[2] and f6e2m3fn}}
  %0 = "hlo.bitcast_convert"(%arg0) {to = f6E2M3FN} : (tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @bitcast_last_axis(%arg0: tensor<2x3xui8>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.bitcast_convert' op needs a last axis of size 4 to make f32, got u8[2,3]}}
  %0 = "hlo.bitcast_convert"(%arg0) {to = f32} : (tensor<2x3xui8>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @fma_of_integers(%arg0: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @+1 {{'hlo.fma' op operands must be of float type, got s32[2]}}
  %0 = "hlo.fma"(%arg0, %arg0, %arg0) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %0 : tensor<2xi32>
}
