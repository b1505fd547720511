// RUN: xla-opt %s --split-input-file --verify-diagnostics

func.func @tuple_operand(%arg0: tuple<tensor<2xf32>>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.custom_call' op takes arrays and tokens, not tuples}}
  %0 = "hlo.custom_call"(%arg0) {shape = tensor<f32>, target = "f"} : (tuple<tensor<2xf32>>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @dynamic_size(%arg0: tensor<?xf32, {bounds = array<i64: 3>}>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.custom_call' op cannot pass dynamic sizes}}
  %0 = "hlo.custom_call"(%arg0) {shape = tensor<f32>, target = "f"} : (tensor<?xf32, {bounds = array<i64: 3>}>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @other_signature(%arg0: tensor<2xf32>) -> tensor<f32> {
  // expected-error @+1 {{'hlo.custom_call' op signature (f32[3]) -> f32[] must be that of}}
  %0 = "hlo.custom_call"(%arg0) {shape = tensor<f32>, signature = "(f32[3]) -> f32[]", target = "f"} : (tensor<2xf32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @one_operand_aliased_twice(%arg0: tensor<2xf32>) -> tuple<tensor<2xf32>, tensor<2xf32>> {
  // expected-error @+1 {{'hlo.custom_call' op aliases [0, 0] must have an operand of its own, or -1, for each of 2 results}}
  %0 = "hlo.custom_call"(%arg0) {aliases = array<i64: 0, 0>, shape = tuple<tensor<2xf32>, tensor<2xf32>>, target = "f"} : (tensor<2xf32>) -> tuple<tensor<2xf32>, tensor<2xf32>>
  return %0 : tuple<tensor<2xf32>, tensor<2xf32>>
}

// -----

func.func @short_buffer(%arg0: tensor<2xf32>) -> tuple<> {
  // expected-error @+1 {{'hlo.call_out' op the buffers}}
  %0 = "hlo.call_out"(%arg0) {kind = "registered", shapes = tuple<>, signature = "(c64[2]) -> ()", target = "f"} : (tensor<2xf32>) -> tuple<>
  return %0 : tuple<>
}

// -----

func.func @not_square(%arg0: tensor<2x3xf32>) -> tuple<> {
  // expected-error @+1 {{'hlo.eigh' op needs square matrices, got f32[2,3]}}
  %0 = "hlo.eigh"(%arg0) : (tensor<2x3xf32>) -> tuple<>
  return %0 : tuple<>
}

// -----

func.func @leading_by_rows(%arg0: tensor<2x3xf32>, %arg1: tensor<2xi32>) -> tuple<> {
  // expected-error @+1 {{'hlo.pivoted_qr' op leading must be s32[3], one for each column of f32[2,3], got s32[2]}}
  %0 = "hlo.pivoted_qr"(%arg0, %arg1) : (tensor<2x3xf32>, tensor<2xi32>) -> tuple<>
  return %0 : tuple<>
}
