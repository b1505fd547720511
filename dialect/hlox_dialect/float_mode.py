"""The floating-point mode of this thread, which NumPy, Python and LLVM all compute in."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_libm = ctypes.PyDLL(None if sys.platform == "darwin" else "libm.so.6")
#: C's FE_DFL_ENV.
_DEFAULT = _libm._FE_DFL_ENV if sys.platform == "darwin" else ctypes.c_void_p(-1)
#: Room for a fenv_t.
_Environment = ctypes.c_uint64 * 8
_SMALLEST_NORMAL = sys.float_info.min


@contextmanager
def ieee_mode() -> Iterator[None]:
    """Rounds to nearest and keeps denormals, whatever the caller has chosen, which comes back."""
    callers = _Environment()
    _libm.fegetenv(callers)
    try:
        _libm.fesetenv(_DEFAULT)
        yield
    finally:
        _libm.fesetenv(callers)


def is_ieee_mode() -> bool:
    """Far quicker than entering the mode, since Python's own arithmetic shows it."""
    return _SMALLEST_NORMAL / 2 > 0 and 1 + _SMALLEST_NORMAL == 1 - _SMALLEST_NORMAL
