"""From MLIR's LLVM dialect to LLVM IR."""

import ctypes
from ctypes import c_char_p, c_void_p, py_object, pythonapi
from functools import cache
from typing import TYPE_CHECKING, Any

from hlox_lowering.llvm_api import take_message

if TYPE_CHECKING:
    from mlir import ir


def translate(module: "ir.Module") -> str:
    """What the bindings' `translate_module_to_llvmir` gives, without leaking the text."""
    unwrap = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
    operation = unwrap(module.operation._CAPIPtr, b"mlir.ir.Operation._CAPIPtr")
    return take_message(_translator()(operation))


@cache
def _translator() -> Any:
    from mlir._mlir_libs import _mlir

    # The search goes on into the libraries that the extension is linked with.
    library = ctypes.CDLL(_mlir.__file__)
    return ctypes.CFUNCTYPE(c_void_p, c_void_p)(("mlirTranslateModuleToLLVMIRToString", library))
