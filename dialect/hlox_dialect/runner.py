"""The functions that mlir-runner's libraries give a module: printing, in their format, and clocks.

Raised code calls `TARGETS`. Code that MLIR has lowered calls them by their C names, in `symbols`.
"""

import ctypes
import math
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from hlox_dialect.element_types import BF16

#: A target's name is this and the C name of the function.
PREFIX = "mlir_runner."
#: The target that does nothing. Its operands are computed by the time that it is called.
WAIT = f"{PREFIX}wait"
#: The target that does nothing but bring `symbols` into the program.
LINK = f"{PREFIX}link"
#: By the end of a function's name.
_TYPES: dict[str, Any] = {
    "I8": "i1", "I16": "i2", "I32": "i4", "I64": "i8", "Ind": "u8", "F16": "f2",
    "BF16": BF16.dtype, "F32": "f4", "F64": "f8", "C32": "c8", "C64": "c16",
}  # fmt: skip
#: What each function of no arguments prints.
PUNCTUATION = {"printNewline": "\n", "printComma": ", ", "printOpen": "( ", "printClose": " )"}
#: The type of each function that prints a number. The 16-bit floats are passed as their bits.
NUMBERS: dict[str, Any] = {
    "printI64": ctypes.c_int64, "printU64": ctypes.c_uint64, "printF32": ctypes.c_float,
    "printF64": ctypes.c_double, "printF16": ctypes.c_uint16, "printBF16": ctypes.c_uint16,
}  # fmt: skip


def _write(text: str) -> None:
    print(text, end="", flush=text.endswith("\n"))


def _number(x: Any) -> str:
    if isinstance(x, np.complexfloating):
        return f"({_number(x.real)},{_number(x.imag)})"
    if x.dtype.kind in "biu" or x.dtype.name.startswith(("int", "uint")):
        return str(int(x))
    return "-nan" if math.isnan(x) and math.copysign(1, x) < 0 else f"{float(x):g}"


def _vector(x: Any) -> str:
    return f"( {', '.join(map(_vector, x))} )" if x.ndim else _number(x)


def _rows(x: Any, depth: int) -> str:
    if not x.ndim:
        return chr(int(x) % 256) if x.dtype == np.int8 else _number(x)
    gap = ", " + "\n" * (x.ndim > 1) + " " * depth
    return f"[{gap.join(_rows(row, depth + 1) for row in x)}]"


def _print_memref(x: NDArray[Any], layout: Sequence[int], *, title: str, has_data: bool) -> None:
    """`layout` is the offset, and then the strides."""
    offset, *strides = map(int, layout)
    _write(
        f"{title} base@ = {x.ctypes.data:#x} rank = {x.ndim} offset = {offset} "
        f"sizes = {list(x.shape)} strides = {strides}"
    )
    if has_data:
        _write(f" data = \n{_rows(x if x.ndim else x[None], 1)}\n")


def _print_flops(flops: Any) -> None:
    print(f"{float(flops) / 1e9:f} GFLOPS", file=sys.stderr)


_MEMREF_PRINTERS = {
    "printMemref": partial(_print_memref, title="Unranked Memref", has_data=True),
    "printMemrefShape": partial(_print_memref, title="Unranked Memref", has_data=False),
    "printMemrefRanked": partial(_print_memref, title="Memref", has_data=True),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **_MEMREF_PRINTERS,
    "printVector": lambda x: _write(_vector(x[()])),
    "printString": lambda text: _write(bytes(text).decode(errors="replace")),
    "printFlops": _print_flops,
    "rtclock": time.time,
    "nanoTime": time.monotonic_ns,
    "link": lambda: None,
}
TARGETS = {PREFIX + name: function for name, function in _FUNCTIONS.items()}


def _print_descriptor(printer: Callable[..., None], dtype: Any, rank: int, address: int) -> None:
    _, base, offset, *rest = (ctypes.c_int64 * (3 + 2 * rank)).from_address(address)
    size, sizes, strides = np.dtype(dtype).itemsize, rest[:rank], rest[rank:]
    first = np.frombuffer((ctypes.c_char * size).from_address(base + offset * size), f"V{size}")
    held = as_strided(first, sizes, [stride * size for stride in strides]).copy()
    printer(held.view(dtype), [offset, *strides])


def _print_scalar(name: str, value: Any) -> None:
    x = np.array(value, NUMBERS[name])
    _write(_number((x.view(_TYPES[name[5:]]) if x.itemsize == 2 else x)[()]))


@cache
def _callbacks() -> dict[str, Any]:
    made = {
        "printString": ctypes.CFUNCTYPE(None, ctypes.c_char_p)(_FUNCTIONS["printString"]),
        "printFlops": ctypes.CFUNCTYPE(None, ctypes.c_double)(_print_flops),
        "rtclock": ctypes.CFUNCTYPE(ctypes.c_double)(time.time),
        "nanoTime": ctypes.CFUNCTYPE(ctypes.c_int64)(time.monotonic_ns),
    }
    for name, text in PUNCTUATION.items():
        made[name] = ctypes.CFUNCTYPE(None)(partial(_write, text))
    for name, type in NUMBERS.items():
        made[name] = ctypes.CFUNCTYPE(None, type)(partial(_print_scalar, name))
    on_descriptor = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_void_p)
    for name in ("printMemref", "printMemrefShape"):
        for suffix, dtype in _TYPES.items():
            printer = partial(_print_descriptor, _MEMREF_PRINTERS[name], dtype)
            made[name + suffix] = on_descriptor(printer)
    return made


def symbols() -> dict[str, int]:
    return {name: address_of(function) for name, function in _callbacks().items()}


def address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
