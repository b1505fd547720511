"""hlox on an Arm CPU that qemu emulates. Only .ci/arm runs this."""

import os

import numpy as np
import pytest

import hlox
from hlox import ops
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
