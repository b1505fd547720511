// RUN: xla-opt %s --load-pass-plugin %S/Inputs/plugin.py --add-to-multiply | FileCheck %s
// RUN: xla-opt %s --load-pass-plugin=%S/Inputs/plugin.py --lower-to-linalg --canonicalize --stamp \
// RUN:   | FileCheck %s --check-prefix=LINALG
// RUN: not xla-opt %s --load-pass-plugin %S/Inputs/plugin.py -p 'cse,stumble' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RAISES

// CHECK-NOT: hlo.add
// CHECK:     "hlo.multiply"(%arg0, %arg0)

// The plugin prints once, and lower-to-linalg first removes the barrier and the complex type.
// LINALG:     stamped
// LINALG-NOT: stamped
// LINALG:     test.stamp
// LINALG:     linalg.generic

// RAISES:     plugin.py:{{[0-9]+}}:0: error: the pass stumble raised KeyError: 'missing'
// RAISES-NOT: Traceback
func.func @main(%x: tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>> {
  %0 = "hlo.add"(%x, %x) : (tensor<3xcomplex<f32>>, tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  %1 = "hlo.opt_barrier"(%0) : (tensor<3xcomplex<f32>>) -> tensor<3xcomplex<f32>>
  return %1 : tensor<3xcomplex<f32>>
}
