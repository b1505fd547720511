// RUN: xla-opt %s --split-input-file --emit=hlo 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark < %t

// A memref that is written is a result too.
// CHECK-LABEL: func.func @result_as_a_parameter(
// CHECK-SAME: %[[A:[^:]+]]: tensor<2x3xf32>, %[[B:[^:]+]]: tensor<3x5xf32>, %[[C:[^:]+]]: tensor<2x5xf32>) -> tensor<2x5xf32>
// CHECK: %[[PRODUCT:.+]] = "hlo.dot"(%[[A]], %[[B]])
// CHECK: "hlo.add"(%[[PRODUCT]], %[[C]])
func.func @result_as_a_parameter(%a: memref<2x3xf32>, %b: memref<3x5xf32>, %c: memref<2x5xf32>) {
  linalg.matmul ins(%a, %b : memref<2x3xf32>, memref<3x5xf32>) outs(%c : memref<2x5xf32>)
  return
}

// -----

// CHECK-LABEL: func.func @parts_that_are_apart(
// CHECK: "hlo.exponential"
func.func @parts_that_are_apart(%x: memref<6xf32>) {
  %low = memref.subview %x[0] [3] [1] : memref<6xf32> to memref<3xf32, strided<[1]>>
  %high = memref.subview %x[3] [3] [1] : memref<6xf32> to memref<3xf32, strided<[1], offset: 3>>
  linalg.exp ins(%low : memref<3xf32, strided<[1]>>) outs(%high : memref<3xf32, strided<[1], offset: 3>>)
  return
}

// -----

// CHECK-LABEL: func.func @parts_that_overlap(
// CHECK: "hlo.custom_call"
func.func @parts_that_overlap(%x: memref<6xf32>) {
  %low = memref.subview %x[0] [3] [1] : memref<6xf32> to memref<3xf32, strided<[1]>>
  %high = memref.subview %x[2] [3] [1] : memref<6xf32> to memref<3xf32, strided<[1], offset: 2>>
  // REMARK: [[@LINE+1]]:3: remark: 'linalg.exp' op reads a buffer that it writes
  linalg.exp ins(%low : memref<3xf32, strided<[1]>>) outs(%high : memref<3xf32, strided<[1], offset: 2>>)
  return
}

// -----

// CHECK-LABEL: func.func @tiles_of_a_parallel_loop(
// CHECK: "hlo.exponential"
func.func @tiles_of_a_parallel_loop(%x: memref<6x5xf32>) {
  scf.forall (%i) in (6) {
    %row = memref.subview %x[%i, 0] [1, 5] [1, 1] : memref<6x5xf32> to memref<5xf32, strided<[1], offset: ?>>
    linalg.exp ins(%row : memref<5xf32, strided<[1], offset: ?>>) outs(%row : memref<5xf32, strided<[1], offset: ?>>)
  }
  return
}
