"""Code generation on several threads gives the code of one."""

import re

import numpy as np
import pytest

import hlox
from hlox import ops
from hlox_lowering import pipeline
from hlox_lowering.native import llvm, partition
from hlox_lowering.options import Options
from hlox_lowering.target import host_target


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(partition, "_SMALLEST_PART_BYTES", 100)


def several_kernels():
    """With a parallel product, a constant, a loop that polls, and a call of libm."""
    b = hlox.Builder()
    x = b.parameter(0, "f32[200,200]")
    _, y = ops.while_(lambda s: next(iter(s)) < 2, lambda s: step(*s), (b.constant(0), x))
    return b.build(ops.sort(ops.sin(y[0, :3]) + np.float32([1, 2, 3])))


def step(count, x):
    return count + 1, ops.tanh(x @ x)


def functions_in(llvm_ir):
    text = llvm.optimized_ir(llvm_ir, host_target())
    return sorted(re.sub(r" #\d+", "", x) for x in re.findall(r"(?ms)^define [^@]*(@.*?^})", text))


def test_each_function_is_in_one_part_and_a_kernel_keeps_its_tiles():
    whole = pipeline.lower(several_kernels()._function, Options(host_target(), 2)).llvm_ir
    parts = partition.partition(whole, 3)
    assert len(parts) == 3 and "@hlox_main(" in parts[0]
    assert sorted(x for part in parts for x in functions_in(part)) == functions_in(whole)
    assert sum("_tile_" in part for part in parts) == 1
    assert partition.partition(whole, 1) == [whole]


def test_the_parts_give_the_bits_of_the_whole():
    x = np.random.default_rng(0).normal(size=(200, 200)).astype("f4") / 16
    whole, split = (hlox.compile(several_kernels(), threads=n, cache=False) for n in (1, 2))
    assert (len(whole._code.objects), len(split._code.objects)) == (1, 2)
    assert split(x).tobytes() == whole(x).tobytes()
