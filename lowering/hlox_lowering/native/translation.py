"""From MLIR's LLVM dialect to LLVM IR."""

import ctypes
from ctypes import c_char_p, c_void_p, py_object, pythonapi
from functools import cache
from typing import TYPE_CHECKING, Any

from hlox_dialect.errors import UNNAMED, Unimplemented
from hlox_lowering.llvm_api import api, take_message

if TYPE_CHECKING:
    from mlir import ir


def translate(module: "ir.Module", filename: str = UNNAMED) -> str:
    """The module as the text of LLVM IR."""
    context = api().LLVMContextCreate()
    try:
        translated = translate_into(context, module, filename)
        return take_message(api().LLVMPrintModuleToString(translated))
    finally:
        api().LLVMContextDispose(context)  # The module goes with it.


def translate_into(context: int, module: "ir.Module", filename: str = UNNAMED) -> int:
    """A module in this LLVM context, or an error at the first op that has no translation.

    The bindings' `translate_module_to_llvmir` crashes on such an op, and leaks its text.
    """
    from hlox_dialect.mlir_text.parser import read_location

    faults: list[Unimplemented] = []

    def note(diagnostic: "ir.Diagnostic") -> bool:
        location = read_location(diagnostic.location, filename)[0]
        faults.append(Unimplemented(f"after lower-to-llvm, {diagnostic.message}", location))
        return True

    unwrap = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", pythonapi))
    operation = unwrap(module.operation._CAPIPtr, b"mlir.ir.Operation._CAPIPtr")
    with module.context.attach_diagnostic_handler(note):
        translated = _translator()(operation, context)
    if not translated:
        raise faults[0] if faults else Unimplemented("MLIR cannot translate this to LLVM IR")
    return translated


@cache
def _translator() -> Any:
    from mlir._mlir_libs import _mlir

    # The search goes on into the libraries that the extension is linked with.
    library = ctypes.CDLL(_mlir.__file__)
    # It keeps the GIL, which a handler of diagnostics needs.
    return ctypes.PYFUNCTYPE(c_void_p, c_void_p, c_void_p)(("mlirTranslateModuleToLLVMIR", library))
