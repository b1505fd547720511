// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @state() -> tensor<2xui64> {
    %0 = "hlo.rng_get_and_update_state"() {delta = 3 : i64} : () -> tensor<2xui64>
    return %0 : tensor<2xui64>
  }
}
