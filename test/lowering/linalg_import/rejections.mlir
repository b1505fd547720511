// RUN: xla-opt %s --split-input-file --verify-diagnostics --emit=plan

// expected-error @+1 {{must take and give scalars and tensors of static shape}}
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
  // expected-error @+1 {{@seed must be constant: a program keeps no state between calls}}
  %0 = memref.get_global @seed : memref<i64>
  %1 = memref.load %0[] : memref<i64>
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
