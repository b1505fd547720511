"""What MLIR's own loops run stays inside its memory, ends, and never traps."""

import ctypes

import ml_dtypes
import numpy as np
import pytest

import hlox
from foreign_linalg import compiled, function, load

#: Sends the function that holds it to MLIR's loops as a whole.
BRANCH = "cf.br ^rest\n^rest:"
BUFFER = """%m = memref.alloc() : memref<6xf32>
    linalg.fill ins(%v : f32) outs(%m : memref<6xf32>)"""
FIRST = "%c0 = arith.constant 0 : index"
STRIDED = "memref<2xf32, strided<[2], offset: ?>>"
SUM = "%r = vector.reduction <add>, %w : vector<4xf32> into f32"

#: The lines, then the values of %i that are in bounds, and those that are not.
ACCESSES = {
    "insert": (
        """%t = tensor.splat %v : tensor<6xf32>
        %u = tensor.insert %v into %t[%i] : tensor<6xf32>
        %r = tensor.extract %u[%c0] : tensor<6xf32>""",
        [0, 5],
        [-1, 6, 1 << 40, -(1 << 63)],
    ),
    "slice": (
        """%t = tensor.splat %v : tensor<6x6xf32>
        %u = tensor.extract_slice %t[0, 3] [2, %i] [1, 1] : tensor<6x6xf32> to tensor<2x?xf32>
        %e = tensor.empty(%i) : tensor<2x?xf32>
        %w = linalg.exp ins(%u : tensor<2x?xf32>) outs(%e : tensor<2x?xf32>) -> tensor<2x?xf32>
        %r = tensor.extract %w[%c0, %c0] : tensor<2x?xf32>""",
        [1, 3],
        [0, -1, 4, 1 << 62],
    ),
    "allocation": (
        """%m = memref.alloca(%i, %i) : memref<?x?xf32>
        linalg.fill ins(%v : f32) outs(%m : memref<?x?xf32>)
        %r = memref.load %m[%c0, %c0] : memref<?x?xf32>""",
        [1, 2000],
        [-1, 1 << 23, 1 << 32],
    ),
    "reinterpretation": (
        f"""{BUFFER}
        %w = memref.reinterpret_cast %m to offset: [%i], sizes: [2], strides: [2]
            : memref<6xf32> to {STRIDED}
        %r = memref.load %w[%c0] : {STRIDED}""",
        [0, 3],
        [-1, 4],
    ),
    "bytes": (
        """%b = memref.alloc() : memref<16xi8>
        %m = memref.view %b[%i][] : memref<16xi8> to memref<3xf32>
        memref.store %v, %m[%c0] : memref<3xf32>
        %r = memref.load %m[%c0] : memref<3xf32>""",
        [0, 4],
        [-4, 8, 20],
    ),
    "vector": (
        f"{BUFFER}\n%w = vector.load %m[%i] : memref<6xf32>, vector<4xf32>\n{SUM}",
        [2],
        [3],
    ),
    "transfer": (
        f"{BUFFER}\n%w = vector.transfer_read %m[%i], %v : memref<6xf32>, vector<4xf32>\n{SUM}",
        [0, 5, 9],
        [-1],
    ),
    "gather": (
        f"""{BUFFER}
        %at = arith.constant dense<[0, 3, 1, 99]> : vector<4xi32>
        %mask = vector.constant_mask [3] : vector<4xi1>
        %else = vector.broadcast %v : f32 to vector<4xf32>
        %w = vector.gather %m[%i][%at], %mask, %else
            : memref<6xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
        {SUM}""",
        [0, 2],
        [-1, 3],
    ),
}


@pytest.mark.parametrize("kind", ACCESSES)
def test_an_access_outside_its_array_is_an_error(kind):
    lines, inside, outside = ACCESSES[kind]
    run = compiled(function("%i: index, %v: f32", "f32", FIRST, BRANCH, lines), remarks=1)
    for index in outside:
        with pytest.raises(hlox.Error, match=r"test.mlir:\d+:\d+: an (index is out|array's size)"):
            run(index, 2)
    assert all(run(index, 2) >= 2 for index in inside)


RECURSIVE = """func.func private @walk(%t: tensor<4000xi32>, %i: index) -> i32 {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %e = tensor.extract %t[%i] : tensor<4000xi32>
  %ends = arith.cmpi eq, %e, %zero : i32
  %r = scf.if %ends -> i32 { scf.yield %e : i32 } else {
    %j = arith.addi %i, %c1 : index
    %u = arith.muli %t, %t : tensor<4000xi32>
    %rest = func.call @walk(%u, %j) : (tensor<4000xi32>, index) -> i32
    %sum = arith.addi %rest, %e : i32
    scf.yield %sum : i32
  }
  return %r : i32
}
func.func @main(%t: tensor<4000xi32>, %i: index) -> i32 {
  %r = func.call @walk(%t, %i) : (tensor<4000xi32>, index) -> i32
  return %r : i32
}"""


def allocated_bytes():
    class Info(ctypes.Structure):
        _fields_ = (("numbers", ctypes.c_int * 10),)

    mallinfo = ctypes.CFUNCTYPE(Info)(("mallinfo", ctypes.CDLL(None)))
    return mallinfo().numbers[7]


def test_a_failure_ends_a_recursion_and_frees_its_memory():
    walk, ones = compiled(RECURSIVE, remarks=1), np.ones(4000, "i4")
    assert walk(np.arange(4000, dtype="i4").clip(0, 1)[::-1].copy(), 3990) == 9
    before = allocated_bytes()
    for _ in range(50):
        with pytest.raises(hlox.Error, match=r"test.mlir:4:8: an index is out of bounds"):
            walk(ones, 3990)
    assert allocated_bytes() - before < 50 * ones.nbytes


def test_an_op_whose_addresses_cannot_be_checked_is_refused():
    text = function(
        "%v: f32",
        "f32",
        FIRST,
        BUFFER,
        "%u = memref.cast %m : memref<6xf32> to memref<*xf32>",
        "%n = memref.alloc() : memref<6xf32, strided<[2]>>",
        "%r = memref.load %n[%c0] : memref<6xf32, strided<[2]>>",
        BRANCH,
    )
    with pytest.raises(hlox.Unimplemented, match="cannot check the allocation"):
        load(text)


@pytest.mark.parametrize("op", ["divsi", "remui", "floordivsi"])
def test_a_division_never_traps(op):
    text = function("%a: i32, %b: i32", "i32", BRANCH, f"%r = arith.{op} %a, %b : i32")
    divide = compiled(text, remarks=1)
    divide(7, 0), divide(-(2**31), -1)
    assert divide(7, 2) == (1 if op == "remui" else 3)


@pytest.mark.parametrize("branch", ["", BRANCH])
@pytest.mark.parametrize("sign", ["", "unsigned"])
def test_a_loop_whose_index_would_wrap_ends(sign, branch):
    text = function(
        "%low: i8, %high: i8, %step: i8",
        "i32",
        branch,
        "%zero = arith.constant 0 : i32",
        f"%r = scf.for {sign} %i = %low to %high step %step iter_args(%n = %zero) -> i32 : i8 {{",
        f"  %wide = arith.ext{sign[:1] or 's'}i %i : i8 to i32",
        "  %m = arith.addi %n, %wide : i32",
        "  scf.yield %m : i32 }",
    )
    total, least = compiled(text, remarks=bool(branch)), 0 if sign else -128
    for low, high, step in [(128, 255, 100), (0, 255, 127), (0, 255, 1), (9, 9, 0), (250, 255, 3)]:
        bounds = np.array([low + least, high + least, step]).astype("i1")
        assert total(*bounds) == sum(range(low + least, high + least, step or 1))
    with pytest.raises(hlox.Error, match=r"test.mlir:\d:\d+: a loop's step is not positive"):
        total(0, 5, 0)


@pytest.mark.parametrize(("end", "trips"), [(28, 1), (101, 2), (127, 2)])
def test_so_does_one_with_constant_bounds(end, trips):
    text = function(
        "%one: i8",
        "i8",
        *(f"%c{number} = arith.constant {number} : i8" for number in (0, 100, end)),
        f"%r = scf.for %i = %c0 to %c{end} step %c100 iter_args(%n = %c0) -> i8 : i8 {{",
        "  %m = arith.addi %n, %one : i8",
        "  scf.yield %m : i8 }",
    )
    assert compiled(text)(1) == trips


@pytest.mark.parametrize(("type", "dtype"), [("f16", np.float16), ("bf16", ml_dtypes.bfloat16)])
def test_narrow_floats_need_no_library(type, dtype):
    lines = f"%y = arith.truncf %x : f64 to {type}", f"%r = arith.mulf %y, %y : {type}"
    square, step = (
        compiled(function("%x: f64", type, BRANCH, *lines), remarks=1),
        ml_dtypes.finfo(dtype).eps,
    )
    assert square(1 + float(step) / 2) == 1
    assert square(1 + float(step) / 2 + 1e-12) == 1 + 2 * float(step)
    assert square(-1e300) == np.inf and np.isnan(square(np.nan))


def test_scratch_for_vectors_does_not_pile_up_on_the_stack():
    text = function(
        "%m: memref<8x64xf32>, %trips: index",
        "index",
        FIRST,
        "%c1 = arith.constant 1 : index",
        "%r = scf.for %i = %c0 to %trips step %c1 iter_args(%n = %c0) -> index {",
        "  %zero = arith.constant 0.0 : f32",
        "  %v = vector.transfer_read %m[%n, %c0], %zero : memref<8x64xf32>, vector<8x64xf32>",
        "  vector.transfer_write %v, %m[%c1, %c0] : vector<8x64xf32>, memref<8x64xf32>",
        "  scf.yield %n : index }",
    )
    rows = np.arange(8 * 64, dtype="f4").reshape(8, 64)
    assert (compiled(text, remarks=1)(rows, 20000)[1] == rows[0]).all()
