"""MLIR's own passes, which take other dialects to those that have rules."""

from functools import partial

from mlir import ir

from hlox_dialect.dry_run import dry_run
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.graph import located
from hlox_dialect.mlir_text.parser import from_mlir_error, read_location
from hlox_lowering.linalg_import.attributes import is_note
from hlox_lowering.native.upstream.walking import all_ops, run_passes

#: The passes for a module that has an op whose name starts so, in the order in which they run.
#: None canonicalizes, which would drop what an op on tensors does not write of its `outs`.
_PASSES: dict[tuple[str, ...], tuple[str, ...]] = {
    ("tosa.",): (
        "func.func(tosa-infer-shapes,tosa-optional-decompositions,tosa-make-broadcastable)",
        "func.func(tosa-to-scf,tosa-to-linalg-named,tosa-to-linalg)",
        "func.func(tosa-to-arith{include-apply-rescale},tosa-to-tensor)",
    ),
    ("shape.",): (
        "func.func(shape-to-shape-lowering,convert-shape-constraints)",
        "convert-shape-to-std",
    ),
    ("affine.delinearize_index", "affine.linearize_index"): ("affine-expand-index-ops",),
    tuple(
        f"affine.{name}"
        for name in ("for", "if", "parallel", "load", "store", "prefetch", "vector")
    ): ("lower-affine",),
}


def prepared(module: ir.Module, filename: str) -> ir.Operation:
    """The verified module, or a copy of it with other dialects lowered."""
    ops = all_ops(module)
    names = {op.name for op in ops}
    passes = [
        each
        for starts, passes in _PASSES.items()
        if any(name.startswith(starts) for name in names)
        for each in passes
    ]
    if not passes:
        return module.operation
    starts = tuple(start for each in _PASSES for start in each)
    unchecked = {
        (op.name, key): op for op in ops if op.name.startswith(starts) for key in op.attributes
    }
    for (_, key), op in unchecked.items():  # The passes would drop one that they do not know.
        with located(read_location(op.location, filename)[0]):
            is_note(op, key, has_rule=False)
    copy = module.operation.clone(ip=False).operation
    run = partial(run_passes, copy, *passes)
    dry_run(run, "MLIR's lowering to linalg", Location(filename, 1, 1))
    try:
        run()
    except ir.MLIRError as error:
        cause = from_mlir_error(error, filename)
        message = f"MLIR cannot lower this to linalg: {cause.message}"
        raise Unimplemented(message, cause.location) from None
    for op in all_ops(copy):
        if op.name in ("tosa.const_shape", "shape.const_witness") and not any(op.result.uses):
            op.erase()
    return copy
