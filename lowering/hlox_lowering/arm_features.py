"""The features of an Arm CPU, as Linux reports them. LLVM asks it about only a few."""

import ctypes

_HWCAP, _HWCAP2 = 16, 26
#: For each key of getauxval, the bits of the features that LLVM picks unasked, by its names.
FEATURE_BITS = {
    _HWCAP: {
        "lse": 8, "fullfp16": 10, "rdm": 12, "complxnum": 14, "rcpc": 15, "sha3": 17,
        "dotprod": 20, "sve": 22, "fp16fml": 23,
    },
    _HWCAP2: {"sve2": 1, "fptoint": 8, "i8mm": 13, "bf16": 14, "cssc": 34, "mops": 43},
}  # fmt: skip


def host_features() -> list[str]:
    """Each after `+` or `-`. The absent ones come last, so that no other brings them back."""
    features = (
        "-+"[_auxiliary_value(key) >> bit & 1] + name
        for key, bits in FEATURE_BITS.items()
        for name, bit in bits.items()
    )
    return sorted(features, key=lambda feature: feature.startswith("-"))


def _auxiliary_value(key: int) -> int:
    getauxval = ctypes.CDLL(None).getauxval
    getauxval.restype, getauxval.argtypes = ctypes.c_ulong, [ctypes.c_ulong]
    return getauxval(key)
