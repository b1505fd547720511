// Functions of two matrices of one size, which has at least 1 row and 3 columns.

// a product
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %others = tensor.dim %y, %c0 : tensor<?x?xf32>
  %ones = tensor.splat %one[%rows, %others] : tensor<?x?xf32>
  %r = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %y : tensor<?x?xf32>, tensor<?x?xf32>) outs(%ones : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// -----
// a padded, strided convolution
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %w = arith.constant dense<[[[1.0, 2.0]], [[3.0, -1.0]], [[-2.0, 4.0]]]> : tensor<3x1x2xf32>
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %0 = tensor.expand_shape %x [[0], [1, 2]] output_shape [%rows, %columns, 1] : tensor<?x?xf32> into tensor<?x?x1xf32>
  %1 = tensor.pad %0 low[0, 1, 0] high[0, 1, 0] { ^body(%i: index, %j: index, %k: index): tensor.yield %zero : f32 }
      : tensor<?x?x1xf32> to tensor<?x?x1xf32>
  %count = affine.apply affine_map<(n) -> ((n - 1) floordiv 2 + 1)>(%columns)
  %zeros = tensor.splat %zero[%rows, %count] : tensor<?x?x2xf32>
  %r = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
      ins(%1, %w : tensor<?x?x1xf32>, tensor<3x1x2xf32>) outs(%zeros : tensor<?x?x2xf32>) -> tensor<?x?x2xf32>
  return %r : tensor<?x?x2xf32>
}
// -----
// slices, a reversal and a concatenation
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %last = arith.subi %columns, %c1 : index
  %half = arith.divsi %columns, %c2 : index
  %reversed = tensor.generate %rows, %half {
  ^body(%i: index, %j: index):
    %k = arith.subi %last, %j : index
    %e = tensor.extract %x[%i, %k] : tensor<?x?xf32>
    tensor.yield %e : f32
  } : tensor<?x?xf32>
  %0 = tensor.insert_slice %reversed into %y[0, 1] [%rows, %half] [1, 2] : tensor<?x?xf32> into tensor<?x?xf32>
  %1 = tensor.extract_slice %x[0, %half] [%rows, %half] [1, 1] : tensor<?x?xf32> to tensor<?x?xf32>
  %r = tensor.concat dim(1) %0, %1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}
// -----
// a loop over rows, and reductions in any order and in order
func.func @main(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %first = tensor.extract_slice %y[0, 0] [1, %columns] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
  %0 = scf.for %i = %c0 to %rows step %c1 iter_args(%sum = %first) -> tensor<?xf32> {
    %row = tensor.extract_slice %x[%i, 0] [1, %columns] [1, 1] : tensor<?x?xf32> to tensor<?xf32>
    %new = arith.subf %row, %sum : tensor<?xf32>
    scf.yield %new : tensor<?xf32>
  }
  %1 = linalg.reduce { arith.maximumf } ins(%x : tensor<?x?xf32>) outs(%first : tensor<?xf32>) dimensions = [0]
  %2 = linalg.reduce ins(%y : tensor<?x?xf32>) outs(%1 : tensor<?xf32>) dimensions = [0] (%new: f32, %old: f32) {
    %3 = arith.subf %new, %old : f32
    linalg.yield %3 : f32
  }
  return %0, %2 : tensor<?xf32>, tensor<?xf32>
}
