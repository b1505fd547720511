"""The instruction sets that a library's code may use, and how a CPU says that it has them."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from hlox_lowering.arm_features import FEATURE_BITS
from hlox_lowering.native import llvm
from hlox_lowering.target import Target


class Requirement(NamedTuple):
    """As in library.h."""

    leaf: int
    subleaf: int
    register: int
    bits: int


_EAX, _EBX, _ECX, _EDX = range(4)
#: By LLVM's name, the features that it picks unasked. A CPU's others, such as AES, do not matter.
_BITS = {
    "x86_64": {
        (1, 0, _ECX): {
            "sse3": 0, "ssse3": 9, "fma": 12, "sse4.1": 19, "sse4.2": 20, "movbe": 22, "popcnt": 23,
            "avx": 28, "f16c": 29,
        },
        (7, 0, _EBX): {
            "bmi": 3, "avx2": 5, "bmi2": 8, "avx512f": 16, "avx512dq": 17, "avx512ifma": 21,
            "avx512cd": 28, "avx512bw": 30, "avx512vl": 31,
        },
        (7, 0, _ECX): {
            "avx512vbmi": 1, "avx512vbmi2": 6, "gfni": 8, "avx512vnni": 11, "avx512bitalg": 12,
            "avx512vpopcntdq": 14,
        },
        (7, 0, _EDX): {"avx512fp16": 23},
        (7, 1, _EAX): {"avxvnni": 4, "avx512bf16": 5, "avxifma": 23},
        (7, 1, _EDX): {"avxvnniint8": 4, "avxneconvert": 5, "avxvnniint16": 10, "egpr": 21},
        (0x24, 0, _EBX): {"avx10.2": 1},
        (0x80000001, 0, _ECX): {"lzcnt": 5, "sse4a": 6, "xop": 11, "fma4": 16, "tbm": 21},
        (-1, 0, _EAX): {"avx": 2, "avx512f": 7, "egpr": 19},  # The system must save the registers.
    },
    "aarch64": {(key, 0, 0): bits for key, bits in FEATURE_BITS.items()},
}  # fmt: skip


def without_vendor_extras(target: Target) -> Target:
    """SSE4a gains nothing, and would keep a library that was built on AMD off Intel's CPUs."""
    features = features_of(target)
    if "sse4a" not in features or "fma4" in features:  # FMA4 is built on it.
        return target
    return replace(target, features=",".join(filter(None, [target.features, "-sse4a"])))


@cache
def features_of(target: Target) -> list[str]:
    rows = _BITS[target.architecture].values()
    return llvm.features_among(list({name: None for row in rows for name in row}), target)


def requirements_of(target: Target) -> list[Requirement]:
    features = features_of(target)
    found = (
        Requirement(*register, sum(1 << bit for name, bit in row.items() if name in features))
        for register, row in _BITS[target.architecture].items()
    )
    return [requirement for requirement in found if requirement.bits]
