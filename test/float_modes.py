"""Floating-point modes that a caller may have left its thread in."""

import ctypes
import platform
from contextlib import contextmanager

_libm = ctypes.CDLL("libm.so.6")
#: Which 32-bit word of glibc's fenv_t is the control register, and bits to set in it.
_WORD, _MODES = {
    "x86_64": (7, {"flush": 0x8040, "upward": 0x4000}),
    "aarch64": (0, {"flush": 1 << 24, "upward": 1 << 22}),
}[platform.machine()]


def _environment():
    environment = (ctypes.c_uint32 * 8)()
    _libm.fegetenv(environment)
    return environment


def is_in(mode):
    return _environment()[_WORD] & _MODES[mode] == _MODES[mode]


@contextmanager
def float_mode(mode):
    """Also checks that the body leaves the mode as it found it."""
    before, changed = _environment(), _environment()
    changed[_WORD] |= _MODES[mode]
    _libm.fesetenv(changed)
    try:
        yield
        assert is_in(mode)
    finally:
        _libm.fesetenv(before)
