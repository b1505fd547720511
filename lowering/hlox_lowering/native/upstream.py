"""MLIR's own way from tensors to the LLVM dialect, for code that hlox cannot schedule.

The module's function `ENTRY` takes a static memref for each operand and each result, and last an
i32 one that receives the number given to `FAILED`. A call of that ends the function.
"""

import ctypes
from collections.abc import Callable
from math import inf, prod

from mlir import ir
from mlir.dialects import arith, builtin, linalg, llvm, math, memref
from mlir.passmanager import PassManager

from hlox_dialect.context import new_context
from hlox_dialect.errors import Unimplemented
from hlox_dialect.mlir_text.parser import from_mlir_error

ENTRY, FAILED = "hlox.outlined", "hlox.failed"
_SMALLEST_NORMAL = {"f16": 2.0**-14, "bf16": 2.0**-126, "f32": 2.0**-126, "f64": 2.0**-1022}
_COMPOSITES = {"linalg.softmax", "linalg.pack", "linalg.unpack"}
_DECOMPOSITION = """
!any = !transform.any_op
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">
module attributes {transform.with_named_sequence} {
  transform.named_sequence @decompose(%root: !any) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!any) -> !any
    transform.structured.decompose_interface %softmax : (!any) -> !any
    %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!any) -> !pack
    transform.structured.lower_pack %pack : (!pack) -> (!transform.op<"tensor.pad">,
        !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!any) -> !unpack
    transform.structured.lower_unpack %unpack : (!unpack) -> (!transform.op<"tensor.empty">,
        !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
        !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}"""
_TO_BUFFERS = (
    "lift-cf-to-scf",
    "inline{default-pipeline=}",  # Canonicalizing would undo `_keep_unwritten_elements`.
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
    "expand-strided-metadata",
    "lower-affine",
)
_TO_LLVM = (
    "convert-complex-to-standard",
    "convert-math-to-funcs",
    "arith-expand{include-bf16}",
    "convert-scf-to-cf",
    "convert-vector-to-llvm",
    "convert-math-to-llvm{approximate-log1p=false}",
    "convert-math-to-libm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
)


def lowered(text: str, name: str, context: ir.Context | None = None) -> ir.Module:
    """The LLVM dialect of a function `name`, which takes a pointer for each memref.

    Like any call out of a program it also takes the run's context, and returns a status.
    """
    context = context or new_context()
    try:
        with context, ir.Location.unknown():
            module = ir.Module.parse(text)
            types = ir.SymbolTable(module.operation)[ENTRY].type.inputs
            _decompose(module)
            _keep_unwritten_elements(module)
            _run(module, _TO_BUFFERS)
            _copy_by_loops(module)
            _run(module, _TO_LOOPS)
            access_whole_bytes(module)
            spell_out_math(module)
            _run(module, _TO_LLVM)
            _check(module)
            _return_on_failure(module)
            _make_private(module, f"{name}.")
            _add_wrapper(module, name, types)
            module.operation.verify()
            return module
    except ir.MLIRError as error:
        cause = from_mlir_error(error, "").message
        raise Unimplemented(f"MLIR's lowering fails on it: {cause}") from None


def _run(module: ir.Module, passes: tuple[str, ...]) -> None:
    PassManager.parse(f"builtin.module({','.join(passes)})").run(module.operation)


def _all_ops(module: ir.Module) -> list[ir.Operation]:
    found: list[ir.Operation] = []

    def visit(op: ir.Operation) -> ir.WalkResult:
        found.append(op)
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit)
    return found[:-1]


def _decompose(module: ir.Module) -> None:
    """Replaces the ops on tensors that have no loops of their own in MLIR."""
    for op in _all_ops(module):
        if op.name == "tensor.bitcast":
            with ir.InsertionPoint(op):
                op.result.replace_all_uses_with(arith.bitcast(op.result.type, op.operands[0]))
            op.erase()
    if any(op.name in _COMPOSITES for op in _all_ops(module)):
        from mlir.dialects.transform.interpreter import apply_named_sequence

        script = ir.Module.parse(_DECOMPOSITION)
        try:
            apply_named_sequence(module, script.body.operations[0], script)
        except ValueError as error:
            raise Unimplemented(f"MLIR cannot decompose it: {error}") from None


def _keep_unwritten_elements(module: ir.Module) -> None:
    """Bufferization drops an init that the body does not use, even if only part is written."""
    for op in _all_ops(module):
        if maps := linalg.get_indexing_maps(op):
            body = op.regions[0].blocks[0]
            for number in range(len(maps) - len(op.results), len(maps)):
                if not maps[number].value.is_permutation:
                    old = body.arguments[number]
                    with ir.InsertionPoint.at_block_begin(body):
                        builtin.UnrealizedConversionCastOp([old.type], [old])


def _copy_by_loops(module: ir.Module) -> None:
    """A strided `memref.copy` would call a runtime library that the bindings do not ship."""
    for op in _all_ops(module):
        if op.name == "memref.copy":
            with ir.InsertionPoint(op):
                copy = linalg.CopyOp([], [op.operands[0]], [op.operands[1]])
                linalg.fill_builtin_region(copy.operation)
            op.erase()


def access_whole_bytes(module: ir.Module) -> None:
    """This build of MLIR aborts on a load or store of an integer narrower than its byte."""
    byte = ir.IntegerType.get_signless(8)
    for op in _all_ops(module):
        if op.name not in ("memref.load", "memref.store"):
            continue
        view = op.opview
        type = view.memref.type.element_type
        if isinstance(type, ir.IntegerType) and type.width < byte.width:
            wide = ir.MemRefType.get(view.memref.type.shape, byte, view.memref.type.layout)
            with ir.InsertionPoint(op):
                held = builtin.UnrealizedConversionCastOp([wide], [view.memref]).result
                if op.name == "memref.store":
                    memref.store(arith.extui(byte, view.value), held, view.indices)
                else:
                    loaded = arith.trunci(type, memref.load(held, view.indices))
                    op.result.replace_all_uses_with(loaded)
            op.erase()


def spell_out_math(module: ir.Module) -> None:
    """Replaces the ops that MLIR cannot lower, or lowers with a loss of digits or of signs."""
    for op in _all_ops(module):
        if op.name in _SPELLINGS and str(op.operands[0].type) in _SMALLEST_NORMAL:
            with ir.InsertionPoint(op):
                op.result.replace_all_uses_with(_SPELLINGS[op.name](*op.operands))
            op.erase()


def _expm1(x: ir.Value) -> ir.Value:
    half, one = (arith.constant(x.type, number) for number in (0.5, 1.0))
    return arith.mulf(math.tanh(arith.mulf(x, half)), arith.addf(math.exp(x), one))


def _is_at_least(x: ir.Value, size: float) -> ir.Value:
    return arith.cmpf(arith.CmpFPredicate.OGE, math.absf(x), arith.constant(x.type, size))


_SPELLINGS: dict[str, Callable[..., ir.Value]] = {
    "arith.maximumf": llvm.intr_maximum,
    "arith.minimumf": llvm.intr_minimum,
    "math.clampf": lambda x, low, high: llvm.intr_maximum(llvm.intr_minimum(x, high), low),
    "math.expm1": _expm1,
    "math.isinf": lambda x: _is_at_least(x, inf),
    "math.isnormal": lambda x: arith.xori(
        _is_at_least(x, _SMALLEST_NORMAL[str(x.type)]), _is_at_least(x, inf)
    ),
}


def _is_declaration(op: ir.Operation) -> bool:
    return op.name == "llvm.func" and not len(op.regions[0].blocks)


def _check(module: ir.Module) -> None:
    library = ctypes.CDLL(None)
    # Casts are left wherever a real culprit is, so they come last.
    for op in sorted(_all_ops(module), key=lambda op: op.name.startswith("builtin.")):
        if not op.name.startswith("llvm."):
            raise Unimplemented(f"MLIR's lowering cannot remove '{op.name}' either")
        name = op.attributes["sym_name"].value if _is_declaration(op) else FAILED
        if name != FAILED and not hasattr(library, name):
            raise Unimplemented(f"MLIR's lowering calls {name}, which the C library lacks")


def _return_on_failure(module: ir.Module) -> None:
    table = ir.SymbolTable(module.operation)
    for op in _all_ops(module):
        if op.name == "llvm.call" and str(op.opview.callee) == f"@{FAILED}":
            if op.parent.attributes["sym_name"].value != ENTRY:
                raise Unimplemented("an assertion in a recursive function cannot end the run")
            # A memref of no axes is passed as two pointers and an offset.
            number, block = op.operands[0], op.block
            status = list(op.parent.regions[0].blocks[0].arguments)[-2]
            rest = [view.operation for view in block]
            for later in reversed(rest[rest.index(op) :]):
                later.erase()
            with ir.InsertionPoint(block):
                llvm.StoreOp(number, status)
                llvm.ReturnOp()
    if FAILED in table:
        table.erase(table[FAILED])


def _make_private(module: ir.Module, prefix: str) -> None:
    for op in [view.operation for view in module.body]:
        if not _is_declaration(op):
            old = op.attributes["sym_name"].value
            ir.SymbolTable.replace_all_symbol_uses(old, prefix + old, module.operation)
            ir.SymbolTable.set_symbol_name(op, prefix + old)
            op.attributes["linkage"] = ir.Attribute.parse("#llvm.linkage<internal>")


def _add_wrapper(module: ir.Module, name: str, types: list[ir.MemRefType]) -> None:
    """Spells out each memref's descriptor: its pointer twice, its offset, sizes and strides."""
    numbers, arguments = {0}, []
    for position, type in enumerate(types):
        dims = type.shape
        layout = (0, *dims, *(prod(dims[axis + 1 :]) for axis in range(len(dims))))
        numbers.update(layout)
        arguments += [(f"%p{position}", "!llvm.ptr")] * 2 + [(f"%n{n}", "i64") for n in layout]
    parameters = "".join(f"%p{position}: !llvm.ptr, " for position in range(len(types)))
    constants = "\n".join(f"%n{n} = llvm.mlir.constant({n} : i64) : i64" for n in sorted(numbers))
    values, kinds = map(", ".join, zip(*arguments, strict=True))
    text = f"""
llvm.func @{name}.{ENTRY}({kinds})
llvm.func internal @{name}({parameters}%context: !llvm.ptr) -> i32 {{
{constants}
%ok = llvm.mlir.constant(0 : i32) : i32
llvm.store %ok, %p{len(types) - 1} : i32, !llvm.ptr
llvm.call @{name}.{ENTRY}({values}) : ({kinds}) -> ()
llvm.return %ok : i32
}}"""
    wrapper = ir.Module.parse(text)
    wrapper.body.operations[1].operation.clone(ir.InsertionPoint(module.body))
