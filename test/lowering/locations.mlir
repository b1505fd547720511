// RUN: xla-opt %s --emit=linalg --mlir-print-debuginfo | FileCheck %s --check-prefix=LINALG
// RUN: xla-opt %s --emit=memref --mlir-print-debuginfo | FileCheck %s --check-prefix=KERNEL
// RUN: xla-opt %s --emit=linalg --mlir-print-debuginfo | xla-opt --emit=memref \
// RUN:   --mlir-print-debuginfo | FileCheck %s --check-prefix=KERNEL

// A fused op keeps the place of each op in it.
// LINALG:     linalg.generic
// LINALG:     } -> tensor<3x500xf32> loc(#[[BOTH:loc[0-9]*]])
// LINALG-DAG: #[[AT_SINE:loc[0-9]*]] = loc("model.py":7:4)
// LINALG-DAG: #[[AT_ADD:loc[0-9]*]] = loc("model.py":9:2)
// LINALG-DAG: #[[SINE:loc[0-9]*]] = loc("sine"(#[[AT_SINE]]))
// LINALG-DAG: #[[ADD:loc[0-9]*]] = loc("add %total"(#[[AT_ADD]]))
// LINALG-DAG: #[[BOTH]] = loc(fused[#[[SINE]], #[[ADD]]])

// KERNEL:     call @{{.*}} loc(#[[BOTH:loc[0-9]*]])
// KERNEL-DAG: #[[AT_SINE:loc[0-9]*]] = loc("model.py":7:4)
// KERNEL-DAG: #[[SINE:loc[0-9]*]] = loc("sine"(#[[AT_SINE]]))
// KERNEL-DAG: #[[BOTH]] = loc(fused[#[[SINE]], #{{.*}}])
func.func @main(%x: tensor<3x500xf32>) -> tensor<3x500xf32> {
  %0 = "hlo.sine"(%x) : (tensor<3x500xf32>) -> tensor<3x500xf32> loc("model.py":7:4)
  %1 = "hlo.add"(%0, %x) : (tensor<3x500xf32>, tensor<3x500xf32>) -> tensor<3x500xf32> loc("total"("model.py":9:2))
  return %1 : tensor<3x500xf32>
}
