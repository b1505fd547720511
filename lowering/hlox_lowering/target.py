"""The machine that code is generated for."""

import platform
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from hlox_dialect.errors import InvalidArgument, Unimplemented
from hlox_lowering import arm_features
from hlox_lowering.llvm_api import api, installation, take_message

_ARCHITECTURES = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
_BASELINE_CPUS = {"x86_64": "x86-64", "aarch64": "generic"}
#: The systems that the pool and the exported entry point are written for.
_TRIPLE = re.compile(r"(\w+)(-(unknown|pc|none))?(-linux(-(gnu|musl))?)?", re.ASCII)

#: LLVM's C API does not list a CPU's features, but the code that it picks for this shows them.
_PROBE = """
define void @probe(ptr %p) {
  %narrow = load <16 x half>, ptr %p
  %x = fpext <16 x half> %narrow to <16 x float>
  %y = call <16 x float> @llvm.fma(<16 x float> %x, <16 x float> %x, <16 x float> %x)
  store volatile <16 x float> %y, ptr %p
  %u = load volatile <16 x float>, ptr %p
  %w = fadd <16 x float> %u, %u
  %v = call <16 x float> @llvm.floor(<16 x float> %w)
  store volatile <16 x float> %v, ptr %p
  ret void
}
define <4 x i32> @dot(<4 x i32> %sum, <16 x i8> %a, <16 x i8> %b) {
  %x = sext <16 x i8> %a to <16 x i32>
  %y = sext <16 x i8> %b to <16 x i32>
  %products = mul <16 x i32> %x, %y
  %new = call <4 x i32> @llvm.vector.partial.reduce.add(<4 x i32> %sum, <16 x i32> %products)
  ret <4 x i32> %new
}
define i32 @mixed_dot(<32 x i8> %a, <32 x i8> %b) {
  %x = zext <32 x i8> %a to <32 x i32>
  %y = sext <32 x i8> %b to <32 x i32>
  %products = mul <32 x i32> %x, %y
  %sum = call i32 @llvm.vector.reduce.add(<32 x i32> %products)
  ret i32 %sum
}
define <8 x i32> @shift(<8 x i32> %a, <8 x i32> %b) {
  %x = shl <8 x i32> %a, %b
  ret <8 x i32> %x
}
define <32 x i16> @shift_halves(<32 x i16> %a, <32 x i16> %b) {
  %x = shl <32 x i16> %a, %b
  ret <32 x i16> %x
}
"""
_SIGNS = {
    "dotprod": "sdot",
    "i8mm": "usdot",
    "avx512vnni": "vpdpbusd",
    "avxvnni": "{vex}\tvpdpbusd",
    "avx512bw": "vpsllvw",
    "avx2": "vpsllvd",
    "avx512f": "%zmm",
    "avx": "%ymm",
    "fma": "vfmadd",
    "f16c": "vcvtph2ps",
    "sse4.1": "roundps",
}


@dataclass(frozen=True)
class Target:
    triple: str
    cpu: str
    #: LLVM's feature string.
    features: str
    vector_bytes: int
    vector_registers: int
    has_fma: bool
    #: Whether the hardware converts between f16 and f32.
    has_f16_conversion: bool
    #: One thread's share of each cache.
    l1_bytes: int
    l2_bytes: int
    #: Whether the hardware rounds floats to integers.
    has_rounding: bool = True
    #: Whether it has AArch64's `sdot`.
    has_dot_product: bool = False
    #: Whether it sums four products of an unsigned and a signed byte: `vpdpbusd` or `usdot`.
    has_mixed_dot: bool = False
    #: Whether whole vectors have `vpmaddubsw`, which sums two such products and saturates.
    has_mixed_pairs: bool = False

    def __hash__(self) -> int:
        """Planning looks up by target all the time, and few targets share a CPU."""
        return hash(self.cpu)

    @property
    def architecture(self) -> str:
        """`x86_64` or `aarch64`."""
        return _ARCHITECTURES[self.triple.partition("-")[0]]


@cache
def host_target() -> Target:
    """This machine, with all its features."""
    architecture = _ARCHITECTURES.get(platform.machine().lower())
    if architecture is None:
        raise Unimplemented(f"hlox runs on x86-64 and AArch64, not on {platform.machine()}")
    system = "apple-darwin" if sys.platform == "darwin" else "unknown-linux-gnu"
    features = take_message(api().LLVMGetHostCPUFeatures())
    if (architecture, sys.platform) == ("aarch64", "linux"):
        features = ",".join(filter(None, [features, *arm_features.host_features()]))
    present = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    cpu = take_message(api().LLVMGetHostCPUName())
    target = _describe(f"{architecture}-{system}", cpu, features, present)
    l1, l2 = _host_cache_bytes(1), _host_cache_bytes(2)
    return replace(target, l1_bytes=l1 or target.l1_bytes, l2_bytes=l2 or target.l2_bytes)


@cache
def named_target(cpu: str | None, triple: str | None = None) -> Target:
    """The CPU that LLVM knows by this name, such as `x86-64-v3`, `znver4` or `neoverse-n1`.

    `native` is this machine. So is no CPU, unless a triple is given: then it is that
    architecture's baseline. With no triple, the CPU's name decides the architecture.
    """
    host = host_target()
    if cpu == "native" or (cpu is None and triple is None):
        if triple is not None and _full_triple(triple) != host.triple:
            raise InvalidArgument(f"the CPU 'native' is {host.triple}, not {triple}")
        return host
    if triple is None and cpu is not None and cpu.lower() in _ARCHITECTURES:
        cpu, triple = None, cpu
    others = [_full_triple(name) for name in _BASELINE_CPUS if name != host.architecture]
    triples = [host.triple, *others] if triple is None else [_full_triple(triple)]
    for candidate in triples:
        name = _BASELINE_CPUS[candidate.partition("-")[0]] if cpu is None else cpu
        if (present := _probe(candidate, name)) is not None:
            return _describe(candidate, name, "", present)
    raise InvalidArgument(
        f"{cpu!r} is not a 64-bit CPU of {' or '.join(triples)}; use native, x86-64, x86-64-v2, "
        "x86-64-v3, x86-64-v4, or one of LLVM's names, such as znver4 or neoverse-n1"
    )


def runnable_target(cpu: str | None) -> Target:
    """The named CPU, for code that will run on this machine."""
    host, target = host_target(), named_target(cpu)
    if target == host:
        return host
    abilities = ("vector_bytes", "has_fma", "has_f16_conversion", "has_dot_product")
    if target.triple != host.triple or any(
        getattr(target, name) > getattr(host, name) for name in abilities
    ):
        raise InvalidArgument(
            f"code for {cpu} cannot run on this {host.cpu} machine; hlox.export can build it"
        )
    absent = (feature for feature in host.features.split(",") if feature.startswith("-"))
    present = {feature[1:] for feature in host.features.split(",") if feature.startswith("+")}
    dot, pairs = _byte_features(target.triple, target.vector_bytes == 64)
    return replace(
        target,
        features=",".join(absent),
        has_mixed_dot=target.has_mixed_dot and dot in present,
        has_mixed_pairs=target.has_mixed_pairs and pairs in present,
    )


def _byte_features(triple: str, is_wide: bool) -> tuple[str, str | None]:
    """Those behind `has_mixed_dot` and `has_mixed_pairs`."""
    if triple.startswith("aarch64"):
        return "i8mm", None
    return ("avx512vnni", "avx512bw") if is_wide else ("avxvnni", "avx2")


def _describe(triple: str, cpu: str, features: str, present: set[str]) -> Target:
    """Cache sizes are the smallest that are common with each vector width."""
    wide = "avx512f" in present
    dot, pairs = _byte_features(triple, wide)
    if triple.startswith("aarch64"):
        return Target(
            triple,
            cpu,
            features,
            16,
            32,
            True,
            True,
            32 << 10,
            512 << 10,
            True,
            "dotprod" in present,
            dot in present,
        )
    return Target(
        triple,
        cpu,
        features,
        vector_bytes=64 if wide else 32 if "avx" in present else 16,
        vector_registers=32 if wide else 16,
        has_fma="fma" in present,
        has_f16_conversion="f16c" in present,
        l1_bytes=32 << 10,
        l2_bytes=1 << 20 if wide else 256 << 10,
        has_rounding=not present.isdisjoint(("sse4.1", "avx", "avx512f")),
        has_mixed_dot=dot in present,
        has_mixed_pairs=pairs in present,
    )


def _full_triple(triple: str) -> str:
    match = _TRIPLE.fullmatch(triple.lower().replace("x86-64", "x86_64"))
    if match is None or match[1] not in _ARCHITECTURES or (match[2] and not match[4]):
        raise InvalidArgument(
            f"{triple!r} is not a supported target; use x86_64-linux-gnu or aarch64-linux-gnu"
        )
    return f"{_ARCHITECTURES[match[1]]}-unknown-linux-{match[6] or 'gnu'}"


def _probe(triple: str, cpu: str) -> set[str] | None:
    """The CPU's features that schedules depend on, or None if LLVM does not accept it.

    LLVM ends the process on some names, so it is asked in another one.
    """
    if cpu == "help" or not re.fullmatch(r"\w[\w.-]{0,63}", cpu, re.ASCII):
        return None
    command = [str(installation() / "bin" / "llc"), f"-mtriple={triple}", f"-mcpu={cpu}"]
    done = subprocess.run(command, input=_PROBE, capture_output=True, text=True)
    if done.returncode or "not a recognized processor" in done.stderr:
        return None
    return {feature for feature, sign in _SIGNS.items() if sign in done.stdout}


def _host_cache_bytes(level: int, cpu: Path = Path("/sys/devices/system/cpu/cpu0")) -> int | None:
    """What one thread has of a core's cache, which its SMT siblings use too."""
    siblings = 1
    with suppress(OSError, ValueError):
        mask = (cpu / "topology" / "thread_siblings").read_text()
        siblings = int(mask.replace(",", ""), 16).bit_count() or 1
    for folder in cpu.glob("cache/index*"):
        with suppress(OSError, ValueError):
            found, kind, size = ((folder / n).read_text() for n in ("level", "type", "size"))
            if int(found) == level and kind.strip() != "Instruction":
                return (int(size.strip().removesuffix("K")) << 10) // siblings
    return None
