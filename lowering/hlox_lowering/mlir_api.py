"""MLIR's longest steps through its C API, which unlike its bindings lets go of the GIL.

So no other thread may be using the context.
"""

import ctypes
from ctypes import CFUNCTYPE, PYFUNCTYPE, c_char_p, c_int8, c_size_t, c_uint64, c_void_p, py_object
from functools import cache
from typing import Any

from mlir import ir
from mlir._mlir_libs import _mlir
from mlir.passmanager import PassManager

from hlox_dialect.errors import UNNAMED, Unimplemented

#: The bindings' names for the capsules of their objects. A capsule keeps a pointer to its name.
_CONTEXT = b"mlir.ir.Context._CAPIPtr"
_LOCATION = b"mlir.ir.Location._CAPIPtr"
_MODULE = b"mlir.ir.Module._CAPIPtr"
_OPERATION = b"mlir.ir.Operation._CAPIPtr"
_PASSES = b"mlir.passmanager.PassManager._CAPIPtr"

_unwrap = PYFUNCTYPE(c_void_p, py_object, c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
_wrap = PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))

_Handler = CFUNCTYPE(c_int8, c_void_p, py_object)
_Printer = CFUNCTYPE(None, c_void_p, c_size_t, py_object)
#: Each function's result and arguments. A string is a pointer and a size.
_LONG: dict[str, tuple[Any, ...]] = {
    "ModuleCreateParse": (c_void_p, c_void_p, c_char_p, c_size_t),
    "PassManagerRunOnOp": (c_int8, c_void_p, c_void_p),
    "TranslateModuleToLLVMIR": (c_void_p, c_void_p, c_void_p),
}
#: These keep the GIL, which can take milliseconds to get back.
_BRIEF: dict[str, tuple[Any, ...]] = {
    "ContextAttachDiagnosticHandler": (c_uint64, c_void_p, _Handler, py_object, c_void_p),
    "ContextDetachDiagnosticHandler": (None, c_void_p, c_uint64),
    "DiagnosticGetLocation": (c_void_p, c_void_p),
    "DiagnosticPrint": (None, c_void_p, _Printer, py_object),
}


def parse(text: str, context: ir.Context, when: str) -> ir.Module:
    """Parses and verifies. `when` starts the message of an error, here and below."""
    data, pointer = text.encode(), _unwrap(context._CAPIPtr, _CONTEXT)
    module = _checked(context, when, UNNAMED, "ModuleCreateParse", pointer, data, len(data))
    return ir.Module._CAPICreate(_wrap(module, _MODULE, None))


def run(passes: PassManager, module: ir.Module, when: str, filename: str) -> None:
    pointers = _unwrap(passes._CAPIPtr, _PASSES), _unwrap(module.operation._CAPIPtr, _OPERATION)
    _checked(module.context, when, filename, "PassManagerRunOnOp", *pointers)


def translate(module: ir.Module, llvm_context: int, when: str, filename: str) -> int:
    """The bindings' own crashes on an op that has no translation, and leaks its text."""
    op = _unwrap(module.operation._CAPIPtr, _OPERATION)
    return _checked(module.context, when, filename, "TranslateModuleToLLVMIR", op, llvm_context)


def _checked(context: ir.Context, when: str, filename: str, name: str, *arguments: Any) -> int:
    """Calls a function that gives zero on failure, and then raises its first diagnostic."""
    pointer, found = _unwrap(context._CAPIPtr, _CONTEXT), list[tuple[str, int]]()
    handler = _function("ContextAttachDiagnosticHandler")(pointer, _note, found, None)
    try:
        if result := _function(name)(*arguments):
            return result
    finally:
        _function("ContextDetachDiagnosticHandler")(pointer, handler)
    if not found:
        raise Unimplemented(f"{when}, MLIR failed and did not say why")
    from hlox_dialect.mlir_text.parser import read_location

    message, location = found[0]
    place = read_location(ir.Location._CAPICreate(_wrap(location, _LOCATION, None)), filename)[0]
    raise Unimplemented(f"{when}, {message}", place)


@_Handler
def _note(diagnostic: int, found: list[tuple[str, int]]) -> int:
    message = bytearray()
    _function("DiagnosticPrint")(diagnostic, _append, message)
    found.append((message.decode(errors="replace"), _function("DiagnosticGetLocation")(diagnostic)))
    return 1


@_Printer
def _append(start: int, size: int, text: bytearray) -> None:
    text.extend(ctypes.string_at(start, size))


@cache
def _function(name: str) -> Any:
    prototype = CFUNCTYPE(*_LONG[name]) if name in _LONG else PYFUNCTYPE(*_BRIEF[name])
    # The search goes on into the libraries that the extension is linked with.
    return prototype((f"mlir{name}", ctypes.CDLL(_mlir.__file__)))
