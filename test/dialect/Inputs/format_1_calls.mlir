// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @decompositions(%arg0: tensor<2x3x3xf32>, %arg1: tensor<2x3xi32>) -> (tuple<tensor<2x3x3xf32>, tensor<2x3xf32>>, tuple<tensor<2x3xf32>, tensor<2x3x3xf32>, tensor<2x3x3xf32>>, tuple<tensor<2x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>>, tuple<tensor<2x3x3xf32>, tensor<2x3xcomplex<f32>>>, tuple<tensor<2x3x3xf32>, tensor<2x2xf32>>, tuple<tensor<2x3x3xf32>, tensor<2x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>>, tuple<tensor<2x3x3xf32>, tensor<2x3xi32>, tensor<2x3xf32>>, tensor<2x3x3xf32>) {
    %0 = "hlo.eigh"(%arg0) {lower = false} : (tensor<2x3x3xf32>) -> tuple<tensor<2x3x3xf32>, tensor<2x3xf32>>
    %1 = "hlo.svd"(%arg0) {algorithm = "qr", vectors = "thin"} : (tensor<2x3x3xf32>) -> tuple<tensor<2x3xf32>, tensor<2x3x3xf32>, tensor<2x3x3xf32>>
    %2 = "hlo.eig"(%arg0) {left = true} : (tensor<2x3x3xf32>) -> tuple<tensor<2x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>>
    %3 = "hlo.schur"(%arg0) {vectors = false} : (tensor<2x3x3xf32>) -> tuple<tensor<2x3x3xf32>, tensor<2x3xcomplex<f32>>>
    %4 = "hlo.hessenberg"(%arg0) : (tensor<2x3x3xf32>) -> tuple<tensor<2x3x3xf32>, tensor<2x2xf32>>
    %5 = "hlo.tridiagonal"(%arg0) : (tensor<2x3x3xf32>) -> tuple<tensor<2x3x3xf32>, tensor<2x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>>
    %6 = "hlo.pivoted_qr"(%arg0, %arg1) : (tensor<2x3x3xf32>, tensor<2x3xi32>) -> tuple<tensor<2x3x3xf32>, tensor<2x3xi32>, tensor<2x3xf32>>
    %7 = "hlo.cholesky"(%arg0) {partial = true} : (tensor<2x3x3xf32>) -> tensor<2x3x3xf32>
    return %0, %1, %2, %3, %4, %5, %6, %7 : tuple<tensor<2x3x3xf32>, tensor<2x3xf32>>, tuple<tensor<2x3xf32>, tensor<2x3x3xf32>, tensor<2x3x3xf32>>, tuple<tensor<2x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>, tensor<2x3x3xcomplex<f32>>>, tuple<tensor<2x3x3xf32>, tensor<2x3xcomplex<f32>>>, tuple<tensor<2x3x3xf32>, tensor<2x2xf32>>, tuple<tensor<2x3x3xf32>, tensor<2x3xf32>, tensor<2x2xf32>, tensor<2x2xf32>>, tuple<tensor<2x3x3xf32>, tensor<2x3xi32>, tensor<2x3xf32>>, tensor<2x3x3xf32>
  }
  func.func @calls(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
    %0 = "hlo.custom_call"(%arg0) {aliases = array<i64: 0>, config = "{a = \22b\22}", has_side_effect = true, kind = "ffi", shape = tensor<2x3xf32>, signature = "(f32[2,3]{0,1}) -> f32[2,3]{0,1}", target = "f"} : (tensor<2x3xf32>) -> tensor<2x3xf32>
    return %0 : tensor<2x3xf32>
  }
  func.func @lowered_calls(%arg0: tensor<2x3xf32>) -> (tensor<2x3xf32>, !hlo.token) {
    %0 = "hlo.transpose"(%arg0) {dimensions = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
    %1 = "hlo.constant"() {value = dense<0> : tensor<ui8>} : () -> tensor<ui8>
    %2 = builtin.unrealized_conversion_cast %0, %1 : tensor<3x2xf32>, tensor<ui8> to tuple<tensor<3x2xf32>, tensor<ui8>>
    %3 = "hlo.call_out"(%2) {aliases = array<i64: 0>, config = "{a = \22b\22}", is_ordered = true, kind = "ffi", shapes = tuple<tensor<3x2xf32>, tensor<ui8>>, signature = "(f32[2,3]{0,1}) -> f32[2,3]{0,1}", target = "f"} : (tuple<tensor<3x2xf32>, tensor<ui8>>) -> tuple<tensor<3x2xf32>, tensor<ui8>>
    %4 = "hlo.get_tuple_element"(%3) {index = 0 : i64} : (tuple<tensor<3x2xf32>, tensor<ui8>>) -> tensor<3x2xf32>
    %5 = "hlo.transpose"(%4) {dimensions = array<i64: 1, 0>} : (tensor<3x2xf32>) -> tensor<2x3xf32>
    %6 = "hlo.get_tuple_element"(%3) {index = 1 : i64} : (tuple<tensor<3x2xf32>, tensor<ui8>>) -> tensor<ui8>
    %7 = "hlo.end_effects"(%6) : (tensor<ui8>) -> !hlo.token
    return %5, %7 : tensor<2x3xf32>, !hlo.token
  }
}
