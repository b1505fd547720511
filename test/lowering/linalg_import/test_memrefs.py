"""Linalg on memrefs gives what MLIR's own lowering leaves in them."""

import numpy as np
import pytest
from mlir import ir

import hlox
from foreign_linalg import (
    check_against_upstream,
    compiled,
    load,
    ops_of,
    parts_of,
    run_passes,
    scheduled,
    whole_arguments,
)
from hlox_dialect.context import new_context
from hlox_dialect.reference import evaluate
from support import assert_same

ON_TENSORS, ON_MEMREFS = parts_of("scheduled.mlir"), parts_of("on_memrefs.mlir")
#: Gives what `@work` leaves in a buffer.
CALLER = """func.func @main(%x: tensor<4x6xi32>, %k: tensor<index>) -> tensor<4x6xi32> {
  %m = memref.alloc() : memref<4x6xi32>
  bufferization.materialize_in_destination %x in writable %m
      : (tensor<4x6xi32>, memref<4x6xi32>) -> ()
  %raw = tensor.extract %k[] : tensor<index>
  %c2 = arith.constant 2 : index
  %odd = arith.remui %raw, %c2 : index
  func.call @work(%m, %odd) : (memref<4x6xi32>, index) -> ()
  %r = bufferization.to_tensor %m restrict : memref<4x6xi32> to tensor<4x6xi32>
  return %r : tensor<4x6xi32>
}
func.func private @work(%m: memref<4x6xi32>, %odd: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  BODY
  return
}"""


@pytest.mark.parametrize("name", ON_MEMREFS)
def test_work_on_a_buffer(name):
    text = CALLER.replace("BODY", ON_MEMREFS[name])
    computation, remarks = load(text)
    assert [name in remark for remark in remarks] == [True] * name.startswith("'")
    for odd in range(2):
        arguments = [np.arange(24, dtype="i4").reshape(4, 6) - 5, np.array(odd)]
        check_against_upstream(text, arguments, computation=computation)


@pytest.mark.parametrize("name", ON_TENSORS)
def test_what_one_shot_bufferize_leaves_is_scheduled(name):
    with new_context():
        module = ir.Module.parse(ON_TENSORS[name])
        options = "bufferize-function-boundaries allow-return-allocs-from-loops"
        run_passes(module, "convert-elementwise-to-linalg", f"one-shot-bufferize{{{options}}}")
    before, (after, remarks) = scheduled(ON_TENSORS[name]), load(str(module))
    # Such a loop hands a new allocation from each trip to the next.
    assert len(remarks) == ("scf.while" in ON_TENSORS[name])
    arguments = whole_arguments(before)
    run = hlox.compile(after, cache=False) if remarks else lambda *xs: evaluate(after._function, xs)
    expected, actual = evaluate(before._function, arguments), run(*arguments)
    expected, actual = (x if isinstance(x, tuple) else (x,) for x in (expected, actual))
    assert_same(actual[: len(expected)], expected)


ACCUMULATE = """func.func @main(%x: memref<3xf32>, %total: memref<3xf32>) {
  linalg.add ins(%x, %total : memref<3xf32>, memref<3xf32>) outs(%total : memref<3xf32>)
  return
}"""


def test_a_written_parameter_changes_only_in_place():
    x, total = np.float32([1, 2, 3]), np.float32([10, 20, 30])
    assert compiled(ACCUMULATE)(x, total).tolist() == [11, 22, 33] and total[0] == 10
    total = hlox.compile(scheduled(ACCUMULATE), cache=False, in_place=True)(x, total)
    again = hlox.compile(scheduled(ACCUMULATE), cache=False, in_place=True)(x, total)
    assert np.shares_memory(again, total) and again.tolist() == [12, 24, 36]


def test_a_clock_waits_for_the_work_before_it():
    text = """func.func private @rtclock() -> f64
    func.func @main(%x: memref<9x9xf32>) -> f64 {
      %unread = memref.alloc() : memref<9x9xf32>
      linalg.matmul ins(%x, %x : memref<9x9xf32>, memref<9x9xf32>) outs(%unread : memref<9x9xf32>)
      %time = func.call @rtclock() : () -> f64
      return %time : f64
    }"""
    assert ops_of(scheduled(text))["dot"] == 1
