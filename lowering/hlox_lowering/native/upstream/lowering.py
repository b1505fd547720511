"""The passes and repairs, in order.

The module's function `ENTRY` takes a static memref for each operand and each result, and last an
i32 one that receives the number given to `FAILED`. A call of that ends the run.
"""

import ctypes

from mlir import ir

from hlox_dialect import runner
from hlox_dialect.context import new_context
from hlox_dialect.errors import UNNAMED, Unimplemented
from hlox_dialect.mlir_text.parser import from_mlir_error
from hlox_lowering.native.upstream import checks, repairs
from hlox_lowering.native.upstream.failures import (
    ENTRY,
    FAILED,
    Failures,
    pass_failures_on,
    return_on_failure,
    wrap,
)
from hlox_lowering.native.upstream.narrowing import define_conversions
from hlox_lowering.native.upstream.walking import all_ops, is_declaration, run_passes

_TO_BUFFERS = (
    "lift-cf-to-scf",
    "inline{default-pipeline=}",  # Canonicalizing would undo `keep_unwritten_elements`.
    "convert-elementwise-to-linalg",
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}",
    "scf-forall-to-for",
    "convert-linalg-to-loops",
    "canonicalize",
    "buffer-deallocation-pipeline",
    "convert-bufferization-to-memref",
)
_TO_LOOPS = (
    "convert-linalg-to-loops",
    "func.func(lower-vector-multi-reduction,lower-vector-mask)",
    "convert-vector-to-scf",
    "lower-affine",
)
_TO_LLVM = (
    "convert-complex-to-standard",
    "convert-math-to-funcs",
    "arith-expand{include-bf16}",
    "convert-scf-to-cf",
    "convert-vector-to-llvm{force-32bit-vector-indices=false}",
    "convert-math-to-llvm{approximate-log1p=false}",
    "convert-math-to-libm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)


def lowered(
    text: str, name: str, context: ir.Context | None = None, failures: Failures | None = None
) -> ir.Module:
    """The LLVM dialect of a function `name`, which takes a pointer for each memref.

    Like any call out of a program it also takes the run's context, and returns a status.
    `failures` receives the checks, which get the same numbers each time.
    """
    context, failures = context or new_context(), failures or Failures(UNNAMED)
    try:
        with context, ir.Location.unknown():
            module = ir.Module.parse(text)
            entry = ir.SymbolTable(module.operation)[ENTRY]
            types = entry.type.inputs
            repairs.drop_promises(module)
            repairs.decompose(module)
            repairs.keep_unwritten_elements(module)
            checks.check_loops(module, failures)
            _run_keeping_failed(module, _TO_BUFFERS)
            repairs.copy_by_loops(module)
            run_passes(module, *_TO_LOOPS)
            repairs.hoist_scratch(module)
            checks.check_addresses(module, failures)
            pass_failures_on(module)
            run_passes(module, "expand-strided-metadata", "lower-affine")
            repairs.access_whole_bytes(module)
            repairs.spell_out_math(module)
            run_passes(module, *_TO_LLVM)
            failures.calls_runner = not runner.symbols().keys().isdisjoint(_externals(module))
            repairs.never_trap(module)
            return_on_failure(module)
            wrap(module, name, types)
            if "f16" in text:
                define_conversions(module)
            module.operation.verify()
            return module
    except ir.MLIRError as error:
        cause = from_mlir_error(error, "").message
        raise Unimplemented(f"MLIR's lowering fails on it: {cause}") from None


def _run_keeping_failed(module: ir.Module, passes: tuple[str, ...]) -> None:
    """The inliner may drop a declaration that nothing calls yet."""
    declaration = ir.SymbolTable(module.operation)[FAILED].operation.clone(ip=False)
    run_passes(module, *passes)
    if FAILED not in ir.SymbolTable(module.operation):
        module.body.append(declaration)


def _externals(module: ir.Module) -> list[str]:
    """The functions that it calls but does not define. Refuses what is left unlowered."""
    library, names = ctypes.CDLL(None), []
    # Casts are left wherever a real culprit is, so they come last.
    for op in sorted(all_ops(module), key=lambda op: op.name.startswith("builtin.")):
        if not op.name.startswith("llvm."):
            raise Unimplemented(f"MLIR's lowering cannot remove '{op.name}' either")
        names += [op.attributes["sym_name"].value] if is_declaration(op) else []
    for name in names:
        if name != FAILED and name not in runner.symbols() and not hasattr(library, name):
            raise Unimplemented(f"MLIR's lowering calls {name}, which the C library lacks")
    return names
