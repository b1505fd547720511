// RUN: xla-opt %s --shapes 'f32[5,7]' 'f32[7,3]' --emit=hlo 2>&1 | FileCheck %s --implicit-check-not=remark
// RUN: xla-opt %s --shapes 'f32[<=5,7]' 'f32[7,3]' --cse | xla-opt --emit=hlo-text | FileCheck %s --check-prefix=BOUNDED
// RUN: xla-run %s --shapes 'f32[<=5,7]' 'f32[7,3]' --check
// RUN: not xla-run %s --shapes 'f32[5,7]' 'f32[6,3]' 2>&1 | FileCheck %s --check-prefix=MISFIT
// RUN: not xla-run %s --shapes 'f32[5,7]' 'f32[7,4]' 2>&1 | FileCheck %s --check-prefix=STATED

// Sizes follow from the entry's through casts, calls and arithmetic.
// CHECK: func.func @main(%[[X:.+]]: tensor<5x7xf32>, %[[W:.+]]: tensor<7x3xf32>) -> tensor<15xf32>
// CHECK: "hlo.dot"(%[[X]], %[[W]])
// BOUNDED: f32[<=5,3]{{.*}} dot(
// STATED: error: parameter 1 is a tensor<?x3xf32>, so it cannot be f32[7,4]
func.func @main(%x: tensor<?x?xf32>, %w: tensor<?x3xf32>) -> tensor<?xf32> {
  %unranked = tensor.cast %x : tensor<?x?xf32> to tensor<*xf32>
  %rows = call @rows(%unranked) : (tensor<*xf32>) -> index
  %zero = arith.constant 0.0 : f32
  %zeros = tensor.splat %zero[%rows] : tensor<?x3xf32>
  // MISFIT: [[@LINE+1]]:8: error: the axes that a loop of 'linalg.matmul' op walks must have the same size, got 7 and 6
  %0 = linalg.matmul ins(%x, %w : tensor<?x?xf32>, tensor<?x3xf32>) outs(%zeros : tensor<?x3xf32>) -> tensor<?x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func private @rows(%x: tensor<*xf32>) -> index {
  %c2 = arith.constant 2 : index
  %rank = tensor.rank %x : tensor<*xf32>
  %axis = arith.subi %rank, %c2 : index
  %rows = tensor.dim %x, %axis : tensor<*xf32>
  return %rows : index
}
