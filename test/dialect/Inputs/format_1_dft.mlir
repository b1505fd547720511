// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @dft(%arg0: tensor<2x5x3xf32>) -> tuple<tensor<2x6x3xf32>, tensor<2x6x3xf32>> {
    %0 = "hlo.dft"(%arg0, %arg0) {bins = 6 : i64} : (tensor<2x5x3xf32>, tensor<2x5x3xf32>) -> tuple<tensor<2x6x3xf32>, tensor<2x6x3xf32>>
    return %0 : tuple<tensor<2x6x3xf32>, tensor<2x6x3xf32>>
  }
}
