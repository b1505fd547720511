// Functions with a part that goes through MLIR's own loops. The first comment in each is the remark.

// 'linalg.generic' op runs 'scf.for' for each element
func.func @main(%x: tensor<7xi32>) -> tensor<7xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %doubled = arith.addi %x, %x : tensor<7xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%doubled : tensor<7xi32>) {
  ^body(%old: i32):
    %i = linalg.index 0 : index
    %1 = scf.for %j = %c0 to %i step %c1 iter_args(%sum = %old) -> i32 {
      %e = tensor.extract %x[%j] : tensor<7xi32>
      %2 = arith.addi %sum, %e : i32
      scf.yield %2 : i32
    }
    linalg.yield %1 : i32
  } -> tensor<7xi32>
  %3 = arith.muli %0, %doubled : tensor<7xi32>
  return %3 : tensor<7xi32>
}

// -----
// 'linalg.generic' op writes a result through a map that is no permutation
func.func @main(%x: tensor<5xf32>, %w: tensor<3xf32>, %out: tensor<7xf32>) -> tensor<7xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, k) -> (i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i + k)>],
      iterator_types = ["reduction", "reduction"]}
      ins(%x, %w : tensor<5xf32>, tensor<3xf32>) outs(%out : tensor<7xf32>) {
  ^body(%a: f32, %b: f32, %sum: f32):
    %1 = math.fma %a, %b, %sum : f32
    linalg.yield %1 : f32
  } -> tensor<7xf32>
  return %0 : tensor<7xf32>
}

// -----
// 'tensor.extract_slice' op has sizes that are known only at run time
func.func @main(%x: tensor<11x3xf32>) -> tensor<11x3xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c11 = arith.constant 11 : index
  %0 = scf.for %i = %c0 to %c11 step %c4 iter_args(%all = %x) -> tensor<11x3xf32> {
    %n = affine.min affine_map<(i) -> (4, 11 - i)>(%i)
    %tile = tensor.extract_slice %x[%i, 0] [%n, 3] [1, 1] : tensor<11x3xf32> to tensor<?x3xf32>
    %scale = arith.constant dense_resource<scale> : tensor<3xf32>
    %1 = linalg.generic {
        indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
        ins(%scale : tensor<3xf32>) outs(%tile : tensor<?x3xf32>) {
    ^body(%a: f32, %b: f32):
      %2 = arith.mulf %a, %b : f32
      linalg.yield %2 : f32
    } -> tensor<?x3xf32>
    %3 = tensor.insert_slice %1 into %all[%i, 0] [%n, 3] [1, 1] : tensor<?x3xf32> into tensor<11x3xf32>
    scf.yield %3 : tensor<11x3xf32>
  }
  return %0 : tensor<11x3xf32>
}
{-# dialect_resources: { builtin: { scale: "0x040000000000803F000000C000004040" } } #-}

// -----
// 'scf.forall' op has no equivalent in hlo
func.func @main(%x: tensor<3x4xi8>) -> tensor<4x3xi8> {
  %e = tensor.empty() : tensor<4x3xi8>
  %0 = scf.forall (%i) in (3) shared_outs(%out = %e) -> tensor<4x3xi8> {
    %row = tensor.extract_slice %x[%i, 0] [1, 4] [1, 1] : tensor<3x4xi8> to tensor<4xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[0, %i] [4, 1] [1, 1] : tensor<4xi8> into tensor<4x3xi8>
    }
  }
  return %0 : tensor<4x3xi8>
}

// -----
// 'arith.trunci' op uses the type tensor<5xi7>
func.func @main(%x: tensor<5xi32>) -> tensor<5xi1> {
  %0 = arith.trunci %x : tensor<5xi32> to tensor<5xi7>
  %large = arith.constant dense<50> : tensor<5xi7>
  %1 = arith.muli %0, %large : tensor<5xi7>
  %2 = arith.cmpi slt, %1, %0 : tensor<5xi7>
  return %2 : tensor<5xi1>
}

// -----
// 'math.erfc' op has no equivalent in hlo
func.func @main(%x: tensor<5xf32>) -> tensor<5xf32> {
  %0 = math.erfc %x : tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----
// 'func.call' op is recursive
func.func private @factorial(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %ends = arith.cmpi sle, %n, %one : i32
  %0 = scf.if %ends -> i32 {
    scf.yield %one : i32
  } else {
    %less = arith.subi %n, %one : i32
    %1 = func.call @factorial(%less) : (i32) -> i32
    %2 = arith.muli %1, %n : i32
    scf.yield %2 : i32
  }
  return %0 : i32
}
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %c7 = arith.constant 7 : i32
  %e = tensor.extract %x[] : tensor<i32>
  %n = arith.addi %e, %c7 : i32
  %0 = func.call @factorial(%n) : (i32) -> i32
  %1 = tensor.from_elements %0 : tensor<i32>
  return %1 : tensor<i32>
}

// -----
// @main branches between blocks
func.func @main(%x: tensor<i32>) -> tensor<i32> {
  %limit = arith.constant 1000 : i32
  %c5 = arith.constant 5 : i32
  %e = tensor.extract %x[] : tensor<i32>
  %start = arith.addi %e, %c5 : i32
  cf.br ^again(%start : i32)
^again(%n: i32):
  %twice = arith.addi %n, %n : i32
  %more = arith.cmpi slt, %twice, %limit : i32
  cf.cond_br %more, ^again(%twice : i32), ^done
^done:
  %0 = tensor.from_elements %twice : tensor<i32>
  return %0 : tensor<i32>
}
