"""hlox on an Arm CPU that qemu emulates. Only .ci/arm runs this."""

import os

import numpy as np
import pytest

import hlox
from hlox import ops
from hlox_lowering.schedules.planning import negligible
from hlox_lowering.target import host_target
from running import built
from support import assert_same

#: By qemu's name for a CPU: LLVM's, and its best product of bytes. LLVM does not know `max`.
CPUS = {
    "neoverse-n1": ("neoverse-n1", "sdot"),
    "cortex-a53": ("cortex-a53", None),
    "max": ("generic", "smmla"),
}
NAME, INSTRUCTION = CPUS[os.environ["QEMU_CPU"]]
HAS_SDOT = INSTRUCTION is not None
A, B = np.random.default_rng(0).integers(-128, 128, (2, 67, 67), "i1")


def product():
    return built(lambda a, b: ops.dot(a, b, preferred_element_type="s32"), *["s8[67,67]"] * 2)


def test_the_host_gets_the_byte_kernels_that_its_cpu_has(tmp_path, monkeypatch):
    assert (host_target().cpu, host_target().has_dot_product) == (NAME, HAS_SDOT)
    monkeypatch.setenv("HLOX_DUMP_TO", str(tmp_path))
    assert_same(hlox.compile(product())(A, B), A.astype("i4") @ B)
    (assembly,) = tmp_path.glob("*/*.s")
    for name in ("sdot", "smmla"):
        assert (name in assembly.read_text()) == (name == INSTRUCTION)


@pytest.mark.parametrize("cpu", ["neoverse-n1", "neoverse-v2"])
def test_code_for_a_named_cpu_runs_if_the_host_can_run_its_kernels(cpu):
    if HAS_SDOT:
        assert_same(hlox.compile(product(), target_cpu=cpu)(A, B), A.astype("i4") @ B)
    else:
        with pytest.raises(hlox.InvalidArgument, match=f"cannot run on this {NAME}"):
            hlox.compile(product(), target_cpu=cpu)


def test_unoptimized_kernels_give_the_same_bits(monkeypatch):
    """LLVM has another instruction selector for them on Arm."""

    def body(x, keys):
        scaled = ops.tanh(x @ x) / ops.reduce(ops.abs(x), 0.0, ops.add, [0, 1])
        return ops.tuple([ops.select(x > 0, ops.transpose(scaled, [1, 0]), x), ops.sort(keys)])

    computation, x = built(body, "f32[67,67]", "s8[67,67]"), A.astype("f4") / 512
    optimized = hlox.compile(computation, cache=False)
    monkeypatch.setattr(negligible, "_NEGLIGIBLE_SHARE", 2)
    unoptimized = hlox.compile(computation, cache=False)
    assert unoptimized._code.objects != optimized._code.objects
    assert_same(unoptimized(x, B), optimized(x, B))
