// x / sum(x, -1) + bias, as rows of 3, with its sizes computed in the ways that torch-mlir has.
func.func @forward(%x: tensor<?x2x3xf32>) -> tensor<?x3xf32> {
  %bias = stablehlo.constant dense_resource<bias> : tensor<3xf32>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64
  %dim = tensor.dim %x, %c0 : tensor<?x2x3xf32>
  %batch = arith.index_cast %dim : index to i64
  %is_enough = arith.cmpi sge, %batch, %two : i64
  cf.assert %is_enough, "the batch must be 2 or more"
  %count = arith.muli %batch, %two : i64
  %flat = tensor.from_elements %count, %three : tensor<2xi64>
  %rows = stablehlo.dynamic_reshape %x, %flat : (tensor<?x2x3xf32>, tensor<2xi64>) -> tensor<?x3xf32>
  %sums = stablehlo.reduce(%rows init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<?x3xf32>, tensor<f32>) -> tensor<?xf32>
  %rows_shape = shape.shape_of %rows : tensor<?x3xf32> -> tensor<2xindex>
  %height = tensor.extract %rows_shape[%c0] : tensor<2xindex>
  %column_shape = tensor.from_elements %height, %c1 : tensor<2xindex>
  %column = stablehlo.dynamic_reshape %sums, %column_shape : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x1xf32>
  %fits = shape.cstr_broadcastable %column_shape, %rows_shape : tensor<2xindex>, tensor<2xindex>
  %shares = shape.assuming %fits -> (tensor<?x3xf32>) {
    %both = shape.broadcast %column_shape, %rows_shape : tensor<2xindex>, tensor<2xindex> -> tensor<2xindex>
    %totals = stablehlo.dynamic_broadcast_in_dim %column, %both, dims = [0, 1] : (tensor<?x1xf32>, tensor<2xindex>) -> tensor<?x3xf32>
    %quotient = stablehlo.divide %rows, %totals : tensor<?x3xf32>
    shape.assuming_yield %quotient : tensor<?x3xf32>
  }
  %bias_shape = shape.const_shape [3] : tensor<1xindex>
  %full = shape.broadcast %bias_shape, %column_shape : tensor<1xindex>, tensor<2xindex> -> tensor<2xindex>
  %biases = stablehlo.dynamic_broadcast_in_dim %bias, %full, dims = [1] : (tensor<3xf32>, tensor<2xindex>) -> tensor<?x3xf32>
  %y = stablehlo.add %shares, %biases : tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

{-#
  dialect_resources: {
    builtin: {
      bias: "0x040000000000803F0000004000004040"
    }
  }
#-}
