// RUN: xla-opt %s --emit=llvm --target-cpu=x86-64-v3 --threads=2 | FileCheck %s

// A parallel kernel hands its task to the pool, and one entry point unpacks the buffers.
// CHECK: llvm.func internal @[[KERNEL:map_[0-9]+]]_task(
// CHECK: llvm.func internal @[[KERNEL]](
// CHECK: llvm.call @hlox_parallel(
// CHECK: llvm.func @hlox_main(
// CHECK: llvm.call @program(
func.func @difference(%arg0: tensor<1000x1001xf32>) -> tensor<1000x1001xf32> {
  %0 = "hlo.negate"(%arg0) : (tensor<1000x1001xf32>) -> tensor<1000x1001xf32>
  return %0 : tensor<1000x1001xf32>
}
