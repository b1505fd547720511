// RUN: %python -c "import numpy; numpy.savez('%t.npz', numpy.uint8([1, 2]), numpy.uint8([10, 20, 230]))"
// RUN: xla-opt %s --emit=linalg | xla-opt --canonicalize | xla-run - --input %t.npz | FileCheck %s

// Linalg that others have changed is imported again, with the types that the program had.
// CHECK: u8[5] {1, 2, 10, 20, 230}
func.func @main(%a: tensor<2xui8>, %b: tensor<3xui8>) -> tensor<5xui8> {
  %both = builtin.unrealized_conversion_cast %a, %b : tensor<2xui8>, tensor<3xui8> to tuple<tensor<2xui8>, tensor<3xui8>>
  %0 = "hlo.concatenate"(%both) {dimension = 0} : (tuple<tensor<2xui8>, tensor<3xui8>>) -> tensor<5xui8>
  return %0 : tensor<5xui8>
}
