"""MLIR's own passes, which take other dialects to those that have rules."""

from collections.abc import Sequence
from functools import partial

from mlir import ir
from mlir.dialects import tensor

from hlox_dialect.dry_run import dry_run
from hlox_dialect.errors import Location, Unimplemented
from hlox_dialect.graph import located
from hlox_dialect.mlir_text.parser import from_mlir_error, read_location
from hlox_dialect.shape import Dims, Shape
from hlox_lowering.linalg_import.attributes import is_note
from hlox_lowering.linalg_import.values import DYNAMIC
from hlox_lowering.native.upstream.walking import all_ops, run_passes

#: A shape, or just sizes, for each parameter of the entry.
Given = Sequence[Shape | Dims] | None
_AFFINE = ("for", "if", "parallel", "load", "store", "prefetch", "vector")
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
    tuple(f"affine.{name}" for name in _AFFINE): ("lower-affine",),
}
#: These run parallel loops in order, so that what is in them is scheduled. They take no loop
#: that has results.
_IN_ORDER: dict[tuple[str, ...], tuple[str, ...]] = {
    ("scf.forall",): ("scf-forall-to-for",),
    ("scf.parallel", "affine.parallel"): ("scf-parallel-for-to-nested-fors",),
}


def prepared(module: ir.Module, filename: str, shapes: Given) -> ir.Operation:
    """The verified module, or a copy of it with other dialects lowered."""
    ops, passes = [(op.name, op) for op in all_ops(module)], list[str]()
    for starts, each in (_PASSES | _IN_ORDER).items():
        found = [op for name, op in ops if name.startswith(starts)]
        if found and not (starts in _IN_ORDER and any(len(op.results) for op in found)):
            passes += each
            _check_attributes(found, filename)
    if not passes:
        return module.operation
    copy = module.operation.clone(ip=False).operation
    if shapes is not None and any(name.startswith("tosa.") for name, _ in ops):
        called = {op.attributes["callee"].value for name, op in ops if name == "func.call"}
        for view in copy.regions[0].blocks[0]:
            if view.operation.name == "func.func" and view.sym_name.value not in called:
                _state_sizes(view, shapes)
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


def _check_attributes(ops: Sequence[ir.Operation], filename: str) -> None:
    """The passes would drop one that they do not know."""
    examples = {(op.name, key): op for op in ops for key in op.attributes}
    for (_, key), op in examples.items():
        with located(read_location(op.location, filename)[0]):
            is_note(op, key, has_rule=False)


def _state_sizes(function: ir.OpView, shapes: Sequence[Shape | Dims]) -> None:
    """Puts the given sizes in the parameters' types, as TOSA's lowering needs most to be static."""
    if function.is_external or len(function.type.inputs) != len(shapes):
        return
    block = function.entry_block
    with function.location, ir.InsertionPoint.at_block_begin(block):
        for x, given in zip(block.arguments, shapes, strict=True):
            old, bounded = x.type, given.dynamic_axes if isinstance(given, Shape) else ()
            dims = given.dims if isinstance(given, Shape) else given
            dims = tuple(DYNAMIC if axis in bounded else n for axis, n in enumerate(dims))
            if _may_have(old, dims):
                others = [use for use in x.uses if not use.owner.operation.name.startswith("tosa.")]
                places = [(use.owner.operation, use.operand_number) for use in others]
                x.set_type(ir.RankedTensorType.get(dims, old.element_type))
                for op, number in places:
                    op.operands[number] = tensor.cast(old, x)
        type = ir.FunctionType.get([x.type for x in block.arguments], function.type.results)
        function.attributes["function_type"] = ir.TypeAttr.get(type)


def _may_have(type: ir.Type, dims: Dims) -> bool:
    if isinstance(type, ir.RankedTensorType) and type.encoding is None and type.rank == len(dims):
        return all(own in (DYNAMIC, size) for own, size in zip(type.shape, dims, strict=True))
    return isinstance(type, ir.UnrankedTensorType)
