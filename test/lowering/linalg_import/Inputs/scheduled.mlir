// Functions that are raised to `hlo` whole. The first comment in each part names it.

// slices: strided, rank-reducing, and at an offset known at run time
func.func @main(%x: tensor<7x11xf32>, %y: tensor<3x4xf32>, %n: tensor<i8>)
    -> (tensor<3x4xf32>, tensor<4xf32>, tensor<7x11xf32>, tensor<7x11xf32>) {
  %raw = tensor.extract %n[] : tensor<i8>
  %size = math.absi %raw : i8
  %i = arith.index_cast %size : i8 to index
  %0 = tensor.extract_slice %x[1, 0] [3, 4] [2, 3] : tensor<7x11xf32> to tensor<3x4xf32>
  %1 = tensor.extract_slice %x[%i, %i] [1, 4] [1, 2] : tensor<7x11xf32> to tensor<4xf32>
  %2 = tensor.insert_slice %y into %x[%i, 1] [3, 4] [1, 3] : tensor<3x4xf32> into tensor<7x11xf32>
  %3 = tensor.insert_slice %1 into %2[2, 5] [4, 1] [1, 1] : tensor<4xf32> into tensor<7x11xf32>
  return %0, %1, %2, %3 : tensor<3x4xf32>, tensor<4xf32>, tensor<7x11xf32>, tensor<7x11xf32>
}

// -----
// insertions side by side, and overlapping
func.func @main(%a: tensor<2xi32>, %b: tensor<3xi32>) -> (tensor<5xi32>, tensor<9xi32>, tensor<9xi32>) {
  %e = tensor.empty() : tensor<5xi32>
  %0 = tensor.insert_slice %a into %e[0] [2] [1] : tensor<2xi32> into tensor<5xi32>
  %1 = tensor.insert_slice %b into %0[2] [3] [1] : tensor<3xi32> into tensor<5xi32>
  %f = arith.constant dense<9> : tensor<9xi32>
  %2 = tensor.insert_slice %b into %f[1] [3] [1] : tensor<3xi32> into tensor<9xi32>
  %3 = tensor.insert_slice %a into %2[4] [2] [1] : tensor<2xi32> into tensor<9xi32>
  %4 = tensor.insert_slice %b into %3[5] [3] [1] : tensor<3xi32> into tensor<9xi32>
  %5 = tensor.insert_slice %b into %f[1] [3] [3] : tensor<3xi32> into tensor<9xi32>
  return %1, %4, %5 : tensor<5xi32>, tensor<9xi32>, tensor<9xi32>
}

// -----
// pads, with one value and with one for each place
func.func @main(%x: tensor<3x4xi32>, %v: tensor<i32>) -> (tensor<6x7xi32>, tensor<6x7xi32>) {
  %s = tensor.extract %v[] : tensor<i32>
  %0 = tensor.pad %x low[1, 0] high[2, 3] {
  ^body(%i: index, %j: index):
    tensor.yield %s : i32
  } : tensor<3x4xi32> to tensor<6x7xi32>
  %1 = tensor.pad %x low[2, 1] high[1, 2] {
  ^body(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (i * 10 - j)>(%i, %j)
    %n = arith.index_cast %k : index to i32
    tensor.yield %n : i32
  } : tensor<3x4xi32> to tensor<6x7xi32>
  return %0, %1 : tensor<6x7xi32>, tensor<6x7xi32>
}

// -----
// tensors made of scalars
func.func @main(%x: tensor<2x3xf64>) -> (tensor<2x2xf64>, tensor<4x3xf64>, tensor<3x5xindex>, tensor<6xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = tensor.extract %x[%c1, %c0] : tensor<2x3xf64>
  %b = arith.constant 0x7FF0000000000000 : f64
  %0 = tensor.from_elements %a, %b, %b, %a : tensor<2x2xf64>
  %s = tensor.splat %a : tensor<2x3xf64>
  %t = tensor.insert %b into %x[%c0, %c1] : tensor<2x3xf64>
  %1 = tensor.concat dim(0) %s, %t : (tensor<2x3xf64>, tensor<2x3xf64>) -> tensor<4x3xf64>
  %width = tensor.dim %x, %c1 : tensor<2x3xf64>
  %2 = tensor.generate {
  ^body(%i: index, %j: index):
    %k = affine.min affine_map<(i, j)[w] -> ((i - j) floordiv 2 + w, (i - j) mod 3, j ceildiv 2)>(%i, %j)[%width]
    tensor.yield %k : index
  } : tensor<3x5xindex>
  %3 = tensor.collapse_shape %t [[0, 1]] : tensor<2x3xf64> into tensor<6xf64>
  return %0, %1, %2, %3 : tensor<2x2xf64>, tensor<4x3xf64>, tensor<3x5xindex>, tensor<6xf64>
}

// -----
// general maps: reversed, diagonal, skewed, divided and constant
func.func @main(%x: tensor<5x5xf32>, %y: tensor<23xf32>, %out: tensor<7x5xf32>) -> tensor<7x5xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (4 - i, 2)>, affine_map<(i, j) -> (i, i)>,
                       affine_map<(i, j) -> (i * 2 + j * 2 + 1)>, affine_map<(i, j) -> (j floordiv 2, (i + j) mod 5)>,
                       affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "parallel"]}
      ins(%x, %x, %y, %x : tensor<5x5xf32>, tensor<5x5xf32>, tensor<23xf32>, tensor<5x5xf32>)
      outs(%out : tensor<7x5xf32>) {
  ^body(%a: f32, %b: f32, %c: f32, %d: f32, %old: f32):
    %1 = math.fma %a, %b, %c : f32
    %2 = arith.mulf %d, %old : f32
    %3 = arith.subf %1, %2 : f32
    linalg.yield %3 : f32
  } -> tensor<7x5xf32>
  return %0 : tensor<7x5xf32>
}

// -----
// map, reduce, transpose and broadcast
func.func @main(%x: tensor<3x5x7xi32>, %out: tensor<5xi32>) -> (tensor<5xi32>, tensor<7x3x5xi32>) {
  %0 = linalg.reduce { arith.maxui } ins(%x : tensor<3x5x7xi32>) outs(%out : tensor<5xi32>) dimensions = [0, 2]
  %e = tensor.empty() : tensor<7x3x5xi32>
  %1 = linalg.transpose ins(%x : tensor<3x5x7xi32>) outs(%e : tensor<7x3x5xi32>) permutation = [2, 0, 1]
  %2 = linalg.broadcast ins(%out : tensor<5xi32>) outs(%e : tensor<7x3x5xi32>) dimensions = [0, 1]
  %3 = linalg.map { arith.subi } ins(%1, %2 : tensor<7x3x5xi32>, tensor<7x3x5xi32>) outs(%e : tensor<7x3x5xi32>)
  return %0, %3 : tensor<5xi32>, tensor<7x3x5xi32>
}

// -----
// a long reduction whose order matters, and one that keeps the last element
func.func @main(%x: tensor<3x50x41xi32>, %out: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>) {
  %c31 = arith.constant 31 : i32
  %0:2 = linalg.generic {
      indexing_maps = [affine_map<(a, b, c) -> (b, c, a)>, affine_map<(a, b, c) -> (b)>, affine_map<(a, b, c) -> (b)>],
      iterator_types = ["reduction", "parallel", "reduction"]}
      ins(%x : tensor<3x50x41xi32>) outs(%out, %out : tensor<3xi32>, tensor<3xi32>) {
  ^body(%e: i32, %hash: i32, %last: i32):
    %1 = arith.muli %hash, %c31 : i32
    %2 = arith.addi %1, %e : i32
    linalg.yield %2, %e : i32, i32
  } -> (tensor<3xi32>, tensor<3xi32>)
  return %0#0, %0#1 : tensor<3xi32>, tensor<3xi32>
}

// -----
// a long reduction that only selects, but not associatively
func.func @main(%x: tensor<2x40000xi32>) -> tensor<2xi32> {
  %start = arith.constant dense<1> : tensor<2xi32>
  %zero = arith.constant 0 : i32
  %0 = linalg.reduce ins(%x : tensor<2x40000xi32>) outs(%start : tensor<2xi32>) dimensions = [1]
    (%e: i32, %held: i32) {
      %a = arith.cmpi sgt, %held, %zero : i32
      %b = arith.cmpi slt, %e, %held : i32
      %c = arith.cmpi eq, %a, %b : i1
      %1 = arith.select %c, %e, %held : i32
      linalg.yield %1 : i32
    }
  return %0 : tensor<2xi32>
}

// -----
// argmax as torch-mlir writes it
func.func @main(%x: tensor<5x67xf32>) -> (tensor<5xf32>, tensor<5xi64>) {
  %lowest = arith.constant dense<0xFF800000> : tensor<5xf32>
  %first = arith.constant dense<0> : tensor<5xi64>
  %0:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x67xf32>) outs(%lowest, %first : tensor<5xf32>, tensor<5xi64>) {
  ^body(%e: f32, %best: f32, %where: i64):
    %j = linalg.index 1 : index
    %here = arith.index_cast %j : index to i64
    %larger = arith.maximumf %e, %best : f32
    %wins = arith.cmpf ogt, %e, %best : f32
    %1 = arith.select %wins, %here, %where : i64
    linalg.yield %larger, %1 : f32, i64
  } -> (tensor<5xf32>, tensor<5xi64>)
  return %0#0, %0#1 : tensor<5xf32>, tensor<5xi64>
}

// -----
// sums from a start that is not zero, differences, and a maximum that skips NaN
func.func @main(%x: tensor<5x19xf32>) -> (tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>) {
  %start = arith.constant dense<0.5> : tensor<5x1xf32>
  %0:4 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (i, 0)>,
                       affine_map<(i, j) -> (i, 0)>, affine_map<(i, j) -> (i, 0)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x : tensor<5x19xf32>)
      outs(%start, %start, %start, %start : tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>) {
  ^body(%e: f32, %a: f32, %b: f32, %c: f32, %d: f32):
    %one = arith.constant 1.0 : f32
    %root = math.sqrt %e : f32
    %1 = math.fma %e, %e, %a : f32
    %2 = arith.subf %b, %e : f32
    %3 = arith.maxnumf %root, %c : f32
    %4 = arith.addf %one, %d : f32
    linalg.yield %1, %2, %3, %4 : f32, f32, f32, f32
  } -> (tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>)
  return %0#0, %0#1, %0#2, %0#3 : tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>, tensor<5x1xf32>
}

// -----
// a read that only a branch keeps inside its tensor
func.func @main(%x: tensor<9xf32>, %n: tensor<i1>) -> tensor<7xf32> {
  %c3 = arith.constant 3 : index
  %c9 = arith.constant 9 : index
  %flag = tensor.extract %n[] : tensor<i1>
  %bit = arith.index_castui %flag : i1 to index
  %shift = arith.addi %bit, %c3 : index
  %0 = tensor.generate {
  ^body(%i: index):
    %j = arith.addi %i, %shift : index
    %inside = arith.cmpi ult, %j, %c9 : index
    %1 = scf.if %inside -> f32 {
      cf.assert %inside, "only the points that get here count"
      %2 = tensor.extract %x[%j] : tensor<9xf32>
      scf.yield %2 : f32
    } else {
      %2 = arith.constant -7.0 : f32
      scf.yield %2 : f32
    }
    tensor.yield %1 : f32
  } : tensor<7xf32>
  return %0 : tensor<7xf32>
}

// -----
// a product tiled by loops
func.func @main(%a: tensor<12x5xf32>, %b: tensor<5x20xf32>, %c: tensor<12x20xf32>) -> tensor<12x20xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c12 = arith.constant 12 : index
  %c20 = arith.constant 20 : index
  %0 = scf.for %i = %c0 to %c12 step %c4 iter_args(%rows = %c) -> tensor<12x20xf32> {
    %1 = scf.for %j = %c0 to %c20 step %c2 iter_args(%all = %rows) -> tensor<12x20xf32> {
      %x = tensor.extract_slice %a[%i, 0] [4, 5] [1, 1] : tensor<12x5xf32> to tensor<4x5xf32>
      %y = tensor.extract_slice %b[0, %j] [5, 2] [1, 1] : tensor<5x20xf32> to tensor<5x2xf32>
      %z = tensor.extract_slice %all[%i, %j] [4, 2] [1, 1] : tensor<12x20xf32> to tensor<4x2xf32>
      %p = linalg.matmul ins(%x, %y : tensor<4x5xf32>, tensor<5x2xf32>) outs(%z : tensor<4x2xf32>) -> tensor<4x2xf32>
      %2 = tensor.insert_slice %p into %all[%i, %j] [4, 2] [1, 1] : tensor<4x2xf32> into tensor<12x20xf32>
      scf.yield %2 : tensor<12x20xf32>
    }
    scf.yield %1 : tensor<12x20xf32>
  }
  return %0 : tensor<12x20xf32>
}

// -----
// loops that test first and last, branches and calls
func.func private @twice(%x: tensor<5xi32>) -> tensor<5xi32> {
  %0 = arith.addi %x, %x : tensor<5xi32>
  return %0 : tensor<5xi32>
}
func.func @main(%x: tensor<5xi32>) -> (tensor<5xi32>, tensor<5xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  %0:2 = scf.while (%i = %c0, %y = %x) : (index, tensor<5xi32>) -> (tensor<5xi32>, index) {
    %more = arith.cmpi slt, %i, %c11 : index
    scf.condition(%more) %y, %i : tensor<5xi32>, index
  } do {
  ^body(%y: tensor<5xi32>, %i: index):
    %1 = scf.index_switch %i -> tensor<5xi32>
    case 7 {
      %2 = func.call @twice(%y) : (tensor<5xi32>) -> tensor<5xi32>
      scf.yield %2 : tensor<5xi32>
    }
    case 2 {
      %2 = arith.muli %y, %x : tensor<5xi32>
      scf.yield %2 : tensor<5xi32>
    }
    default {
      %2 = arith.addi %y, %x : tensor<5xi32>
      scf.yield %2 : tensor<5xi32>
    }
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %1 : index, tensor<5xi32>
  }
  %3:2 = scf.while (%i = %c0, %y = %x) : (index, tensor<5xi32>) -> (index, tensor<5xi32>) {
    %odd = arith.index_cast %i : index to i1
    %z = scf.if %odd -> tensor<5xi32> {
      %4 = func.call @twice(%y) : (tensor<5xi32>) -> tensor<5xi32>
      scf.yield %4 : tensor<5xi32>
    } else {
      %4 = arith.subi %y, %0#0 : tensor<5xi32>
      scf.yield %4 : tensor<5xi32>
    }
    %next = arith.addi %i, %c1 : index
    %more = arith.cmpi slt, %next, %0#1 : index
    scf.condition(%more) %next, %z : index, tensor<5xi32>
  } do {
  ^body(%i: index, %y: tensor<5xi32>):
    scf.yield %i, %y : index, tensor<5xi32>
  }
  return %0#0, %3#1 : tensor<5xi32>, tensor<5xi32>
}

// -----
// constants of every spelling
memref.global "private" constant @table : memref<3xi16> = dense<[5, -6, 7]>
func.func @main() -> (tensor<3xi16>, tensor<3xi1>, tensor<2xbf16>, tensor<2xcomplex<f32>>, tensor<2xindex>, tensor<2xf32>) {
  %held = memref.get_global @table : memref<3xi16>
  %0 = bufferization.to_tensor %held restrict : memref<3xi16> to tensor<3xi16>
  %1 = arith.constant dense<[true, false, true]> : tensor<3xi1>
  %2 = arith.constant dense<[0.1, 0xFF80]> : tensor<2xbf16>
  %3 = arith.constant dense<[(1.0, -2.0), (0.5, 3.0)]> : tensor<2xcomplex<f32>>
  %4 = arith.constant dense<[-1, 12345678901]> : tensor<2xindex>
  %5 = arith.constant dense_resource<pair> : tensor<2xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<3xi16>, tensor<3xi1>, tensor<2xbf16>, tensor<2xcomplex<f32>>, tensor<2xindex>, tensor<2xf32>
}
{-# dialect_resources: { builtin: { pair: "0x040000000000803F000000C0" } } #-}
