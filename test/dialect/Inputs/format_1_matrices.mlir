// Text that hlox has printed, which it must always read. Never edit it: add another file.
module {
  func.func @matrices(%arg0: tensor<2x5x3xf32>, %arg1: tensor<2x3xf32>, %arg2: tensor<2x5x7xf32>, %arg3: tensor<2x5xf32>) -> (tensor<2x5x7xf32>, tensor<2x5x7xf32>, tuple<tensor<2x5x3xf32>, tensor<2x3xi32>>) {
    %0 = "hlo.apply_reflectors"(%arg0, %arg1, %arg2) {transpose_a = "ADJOINT"} : (tensor<2x5x3xf32>, tensor<2x3xf32>, tensor<2x5x7xf32>) -> tensor<2x5x7xf32>
    %1 = "hlo.tridiagonal_solve"(%arg3, %arg3, %arg3, %arg2) : (tensor<2x5xf32>, tensor<2x5xf32>, tensor<2x5xf32>, tensor<2x5x7xf32>) -> tensor<2x5x7xf32>
    %2 = "hlo.matrix_routine"(%arg0) {name = "lu"} : (tensor<2x5x3xf32>) -> tuple<tensor<2x5x3xf32>, tensor<2x3xi32>>
    return %0, %1, %2 : tensor<2x5x7xf32>, tensor<2x5x7xf32>, tuple<tensor<2x5x3xf32>, tensor<2x3xi32>>
  }
}
