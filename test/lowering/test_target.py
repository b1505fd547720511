from dataclasses import replace

import pytest

from hlox_dialect.errors import InvalidArgument
from hlox_lowering import arm_features
from hlox_lowering import target as targets
from hlox_lowering.target import _host_cache_bytes, host_target, named_target, runnable_target


@pytest.mark.parametrize(
    ("cpu", "architecture", "vector_bytes", "registers", "fma", "f16"),
    [
        ("x86-64", "x86_64", 16, 16, False, False),
        ("x86-64-v2", "x86_64", 16, 16, False, False),
        ("ivybridge", "x86_64", 32, 16, False, True),
        ("x86-64-v3", "x86_64", 32, 16, True, True),
        ("x86-64-v4", "x86_64", 64, 32, True, True),
        ("neoverse-n1", "aarch64", 16, 32, True, True),
    ],
)
def test_a_name_gives_the_vector_unit(cpu, architecture, vector_bytes, registers, fma, f16):
    target = named_target(cpu)
    assert (target.architecture, target.cpu) == (architecture, cpu)
    assert (target.vector_bytes, target.vector_registers) == (vector_bytes, registers)
    assert (target.has_fma, target.has_f16_conversion) == (fma, f16)


def test_a_triple_alone_gives_its_baseline():
    target = named_target(None, "aarch64-linux-gnu")
    assert (target.triple, target.cpu) == ("aarch64-unknown-linux-gnu", "generic")
    assert named_target(None, "x86_64-pc-linux-gnu").cpu == "x86-64"
    assert named_target(None) == named_target("native") == host_target()


@pytest.mark.parametrize(
    ("cpu", "triple"),
    [
        ("pentium9", None),
        ("i686", None),  # LLVM knows it, and aborts on it.
        ("help", None),
        ("x86-64 */", None),
        ("", None),
        ("znver4", "aarch64-linux-gnu"),
        (None, "riscv64-linux-gnu"),
        (None, "x86_64-pc-windows-msvc"),
    ],
)
def test_an_unknown_target_is_refused(cpu, triple):
    with pytest.raises(InvalidArgument, match=r"is not a (64-bit CPU|supported target)"):
        named_target(cpu, triple)


def test_code_to_run_here_uses_nothing_that_this_machine_lacks(monkeypatch):
    haswell = replace(named_target("haswell"), features="+avx2,-avx512f,-sse4a")
    others = {name: named_target(name) for name in ("x86-64-v4", "znver1", "neoverse-n1")}
    monkeypatch.setattr(targets, "host_target", lambda: haswell)
    monkeypatch.setattr(targets, "named_target", others.get)
    assert runnable_target("znver1").features == "-avx512f,-sse4a"
    for cpu in ("x86-64-v4", "neoverse-n1"):
        with pytest.raises(InvalidArgument, match="cannot run on this haswell"):
            runnable_target(cpu)


def test_an_arm_hosts_features_are_those_that_linux_reports(monkeypatch):
    neoverse_n1 = {16: 0x10119FFF, 26: 0}
    monkeypatch.setattr(arm_features, "_auxiliary_value", neoverse_n1.get)
    features = arm_features.host_features()
    assert features[:5] == ["+lse", "+fullfp16", "+rdm", "+rcpc", "+dotprod"]
    assert "-sve" in features and all(x.startswith("-") for x in features[5:])


@pytest.mark.parametrize(
    ("siblings", "share"), [("00000001", 1), ("00000001,00000001", 2), ("0f", 4), (None, 1)]
)
def test_smt_siblings_share_a_cache(tmp_path, siblings, share):
    files = {"level": "2", "type": "Unified", "size": "1024K"}
    files = {f"cache/index2/{name}": text for name, text in files.items()}
    for name, text in (files | {"topology/thread_siblings": siblings}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if text:
            (tmp_path / name).write_text(f"{text}\n")
    assert _host_cache_bytes(2, tmp_path) == (1 << 20) // share
    assert _host_cache_bytes(1, tmp_path) is None
