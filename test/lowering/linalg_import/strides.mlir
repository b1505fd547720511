// RUN: xla-opt %s --emit=plan --target-cpu=x86-64-v3 --threads=1 | FileCheck %s
// RUN: xla-opt %s --emit=memref --target-cpu=x86-64-v3 | FileCheck %s --check-prefix=LOADS

// No slice or transpose gives this map. Its gather is still a view: one nest, with plain loads.
// CHECK-LABEL: function
// CHECK-NEXT:    kernel
// CHECK-NEXT:      map [{{.+}} d1:64] vector=d1:64
// CHECK-NOT:     kernel
// LOADS-NOT:   gather
// LOADS:       vector.load
// LOADS-NOT:   gather
func.func @windows(%x: tensor<200xf32>, %out: tensor<30x64xf32>) -> tensor<30x64xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> ((i floordiv 2) * 7 + j)>, affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<200xf32>) outs(%out : tensor<30x64xf32>) {
  ^body(%a: f32, %b: f32):
    %1 = arith.mulf %a, %b : f32
    linalg.yield %1 : f32
  } -> tensor<30x64xf32>
  return %0 : tensor<30x64xf32>
}
