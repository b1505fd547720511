// RUN: xla-run %s | FileCheck %s

// The square of k - ki is -2i k^2.
// CHECK: c64[3] {(0, -2), (0, -8), (0, -18)}
func.func @main() -> tensor<3xcomplex<f32>> {
  %0 = "hlo.iota"() {iota_dimension = 0 : i64, shape = tensor<67xf32>} : () -> tensor<67xf32>
  %1 = "hlo.negate"(%0) : (tensor<67xf32>) -> tensor<67xf32>
  %2 = "hlo.complex"(%0, %1) : (tensor<67xf32>, tensor<67xf32>) -> tensor<67xcomplex<f32>>
  %3 = "hlo.multiply"(%2, %2) : (tensor<67xcomplex<f32>>, tensor<67xcomplex<f32>>) -> tensor<67xcomplex<f32>>
  %4 = "hlo.slice"(%3) {limits = array<i64: 4>, starts = array<i64: 1>, strides = array<i64: 1>} : (tensor<67xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  return %4 : tensor<3xcomplex<f32>>
}
