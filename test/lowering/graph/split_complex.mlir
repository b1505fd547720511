// RUN: xla-opt %s --hlo-split-complex | FileCheck %s

// The signature gains an axis for the two parts, and a product is four real ones.
// CHECK-LABEL: func.func @product(%arg0: tensor<5x2xf32>, %arg1: tensor<5x2xf32>) -> tensor<5x2xf32>
// CHECK:       %[[AC:.+]] = "hlo.multiply"(%[[A:.+]], %[[C:.+]]) :
// CHECK:       %[[BD:.+]] = "hlo.multiply"(%[[B:.+]], %[[D:.+]]) :
// CHECK:       "hlo.subtract"(%[[AC]], %[[BD]])
// CHECK:       %[[AD:.+]] = "hlo.multiply"(%[[A]], %[[D]])
// CHECK:       %[[BC:.+]] = "hlo.multiply"(%[[B]], %[[C]])
// CHECK:       "hlo.add"(%[[AD]], %[[BC]])
func.func @product(%arg0: tensor<5xcomplex<f32>>, %arg1: tensor<5xcomplex<f32>>) -> tensor<5xcomplex<f32>> {
  %0 = "hlo.multiply"(%arg0, %arg1) : (tensor<5xcomplex<f32>>, tensor<5xcomplex<f32>>) -> tensor<5xcomplex<f32>>
  return %0 : tensor<5xcomplex<f32>>
}
