"""Rewrites of what MLIR's lowering lacks, gets wrong, or lets end the process."""

from collections.abc import Callable
from math import inf

from mlir import ir
from mlir.dialects import arith, builtin, linalg, llvm, math, memref

from hlox_dialect.errors import Unimplemented
from hlox_lowering.native.upstream.walking import all_ops, before, function_of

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
#: Each lets LLVM assume something, and so drop a check if it does not hold.
_PROMISES = ("isExact", "alignment", "arg_attrs", "res_attrs")
#: So do these, but MLIR's patterns expect them to be there.
_FLAGS = {"overflowFlags": "#arith.overflow<none>", "fastmath": "#arith.fastmath<none>"}


def drop_promises(module: ir.Module) -> None:
    """Leaves what ops compute, without notes for other tools, and has MLIR manage all memory."""
    for op in all_ops(module):
        for name in list(op.attributes):
            if "." in name or name in _PROMISES:
                del op.attributes[name]
            elif name in _FLAGS:
                op.attributes[name] = ir.Attribute.parse(_FLAGS[name])
        if "roundingmode" in op.attributes:
            if op.attributes["roundingmode"].value:
                raise Unimplemented(f"MLIR's lowering ignores the rounding mode of '{op.name}'")
            del op.attributes["roundingmode"]
        if op.name in ("memref.dealloc", "bufferization.dealloc_tensor"):
            op.erase()
        elif op.name == "memref.alloca":
            with before(op):
                _replace(op, memref.alloc(op.result.type, *_sizes_and_symbols(op.opview)))
        elif op.name == "memref.assume_alignment":
            _replace(op, op.operands[0])


def _sizes_and_symbols(view: ir.OpView) -> tuple[list[ir.Value], list[ir.Value]]:
    return list(view.dynamicSizes), list(view.symbolOperands)


def _replace(op: ir.Operation, value: ir.Value) -> None:
    op.result.replace_all_uses_with(value)
    op.erase()


def hoist_scratch(module: ir.Module) -> None:
    """Vector transfers get scratch on the stack, which in a loop would grow with each trip."""
    for op in all_ops(module):
        if op.name == "memref.alloca" and op.parent.name != "func.func":
            op.move_before(function_of(op).regions[0].blocks[0].operations[0])


def count_trips(loop: ir.Operation) -> None:
    """Has an `scf.for` count from 0 by 1. MLIR's adds the step, which may wrap past the end."""
    start, end, step = list(loop.operands)[:3]
    kinds, body = arith.CmpIPredicate, loop.regions[0].blocks[0]
    with before(loop):
        zero, one = (arith.constant(step.type, number) for number in (0, 1))
        runs = arith.cmpi(kinds.ult if "unsignedCmp" in loop.attributes else kinds.slt, start, end)
        span = arith.subi(arith.subi(end, start), one)
        trips = arith.select(runs, arith.addi(arith.divui(span, step), one), zero)
    for number, value in enumerate((zero, trips, one)):
        loop.operands[number] = value
    loop.attributes["unsignedCmp"] = ir.UnitAttr.get()
    with ir.InsertionPoint.at_block_begin(body):
        distance = arith.muli(body.arguments[0], step)
        index = arith.addi(start, distance)
        body.arguments[0].replace_all_uses_except(index, distance.owner.operation)


def never_trap(module: ir.Module) -> None:
    """In the LLVM dialect, divides by 1 where the machine would end the process."""
    for op in all_ops(module):
        if op.name in ("llvm.sdiv", "llvm.srem", "llvm.udiv", "llvm.urem"):
            with before(op):
                a, b = map(llvm.freeze, op.operands)
                traps = _equals(b, 0)
                if op.name.startswith("llvm.s"):
                    least = -(1 << _element(b.type).width - 1)
                    traps = llvm.or_(traps, llvm.and_(_equals(a, least), _equals(b, -1)))
                op.operands[0], op.operands[1] = a, llvm.select(traps, _filled(b.type, 1), b)


def _element(type: ir.Type) -> ir.Type:
    return type.element_type if isinstance(type, ir.VectorType) else type


def _filled(type: ir.Type, number: int) -> ir.Value:
    text = f"dense<{number}>" if isinstance(type, ir.VectorType) else number
    return llvm.ConstantOp(type, ir.Attribute.parse(f"{text} : {type}")).result


def _equals(x: ir.Value, number: int) -> ir.Value:
    return llvm.icmp(llvm.ICmpPredicate.eq, x, _filled(x.type, number))


def decompose(module: ir.Module) -> None:
    """Replaces the ops on tensors that have no loops of their own in MLIR."""
    for op in all_ops(module):
        if op.name == "tensor.bitcast":
            with before(op):
                op.result.replace_all_uses_with(arith.bitcast(op.result.type, op.operands[0]))
            op.erase()
    if any(op.name in _COMPOSITES for op in all_ops(module)):
        from mlir.dialects.transform.interpreter import apply_named_sequence

        script = ir.Module.parse(_DECOMPOSITION)
        try:
            apply_named_sequence(module, script.body.operations[0], script)
        except ValueError as error:
            raise Unimplemented(f"MLIR cannot decompose it: {error}") from None


def keep_unwritten_elements(module: ir.Module) -> None:
    """Bufferization drops an init that the body does not use, even if only part is written."""
    for op in all_ops(module):
        if maps := linalg.get_indexing_maps(op):
            body = op.regions[0].blocks[0]
            for number in range(len(maps) - len(op.results), len(maps)):
                if not maps[number].value.is_permutation:
                    old = body.arguments[number]
                    with ir.InsertionPoint.at_block_begin(body):
                        builtin.UnrealizedConversionCastOp([old.type], [old])


def copy_by_loops(module: ir.Module) -> None:
    """A strided `memref.copy` would call a runtime library that the bindings do not ship."""
    for op in all_ops(module):
        if op.name == "memref.copy":
            with before(op):
                copy = linalg.CopyOp([], [op.operands[0]], [op.operands[1]])
                linalg.fill_builtin_region(copy.operation)
            op.erase()


def access_whole_bytes(module: ir.Module) -> None:
    """This build of MLIR aborts on a load or store of an integer narrower than its byte."""
    byte = ir.IntegerType.get_signless(8)
    for op in all_ops(module):
        if op.name not in ("memref.load", "memref.store"):
            continue
        view = op.opview
        type = view.memref.type.element_type
        if isinstance(type, ir.IntegerType) and type.width < byte.width:
            wide = ir.MemRefType.get(view.memref.type.shape, byte, view.memref.type.layout)
            with before(op):
                held = builtin.UnrealizedConversionCastOp([wide], [view.memref]).result
                if op.name == "memref.store":
                    memref.store(arith.extui(byte, view.value), held, view.indices)
                else:
                    loaded = arith.trunci(type, memref.load(held, view.indices))
                    op.result.replace_all_uses_with(loaded)
            op.erase()


def spell_out_math(module: ir.Module) -> None:
    """Replaces the ops that MLIR cannot lower, or lowers with a loss of digits or of signs."""
    for op in all_ops(module):
        if op.name in _SPELLINGS and str(op.operands[0].type) in _SMALLEST_NORMAL:
            with before(op):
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
