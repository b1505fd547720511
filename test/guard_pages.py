"""Runs compiled code with every buffer against an unmapped page, so a stray access is a crash."""

import ctypes
import mmap

import numpy as np

from hlox._runtime import shared
from hlox._runtime.callouts import BoundSites
from hlox._runtime.values import flat_arguments, flat_shapes, result_literal
from hlox_dialect.aligned import ALIGNMENT
from hlox_lowering.native.loader import LoadedObject

_NO_ACCESS = 0
_mprotect = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)(
    ("mprotect", ctypes.CDLL(None))
)


def guarded(array, at_end, *, writable, alignment=1):
    """A copy whose end (as nearly as its alignment allows), or else start, touches a guard page."""
    page = mmap.PAGESIZE
    size = array.nbytes + -array.nbytes % page
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * page), np.uint8)
    start = page + (size - array.nbytes) // alignment * alignment * at_end
    copy = np.ndarray(array.shape, array.dtype, memory, start)
    copy[...] = array
    inside = mmap.PROT_READ | mmap.PROT_WRITE * writable
    assert _mprotect(memory.ctypes.data, memory.size, _NO_ACCESS) == 0
    assert _mprotect(memory.ctypes.data + page, size, inside) == 0
    return copy


def call_guarded(executable, arguments, at_end):
    """Arguments and constants are also read-only, and the rest starts out full of set bits."""
    code, computation = executable._code, executable.computation
    result_shape = computation.result_shape.without_layout()
    inputs = [
        guarded(array, at_end, writable=False)
        for array in flat_arguments(arguments, computation.parameter_shapes)
    ]
    outputs = [
        guarded(
            _garbage(x.nbytes).view(x.element_type.dtype).reshape(x.dims), at_end, writable=True
        )
        for x in flat_shapes([result_shape])
    ]
    workspace = guarded(_garbage(code.workspace_bytes), at_end, writable=True, alignment=ALIGNMENT)
    constants = {
        name: guarded(data, at_end, writable=False, alignment=ALIGNMENT)
        for name, data in executable._program.constant_bytes().items()
    }
    symbols = {name: data.ctypes.data for name, data in constants.items()}
    sites = BoundSites(code.sites, ())
    symbols |= sites.symbols
    loaded = LoadedObject(code.objects, {**symbols, "hlox_parallel": shared.parallel_address()})
    buffers = np.array([array.ctypes.data for array in inputs + outputs], np.uintp)
    main = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 3)(loaded.address("hlox_main"))
    assert main(buffers.ctypes.data, workspace.ctypes.data, (ctypes.c_int64 * 4)()) == 0
    return result_literal(result_shape, iter(outputs)).to_numpy()


def _garbage(size):
    return np.full(size, 0xFF, np.uint8)
