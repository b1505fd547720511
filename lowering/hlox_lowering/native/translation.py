"""From MLIR's LLVM dialect to LLVM IR."""

from typing import TYPE_CHECKING

from hlox_dialect.errors import UNNAMED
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
    """A module in this LLVM context, or an error at the first op that has no translation."""
    from hlox_lowering import mlir_api

    return mlir_api.translate(module, context, "after lower-to-llvm", filename)
