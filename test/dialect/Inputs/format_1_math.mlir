// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @math(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) {
    %0 = "hlo.exp2"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    %1 = "hlo.log2"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    %2 = "hlo.lgamma"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    %3 = "hlo.digamma"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    %4 = "hlo.fma"(%arg0, %arg1, %arg0) : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    return %0, %1, %2, %3, %4 : tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>
  }
}
