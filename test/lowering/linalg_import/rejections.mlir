// RUN: xla-opt %s --split-input-file --verify-diagnostics --emit=plan

// expected-error @+1 {{parameter 0 is a tensor<?xf32>, whose sizes must be given: pass --shapes}}
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.negf %x : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func private @elsewhere(tensor<3xf32>) -> tensor<3xf32>
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{@elsewhere is only declared; hlox needs its body}}
  %0 = func.call @elsewhere(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

memref.global "private" @seed : memref<i64> = dense<0>
func.func @main() -> i64 {
  // expected-error @+1 {{@seed is written, but a program keeps no state between calls}}
  %0 = memref.get_global @seed : memref<i64>
  %1 = memref.load %0[] : memref<i64>
  memref.store %1, %0[] : memref<i64>
  return %1 : i64
}

// -----

func.func @main() -> tensor<3xf32> {
  // expected-error @+1 {{the file left out the values of dense_resource<__elided__>}}
  %0 = arith.constant dense_resource<__elided__> : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func @main(%w: tensor<2x3x3x5xf32>, %out: tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32> {
  // expected-error @+1 {{op has no equivalent in hlo, and MLIR's lowering}}
  %0 = linalg.winograd_filter_transform fmr(F_4_3)
      ins(%w : tensor<2x3x3x5xf32>) outs(%out : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return %0 : tensor<6x6x5x2xf32>
}

// -----

// expected-error @+1 {{hlox.signature (c64[3]) -> f32[3] does not fit @main}}
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> attributes {hlox.signature = "(c64[3]) -> f32[3]"} {
  %0 = arith.negf %x : tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// On memrefs only hlox's own form is read. This fill is no start of a reduction.
module attributes {hlox.stage = "bufferize"} {
  func.func @main(%out: memref<3xf32>) attributes {hlox.results = 1} {
    %one = arith.constant 1.0 : f32
    // expected-error @+1 {{'linalg.fill' op does not start one reduction}}
    linalg.fill ins(%one : f32) outs(%out : memref<3xf32>)
    return
  }
}

// -----

func.func @main(%x: tensor<12xf32>) -> tensor<3x4xf32> {
  // expected-error @+1 {{hlox reads the syntax of MLIR 22: if an older or a newer version wrote}}
  %0 = tensor.expand_shape %x [[0, 1]] : tensor<12xf32> into tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// -----

func.func @main(%x: tensor<3xf32>) {
  // expected-error @+1 {{'check.expect_true' op is of a dialect that hlox lacks; lower check to linalg}}
  check.expect_true(%x) : tensor<3xf32>
  return
}

// -----

func.func @main(%x: tensor<3xf32>) -> tensor<4xf32> {
  %0 = tensor.cast %x : tensor<3xf32> to tensor<?xf32>
  // expected-error @+1 {{an axis of 'tensor.cast' op and of its type must have the same size, got 3 and 4}}
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

func.func @main(%n: index) -> tensor<?xf32> {
  // expected-error @-1 {{so the sizes of its results must be in their types}}
  %0 = tensor.empty(%n) : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// expected-error @+1 {{parameter 0 holds a memref<2x3xf32, strided<[8, 1]>>, whose layout is not row-major}}
func.func @main(%x: memref<2x3xf32, strided<[8, 1]>>) {
  %zero = arith.constant 0.0 : f32
  return
}

// -----

func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{'tm_tensor.sort' op is not as torch-mlir writes it}}
  %0 = tm_tensor.sort dimension(0) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

func.func private @rtclock() -> f32
func.func @main() -> f32 {
  // expected-error @+1 {{@rtclock has another type in mlir-runner's libraries}}
  %0 = call @rtclock() : () -> f32
  return %0 : f32
}
