"""Loads object files into this process, through LLVM's ORC linker."""

import ctypes
import errno
import mmap
import os
import weakref
from collections.abc import Mapping, Sequence
from ctypes import byref, c_uint8, c_uint64, c_void_p

from hlox_dialect.errors import Error
from hlox_lowering.llvm_api import api, check, memory_buffer

_EXPORTED = 1
_LIBC = ctypes.PyDLL(None, use_errno=True)


class _Symbol(ctypes.Structure):
    _fields_ = (("name", c_void_p), ("address", c_uint64), ("flags", c_uint8), ("more", c_uint8))


def check_executable_memory() -> None:
    """LLVM aborts where it cannot make memory executable. A policy can begin at any time."""
    with mmap.mmap(-1, mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as page:
        address = c_void_p(ctypes.addressof(ctypes.c_char.from_buffer(page)))
        failed = _LIBC.mprotect(address, c_uint64(mmap.PAGESIZE), mmap.PROT_READ | mmap.PROT_EXEC)
    if failed and (code := ctypes.get_errno()) in (errno.EACCES, errno.EPERM):
        raise Error(
            f"this process may not make memory executable ({os.strerror(code)}), so it cannot run "
            "code that it compiles. Lift the policy, such as systemd's MemoryDenyWriteExecute or "
            "SELinux's deny_execmem, or build a library with hlox.export or xla-compile"
        )


class LoadedObject:
    """The code of one object file or several in memory, until this object is dropped.

    Undefined symbols are taken from `symbols`, then from the process (libc, libm, Python).
    """

    def __init__(
        self, objects: bytes | Sequence[bytes], symbols: Mapping[str, int] | None = None
    ) -> None:
        check_executable_memory()
        llvm = api()
        # ORC's C API cannot remove a library from a session, so each program has its own.
        self._session = c_void_p()
        check(llvm.LLVMOrcCreateLLJIT(byref(self._session), None), "start its linker")
        # At exit, other threads may still be running the code.
        weakref.finalize(self, llvm.LLVMOrcDisposeLLJIT, self._session).atexit = False
        library = llvm.LLVMOrcLLJITGetMainJITDylib(self._session)
        if symbols:
            table = (_Symbol * len(symbols))()
            for row, (name, address) in zip(table, symbols.items(), strict=True):
                row.name = llvm.LLVMOrcLLJITMangleAndIntern(self._session, name.encode())
                row.address, row.flags = address, _EXPORTED
            definitions = llvm.LLVMOrcAbsoluteSymbols(table, len(table))
            check(llvm.LLVMOrcJITDylibDefine(library, definitions), "bind symbols")
        for code in [objects] if isinstance(objects, bytes) else objects:
            error = llvm.LLVMOrcLLJITAddObjectFile(self._session, library, memory_buffer(code))
            check(error, "load the code")

    def address(self, symbol: str) -> int:
        address = c_uint64()
        error = api().LLVMOrcLLJITLookup(self._session, byref(address), symbol.encode())
        check(error, f"link {symbol}")
        return address.value
