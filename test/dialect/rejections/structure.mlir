// RUN: xla-opt %s --split-input-file --verify-diagnostics

func.func @result_type(%x: tensor<2x3xf32>) {
  // expected-error @+1 {{'hlo.transpose' op result type must be tensor<3x2xf32>, got tensor<2x3xf32>}}
  %0 = "hlo.transpose"(%x) {dimensions = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----

func.func @unknown_op() {
  // expected-error @+1 {{unregistered operation 'hlo.infeed'}}
  "hlo.infeed"() : () -> ()
  return
}

// -----

func.func @unknown_dialect() {
  // expected-error @+1 {{unregistered dialect}}
  "other.op"() : () -> ()
  return
}

// -----

func.func @other_dialect(%x: tensor<f32>) {
  %0 = "hlo.negate"(%x) : (tensor<f32>) -> tensor<f32>
  // expected-error @+1 {{'arith.negf' op is not in the hlo dialect}}
  %1 = arith.negf %0 : tensor<f32>
  return
}

// -----

func.func @operand_count(%x: tensor<f32>) {
  // expected-error @+1 {{'hlo.add' op expects exactly 2 operands, but got 1}}
  %0 = "hlo.add"(%x) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @missing_attribute(%x: tensor<f32>) {
  // expected-error-re @+1 {{'hlo.reverse' op attribute "dimensions" {{.*}}not provided}}
  %0 = "hlo.reverse"(%x) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @unknown_attribute(%x: tensor<f32>) {
  // expected-error @+1 {{'hlo.negate' op has no attribute 'axis'}}
  %0 = "hlo.negate"(%x) {axis = 0} : (tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @attribute_kind(%x: tensor<2xf32>) {
  // expected-error @+1 {{'hlo.reverse' op attribute 'dimensions': expected array<i64: ...>, got array<i32: 0>}}
  %0 = "hlo.reverse"(%x) {dimensions = array<i32: 0>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @wide_integer(%x: tensor<2xf32>) {
  // expected-error @+1 {{attribute 'dimension': expected an i64, got 0 : i128}}
  %0 = "hlo.concatenate"(%x) {dimension = 0 : i128} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @window_fields(%x: tensor<f32>) {
  // expected-error @+1 {{attribute 'window': expected a dictionary of size, stride, pad_low}}
  %0 = "hlo.reduce_window"(%x, %x) {window = {size = array<i64>}, to_apply = @empty} : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return
}
func.func @empty() {
  return
}

// -----

func.func @not_dense() {
  // expected-error @+1 {{attribute 'value': expected a tensor written as dense<...>}}
  %0 = "hlo.constant"() {value = 1.0 : f32} : () -> tensor<f32>
  return
}

// -----

func.func @missing_callee() {
  // expected-error @+1 {{'hlo.call' op attribute 'to_apply': there is no function @absent}}
  %0 = "hlo.call"() {to_apply = @absent} : () -> tuple<>
  return
}

// -----

func.func @ping() {
  %0 = "hlo.call"() {to_apply = @pong} : () -> tuple<>
  return
}
func.func @pong() {
  // expected-error @+1 {{computations must not be recursive: @ping calls @pong calls @ping}}
  %0 = "hlo.call"() {to_apply = @ping} : () -> tuple<>
  return
}

// -----

// expected-error @+1 {{@declared must have a body of one block, got 0}}
func.func private @declared()

// -----

// expected-error @+1 {{tensor<?xf32> needs one bound per ?}}
func.func @unbounded(%x: tensor<?xf32>) {
  return
}

// -----

// expected-error @+1 {{expected a ranked tensor, a tuple or !hlo.token, got f32}}
func.func @bare_scalar(%x: f32, %y: tensor<f32>) {
  %0 = "hlo.negate"(%y) : (tensor<f32>) -> tensor<f32>
  return
}

// -----

// expected-error @+1 {{i7 is not an element type}}
func.func @element_type(%x: tensor<i7>) {
  return
}

// -----

func.func @not_a_pack(%x: tensor<f32>) {
  // expected-error @+1 {{may only pack values into a tuple of their types}}
  %0 = builtin.unrealized_conversion_cast %x : tensor<f32> to tensor<i32>
  return
}

// -----

func.func @returned_pack(%x: tensor<f32>) -> tuple<tensor<f32>> {
  %0 = builtin.unrealized_conversion_cast %x : tensor<f32> to tuple<tensor<f32>>
  // expected-error @+1 {{cannot return a pack}}
  return %0 : tuple<tensor<f32>>
}

// -----

func.func @parameter_op() {
  // expected-error @+1 {{'hlo.parameter' op is written as an argument of the function}}
  %0 = "hlo.parameter"() {number = 0, shape = tensor<f32>} : () -> tensor<f32>
  return
}
