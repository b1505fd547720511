// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @math(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = "hlo.erf_inv"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
}
