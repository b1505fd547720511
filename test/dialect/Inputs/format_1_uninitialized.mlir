// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @spare() -> tensor<2x3xf32> {
    %0 = "hlo.uninitialized"() {serial = 1 : i64, shape = tensor<2x3xf32>} : () -> tensor<2x3xf32>
    return %0 : tensor<2x3xf32>
  }
}
