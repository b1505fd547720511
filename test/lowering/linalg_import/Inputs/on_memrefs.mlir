// Bodies that work on %m, a memref<4x6xi32>, given %odd and some constants. The first comment in
// each is its name or, if it starts with an op, its remark.

// tiles of tiles in a loop
scf.for %i = %c0 to %c3 step %c1 {
  %rows = memref.subview %m[%i, 0] [2, 6] [1, 1] : memref<4x6xi32> to memref<2x6xi32, strided<[6, 1], offset: ?>>
  %t = memref.subview %rows[1, %odd] [1, 3] [1, 2] : memref<2x6xi32, strided<[6, 1], offset: ?>> to memref<3xi32, strided<[2], offset: ?>>
  linalg.mul ins(%t, %t : memref<3xi32, strided<[2], offset: ?>>, memref<3xi32, strided<[2], offset: ?>>) outs(%t : memref<3xi32, strided<[2], offset: ?>>)
  %e = memref.load %rows[%c0, %i] : memref<2x6xi32, strided<[6, 1], offset: ?>>
  memref.store %e, %t[%c1] : memref<3xi32, strided<[2], offset: ?>>
}
// -----
// reshapes and a transposition
%flat = memref.collapse_shape %m [[0, 1]] : memref<4x6xi32> into memref<24xi32>
%cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4] : memref<24xi32> into memref<2x3x4xi32>
%turned = memref.transpose %cube (a, b, c) -> (b, c, a) : memref<2x3x4xi32> to memref<3x4x2xi32, strided<[4, 1, 12]>>
%copy = memref.alloca() : memref<4x6xi32>
memref.copy %m, %copy : memref<4x6xi32> to memref<4x6xi32>
%all = memref.reinterpret_cast %copy to offset: [0], sizes: [3, 4, 2], strides: [8, 2, 1] : memref<4x6xi32> to memref<3x4x2xi32>
linalg.copy ins(%all : memref<3x4x2xi32>) outs(%turned : memref<3x4x2xi32, strided<[4, 1, 12]>>)
%e = memref.load %flat[%c3] : memref<24xi32>
memref.store %e, %turned[%odd, %c3, %c1] : memref<3x4x2xi32, strided<[4, 1, 12]>>
// -----
// a layout that is spelled out
%base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<4x6xi32> -> memref<i32>, index, index, index, index, index
%t = memref.reinterpret_cast %base to offset: [7], sizes: [2, 1, 3], strides: [2, 5, %strides#0] : memref<i32> to memref<2x1x3xi32, strided<[2, 5, ?], offset: 7>>
linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>], iterator_types = ["parallel", "parallel", "parallel"]}
    outs(%t : memref<2x1x3xi32, strided<[2, 5, ?], offset: 7>>) {
^body(%old: i32):
  %k = linalg.index 2 : index
  %narrow = arith.index_cast %k : index to i32
  %new = arith.muli %old, %narrow : i32
  linalg.yield %new : i32
}
// -----
// a branch and a test that write
%is_odd = arith.cmpi eq, %odd, %c1 : index
%old = memref.load %m[%c0, %c0] : memref<4x6xi32>
scf.if %is_odd { memref.store %old, %m[%c3, %c3] : memref<4x6xi32> } else { memref.store %old, %m[%c1, %c1] : memref<4x6xi32> }
%last = scf.while (%i = %c0) : (index) -> index {
  %e = memref.load %m[%c3, %i] : memref<4x6xi32>
  memref.store %e, %m[%c0, %i] : memref<4x6xi32>
  %more = arith.cmpi slt, %i, %c3 : index
  scf.condition(%more) %i : index
} do {
^body(%i: index):
  %next = arith.addi %i, %c1 : index
  scf.yield %next : index
}
// -----
// 'linalg.transpose' op reads a buffer that it writes
%t = memref.subview %m[0, %odd] [4, 4] [1, 1] : memref<4x6xi32> to memref<4x4xi32, strided<[6, 1], offset: ?>>
linalg.transpose ins(%t : memref<4x4xi32, strided<[6, 1], offset: ?>>) outs(%t : memref<4x4xi32, strided<[6, 1], offset: ?>>) permutation = [1, 0]
// -----
// 'linalg.add' op reads a buffer that it writes
%a = memref.subview %m[0, 0] [4, 5] [1, 1] : memref<4x6xi32> to memref<4x5xi32, strided<[6, 1]>>
%b = memref.subview %m[0, %odd] [4, 5] [1, 1] : memref<4x6xi32> to memref<4x5xi32, strided<[6, 1], offset: ?>>
linalg.add ins(%a, %a : memref<4x5xi32, strided<[6, 1]>>, memref<4x5xi32, strided<[6, 1]>>) outs(%b : memref<4x5xi32, strided<[6, 1], offset: ?>>)
// -----
// 'linalg.generic' op loads from a buffer that it writes
linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : memref<4x6xi32>) {
^body(%old: i32):
  %first = memref.load %m[%c0, %odd] : memref<4x6xi32>
  %new = arith.addi %old, %first : i32
  linalg.yield %new : i32
}
// -----
// 'scf.if' op chooses between memrefs at run time
%other = memref.alloc() : memref<4x6xi32>
%is_odd = arith.cmpi eq, %odd, %c1 : index
%chosen = scf.if %is_odd -> memref<4x6xi32> { scf.yield %m : memref<4x6xi32> } else { scf.yield %other : memref<4x6xi32> }
%nine = arith.constant 9 : i32
linalg.fill ins(%nine : i32) outs(%chosen : memref<4x6xi32>)
// -----
// 'scf.for' op chooses between memrefs at run time
%other = memref.alloc() : memref<4x6xi32>
%r:2 = scf.for %i = %odd to %c3 step %c1 iter_args(%from = %m, %to = %other) -> (memref<4x6xi32>, memref<4x6xi32>) {
  linalg.add ins(%from, %from : memref<4x6xi32>, memref<4x6xi32>) outs(%to : memref<4x6xi32>)
  scf.yield %to, %from : memref<4x6xi32>, memref<4x6xi32>
}
// -----
// parallel loops
scf.forall (%i) = (1) to (4) step (2) {
  scf.parallel (%j) = (%odd) to (%c3) step (%c1) {
    %e = memref.load %m[%c0, %j] : memref<4x6xi32>
    memref.store %e, %m[%i, %j] : memref<4x6xi32>
  }
}
