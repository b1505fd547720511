// RUN: xla-run %s 2>&1 | FileCheck %s

// What has no equivalent in `hlo` still runs, and the remark says where it is.
func.func @main() -> tensor<4xi32> {
  %x = arith.constant dense<[1, 20, 300]> : tensor<3xi32>
  %pair = arith.constant dense<1> : tensor<2xi32>
  %zeros = arith.constant dense<0> : tensor<4xi32>
  // CHECK: linalg_fallback.mlir:[[@LINE+2]]:8: remark: 'linalg.generic' op writes a result through a map
  // CHECK: s32[4] {1, 21, 320, 300}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i + k)>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x, %pair : tensor<3xi32>, tensor<2xi32>) outs(%zeros : tensor<4xi32>) {
  ^body(%a: i32, %unused: i32, %sum: i32):
    %1 = arith.addi %a, %sum : i32
    linalg.yield %1 : i32
  } -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
